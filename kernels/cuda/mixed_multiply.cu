/* A X and A' X for two vectors, reading A once. A warp takes a tile and leaves its sums in the
 * room; a second kernel adds those up, so no order depends on timing. */
#include "kernels/cuda/mixed.h"
#include "kernels/cuda/scalar.cuh"

enum { VECTORS = 2, EACH = 4, AT_ONCE = 4, THREADS = 128 };
enum { TILE_ROWS = EACH * WARP, TILE_COLS = 256 };

/* The sums of one side: for each tile across it and each vector, then each magnitude, an array. */
struct Partials {
    void *data;
    int64_t length, tiles;
    template <typename T>
    __device__ __forceinline__ T &at(int tile, int slot, int index) const {
        return ((T *)data)[(tile * 2 * VECTORS + slot) * length + index];
    }
};

struct Pass {
    tm_vector_product p;
    Partials partials[TM_SIDES];
    int first_vector;
};

static int64_t lay_out(Partials (&partials)[TM_SIDES], tm_view a, void *room) {
    int64_t bytes = 0;
    partials[TM_BY_ROWS] = {nullptr, tm_round_up(a.rows, WARP), tm_ceil_div(a.cols, TILE_COLS)};
    partials[TM_BY_COLS] = {nullptr, tm_round_up(a.cols, WARP), tm_ceil_div(a.rows, TILE_ROWS)};
    for (Partials &side : partials) {
        side.data = room ? (char *)room + bytes : nullptr;
        bytes += side.tiles * 2 * VECTORS * side.length * tm_type_size(a.type);
    }
    return bytes;
}

int64_t tm_cuda_room_to_multiply(tm_view a) {
    Partials partials[TM_SIDES];
    return lay_out(partials, a, nullptr);
}

template <typename T>
TM_INLINE double size_of(T x) {
    if constexpr (Traits<T>::is_complex)
        return tm_rough_abs(fabs(x.re), fabs(x.im));
    else
        return fabs(x);
}

/* A lane gets the warp's sum of values[lane % COUNT]. Each exchange halves what a lane carries. */
template <typename T, int COUNT>
TM_INLINE T sum_across(T (&values)[COUNT]) {
    int lane = threadIdx.x % WARP;
#pragma unroll
    for (int half = COUNT / 2; half > 0; half /= 2)
#pragma unroll
        for (int k = 0; k < half; k++) {
            T low = values[k], high = values[k + half];
            values[k] =
                (lane & half ? high : low) + from_lane(lane & half ? low : high, lane ^ half);
        }
#pragma unroll
    for (int distance = COUNT; distance < WARP; distance *= 2)
        values[0] = values[0] + from_lane(values[0], lane ^ distance);
    return values[0];
}

/* An odd vector is multiplied twice. */
template <typename T>
TM_INLINE T entry_of_x(const Pass &pass, int side, int index, int v) {
    const tm_view &x = pass.p.x[side];
    return ((const T *)x.data)[min(index, (int)x.rows - 1) +
                               min(pass.first_vector + v, (int)x.cols - 1) * x.ld];
}

template <typename T, bool MAGNITUDES>
static __global__ void __launch_bounds__(THREADS, sizeof(T) == 8 ? 3 : 2)
    multiply_tiles(const __grid_constant__ Pass pass) {
    const tm_vector_product &p = pass.p;
    const Partials &by_rows = pass.partials[TM_BY_ROWS], &by_cols = pass.partials[TM_BY_COLS];
    int lane = threadIdx.x % WARP;
    int warp = blockIdx.x * (THREADS / WARP) + threadIdx.x / WARP;
    int tile_row = warp % (int)by_cols.tiles, tile_col = warp / (int)by_cols.tiles;
    int top = tile_row * TILE_ROWS + lane, left = tile_col * TILE_COLS;
    int right = min(left + TILE_COLS, (int)p.a.local.cols);
    int first[EACH], end[EACH];
    bool any = false;
    T x[EACH][VECTORS], y[EACH][VECTORS] = {};
    double y_size[EACH][VECTORS] = {};
#pragma unroll
    for (int r = 0; r < EACH; r++) {
        tm_row_extent extent = {};
        if (top + r * WARP < p.a.local.rows)
            extent = tm_extent_of_row(&p.a, p.part, top + r * WARP);
        first[r] = (int)extent.first;
        end[r] = (int)extent.end;
        any |= max(first[r], left) < min(end[r], right);
#pragma unroll
        for (int v = 0; v < VECTORS; v++)
            x[r][v] = entry_of_x<T>(pass, TM_BY_ROWS, top + r * WARP, v);
    }
    if (!__any_sync(~0U, any))
        return;
#pragma unroll 1
    for (int j = left; j < right; j += AT_ONCE) {
        T a[AT_ONCE][EACH];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            const T *column = (const T *)p.a.local.data + top + (j + k) * p.a.local.ld;
#pragma unroll
            for (int r = 0; r < EACH; r++)
                a[k][r] = j + k >= first[r] && j + k < end[r] ? column[r * WARP] : T{};
        }
        if (p.wanted[TM_BY_ROWS]) {
            T run[EACH][VECTORS] = {};
#pragma unroll
            for (int slot = 0; slot < AT_ONCE * VECTORS; slot++) {
                int k = slot / VECTORS, v = slot % VECTORS;
                T factor = entry_of_x<T>(pass, TM_BY_COLS, j + k, v);
#pragma unroll
                for (int r = 0; r < EACH; r++) {
                    run[r][v] = multiply_add(a[k][r], factor, run[r][v]);
                    y_size[r][v] = fma(size_of(a[k][r]), size_of(factor), y_size[r][v]);
                    if (k == AT_ONCE - 1)
                        y[r][v] = y[r][v] + run[r][v];
                }
            }
        }
        if (p.wanted[TM_BY_COLS]) {
            T sums[AT_ONCE * VECTORS] = {};
            double sizes[AT_ONCE * VECTORS] = {};
#pragma unroll
            for (int slot = 0; slot < AT_ONCE * VECTORS; slot++)
#pragma unroll
                for (int r = 0; r < EACH; r++) {
                    T entry = a[slot % AT_ONCE][r], factor = x[r][slot / AT_ONCE];
                    sums[slot] = multiply_add(conjugate(entry), factor, sums[slot]);
                    sizes[slot] = fma(size_of(entry), size_of(factor), sizes[slot]);
                }
            T sum = sum_across(sums);
            T size = MAGNITUDES ? as<T>(sum_across(sizes)) : T{};
            int slot = lane / AT_ONCE;
            if (slot < (MAGNITUDES ? 2 : 1) * VECTORS)
                by_cols.at<T>(tile_row, slot, j + lane % AT_ONCE) = slot < VECTORS ? sum : size;
        }
    }
