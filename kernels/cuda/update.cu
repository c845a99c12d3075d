/* The triangular update: one launch, whose blocks are the tiles that meet the staircase. They are
 * short-lived, so work on TM_AHEAD never waits long for a multiprocessor. */
#include "kernels/cuda/cholesky.h"
#include "kernels/cuda/tile_product.cuh"

#include <limits.h>
#include <type_traits>

/* Blocks run across a band of columns and then down it, so that the band's part of the right panel
 * stays in the second-level cache. */
enum { NARROWEST_BAND = 1024, MOST_BANDS = 128, LONG_UPDATE_ROWS = 6144 };

struct Bands {
    int count, tiles_across;
    int top_tile[MOST_BANDS], first_block[MOST_BANDS];
};

template <typename T, typename Product, typename Wanted>
TM_INLINE void subtract_product(const tm_strided &c, Product &product, Wanted wanted) {
    /* Doubles are added where they lie, so nothing waits for C. That would flush subnormal floats.
     */
    constexpr bool IN_PLACE = std::is_same_v<T, double>;
    if (!IN_PLACE)
        product.subtract(c, wanted);
    product.each(c, [&](WideOf<T> value, T *place, int row, int col) {
        if (!wanted(row, col))
            return;
        if constexpr (IN_PLACE)
            atomicAdd(place, -value);
        else
            *place = conjugate(as<T>(-value), !c.conjugate);
    });
}

/* Warps should run down C's stored columns. So for an adjoint view the product is transposed too.
 */
template <typename Product>
TM_SHARED int tile_height(const tm_matrix &c) {
    return c.local.adjoint ? Product::COLS : Product::ROWS;
}
template <typename Product>
TM_SHARED int tile_width(const tm_matrix &c) {
    return c.local.adjoint ? Product::ROWS : Product::COLS;
}

template <typename T, typename Product>
static __global__ void __launch_bounds__(Product::THREADS, 256 / Product::THREADS)
    update(tm_matrix c, tm_strided stored, tm_view left, tm_view right,
           const __grid_constant__ Bands bands) {
    extern __shared__ __align__(128) char shared[];
    __shared__ int top[Product::THREADS]; /* of each column of the tile */
    int band = 0;
    for (int step = MOST_BANDS / 2; step > 0; step /= 2)
        if (band + step < bands.count && bands.first_block[band + step] <= blockIdx.x)
            band += step;
    int block = blockIdx.x - bands.first_block[band];
    int height = tile_height<Product>(c);
    int width = tile_width<Product>(c);
    int i = (bands.top_tile[band] + block / bands.tiles_across) * height;
    int j = (band * bands.tiles_across + block % bands.tiles_across) * width;
    int rows = min((int)c.local.rows - i, height);
    int my_col = j + threadIdx.x % width;
    top[threadIdx.x] = my_col < c.local.cols ? (int)tm_top_of(&c, my_col) - i : INT_MAX;
    if (!__syncthreads_or(top[threadIdx.x] < rows))
        return;
    bool whole = __syncthreads_and(top[threadIdx.x] <= 0) && rows == height;

    bool turned = c.local.adjoint;
    PackedRows<T> down = rows_from<T>(left, i);
    PackedRows<T> across = rows_from<T>(right, j);
    Product product;
    product.add(shared, turned ? across : down, turned ? down : across, 0, (int)left.cols);
    tm_strided tile = corner<T>(stored, turned ? j : i, turned ? i : j);
    if (whole)
        subtract_product<T>(tile, product, [](int, int) { return true; });
    else
        subtract_product<T>(tile, product, [&](int stored_row, int stored_col) {
            int row = turned ? stored_col : stored_row;
            return (row < rows) & (row >= top[turned ? stored_row : stored_col]);
        });
}

template <typename T, typename Product>
static void launch_update(tm_device *device, tm_queue queue, tm_matrix c, tm_view left,
                          tm_view right) {
    int height = tile_height<Product>(c);
    int width = tile_width<Product>(c);
    int64_t tiles_down = tm_ceil_div(c.local.rows, height);
    int64_t tiles_across = tm_ceil_div(c.local.cols, width);
    Bands bands = {};
    bands.tiles_across =
        tm_max(tm_min(NARROWEST_BAND / width, tiles_across), tm_ceil_div(tiles_across, MOST_BANDS));
    bands.count = tm_ceil_div(tiles_across, bands.tiles_across);
    int64_t blocks = 0;
    for (int band = 0; band < bands.count; band++) {
        bands.top_tile[band] = tm_top_of(&c, (int64_t)band * bands.tiles_across * width) / height;
        bands.first_block[band] = blocks;
        blocks += (tiles_down - bands.top_tile[band]) * bands.tiles_across;
    }
    if (blocks > 0)
        launch(device, queue, update<T, Product>, blocks, Product::THREADS, Product::SHARED_BYTES,
               c, tm_strided_of(tm_stored(c.local)), left, right, bands);
}

template <typename T>
static void update_lower(tm_device *device, tm_queue queue, tm_matrix c, tm_view left,
                         tm_view right) {
    /* A long update in double runs at the card's power limit, and a larger tile moves less data.
     * Otherwise two blocks to a multiprocessor are better: each fills the other's pauses. */
    if constexpr (std::is_same_v<T, double>)
        if (c.local.rows >= LONG_UPDATE_ROWS)
            return launch_update<T, TileProduct<T, 4, 2, 3, 2>>(device, queue, c, left, right);
    launch_update<T, TileProduct<T, 4, 1>>(device, queue, c, left, right);
}

void tm_cuda_update_lower(tm_device *device, tm_queue queue, tm_matrix c, tm_view left,
                          tm_view right) {
    TM_FOR_TYPE(c.local.type, update_lower)(device, queue, c, left, right);
}
