/* The kernels that chase bulges down a band of width b, and apply the reflectors that did it.
 *
 * Sweep s, from 1 to n - 1, clears column s - 1. Its step j has a reflector on the b rows from
 * s + j b on, and works on a window: the diagonal block D of those rows, and the block B to its
 * left. From one sweep to the next, a window moves one place down the diagonal. So it stays where
 * it is stored, with index i in place i mod b, and the row and column that enter replace those that
 * leave. Step j takes a reflector from step j - 1, and a row from step j + 1 of the sweep before.
 */
#ifndef TM_CHASE_KERNELS_H
#define TM_CHASE_KERNELS_H

#include "kernels/core/device.h"
#include "kernels/dense/reflection.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The sweeps of a group. Sweep 0 does nothing. */
enum { TM_CHASE_GROUP = 128 };

/* Reflectors are stored group by group, in a slab for each step, whose form is the device's own.
 * Batches of groups are dealt out to the ranks in turn. */
typedef struct {
    void *data; /* NULL if none are kept */
    tilemark_type type;
    int64_t n, width;
    int64_t slab;  /* its entries */
    int64_t batch; /* its groups */
    int ranks, rank;
} tm_chase_share;

TM_SHARED int64_t tm_chase_groups(const tm_chase_share *share) {
    return tm_ceil_div(share->n, TM_CHASE_GROUP);
}

/* The slabs of the groups [first, end). */
TM_SHARED int64_t tm_chase_slabs(const tm_chase_share *share, int64_t first, int64_t end) {
    int64_t fewer = TM_CHASE_GROUP / share->width; /* from each group to the next */
    return (end - first) * tm_ceil_div(share->n, share->width) -
           (end - first) * (first + end - 1) / 2 * fewer;
}

TM_SHARED int tm_chase_owner(const tm_chase_share *share, int64_t group) {
    return (int)(group / share->batch % share->ranks);
}

/* The entries that lie before a group in its owner's share. */
TM_SHARED int64_t tm_chase_offset(const tm_chase_share *share, int64_t group) {
    int64_t start = group - group % share->batch;
    int64_t round = share->batch * share->ranks;
    int64_t oldest = start % round;
    /* The sizes of the owner's batches fall evenly. */
    int64_t twice_mean = tm_chase_slabs(share, oldest, oldest + share->batch) +
                         tm_chase_slabs(share, start - round, start - round + share->batch);
    return (start / round * twice_mean / 2 + tm_chase_slabs(share, start, group)) * share->slab;
}

/* Where this rank keeps a group, or NULL if it does not. */
TM_SHARED void *tm_chase_kept(const tm_chase_share *share, int64_t group) {
    if (!share->data || tm_chase_owner(share, group) != share->rank)
        return NULL;
    return (char *)share->data + tm_chase_offset(share, group) * tm_type_size(share->type);
}

typedef struct tm_chase_kernels {
    int64_t width, slab;
    int64_t (*scratch_bytes)(tilemark_type type, int64_t n);
    /* As tm_chase_run, for n > 0. It gives the same bits on every rank. */
    void (*chase)(tm_device *device, tm_queue queue, tm_view band, tm_chase_share share,
                  void *scratch, double *d, double *e);
    /* Multiplies Z, which is not empty, by some groups of one batch. `slabs` is the first's. */
    void (*reflect)(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                    const void *slabs, void *scratch, tm_view z);
} tm_chase_kernels;

extern const tm_chase_kernels tm_cpu_chase, tm_cuda_chase;

#ifdef __cplusplus
}
#endif
#endif
