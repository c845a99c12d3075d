/* Factors a panel, or solves with its diagonal block, in one launch.
 *
 * Each tile of 64 columns is a task: it subtracts the product of all that lies to its left, as fast
 * as that becomes ready, and then solves with the diagonal tile, or factors it. Blocks take tasks
 * from a counter, column by column, and a task waits only for earlier ones. Those have been taken
 * by blocks that are running, so the kernel cannot deadlock, however few of its blocks run at once.
 * The tiles that the next diagonal tile waits for also announce their left half, so that the steps
 * of that chain overlap. */
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/cholesky.h"
#include "kernels/cuda/panel_tile.cuh"

template <typename T>
using Product = TileProduct<T, 4, 1>;

enum { FEWEST_BLOCKS = 16, HALF = SIDE / 2 };

struct Panel {
    tm_strided a;
    tm_view packed, l11; /* the same rows when factoring */
    int64_t *info;       /* NULL when only solving */
    int64_t columns_before;
    int *next_task;
    int *halves_done; /* in each row of tiles, from the left */
};

/* What a tile is part of: a solve, or a factorization. */
enum Job { SOLVING, BELOW_DIAGONAL, ON_DIAGONAL };

struct Task {
    int tile_row, tile_col;
    int diagonal_row; /* the row of tiles that has this column's diagonal block */
};

template <typename T>
TM_SHARED int tile_rows(const Panel &p) {
    return (int)tm_ceil_div(p.a.rows, Product<T>::ROWS);
}

TM_INLINE void announce(int *row, int halves) {
    __syncthreads();
    if (threadIdx.x == 0)
        announce_count(row, halves);
}

/* How many half tiles are done in both rows, once that is at least `wanted`. */
TM_INLINE int await_halves(int *one_row, int *other_row, int wanted) {
    __shared__ int done;
    __syncthreads();
    if (threadIdx.x == 0) {
        int seen = await_count(one_row, wanted);
        done = min(seen, await_count(other_row, wanted, one_row == other_row ? seen : 0));
    }
    __syncthreads();
    return done;
}

/* Its first `done` columns, in 16-byte chunks. What comes along from the diagonal and above it is
 * never used. */
template <typename T>
TM_INLINE void load_triangle(Triangle<WideOf<T>> &l, const tm_view &l11, int corner, int done) {
    using W = WideOf<T>;
    struct alignas(16) Chunk {
        T entry[16 / sizeof(T)];
    };
    constexpr int WIDTH = 16 / sizeof(T), AT_ONCE = Product<T>::THREADS / (SIDE / WIDTH);
    constexpr int BATCH = SIDE / AT_ONCE < 16 ? SIDE / AT_ONCE : 16;
    int side = min((int)l11.rows - corner, SIDE);
    int col = threadIdx.x % (SIDE / WIDTH) * WIDTH;
    int first = threadIdx.x / (SIDE / WIDTH);
    const T *block = (const T *)l11.data + corner * (l11.ld + 1);
    T pivot = (int)threadIdx.x < min(side, done) ? block[threadIdx.x * (l11.ld + 1)] : as<T>(1.0);
    const T *from = block + first * l11.ld + col;
#pragma unroll 1
    for (; first < SIDE; first += BATCH * AT_ONCE) {
        Chunk chunks[BATCH];
#pragma unroll
        for (int k = 0, row = first; k < BATCH; k++, row += AT_ONCE) {
            chunks[k] = row < side && row > col && col < done ? *(const Chunk *)from : Chunk{};
            from = advanced(from, AT_ONCE * l11.ld);
        }
#pragma unroll
        for (int k = 0; k < BATCH * WIDTH; k++)
            l.entry[first + k / WIDTH * AT_ONCE][col + k % WIDTH] =
                as<W>(chunks[k / WIDTH].entry[k % WIDTH]);
    }
    if (threadIdx.x < SIDE)
        l.inverse_diagonal[threadIdx.x] = reciprocal(as<W>(pivot));
    __syncthreads();
}

