/* Applies the chase's reflectors on the CPU. Those of one step in a few sweeps form a staircase V,
 * and their product is I - U V'. It acts on a strip of Z that is copied to lie row by row, with
 * V' Z in registers. A complex row is two real ones, so that one real kernel serves all types. */
#include "kernels/cpu/chase.h"

#include <string.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=fast")
#endif

/* A staircase has STAIRS real columns, and a strip is ACROSS vectors wide. A piece is the steps of
 * a group that are prepared together. */
enum { STAIRS = 4, ACROSS = 3, PIECE_STEPS = 16, WORTH_THREADS = 1 << 16 };

typedef struct {
    const void *slabs;
    int64_t sweep, row; /* the group's first, and the first that the piece acts on */
    int64_t steps;
    void *staircases;
} piece;

#define TM_TEMPLATE "kernels/cpu/chase_reflect_typed.h"
#include "kernels/cpu/each_type.h"

int64_t tm_cpu_chase_reflect_bytes(tilemark_type type, int64_t n) {
    size_t sizes[] = {sizeof(stairs_s), sizeof(stairs_d), sizeof(stairs_c), sizeof(stairs_z)};
    return tm_min(PIECE_STEPS, tm_ceil_div(n, WIDTH)) * (int64_t)sizes[type];
}

void tm_cpu_chase_reflect(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                          const void *slabs, void *scratch, tm_view z) {
    tm_cpu_begin(device, queue);
#pragma omp parallel if (z.rows * z.cols > WORTH_THREADS)
    for (int64_t group = groups.end - 1; group >= groups.first; group--) {
        int64_t before = tm_chase_slabs(&share, groups.first, group);
        int64_t steps = tm_chase_slabs(&share, group, group + 1);
        for (int64_t j = 0; j < steps; j += PIECE_STEPS) {
            piece p = {(const char *)slabs + (before + j) * SLAB * tm_type_size(z.type),
                       group * TM_CHASE_GROUP, group * TM_CHASE_GROUP + j * WIDTH,
                       tm_min(PIECE_STEPS, steps - j), scratch};
            TM_FOR_TYPE(z.type, apply_piece)(&p, z);
        }
    }
}
