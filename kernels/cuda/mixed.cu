/* Scaling, rounding, norms and inner products, and the table of the mixed-precision kernels. */
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/mixed.h"

#include <cuda_fp16.h>
#include <float.h>

/* A thread takes a few stored columns of one stored row. */
enum { THREADS = 256, COLUMNS = 8 };

static int64_t blocks_for(tm_view stored) {
    return tm_ceil_div(stored.rows, THREADS) * tm_ceil_div(stored.cols, COLUMNS);
}

TM_INLINE int2 my_corner(int64_t rows) {
    unsigned down = (unsigned)tm_ceil_div(rows, THREADS);
    return make_int2(blockIdx.x % down * THREADS + threadIdx.x, blockIdx.x / down * COLUMNS);
}

template <typename To, typename From>
static __global__ void __launch_bounds__(THREADS)
    rescale_entries(tm_view to, const __grid_constant__ tm_matrix from, tm_part part,
                    tm_scales rows, tm_scales cols) {
    auto [i, j] = my_corner(to.rows);
    if (i >= to.rows)
        return;
    tm_row_extent extent = tm_extent_of_row(&from, part, i);
    int first = (int)extent.first - j, end = (int)extent.end - j;
    int diagonal = (int)extent.diagonal - j;
    auto wanted = [=](int k) { return (k >= first && k < end) || k == diagonal; };
    if ((end <= 0 || first >= COLUMNS) && (diagonal < 0 || diagonal >= COLUMNS))
        return;
    double down = tm_scale_at(rows, i), across[COLUMNS];
    From values[COLUMNS];
#pragma unroll
    for (int k = 0; k < COLUMNS; k++) {
        values[k] =
            wanted(k) ? ((const From *)from.local.data)[i + (j + k) * from.local.ld] : From{};
        across[k] = tm_scale_at(cols, min(j + k, (int)to.cols - 1));
    }
#pragma unroll
    for (int k = 0; k < COLUMNS; k++)
        if (wanted(k))
            ((To *)to.data)[i + (j + k) * to.ld] =
                as<To>(as<WideOf<To>>(values[k]) * (down * across[k]));
}

template <typename Single>
static auto rescaler(tm_view to, tm_view from) {
    using Double = WideOf<Single>;
    if (tm_is_single(to.type))
        return rescale_entries<Single, Double>;
    return tm_is_single(from.type) ? rescale_entries<Double, Single>
                                   : rescale_entries<Double, Double>;
}

static void rescale(tm_device *device, tm_queue queue, tm_view to, tm_matrix from, tm_part part,
                    tm_scales rows, tm_scales cols) {
    launch(device, queue,
           (tm_is_complex(to.type) ? rescaler<Complex<float>> : rescaler<float>)(to, from.local),
           blocks_for(to), THREADS, 0, to, from, part, rows, cols);
}

enum { COLUMN_THREADS = WARP * WARP };

/* A block to each column, which it reads as real numbers. */
static __global__ void __launch_bounds__(COLUMN_THREADS)
    column_norms(tm_view v, tm_scales rows, double *norms) {
    int pairs = tm_is_complex(v.type);
    int count = (int)v.rows << pairs;
    const double *numbers = (const double *)v.data + (blockIdx.x * v.ld << pairs);
    auto number = [&](int k) {
        return rows.value ? numbers[k] / tm_scale_at(rows, k >> pairs) : numbers[k];
    };
    double largest = DBL_MIN, squares = 0;
#pragma unroll 8
    for (int k = threadIdx.x; k < count; k += COLUMN_THREADS)
        largest = fmax(largest, fabs(number(k)));
    largest = largest_of_block<COLUMN_THREADS>(largest);
    double inverse = 1 / largest;
#pragma unroll 8
    for (int k = threadIdx.x; k < count; k += COLUMN_THREADS) {
        double ratio = number(k) * inverse;
        squares = fma(ratio, ratio, squares);
    }
    squares = sum_of_block<COLUMN_THREADS>(squares);
    if (threadIdx.x == 0)
        norms[blockIdx.x] = largest * sqrt(squares);
}

