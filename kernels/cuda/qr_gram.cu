/* The lower triangle of A'B for tall A and B, on the FP64 tensor cores. Each tile's sum is split
 * among enough blocks to fill the device, which also keeps its rounding errors small. A second
 * launch adds up the parts, always in the same order. */
#include "kernels/cuda/qr.h"
#include "kernels/cuda/tile_product.cuh"

enum { SIDE = TM_QR_WHOLE_GRAM, ENTRIES = SIDE * SIDE, THREADS_AT_ONCE = 256, LONGEST_SUM = 1024 };

template <typename T>
using Product = TileProduct<T, Traits<T>::is_complex ? 4 : 2, 1, 3>;

struct Gram {
    tm_view columns[2]; /* of A and of B, as the rows of packed panels */
    tm_view result;
    int tiles, parts, part_length;
    void *partial; /* a tile for each block */
};

struct Corner {
    int i, j;
};

/* Tiles are numbered row by row. */
TM_INLINE Corner corner_of(int tile) {
    int row = 0;
    while (tile > row)
        tile -= ++row;
    return {row * SIDE, tile * SIDE};
}

template <typename T>
static __global__ void __launch_bounds__(Product<T>::THREADS)
    multiply(const __grid_constant__ Gram p) {
    static_assert(Product<T>::ROWS == SIDE && Product<T>::COLS == SIDE);
    extern __shared__ __align__(128) char shared[];
    int first = blockIdx.x / p.tiles * p.part_length;
    int end = (int)tm_min((int64_t)first + p.part_length, p.columns[0].cols);
    Corner at = corner_of(blockIdx.x % p.tiles);
    WideOf<T> *partial = (WideOf<T> *)p.partial + (int64_t)blockIdx.x * ENTRIES;
    /* Where terms are alike, a sum's error grows with its length. */
    for (int k = first, next = 0; k < end; k = next) {
        next = k + min(end - k, LONGEST_SUM);
        Product<T> product;
        product.add(shared, rows_from<T>(p.columns[0], at.i), rows_from<T>(p.columns[1], at.j), k,
                    next);
        if (k > first)
            product.each(
                [&](WideOf<T> &sum, int row, int col) { sum = sum + partial[row + col * SIDE]; });
        product.each([&](WideOf<T> sum, int row, int col) { partial[row + col * SIDE] = sum; });
        __syncthreads();
    }
}

enum { ADDING_THREADS = 256, SHARERS = 4 };

/* SHARERS lanes add up one entry. */
template <typename T>
static __global__ void __launch_bounds__(ADDING_THREADS) add_parts(const __grid_constant__ Gram p) {
    int entry = (blockIdx.x * ADDING_THREADS + threadIdx.x) / SHARERS;
    const WideOf<T> *partial = (const WideOf<T> *)p.partial + entry;
    WideOf<T> sum = {};
#pragma unroll 8
    for (int part = threadIdx.x % SHARERS; part < p.parts; part += SHARERS)
        sum = sum + partial[(int64_t)part * p.tiles * ENTRIES];
    sum = sum_of_lanes<SHARERS>(sum);
    Corner at = corner_of(entry / ENTRIES);
    int i = at.i + entry % SIDE;
    int j = at.j + entry % ENTRIES / SIDE;
    if (threadIdx.x % SHARERS == 0 && max(i, j) < p.result.rows)
        ((T *)p.result.data)[i + j * p.result.ld] = conjugate(as<T>(sum));
}

template <typename T>
static void launch_gram(tm_device *device, tm_queue queue, tm_view a, tm_view b, tm_view gram) {
    const tm_cuda *cuda = tm_cuda_of(device);
    int64_t side = tm_ceil_div(a.cols, SIDE);
    Gram p = {{tm_adjoint(a), tm_adjoint(b)}, gram, (int)(side * (side + 1) / 2)};
    int64_t room = TM_CUDA_BUFFER_BYTES / (ENTRIES * sizeof(WideOf<T>));
    int64_t blocks = tm_min(cuda->multiprocessors * THREADS_AT_ONCE / Product<T>::THREADS, room);
    int64_t length = tm_ceil_div(a.rows, tm_max(blocks / p.tiles, 1));
    p.part_length = (int)tm_round_up(length, Product<T>::DEPTH);
    p.parts = (int)tm_ceil_div(a.rows, p.part_length);
    p.partial = cuda->queue[queue].buffer;
    launch(device, queue, multiply<T>, p.tiles * p.parts, Product<T>::THREADS,
           Product<T>::SHARED_BYTES, p);
    launch(device, queue, add_parts<T>, p.tiles * (ENTRIES * SHARERS / ADDING_THREADS),
           ADDING_THREADS, 0, p);
}

void tm_cuda_qr_gram(tm_device *device, tm_queue queue, tm_view a, tm_view b, tm_view gram) {
    TM_FOR_TYPE(a.type, launch_gram)(device, queue, a, b, gram);
}