TM_INLINE void report_breakdown(const Panel &p, int col) {
    /* Diagonal tiles follow one another, so the first to write is the first column. */
    volatile int64_t *info = p.info;
    if (*info == 0)
        *info = p.columns_before + col + 1;
    __threadfence_system();
}

/* Where a lane's results go, 8 columns after 8 columns. */
template <typename T>
struct Output {
    T *packed, *matrix;
    int rows, cols; /* that exist, from the lane's current entry on */
    int below;      /* how far that entry lies below the diagonal */
};

/* Without ON_EDGE, all of the lane's entries exist and lie below the diagonal. */
template <bool ON_EDGE, typename T, typename W, int COUNT>
TM_INLINE void store_eight(const Panel &p, Output<T> out, const Pair<W> (&x)[COUNT]) {
    struct alignas(sizeof(T) == 4 ? 8 : 16) Two {
        T first, second;
    };
#pragma unroll
    for (int r = 0; r < COUNT; r++) {
        int below = out.below + 8 * r;
        Two two = {as<T>(x[r].first), as<T>(x[r].second)};
        if (ON_EDGE)
            two = {below > 0 ? two.first : as<T>(below == 0 ? real_part(two.first) : 0),
                   below > 1 ? two.second : as<T>(below == 1 ? real_part(two.second) : 0)};
        int cols = !ON_EDGE ? 2 : 8 * r < out.rows ? out.cols : 0;
        int in_triangle = !ON_EDGE ? 2 : min(cols, below + 1);
        T *beside = advanced(out.matrix, p.a.col_step);
        if (cols > 1)
            *(Two *)out.packed = two;
        if (cols == 1)
            *out.packed = two.first;
        if (in_triangle > 0)
            *out.matrix = conjugate(two.first, !p.a.conjugate);
        if (in_triangle > 1)
            *beside = conjugate(two.second, !p.a.conjugate);
        out.packed = advanced(out.packed, 8 * p.packed.ld);
        out.matrix = advanced(out.matrix, 8 * p.a.row_step);
    }
}

/* Turns the tile's -C into X. With FACTORING, the diagonal block starts in row `top` of this tile,
 * and L is made here too, 8 columns at a time. */
template <typename T, Job JOB>
TM_INLINE void finish_tile(const Panel &p, Product<T> &product, Triangle<WideOf<T>> &l, Task task,
                           int top) {
    using W = WideOf<T>;
    constexpr bool FACTORING = JOB == ON_DIAGONAL;
    int i = task.tile_row * Product<T>::ROWS;
    int j = task.tile_col * SIDE;
    int *diagonal_row = &p.halves_done[task.diagonal_row];
    int loaded = 0; /* columns of L */
    constexpr int ROWS = 2 * Product<T>::STRIPS;
    int cols = min((int)p.a.cols - j, SIDE);
    int row = Product<T>::first_row();
    Output<T> out = {(T *)p.packed.data + (i + row) * p.packed.ld + j + lane_col(),
                     address<T>(p.a, i + row, j + lane_col()), (int)p.a.rows - i - row,
                     cols - lane_col(), row - top - lane_col()};
    if (JOB == SOLVING)
        load_triangle<T>(l, p.l11, j, SIDE);
#pragma unroll 1
    for (int col = 0; col < cols; col += 8) {
        if (JOB != SOLVING && col == HALF && task.tile_row <= task.diagonal_row + 1)
            announce(&p.halves_done[task.tile_row], 2 * task.tile_col + 1);
        if (JOB == BELOW_DIAGONAL && col == loaded) {
            int wanted = (j + col) / HALF + 1;
            loaded = await_halves(diagonal_row, diagonal_row, wanted) * HALF - j;
            load_triangle<T>(l, p.l11, j, loaded);
        }
        Pair<W> x[ROWS];
        int on_diagonal = (top + col + lane_row() - row) >> 3; /* which of the lane's rows is */
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            x[r] = product.sum[r / 2][0].row[r % 2];
            if (FACTORING && r == on_diagonal)
                pair_of(l, col + lane_row(), col) = x[r];
        }
        if (FACTORING) {
            __syncthreads();
            Pair<W> block = pair_of(l, col + lane_row(), col);
            int failed = factor_eight(x, block, cols - col);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if ((r > on_diagonal) & (row + 8 * r - top < SIDE))
                    pair_of(l, row + 8 * r - top, col) = x[r];
                x[r] = r == on_diagonal ? block : x[r];
            }
            if (failed < 8 && threadIdx.x == 0)
                report_breakdown(p, j + col + failed);
            __syncthreads();
        } else {
            solve_eight(x, l, col);
        }
        update_and_shift(product.sum, x, l, col, (cols - col - 1) >> 3);
        if (__all_sync(~0U, out.rows > 8 * (ROWS - 1) && out.cols > 1 && out.below > 1))
            store_eight<false>(p, out, x);
        else
            store_eight<true>(p, out, x);
        out = {out.packed + 8, out.matrix + 8 * p.a.col_step, out.rows, out.cols - 8,
               out.below - 8};
    }
}

