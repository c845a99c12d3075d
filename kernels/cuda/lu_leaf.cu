/* Factors a leaf in one launch, so that it never queues behind the trailing update.
 *
 * Each thread owns a few rows, and keeps a strip of their columns in registers. A column costs one
 * exchange between the blocks. After a strip, every block solves for its rows of U, and updates its
 * own rows in the columns to the right. Rows stay where they are until the end: each only tracks
 * its place in LAPACK's order. The launch is cooperative, so all its blocks run at once. */
#include "kernels/cuda/lu_leaf_block.cuh"

template <typename T, int ROWS, int STRIP>
static __global__ void __launch_bounds__(MOST_THREADS, 1)
    factor_leaf(tm_leaf leaf, Mailbox<T> *mail, int64_t *info) {
    using Block = LeafBlock<T, ROWS, STRIP>;
    extern __shared__ __align__(16) char memory[];
    Block block = {*(typename Block::Shared *)memory, *mail, (T *)leaf.a.data, leaf.a.ld,
                   (int)leaf.a.cols};
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        block.place[r] = block.row(r) < leaf.a.rows ? block.row(r) : -1;
    bool reporter = blockIdx.x == 0 && threadIdx.x == blockDim.x - 1;
    int zero_pivot = WIDEST;
    for (int first = 0; first < block.cols; first += STRIP) {
        int end = min(first + STRIP, block.cols);
        block.load_strip(first);
        T column[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            column[r] = block.held[r][0];
        /* With the fence below, this shows each block's last update to the others. */
        __threadfence();
        Candidate best = block.offer(column, first);
#pragma unroll 1
        for (int j = first; j < end; j++) {
            Candidate pivot = block.agree_on_pivot(best, j);
            best = block.eliminate(pivot, j, j + 1 == end);
            zero_pivot = pivot.size == 0 ? min(zero_pivot, j) : zero_pivot;
            if (reporter)
                leaf.pivots[leaf.moves.steps.first + j] =
                    (int32_t)leaf.moves.steps.first + pivot.place;
        }
        __threadfence();
        if (first > 0)
            block.store_rows(first - STRIP);
        if (end == block.cols)
            break;
        __syncthreads();
        block.solve_rows(first);
        __syncthreads();
        block.update(first);
    }
    block.move_rows(leaf.moves);
    if (reporter && zero_pivot < WIDEST)
        report_zero_pivot(info, leaf.moves.steps.first + zero_pivot);
}

/* A thread holds 64 numbers at most: with more rows, a narrower strip. */
enum { HELD = 64, NARROWEST_STRIP = 8, STRIPS_IN_LEAF = 8, TALL_LEAF = 8 };
/* More blocks than this make an exchange slower. */
enum { FEW_BLOCKS = 32 };

static constexpr int strip_width(bool is_complex, int rows) {
    return HELD / (is_complex ? 2 : 1) / (rows < 2 ? 2 : rows);
}

/* A narrow leaf leaves more of its updates to the whole card, at the price of more launches. That
 * pays if it is short, since the trailing update then leaves the card idle. */
int64_t tm_cuda_widest_leaf(tilemark_type type, int64_t rows) {
    if (rows <= FEW_BLOCKS * MOST_THREADS)
        return SHORT_LEAF;
    for (int each = 2; strip_width(tm_is_complex(type), each) >= NARROWEST_STRIP; each *= 2)
        if (rows <= each * MOST_THREADS * MOST_BLOCKS)
            return STRIPS_IN_LEAF * strip_width(tm_is_complex(type), each);
    return TALL_LEAF;
}

/* A block that shares its multiprocessor with a product takes over twice as long. A small one keeps
 * it to itself by asking for most of its shared memory. */
static int bytes_to_be_alone(tm_device *device) {
    int most = 0;
    TM_CUDA(device, cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                           tm_cuda_of(device)->gpu));
    return most / 6 * 5;
}

template <typename T, int ROWS>
static void launch_shape(tm_device *device, tm_queue queue, tm_leaf leaf, int64_t *info,
                         int threads) {
    constexpr int STRIP = strip_width(Traits<T>::is_complex, ROWS);
    constexpr int NEEDED_BYTES = sizeof(typename LeafBlock<T, ROWS, STRIP>::Shared);
    static_assert(NEEDED_BYTES <= TM_CUDA_SHARED_BYTES);
    int bytes = (int)tm_max(NEEDED_BYTES, threads < MOST_THREADS ? bytes_to_be_alone(device) : 0);
    tm_cuda_queue *q = &tm_cuda_of(device)->queue[queue];
    auto kernel = factor_leaf<T, ROWS, STRIP>;
    void *arguments[] = {&leaf, &q->flags, &info};
    TM_CUDA(device, cudaMemsetAsync(q->flags, 0, sizeof(Mailbox<T>), q->stream));
    TM_CUDA(device,
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    TM_CUDA(device, cudaLaunchCooperativeKernel(kernel, tm_ceil_div(leaf.a.rows, ROWS * threads),
                                                threads, arguments, bytes, q->stream));
}

/* Small blocks finish sooner, so they grow only once there would be many. */
template <typename T>
static void launch_leaf(tm_device *device, tm_queue queue, tm_leaf leaf, int64_t *info) {
    constexpr int MOST_ROWS = 2 * strip_width(Traits<T>::is_complex, 2) / NARROWEST_STRIP;
    int64_t most = tm_min(tm_cuda_of(device)->multiprocessors, MOST_BLOCKS);
    for (int threads = FEWEST_THREADS; threads <= MOST_THREADS; threads *= 2)
        if (leaf.a.rows <= tm_min(most, FEW_BLOCKS) * threads)
            return launch_shape<T, 1>(device, queue, leaf, info, threads);
    int64_t each = tm_ceil_div(leaf.a.rows, most * MOST_THREADS);
    if (each <= 2)
        launch_shape<T, 2>(device, queue, leaf, info, MOST_THREADS);
    else if (each <= 4)
        launch_shape<T, 4>(device, queue, leaf, info, MOST_THREADS);
    else if (each <= MOST_ROWS)
        launch_shape<T, MOST_ROWS>(device, queue, leaf, info, MOST_THREADS);
    else
        tm_cuda_factor_tall_leaf(device, queue, leaf, info);
}

void tm_cuda_factor_leaf(tm_device *device, tm_queue queue, tm_leaf leaf, int64_t *info) {
    TM_FOR_TYPE(leaf.a.type, launch_leaf)(device, queue, leaf, info);
}
