/* Householder QR of a matrix with short columns, in one launch.
 *
 * A warp keeps one column in its registers. It applies the reflectors of all earlier columns, and
 * then makes its own. Those of its block come through shared memory, and the others from A, a block
 * at a time. Blocks take their columns from a counter and wait only for earlier ones, so the kernel
 * cannot deadlock. */
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/qr.h"
#include "kernels/dense/reflection.h"

enum { COLUMNS = 8, THREADS = COLUMNS * WARP, CHAINS = 4 };

struct Counters {
    int tickets, finished_columns;
};

/* Lane l has the rows l, l + WARP, and so on, counted from the first that is still changing. */
template <typename T, int EACH>
struct Column {
    T entry[EACH];
    T *home; /* of entry[0] */
    int rows;
};

template <typename T, int EACH>
struct Reflector {
    T v[EACH][WARP], tau;
};

TM_INLINE int my_lane() {
    return threadIdx.x % WARP;
}

/* The rows from `top` on. A column that is not `wanted` is zero, and is not stored. */
template <typename T, int EACH>
TM_INLINE void load(Column<T, EACH> &x, tm_view a, int top, int col, bool wanted) {
    x.home = (T *)a.data + top + my_lane() + col * a.ld;
    x.rows = wanted ? (int)a.rows - top : 0;
    EACH_OF(k, EACH) x.entry[k] = k * WARP + my_lane() < x.rows ? x.home[k * WARP] : T{};
}

template <typename T, int EACH>
TM_INLINE void store(const Column<T, EACH> &x, int count) {
    EACH_OF(k, EACH) if (k < count && k * WARP + my_lane() < x.rows) x.home[k * WARP] = x.entry[k];
}

/* Lets go of the first WARP rows, which belong to R. */
template <typename T, int EACH>
TM_INLINE void advance(Column<T, EACH> &x) {
    store(x, 1);
    EACH_OF(k, EACH) x.entry[k] = k + 1 < EACH ? x.entry[(k + 1) % EACH] : T{};
    x.home += WARP;
    x.rows -= WARP;
}

/* From a finished column, whose diagonal entry is in the lane `diagonal`. */
template <typename T, int EACH>
TM_INLINE void share(Reflector<T, EACH> &h, const Column<T, EACH> &x, int diagonal, T tau) {
    int lane = my_lane();
    h.v[0][lane] = lane > diagonal ? x.entry[0] : as<T>(lane == diagonal ? 1.0F : 0.0F);
    EACH_OF(k, EACH) if (k > 0 && k * WARP < x.rows) h.v[k][lane] = x.entry[k];
    if (lane == 0)
        h.tau = tau;
}

/* x = H' x */
template <typename T, int EACH>
TM_INLINE void reflect(Column<T, EACH> &x, const Reflector<T, EACH> &h) {
    T v[EACH] = {};
    T sums[CHAINS] = {};
    EACH_OF(k, EACH) if (k * WARP < x.rows) {
        v[k] = h.v[k][my_lane()];
        sums[k % CHAINS] = multiply_add(conjugate(v[k]), x.entry[k], sums[k % CHAINS]);
    }
    T weight = -conjugate(h.tau) * sum_of_lanes<WARP>((sums[0] + sums[1]) + (sums[2] + sums[3]));
    EACH_OF(k, EACH) if (k * WARP < x.rows) x.entry[k] = multiply_add(v[k], weight, x.entry[k]);
}