template <typename T, bool FACTORS>
TM_INLINE void run_task(const Panel &p, Task task, char *shared) {
    int i = task.tile_row * Product<T>::ROWS;
    int j = task.tile_col * SIDE;
    bool factoring = FACTORS && task.tile_row == task.diagonal_row;
    int top = factoring ? j - i : -SIDE;
    int *my_row = &p.halves_done[task.tile_row];
    int *diagonal_row = FACTORS ? &p.halves_done[task.diagonal_row] : my_row;
    tm_strided tile = corner<T>(p.a, i, j);
    Product<T> product;
    Product<T>::prefetch(tile);
    /* C comes in late, so that the products add up among themselves, but not last, since the last
     * of them may be what the whole panel waits for. */
    int before_c = 2 * max(task.tile_col - 1, 0);
    for (int done = 0;;) {
        if (done == before_c)
            product.subtract(tile,
                             [&, rows = (int)tile.rows, cols = (int)tile.cols](int row, int col) {
                                 return (row < rows) & (col < cols) & (row - top >= col);
                             });
        if (done == 2 * task.tile_col)
            break;
        int ready = await_halves(my_row, diagonal_row, done + 1);
        ready = min(ready, done < before_c ? before_c : 2 * task.tile_col);
        product.add(shared, rows_from<T>(p.packed, i), rows_from<T>(p.l11, j), done * HALF,
                    ready * HALF);
        done = ready;
    }
    auto &l = *(Triangle<WideOf<T>> *)shared;
    __syncthreads();
    if (factoring)
        finish_tile<T, ON_DIAGONAL>(p, product, l, task, top);
    else
        finish_tile<T, FACTORS ? BELOW_DIAGONAL : SOLVING>(p, product, l, task, top);
    announce(my_row, 2 * task.tile_col + 2);
}

template <typename T, bool FACTORS>
static __global__ void __launch_bounds__(Product<T>::THREADS, 2)
    panel(const __grid_constant__ Panel p) {
    extern __shared__ __align__(128) char shared[];
    __shared__ int taken;
    int tile_col = 0;
    int tasks_before = 0; /* in the columns of tiles to its left */
    for (;;) {
        if (threadIdx.x == 0)
            taken = atomicAdd(p.next_task, 1);
        __syncthreads();
        int first_row = 0;
        for (;; tile_col++) {
            if (tile_col * SIDE >= p.a.cols)
                return;
            first_row = FACTORS ? tile_col * SIDE / Product<T>::ROWS : 0;
            if (taken < tasks_before + tile_rows<T>(p) - first_row)
                break;
            tasks_before += tile_rows<T>(p) - first_row;
        }
        run_task<T, FACTORS>(p, {first_row + taken - tasks_before, tile_col, first_row}, shared);
    }
}

/* A block that waits holds a place that the update could use. So the panel gets twice its
 * share of the places and no more, which lets it end before the update does. */
