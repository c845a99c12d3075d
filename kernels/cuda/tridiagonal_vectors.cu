/* The kernels of divide and conquer that work on the vectors. Each launch covers what a level would
 * need with no deflation, and the blocks that find nothing to do leave at once. */
#include "kernels/cuda/tile_product.cuh"
#include "kernels/cuda/tridiagonal.cuh"

#include <type_traits>

enum { THREADS = 256, WARPS = THREADS / WARP };

/* A thread takes one row through every `shares`-th reflector. */
static __global__ void __launch_bounds__(THREADS)
    reflect(const __grid_constant__ tm_level level, tm_matrix q, int shares) {
    int64_t row = (int64_t)(blockIdx.x / shares) * THREADS + threadIdx.x;
    if (row >= q.local.rows)
        return;
    tm_merge merge = tm_merge_of_row(&level, tm_global(q.rows, row));
    int count = level.tally[merge.index].of[TM_REFLECTS];
    for (int index = blockIdx.x % shares; index < count; index += shares)
        tm_reflect_row(&level, merge, index, q.local, row);
}

/* A block turns WARP rows of GATHERED members into a packed panel's order. */
enum { GATHERED = 128 };

template <typename T>
static __global__ void __launch_bounds__(THREADS)
    gather(const __grid_constant__ tm_level level, const __grid_constant__ tm_level_product job) {
    __shared__ T tile[WARP][GATHERED + 1];
    __shared__ int counts[WARP];
    const tm_view &q = job.q.local;
    unsigned tiles_down = (unsigned)tm_ceil_div(q.rows, WARP);
    int64_t top = blockIdx.x % tiles_down * WARP;
    int first = blockIdx.x / tiles_down * GATHERED;
    int lane = threadIdx.x % WARP;
    int warp = threadIdx.x / WARP;
    tm_half half = {};
    if (top + lane < q.rows)
        half = tm_half_at(
            &level, &job,
            tm_block_of_row(level.n, level.depth + 1, tm_global(job.q.rows, top + lane)));
    if (warp == 0)
        counts[lane] = half.count - first;
#pragma unroll
    for (int pass = 0; pass < GATHERED / WARPS; pass++) {
        int k = warp + pass * WARPS;
        if (first + k < half.count)
            tile[lane][k] = __ldg((const T *)q.data + top + lane +
                                  __ldg(level.column + __ldg(half.members + first + k)) * q.ld);
    }
    __syncthreads();
    for (int i = warp; i < WARP; i += WARPS)
        for (int k = lane; k < min(counts[i], GATHERED); k += WARP)
            ((T *)job.gathered)[(top + i) * job.stride + first + k] = tile[i][k];
}

void tm_cuda_tridiagonal_gather(tm_device *device, tm_queue queue, const tm_level *level,
                                const tm_level_product *job) {
    enum { MOST_SHARES = 32 };
    tm_view q = job->q.local;
    int shares = (int)tm_min(tm_largest_block(level->n, level->depth + 1), MOST_SHARES);
    launch(device, queue, reflect, tm_ceil_div(q.rows, THREADS) * shares, THREADS, 0, *level,
           job->q, shares);
    launch(device, queue, tm_is_single(q.type) ? gather<float> : gather<double>,
           tm_ceil_div(q.rows, WARP) * tm_ceil_div(job->stride, GATHERED), THREADS, 0, *level,
           *job);
}

/* A thread forms FORMED entries of a row of U. */
enum { FORMED = 32 };

template <typename T>
static __global__ void __launch_bounds__(THREADS)
    form(const __grid_constant__ tm_level level, const __grid_constant__ tm_level_product job) {
    const tm_view &u = job.secular;
    unsigned blocks_down = (unsigned)tm_ceil_div(u.rows, THREADS);
    unsigned row = blockIdx.x % blocks_down * THREADS + threadIdx.x;
    if (row >= u.rows)
        return;
    tm_half half = tm_half_at(&level, &job, row / (unsigned)job.stride);
    int k = row % (unsigned)job.stride;
    if (k >= half.count)
        return;
    double z = level.exact_z[half.members[k]];
    double pole = level.value[half.members[k]];
    int col = blockIdx.x / blocks_down * FORMED;
    int first = (int)half.roots.first + col;
    int end = min(first + FORMED, (int)half.roots.end);
    T *entry = (T *)u.data + row + col * u.ld;
#pragma unroll 4
    for (int slot = first; slot < end; slot++, entry += u.ld)
        *entry = T(__ldg(level.scale + slot) * tm_secular_entry(z, pole, __ldg(level.origin + slot),
                                                                __ldg(level.offset + slot)));
}