#pragma unroll
    for (int slot = 0; slot < EACH * VECTORS; slot++) {
        int r = slot / VECTORS, v = slot % VECTORS;
        if (!p.wanted[TM_BY_ROWS] || top + r * WARP >= p.a.local.rows)
            return;
        by_rows.at<T>(tile_col, v, top + r * WARP) = y[r][v];
        if (MAGNITUDES)
            by_rows.at<T>(tile_col, VECTORS + v, top + r * WARP) = as<T>(y_size[r][v]);
    }
}

/* A thread to each entry of Y. It adds the tiles that have any of its entries of A. */
template <typename T>
static __global__ void __launch_bounds__(THREADS)
    add_up(const __grid_constant__ Pass pass, const __grid_constant__ tm_matrix flipped) {
    const tm_vector_product &p = pass.p;
    int slots = (p.magnitudes ? 2 : 1) * VECTORS;
    int slot = blockIdx.x % slots;
    int side = blockIdx.x / slots % TM_SIDES;
    int index = blockIdx.x / slots / TM_SIDES * THREADS + threadIdx.x;
    int vector = pass.first_vector + slot % VECTORS;
    const tm_view &y = p.y[side];
    if (index >= y.rows || vector >= p.x[side].cols)
        return;
    tm_row_extent extent = side == TM_BY_ROWS
                               ? tm_extent_of_row(&p.a, p.part, index)
                               : tm_extent_of_row(&flipped, tm_mirror(p.part), index);
    tm_long_sum re = {}, im = {};
    auto add = [&](T term) {
        tm_add_to_long_sum(&re, real_part(term));
        tm_add_to_long_sum(&im, imaginary_part(term));
    };
    int width = side == TM_BY_ROWS ? TILE_COLS : TILE_ROWS;
    int end = p.wanted[side] && extent.first < extent.end ? ((int)extent.end - 1) / width + 1 : 0;
#pragma unroll 16
    for (int tile = (int)extent.first / width; tile < end; tile++)
        add(pass.partials[side].at<T>(tile, slot, index));
    if (side == TM_BY_ROWS && extent.diagonal >= 0) {
        double pivot =
            real_part(((const T *)p.a.local.data)[index + extent.diagonal * p.a.local.ld]);
        T x = entry_of_x<T>(pass, side, index, slot % VECTORS);
        add(slot < VECTORS ? x * pivot : as<T>(fabs(pivot) * size_of(x)));
    }
    ((T *)y.data)[index + (vector + slot / VECTORS * p.x[side].cols) * y.ld] =
        as<T>(Complex<double>{tm_long_sum_value(re), tm_long_sum_value(im)});
}

template <typename T>
static void multiply(tm_device *device, tm_queue queue, const tm_vector_product &p) {
    Pass pass = {p};
    lay_out(pass.partials, p.a.local, p.room);
    int64_t tiles = pass.partials[TM_BY_ROWS].tiles * pass.partials[TM_BY_COLS].tiles;
    int64_t strips = tm_ceil_div(tm_max(p.a.local.rows, p.a.local.cols), THREADS);
    for (; pass.first_vector < p.x[0].cols; pass.first_vector += VECTORS) {
        if (p.wanted[TM_BY_ROWS] || p.wanted[TM_BY_COLS])
            launch(device, queue, p.magnitudes ? multiply_tiles<T, true> : multiply_tiles<T, false>,
                   tm_ceil_div(tiles, THREADS / WARP), THREADS, 0, pass);
        launch(device, queue, add_up<T>, strips * TM_SIDES * (p.magnitudes ? 2 : 1) * VECTORS,
               THREADS, 0, pass, tm_matrix_adjoint(p.a));
    }
}

void tm_cuda_multiply(tm_device *device, tm_queue queue, const tm_vector_product *p) {
    (tm_is_complex(p->a.local.type) ? multiply<Complex<double>> : multiply<double>)(device, queue,
                                                                                    *p);
}