template <typename T>
static void launch_panel(tm_device *device, tm_queue queue, Panel p, double share) {
    constexpr int TRIANGLE_BYTES = sizeof(Triangle<WideOf<T>>);
    constexpr int SHARED_BYTES =
        Product<T>::SHARED_BYTES > TRIANGLE_BYTES ? Product<T>::SHARED_BYTES : TRIANGLE_BYTES;
    static_assert(SHARED_BYTES <= TM_CUDA_SHARED_BYTES);
    const tm_cuda *cuda = tm_cuda_of(device);
    p.next_task = (int *)cuda->queue[queue].flags;
    p.halves_done = p.next_task + WARP;
    TM_CUDA(device, cudaMemsetAsync(p.next_task, 0, (WARP + tile_rows<T>(p)) * sizeof(int),
                                    cuda->queue[queue].stream));
    int64_t places = 2 * cuda->multiprocessors;
    int64_t tasks = tile_rows<T>(p) * tm_ceil_div(p.a.cols, SIDE);
    /* A small panel is bound by its diagonal, which runs faster with a multiprocessor to itself. */
    bool small = p.info && tasks <= 30 * cuda->multiprocessors && p.a.rows <= 4 * p.a.cols;
    int64_t blocks = tm_min(tm_min(tasks, small ? places / 2 : places),
                            FEWEST_BLOCKS + (int64_t)(2 * share * places));
    launch(device, queue, p.info ? panel<T, true> : panel<T, false>, blocks, Product<T>::THREADS,
           SHARED_BYTES, p);
}

static void factor_panel(tm_device *device, tm_queue queue, tm_panel_work work,
                         int64_t columns_before, int64_t *info) {
    Panel p = {tm_strided_of(work.a), work.packed, tm_rows(work.packed, 0, work.a.cols), info,
               columns_before};
    TM_FOR_TYPE(work.a.type, launch_panel)(device, queue, p, work.share);
}

/* Each row of tiles takes a flag, so a very tall panel goes in pieces. */
static void solve_panel(tm_device *device, tm_queue queue, tm_panel_work work, tm_view l11) {
    constexpr int64_t PIECE = TM_CUDA_FLAG_BYTES / sizeof(int) / 2 * Product<Complex<double>>::ROWS;
    for (int64_t first = 0; first < work.a.rows; first += PIECE) {
        int64_t end = tm_min(first + PIECE, work.a.rows);
        Panel p = {tm_strided_of(tm_rows(work.a, first, end)), tm_rows(work.packed, first, end),
                   l11};
        TM_FOR_TYPE(work.a.type, launch_panel)(device, queue, p, work.share);
    }
}

const tm_cholesky_kernels tm_cuda_cholesky = {factor_panel, solve_panel, tm_cuda_update_lower};

enum { PACK_THREADS = 256 };

template <typename T>
static __global__ void pack_triangle(tm_view packed, tm_strided t, bool unit) {
    int i = blockIdx.x;
    for (int j = threadIdx.x; j <= i; j += PACK_THREADS)
        ((T *)packed.data)[i * packed.ld + j] =
            unit && i == j ? as<T>(1.0) : conjugate(*address<T>(t, i, j), !t.conjugate);
}

/* T X = B is X' T' = B'. */
void tm_cuda_solve_block(tm_device *device, tm_queue queue, tm_strided t, bool unit, tm_strided b) {
    tm_view both =
        tm_packed(tm_cuda_of(device)->queue[queue].buffer, t.type, t.rows + b.cols, t.rows);
    Panel p = {{b.data, b.cols, b.rows, b.col_step, b.row_step, b.type, !b.conjugate},
               tm_rows(both, t.rows, both.rows),
               tm_rows(both, 0, t.rows)};
    launch(device, queue, TM_FOR_TYPE(t.type, pack_triangle), t.rows, PACK_THREADS, 0, p.l11, t,
           unit);
    TM_FOR_TYPE(t.type, launch_panel)(device, queue, p, 1);
}