static void norms(tm_device *device, tm_queue queue, tm_view v, tm_scales rows, double *results) {
    launch(device, queue, column_norms, v.cols, COLUMN_THREADS, 0, v, rows, results);
}

template <typename T>
static __global__ void __launch_bounds__(COLUMN_THREADS)
    column_products(tm_view a, tm_view b, void *products) {
    const T *left = (const T *)a.data + blockIdx.x * a.ld;
    const T *right = (const T *)b.data + blockIdx.x * b.ld;
    T sum = {};
#pragma unroll 4
    for (int i = threadIdx.x; i < a.rows; i += COLUMN_THREADS)
        sum = multiply_add(conjugate(left[i]), right[i], sum);
    Complex<double> total = {sum_of_block<COLUMN_THREADS>(real_part(sum))};
    if constexpr (Traits<T>::is_complex)
        total.im = sum_of_block<COLUMN_THREADS>(sum.im);
    if (threadIdx.x == 0)
        ((T *)products)[blockIdx.x] = as<T>(total);
}

static void dots(tm_device *device, tm_queue queue, tm_view a, tm_view b, void *products) {
    launch(device, queue,
           tm_is_complex(a.type) ? column_products<Complex<double>> : column_products<double>,
           a.cols, COLUMN_THREADS, 0, a, b, products);
}

/* The blocks of a split operand are [low high high] on the left and [high low high] on the right:
 * tensor cores round towards zero, so the small products come first. A complex A is [A iA] on the
 * left, with real and imaginary parts in alternate rows as in C, and [re(A) -im(A)] on the right.
 */
template <typename T>
static __global__ void __launch_bounds__(THREADS)
    round_entries(tm_halves_array to, tm_view a, float scale, bool split, bool left) {
    constexpr int REALS = Traits<T>::is_complex ? 2 : 1;
    int stored_rows = (int)(a.adjoint ? a.cols : a.rows);
    int stored_cols = (int)(a.adjoint ? a.rows : a.cols);
    auto [i, j] = my_corner(stored_rows);
    if (i >= stored_rows)
        return;
    int64_t row_step = a.adjoint ? to.ld : 1, col_step = a.adjoint ? 1 : to.ld;
    int64_t block = a.cols * col_step, entry_step = (left ? REALS : 1) * row_step;
    auto store = [&](__half *place, float value) {
        __half high = __float2half_rn(value);
        if (split) {
            __half low = __float2half_rn(value - __half2float(high));
            place[0] = left ? low : high;
            place[REALS * block] = left ? high : low;
            place += 2 * REALS * block;
        }
        *place = high;
    };
    T values[COLUMNS];
#pragma unroll
    for (int k = 0; k < COLUMNS; k++)
        values[k] = j + k < stored_cols ? ((const T *)a.data)[i + (j + k) * a.ld] : T{};
    __half *place = (__half *)to.data +
                    (a.adjoint ? j * entry_step + i * col_step : i * entry_step + j * col_step);
#pragma unroll
    for (int k = 0; k < COLUMNS; k++, place += a.adjoint ? entry_step : col_step) {
        T x = conjugate(values[k], a.adjoint) * scale;
        if (j + k >= stored_cols)
            return;
        store(place, real_part(x));
        if constexpr (REALS == 2) {
            store(place + block, -x.im);
            if (left) {
                store(place + row_step, x.im);
                store(place + row_step + block, x.re);
            }
        }
    }
}

void tm_cuda_round_to_halves(tm_device *device, tm_queue queue, tm_halves_array to, tm_view a,
                             float scale, bool split, bool left) {
    launch(device, queue,
           tm_is_complex(a.type) ? round_entries<Complex<float>> : round_entries<float>,
           blocks_for(tm_stored(a)), THREADS, 0, to, a, scale, split, left);
}

const tm_mixed_kernels tm_cuda_mixed = {
    rescale, norms, dots, tm_cuda_multiply, tm_cuda_room_to_multiply, tm_cuda_subtract_halves};
