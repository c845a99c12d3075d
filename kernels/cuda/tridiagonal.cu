/* The kernels of divide and conquer that find the eigenvalues, and the table. */
#include "kernels/cuda/tridiagonal.cuh"

enum { THREADS = 256, MOST_THREADS = 1024, POLES_PER_LANE = 4 };

TM_INLINE int64_t thread_number() {
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Each block finds the scale for itself. */
static __global__ void __launch_bounds__(MOST_THREADS)
    tear_rows(const __grid_constant__ tm_level level, const double *d, const double *e,
              const __grid_constant__ tm_matrix q) {
    __shared__ unsigned long long largest; /* doubles without a sign compare as their bits do */
    if (threadIdx.x == 0)
        largest = 0;
    double size = 0;
    for (int64_t i = threadIdx.x; i < level.n; i += blockDim.x)
        size = fmax(size, tm_row_size(&level, d, e, i));
    __syncthreads();
    atomicMax(&largest, (unsigned long long)__double_as_longlong(size));
    __syncthreads();
    int exponent = tm_exponent_of(__longlong_as_double((long long)largest));
    if (thread_number() == 0)
        *level.exponent = exponent;
    if (thread_number() < level.n)
        tm_tear_row(&level, d, e, exponent, &q, thread_number());
}

static void tear(tm_device *device, tm_queue queue, const tm_level *level, const double *d,
                 const double *e, tm_matrix q) {
    launch(device, queue, tear_rows, tm_ceil_div(level->n, MOST_THREADS), MOST_THREADS, 0, *level,
           d, e, q);
}

/* Visits a merge's sorted pairs, each with the tally of those before it, and returns the total.
 * Only the first MARKS are counted. It synchronizes the block before it starts. */
template <int MARKS, typename Visit>
TM_INLINE tm_tally scan(const tm_level &level, tm_merge merge, Visit visit) {
    __shared__ int of_warp[MARKS][WARP];
    unsigned lane = threadIdx.x % WARP;
    unsigned warp = threadIdx.x / WARP;
    tm_tally total = {};
    for (int first = merge.first; first < merge.end; first += blockDim.x) {
        __syncthreads();
        int p = first + threadIdx.x;
        int marks = p < merge.end ? level.sorted[p].marks : 0;
        tm_tally before = total;
#pragma unroll
        for (int mark = 0; mark < MARKS; mark++) {
            unsigned votes = __ballot_sync(~0U, tm_has_mark(marks, mark));
            before.of[mark] += __popc(votes & ((1U << lane) - 1));
            if (lane == 0)
                of_warp[mark][warp] = __popc(votes);
        }
        __syncthreads();
#pragma unroll
        for (int mark = 0; mark < MARKS; mark++) {
            int count = lane < blockDim.x / WARP ? of_warp[mark][lane] : 0;
            before.of[mark] += __reduce_add_sync(~0U, lane < warp ? count : 0);
            total.of[mark] += __reduce_add_sync(~0U, count);
        }
        if (p < merge.end)
            visit(before, p);
    }
    return total;
}

/* A block for each merge. */
static __global__ void __launch_bounds__(MOST_THREADS)
    deflate_merges(const __grid_constant__ tm_level level) {
    tm_merge merge = tm_merge_at(&level, blockIdx.x);
    double tolerance = tm_tolerance_of(&level, merge);
    for (int p = merge.first + threadIdx.x; p < merge.end; p += blockDim.x)
        tm_sort_pair(&level, merge, tolerance, p);
    tm_tally tally = scan<TM_COUPLED + 1>(
        level, merge, [&](tm_tally before, int p) { tm_list_coupled(&level, merge, before, p); });
    __syncthreads();
    int end = merge.first + tally.of[TM_COUPLED];
    for (int i = merge.first + threadIdx.x; i < end; i += blockDim.x)
        tm_choose_pole(&level, merge, tolerance, end, i);
    tally = scan<TM_MARKS>(level, merge,
                           [&](tm_tally before, int p) { tm_fill_slot(&level, merge, before, p); });
    if (threadIdx.x == 0)
        level.tally[merge.index] = tally;
}

static void deflate(tm_device *device, tm_queue queue, const tm_level *level) {
    int64_t threads = tm_round_up(tm_largest_block(level->n, level->depth), WARP);
    launch(device, queue, deflate_merges, (int64_t)1 << level->depth,
           (int)tm_min(threads, MOST_THREADS), 0, *level);
}

/* Teams of 2^width lanes; or whole warps, which the compiler does better with, if WARPS. */
template <tm_secular_step STEP, bool WARPS>
static __global__ void __launch_bounds__(THREADS)
    secular_slots(const __grid_constant__ tm_level level, int width) {
    int lanes = WARPS ? WARP : 1 << width;
    int lane = threadIdx.x & (lanes - 1);
    unsigned mask = WARPS ? ~0U : ((1U << lanes) - 1) << (threadIdx.x % WARP - lane);
    int64_t slot = thread_number() >> width;
    if (slot < level.n)
        tm_secular_slot({lane, lanes, mask}, &level, STEP, (int32_t)slot);
}

template <bool WARPS>
static auto secular_kernel(tm_secular_step step) {
    return step == TM_FIND_ROOTS     ? secular_slots<TM_FIND_ROOTS, WARPS>
           : step == TM_FIND_EXACT_Z ? secular_slots<TM_FIND_EXACT_Z, WARPS>
                                     : secular_slots<TM_FIND_ENDS, WARPS>;
}

static void secular(tm_device *device, tm_queue queue, const tm_level *level,
                    tm_secular_step step) {
    int width = 0;
    while (1 << width < WARP && POLES_PER_LANE << width < tm_largest_block(level->n, level->depth))
        width++;
    launch(device, queue,
           1 << width == WARP ? secular_kernel<true>(step) : secular_kernel<false>(step),
           tm_ceil_div(level->n << width, THREADS), THREADS, 0, *level, width);
}

static __global__ void settle_slots(const __grid_constant__ tm_level level) {
    if (thread_number() < level.n)
        tm_settle_slot(&level, (int32_t)thread_number());
}

static void settle(tm_device *device, tm_queue queue, const tm_level *level) {
    launch(device, queue, settle_slots, tm_ceil_div(level->n, THREADS), THREADS, 0, *level);
}

static __global__ void list_pairs(const __grid_constant__ tm_level level, double *w,
                                  int32_t *columns) {
    if (thread_number() < level.n)
        tm_list_pair(&level, w, columns, thread_number());
}

static void list(tm_device *device, tm_queue queue, const tm_level *level, double *w,
                 int32_t *columns) {
    launch(device, queue, list_pairs, tm_ceil_div(level->n, THREADS), THREADS, 0, *level, w,
           columns);
}

const tm_tridiagonal_kernels tm_cuda_tridiagonal = {
    .tear = tear,
    .deflate = deflate,
    .secular = secular,
    .settle = settle,
    .list = list,
    .gather = tm_cuda_tridiagonal_gather,
    .multiply = tm_cuda_tridiagonal_multiply,
};
