/* A Hermitian matrix times a few columns, Y = L X + L' X + D X, on the FP64 tensor cores.
 *
 * A strip of rows of L, or of L', is one sum of its own length. The strips are laid end to end and
 * cut into equal shares, as many as run at once. A second launch adds up the parts of each strip,
 * always in the same order. L and X must be aligned. */
#include "kernels/cuda/eig.h"
#include "kernels/cuda/tile_product.cuh"

template <typename T, bool BY_COLUMNS>
using Product = TileProduct<T, 4, 1, 4, 1, BY_COLUMNS>;

/* A stage is DEPTH columns of a strip. */
template <typename T>
struct Shape : Product<T, true> {
    static_assert(Shape::COLS == TM_WIDEST_BAND);
    static constexpr int PART = Shape::ROWS * Shape::COLS; /* entries of a strip's sum */
};

enum { THREADS = Shape<double>::THREADS, AT_ONCE = 2, MOST_SHARES = 384 };

struct Share {
    uint16_t first_strip, last_strip;
    int first_stage;
};

struct Job {
    tm_hermitian_product product;
    int row_strips; /* those of L come first */
    int shares, stages_each;
    Share share[MOST_SHARES];
};

struct Strip {
    bool adjoint;
    int first_row, begin, end, stages; /* it has only zeros outside the columns [begin, end) */
};

template <typename T>
TM_SHARED Strip strip_at(const Job &job, int number) {
    const tm_matrix &l = job.product.l;
    Strip s = {number >= job.row_strips};
    s.first_row = (number - (s.adjoint ? job.row_strips : 0)) * Shape<T>::ROWS;
    if (s.adjoint) {
        s.begin = tm_top_of(&l, s.first_row) / Shape<T>::DEPTH * Shape<T>::DEPTH;
        s.end = l.local.rows;
    } else {
        int last_row = tm_min(s.first_row + Shape<T>::ROWS, l.local.rows) - 1;
        s.end = tm_local(l.cols, tm_global(l.rows, last_row) + 1);
    }
    s.stages = tm_max(tm_ceil_div(s.end - s.begin, Shape<T>::DEPTH), 1);
    return s;
}

template <typename T>
TM_INLINE T *part_of(const Job &job, int share, int strip) {
    return (T *)job.product.scratch + (int64_t)(share + strip) * Shape<T>::PART;
}

template <typename T, bool ADJOINT>
TM_INLINE void multiply_part(const Job &job, Strip s, WideOf<T> *part, char *shared) {
    const tm_view &l = job.product.l.local;
    const tm_view &x = ADJOINT ? job.product.x_by_rows : job.product.x_by_cols;
    PackedRows<T> strip = {(const T *)l.data + s.first_row * (ADJOINT ? l.ld : 1), l.ld,
                           (int)(ADJOINT ? l.cols : l.rows) - s.first_row};
    Product<T, !ADJOINT> product;
    product.add(shared, strip, {(const T *)x.data, x.ld, (int)x.cols}, s.begin, s.end);
    product.each([&](WideOf<T> sum, int row, int col) {
        part[row + col * Shape<T>::ROWS] = conjugate(sum, ADJOINT);
    });
    __syncthreads();
}

template <typename T>
static __global__ void __launch_bounds__(THREADS, AT_ONCE)
    multiply(const __grid_constant__ Job job) {
    extern __shared__ __align__(128) char shared[];
    Share share = job.share[blockIdx.x];
    int skipped = share.first_stage, left = job.stages_each;
    for (int number = share.first_strip; number <= share.last_strip; number++, skipped = 0) {
        Strip s = strip_at<T>(job, number);
        s.stages = min(s.stages - skipped, left);
        s.begin += skipped * Shape<T>::DEPTH;
        s.end = min(s.end, s.begin + s.stages * Shape<T>::DEPTH);
        left -= s.stages;
        WideOf<T> *part = part_of<WideOf<T>>(job, blockIdx.x, number);
        if (s.adjoint)
            multiply_part<T, true>(job, s, part, shared);
        else
            multiply_part<T, false>(job, s, part, shared);
    }
}

/* A thread adds up so many entries of a row. */
enum { ACROSS = 4 };