template <typename T, int EACH>
TM_INLINE double squares_below(const Column<T, EACH> &x, int diagonal) {
    double sums[CHAINS] = {};
    EACH_OF(k, EACH) {
        if (k > 0 || my_lane() > diagonal)
            sums[k % CHAINS] += abs_squared(as<WideOf<T>>(x.entry[k]));
    }
    return sum_of_lanes<WARP>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

template <typename T, int EACH, typename Factor>
TM_INLINE void scale_below(Column<T, EACH> &x, int diagonal, Factor factor) {
    EACH_OF(k, EACH) {
        if (k > 0 || my_lane() > diagonal)
            x.entry[k] = as<T>(as<WideOf<T>>(x.entry[k]) * factor);
    }
}

/* Leaves beta on the diagonal and v below it, and returns tau. */
template <typename T, int EACH>
TM_INLINE T make_reflector(Column<T, EACH> &x, int diagonal) {
    constexpr double LARGE = 0x1p700;
    WideOf<T> alpha = as<WideOf<T>>(from_lane(x.entry[0], diagonal));
    double others = squares_below(x, diagonal);
    double squares = others + abs_squared(alpha);
    double unit = 1;
    if (sizeof(RealOf<T>) == 8 && (squares < 1 / LARGE || squares > LARGE)) {
        unit = squares < 1 ? 1 / LARGE : LARGE;
        alpha = alpha * (1 / unit);
        scale_below(x, diagonal, 1 / unit);
        others = squares_below(x, diagonal);
    }
    tm_reflection h = tm_reflect(real_part(alpha), imaginary_part(alpha), others);
    scale_below(x, diagonal, from_parts<WideOf<T>>(h.scale_re, h.scale_im));
    if (my_lane() == diagonal)
        x.entry[0] = as<T>(h.beta * unit);
    return from_parts<T>(h.tau_re, h.tau_im);
}

template <typename T, int EACH>
static __global__ void __launch_bounds__(THREADS) factor(tm_view a, T *tau, Counters *counters) {
    extern __shared__ __align__(16) char shared[];
    __shared__ int ticket;
    auto *reflectors = (Reflector<T, EACH> *)shared;
    if (threadIdx.x == 0)
        ticket = atomicAdd(&counters->tickets, 1);
    __syncthreads();
    int warp = threadIdx.x / WARP;
    int first = ticket * COLUMNS;
    int count = (int)tm_min(a.rows, a.cols);
    Column<T, EACH> x;
    load(x, a, 0, first + warp, first + warp < a.cols);

    for (int done = 0, known = 0; done < min(first, count); done += COLUMNS) {
        if (threadIdx.x == 0)
            known = await_count(&counters->finished_columns, done + COLUMNS, known);
        __syncthreads();
        int j = done + warp;
        Column<T, EACH> finished;
        load(finished, a, done / WARP * WARP, j, j < count);
        share(reflectors[warp], finished, j % WARP, j < count ? tau[j] : T{});
        __syncthreads();
#pragma unroll 1
        for (int k = 0; k < min(COLUMNS, count - done); k++)
            reflect(x, reflectors[k]);
        if ((done + COLUMNS) % WARP == 0)
            advance(x);
    }
    __syncthreads();

#pragma unroll 1
    for (int k = 0; k < min(COLUMNS, count - first); k++) {
        if (warp == k) {
            T made = make_reflector(x, (first + k) % WARP);
            share(reflectors[k], x, (first + k) % WARP, made);
            if (my_lane() == 0)
                tau[first + k] = made;
        }
        __syncthreads();
        if (warp > k)
            reflect(x, reflectors[k]);
    }
    store(x, EACH);
    __syncthreads();
    if (threadIdx.x == 0 && first < count)
        announce_count(&counters->finished_columns, first + COLUMNS);
}

template <typename T, int EACH = 1>
static void factor_short(tm_device *device, tm_queue queue, tm_view a, void *tau) {
    if constexpr (EACH * WARP < TM_QR_SHORT_ROWS)
        if (a.rows > EACH * WARP)
            return factor_short<T, 2 * EACH>(device, queue, a, tau);
    static_assert(COLUMNS * sizeof(Reflector<T, EACH>) <= TM_CUDA_SHARED_BYTES);
    auto *counters = (Counters *)tm_cuda_of(device)->queue[queue].flags;
    TM_CUDA(device, cudaMemsetAsync(counters, 0, sizeof *counters, tm_cuda_stream(device, queue)));
    launch(device, queue, factor<T, EACH>, tm_ceil_div(a.cols, COLUMNS), THREADS,
           COLUMNS * sizeof(Reflector<T, EACH>), a, (T *)tau, counters);
}

void tm_cuda_qr_factor_short(tm_device *device, tm_queue queue, tm_view a, void *tau) {
    TM_FOR_TYPE(a.type, factor_short)(device, queue, a, tau);
}