/* The blocks of a half run across a band of its columns and then down it, so that those which run
 * together share operands in the second-level cache. */
struct Tiling {
    int down, band, bands;
};

template <typename T, typename Product>
static __global__ void __launch_bounds__(Product::THREADS, 256 / Product::THREADS)
    multiply(const __grid_constant__ tm_level level, const __grid_constant__ tm_level_product job,
             Tiling tiling) {
    extern __shared__ __align__(128) char shared[];
    unsigned line = blockIdx.x / tiling.band;
    unsigned band = line / tiling.down;
    unsigned index = band / tiling.bands;
    tm_half half = tm_half_at(&level, &job, index);
    int64_t i = half.rows.first + line % tiling.down * Product::ROWS;
    int64_t j = (band % tiling.bands * tiling.band + blockIdx.x % tiling.band) * Product::COLS;
    int rows = (int)(half.rows.end - i);
    int cols = (int)(half.roots.end - half.roots.first - j);
    if (rows <= 0 || cols <= 0 || half.count == 0)
        return;

    const tm_view &u = job.secular;
    Product product;
    product.add(shared, {(const T *)job.gathered + i * job.stride, job.stride, rows},
                {(const T *)u.data + index * job.stride + j * u.ld, u.ld, cols}, 0, half.count);
    T *top = (T *)job.q.local.data + i;
    const int32_t *columns = level.column + half.roots.first + j;
    product.each([&](double value, int row, int col) {
        if (row < rows && col < cols)
            top[row + __ldg(columns + col) * job.q.local.ld] = T(value);
    });
}

template <typename T, typename Product>
static void launch_multiply(tm_device *device, tm_queue queue, const tm_level *level,
                            const tm_level_product *job, int64_t rows) {
    enum { BAND_COLUMNS = 1024 };
    int64_t across = tm_ceil_div(job->secular.cols, Product::COLS);
    int64_t bands = tm_ceil_div(across, BAND_COLUMNS / Product::COLS);
    Tiling tiling = {(int)tm_ceil_div(rows, Product::ROWS), (int)tm_ceil_div(across, bands),
                     (int)bands};
    launch(device, queue, multiply<T, Product>,
           (bands * tiling.band * tiling.down) << (level->depth + 1), Product::THREADS,
           Product::SHARED_BYTES, *level, *job, tiling);
}

template <typename T>
static void form_and_multiply(tm_device *device, tm_queue queue, const tm_level *level,
                              const tm_level_product *job) {
    enum { LONG_HALF = 4096 };
    tm_view u = job->secular;
    launch(device, queue, form<T>, tm_ceil_div(u.rows, THREADS) * tm_ceil_div(u.cols, FORMED),
           THREADS, 0, *level, *job);
    tm_axis down = job->q.rows;
    int64_t half = tm_largest_block(level->n, level->depth + 1);
    int64_t rows = tm_min(half, tm_ceil_div(half, down.tile * down.procs) * down.tile);
    if constexpr (std::is_same_v<T, double>)
        if (half >= LONG_HALF)
            return launch_multiply<T, TileProduct<T, 4, 2, 3, 2>>(device, queue, level, job, rows);
    launch_multiply<T, TileProduct<T, 4, 1>>(device, queue, level, job, rows);
}

void tm_cuda_tridiagonal_multiply(tm_device *device, tm_queue queue, const tm_level *level,
                                  const tm_level_product *job) {
    (tm_is_single(job->q.local.type) ? form_and_multiply<float>
                                     : form_and_multiply<double>)(device, queue, level, job);
}