template <typename T>
TM_INLINE void add_strip(const Job &job, int first_strip, int row, int col,
                         WideOf<T> (&sum)[ACROSS]) {
    constexpr int ROWS = Shape<T>::ROWS;
    int strip = first_strip + row / ROWS;
    int share = 0;
    for (int step = 1 << (31 - __clz(job.shares)); step > 0; step /= 2)
        if (share + step <= job.shares && job.share[share + step - 1].last_strip < strip)
            share += step;
    for (; share < job.shares && job.share[share].first_strip <= strip; share++)
#pragma unroll
        for (int k = 0; k < ACROSS; k++)
            sum[k] = sum[k] + part_of<WideOf<T>>(job, share, strip)[row % ROWS + (col + k) * ROWS];
}

template <typename T>
static __global__ void __launch_bounds__(THREADS) add_parts(const __grid_constant__ Job job) {
    using W = WideOf<T>;
    constexpr int GROUPS = TM_WIDEST_BAND / ACROSS;
    const auto &[l, diagonal, x, y, x_by_rows, x_by_cols, scratch] = job.product;
    int global = blockIdx.x / GROUPS * THREADS + threadIdx.x, col = blockIdx.x % GROUPS * ACROSS;
    if (global >= y.rows)
        return;
    bool has_row = l.rows.procs == 1 || tm_owns(l.rows, global);
    bool has_col = l.cols.procs == 1 || tm_owns(l.cols, global);
    int i = l.rows.procs == 1 ? global : tm_local(l.rows, global);
    int j = l.cols.procs == 1 ? global : tm_local(l.cols, global);
    double d = real_part(((const T *)diagonal.data)[global * diagonal.ld]);
    W sum[ACROSS] = {};
    if (has_row)
        add_strip<T>(job, 0, i, col, sum);
    if (has_col)
        add_strip<T>(job, job.row_strips, j, col, sum);
#pragma unroll
    for (int k = 0; k < ACROSS; k++) {
        if (col + k >= y.cols)
            return;
        W scaled = as<W>(((const T *)x.data)[global + (col + k) * x.ld]) * d;
        ((T *)y.data)[global + (col + k) * y.ld] = as<T>(sum[k] + scaled);
    }
}

static int64_t most_shares(tm_device *device) {
    return tm_min(AT_ONCE * tm_cuda_of(device)->multiprocessors, MOST_SHARES);
}

template <typename T>
static int strips_of(tm_view l) {
    return tm_ceil_div(l.rows, Shape<T>::ROWS) + tm_ceil_div(l.cols, Shape<T>::ROWS);
}

template <typename T>
static int64_t scratch_bytes(tm_device *device, tm_view l) {
    int64_t longest = tm_ceil_div(tm_max(l.rows, l.cols), Shape<T>::DEPTH);
    int64_t shares = tm_min(most_shares(device), strips_of<T>(l) * longest);
    return (shares + strips_of<T>(l)) * Shape<T>::PART * sizeof(WideOf<T>);
}

template <typename T>
static void launch_product(tm_device *device, tm_queue queue, tm_hermitian_product product) {
    /* A shorter share would spend its time on writing its sums. */
    constexpr int FEWEST_STAGES = 64 / Shape<T>::DEPTH;
    Job job = {product, (int)tm_ceil_div(product.l.local.rows, Shape<T>::ROWS)};
    int strips = strips_of<T>(product.l.local);
    int64_t stages = 0;
    for (int number = 0; number < strips; number++)
        stages += strip_at<T>(job, number).stages;
    job.stages_each = tm_max(tm_ceil_div(stages, most_shares(device)), FEWEST_STAGES);
    for (int number = 0, room = 0; number < strips; number++)
        for (int stage = 0, end = strip_at<T>(job, number).stages; stage < end;) {
            if (room == 0) {
                job.share[job.shares++] = {(uint16_t)number, 0, stage};
                room = job.stages_each;
            }
            int taken = min(room, end - stage);
            job.share[job.shares - 1].last_strip = number;
            stage += taken;
            room -= taken;
        }
    launch(device, queue, multiply<T>, job.shares, THREADS, Shape<T>::SHARED_BYTES, job);
    launch(device, queue, add_parts<T>,
           tm_ceil_div(product.y.rows, THREADS) * (TM_WIDEST_BAND / ACROSS), THREADS, 0, job);
}

int64_t tm_cuda_product_scratch_bytes(tm_device *device, tm_view a) {
    return TM_FOR_TYPE(a.type, scratch_bytes)(device, a);
}

void tm_cuda_multiply_hermitian(tm_device *device, tm_queue queue, tm_hermitian_product product) {
    TM_FOR_TYPE(product.y.type, launch_product)(device, queue, product);
}
