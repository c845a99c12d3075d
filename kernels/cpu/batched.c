/* Tiny systems on the CPU: each lane of a vector holds one, and the threads share the groups. */
#include "kernels/core/batched.h"
#include "kernels/cpu/vector.h"

#include <math.h>
#include <string.h>

enum { CACHE_LINE = 64, TILE_ROWS = 4, TILE_COLS = 3, WORTH_THREADS = 1 << 14 };

#define TM_TEMPLATE "kernels/cpu/batched_typed.h"
#include "kernels/cpu/each_type.h"

void tm_cpu_posv_batched(const tilemark_batch *batch) {
    int64_t lanes = VECTOR_BYTES / tm_type_size(batch->type);
    double entries = (double)batch->count * (double)batch->n * (double)(batch->n + batch->nrhs);
#pragma omp parallel for schedule(guided) if (batch->count > lanes && entries > WORTH_THREADS)
    for (int64_t first = 0; first < batch->count; first += lanes)
        (batch->type == TILEMARK_S ? solve_group_s : solve_group_d)(batch, first);
}
