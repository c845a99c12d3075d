/* Factors a leaf of any height in memory, with a launch for each column. A launch eliminates with
 * the column before, and searches its own; the block that ends last exchanges the rows. */
#include "kernels/cuda/lu.h"
#include "kernels/cuda/lu_pivot.cuh"

enum { THREADS = MOST_WARPS * WARP, MOST_BLOCKS = 1024, AT_ONCE = 8 };
static_assert((int)THREADS >= (int)TM_CUDA_WIDEST_LEAF, "a thread exchanges one column");

struct Search {
    unsigned blocks_done;
    Candidate offers[MOST_BLOCKS];
};

/* In row i, with the pivot of column j - 1, whose row is `u`. Returns the entry of column j. */
template <typename T>
TM_INLINE T eliminate(const tm_view &a, int64_t i, int j, const T *u, RealOf<T> scale, T inverse) {
    T *row = (T *)a.data + i;
    T l = row[(j - 1) * a.ld] * scale * inverse;
    T searched = {};
    for (int first = j; first < a.cols; first += AT_ONCE) {
        T entries[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++)
            entries[k] = first + k < a.cols ? row[(first + k) * a.ld] : T{};
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++)
            if (first + k < a.cols)
                row[(first + k) * a.ld] = entries[k] = multiply_add(-l, u[first + k], entries[k]);
        searched = first == j ? entries[0] : searched;
    }
    row[(j - 1) * a.ld] = l;
    return searched;
}

/* Whether this block is the last to make its offer. It then sees all that the others wrote. */
TM_INLINE bool offer(Search *search, Candidate best) {
    bool last = false;
    if (threadIdx.x == 0) {
        search->offers[blockIdx.x] = best;
        __threadfence();
        last = atomicInc(&search->blocks_done, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    return __syncthreads_or(last);
}

template <typename T>
static __global__ void __launch_bounds__(THREADS)
    factor_column(tm_leaf leaf, int j, Search *search, int64_t *info) {
    __shared__ T u[TM_CUDA_WIDEST_LEAF];
    __shared__ Candidate warps[MOST_WARPS];
    T *a = (T *)leaf.a.data;
    T *my_column = threadIdx.x < leaf.a.cols ? a + threadIdx.x * leaf.a.ld : nullptr;
    u[threadIdx.x] = j > 0 && my_column ? my_column[j - 1] : T{};
    __syncthreads();
    T divisor = u[max(j - 1, 0)];
    RealOf<T> scale = pivot_scale<T>(candidate(divisor, 0, 0));
    T inverse = scaled_reciprocal(divisor, candidate(divisor, 0, 0));
    Candidate best = no_candidate();
    for (int64_t i = blockIdx.x * THREADS + threadIdx.x; i < leaf.a.rows; i += gridDim.x * THREADS)
        if (i >= j)
            best =
                better(best, candidate(j == 0 ? a[i] : eliminate(leaf.a, i, j, u, scale, inverse),
                                       (int)i, (int)i));
    if (j == leaf.a.cols || !offer(search, best_of_block(best, warps)))
        return;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
        best = better(best, search->offers[block]);
    Candidate pivot = best_of_block(best, warps);
    if (my_column) {
        T kept = my_column[j];
        my_column[j] = my_column[pivot.row];
        my_column[pivot.row] = kept;
    }
    if (threadIdx.x == 0)
        leaf.pivots[leaf.moves.steps.first + j] = (int32_t)leaf.moves.steps.first + pivot.row;
    if (threadIdx.x == 0 && pivot.size == 0)
        report_zero_pivot(info, leaf.moves.steps.first + j);
}

void tm_cuda_factor_tall_leaf(tm_device *device, tm_queue queue, tm_leaf leaf, int64_t *info) {
    const tm_cuda *cuda = tm_cuda_of(device);
    Search *search = (Search *)cuda->queue[queue].flags;
    TM_CUDA(device,
            cudaMemsetAsync(search, 0, sizeof search->blocks_done, cuda->queue[queue].stream));
    int64_t blocks = tm_min(4 * cuda->multiprocessors, MOST_BLOCKS);
    for (int j = 0; j <= leaf.a.cols; j++)
        launch(device, queue, TM_FOR_TYPE(leaf.a.type, factor_column), blocks, THREADS, 0, leaf, j,
               search, info);
    tm_cuda_lu.list_moves(device, queue, leaf.pivots, leaf.moves.steps.first + leaf.a.rows,
                          leaf.moves);
}
