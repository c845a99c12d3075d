/* A Hermitian matrix times a few columns, Y = L X + L' X + D X, on the FP64 tensor cores.
 *
 * A strip of rows of L, or of L', is one sum of its own length. The strips are laid end to end and
 * cut into equal shares, one for each multiprocessor. A second launch adds up the parts of each
 * strip, always in the same order. No two warps need the same entries of L, so those go straight to
 * registers, and only X passes through shared memory. */
#include "kernels/cuda/eig.h"
#include "kernels/cuda/fragment.cuh"

#ifndef REAL_STEPS
#define REAL_STEPS 2
#endif
#ifndef FAR
#define FAR 0
#endif

enum { BLOCKS = TM_WIDEST_BAND / 8, THREADS = BLOCKS * WARP, MOST_SHARES = 256 };

/* A stage is STEPS fragments along a strip. */
template <typename T>
struct Shape {
    static constexpr int DOWN = Traits<T>::is_complex ? 1 : 2; /* fragments down a warp */
    static constexpr int ROWS = THREADS / WARP * 16 * DOWN;
    static constexpr int STEPS = Traits<T>::is_complex ? 2 : REAL_STEPS, DEPTH = 8 * STEPS;
    static constexpr int PART = ROWS * TM_WIDEST_BAND; /* entries of a strip's sum */
};

struct Share {
    int first_strip, first_stage, last_strip;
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
        s.begin = tm_top_of(&l, s.first_row);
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

/* A lane's entries of one row, two from each fragment in turn. Those past the end are zero. */
template <typename T>
struct Reader {
    const T *next;

    __device__ __forceinline__ Pair<T> read(int64_t step, int left) {
        Pair<T> two = {left > 0 ? next[0] : T{}, left > 4 ? next[4 * step] : T{}};
        next += 8 * step;
        return two;
    }
};

/* L' X is worked out as the conjugate of transpose(L) conj(X). */
template <typename T>
TM_INLINE void multiply_part(const Job &job, Strip s, WideOf<T> *part) {
    using W = WideOf<T>;
    constexpr int DOWN = Shape<T>::DOWN, STEPS = Shape<T>::STEPS;
    __shared__ Pair<W> staged[2][STEPS][BLOCKS][WARP];
    int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const tm_view &l = job.product.l.local;
    const tm_view &x = s.adjoint ? job.product.x_by_rows : job.product.x_by_cols;
    int64_t row_step = s.adjoint ? l.ld : 1, col_step = s.adjoint ? 1 : l.ld;
    int last_row = (s.adjoint ? l.cols : l.rows) - 1;
    int my_row = warp * 16 * DOWN + lane_row(), my_col = s.begin + lane % 4;
    int left = s.end - my_col;

    /* Rows of L and columns of X that do not exist repeat the last one; nothing reads their sums.
     */
    Reader<T> l_rows[2 * DOWN];
#pragma unroll
    for (int r = 0; r < 2 * DOWN; r++)
        l_rows[r] = {(const T *)l.data + min(s.first_row + my_row + 8 * r, last_row) * row_step +
                     my_col * col_step};
    Reader<T> x_column = {(const T *)x.data + tm_min(8 * warp + lane_row(), x.cols - 1) * x.ld +
                          my_col};
    Pair<T> next_l[STEPS][2 * DOWN], next_x[STEPS];
    auto read = [&](int step) {
#pragma unroll
        for (int r = 0; r < 2 * DOWN; r++)
            next_l[step][r] = l_rows[r].read(col_step, left - 8 * step);
    };
    auto read_x = [&] {
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            next_x[step] = x_column.read(1, left - 8 * step);
    };
    auto widened = [](Pair<T> two, bool conjugated) {
        return Pair<W>{conjugate(as<W>(two.first), conjugated),
                       conjugate(as<W>(two.second), conjugated)};
    };

    read_x();
#pragma unroll
    for (int step = 0; step < STEPS; step++)
        read(step);
    Fragment<W> sum[DOWN][BLOCKS] = {};
#pragma unroll 1
    for (int stage = 0; stage < s.stages; stage++) {
        auto &now = staged[stage % 2];
#pragma unroll
        for (int step = 0; step < STEPS; step++)
            now[step][warp][lane] = widened(next_x[step], !s.adjoint);
        __syncthreads();
        left -= Shape<T>::DEPTH;
        read_x();
        if (FAR && left > FAR * Shape<T>::DEPTH)
#pragma unroll
            for (int r = 0; r < 2 * DOWN; r += 1)
                if (s.adjoint ? lane % 4 == r : r % 2 == 0 && lane_row() < 4)
                    asm volatile("prefetch.global.L2 [%0];" ::"l"(
                        l_rows[r].next +
                        (FAR * Shape<T>::DEPTH + (s.adjoint ? 0 : 4 * lane_row())) * col_step));
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            Fragment<W> a[DOWN];
#pragma unroll
            for (int r = 0; r < 2 * DOWN; r++)
                a[r / 2].row[r % 2] = widened(next_l[step][r], false);
#pragma unroll
            for (int block = 0; block < BLOCKS; block++) {
                Pair<W> b = now[step][block][lane];
#pragma unroll
                for (int k = 0; k < DOWN; k++)
                    add_product(sum[(block + k) % DOWN][block], a[(block + k) % DOWN], b);
            }
            read(step);
        }
    }
    __syncthreads();
#pragma unroll
    for (int block = 0; block < BLOCKS; block++)
#pragma unroll
        for (int r = 0; r < 2 * DOWN; r++) {
            W *place = part + my_row + 8 * r + (8 * block + lane_col()) * Shape<T>::ROWS;
            place[0] = conjugate(sum[r / 2][block].row[r % 2].first, s.adjoint);
            place[Shape<T>::ROWS] = conjugate(sum[r / 2][block].row[r % 2].second, s.adjoint);
        }
}

template <typename T>
static __global__ void __launch_bounds__(THREADS, 1) multiply(const __grid_constant__ Job job) {
    Share share = job.share[blockIdx.x];
    int skipped = share.first_stage, left = job.stages_each;
    for (int number = share.first_strip; number <= share.last_strip; number++, skipped = 0) {
        Strip s = strip_at<T>(job, number);
        s.stages = min(s.stages - skipped, left);
        s.begin += skipped * Shape<T>::DEPTH;
        s.end = min(s.end, s.begin + s.stages * Shape<T>::DEPTH);
        left -= s.stages;
        multiply_part<T>(job, s, part_of<WideOf<T>>(job, blockIdx.x, number));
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
    for (int step = MOST_SHARES / 2; step > 0; step /= 2)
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
    return tm_min(tm_cuda_of(device)->multiprocessors, MOST_SHARES);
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
                job.share[job.shares++] = {number, stage};
                room = job.stages_each;
            }
            int taken = min(room, end - stage);
            job.share[job.shares - 1].last_strip = number;
            stage += taken;
            room -= taken;
        }
    launch(device, queue, multiply<T>, job.shares, THREADS, 0, job);
    launch(device, queue, add_parts<T>,
           tm_ceil_div(product.y.rows, THREADS) * (TM_WIDEST_BAND / ACROSS), THREADS, 0, job);
}

int64_t tm_cuda_product_scratch_bytes(tm_device *device, tm_view a) {
    return TM_FOR_TYPE(a.type, scratch_bytes)(device, a);
}

void tm_cuda_multiply_hermitian(tm_device *device, tm_queue queue, tm_hermitian_product product) {
    TM_FOR_TYPE(product.y.type, launch_product)(device, queue, product);
}
