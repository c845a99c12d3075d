/* One block's product of two packed panels, on the FP64 tensor cores. Single precision is widened
 * as it leaves shared memory: on these units that is faster than FP32 arithmetic is on the others.
 *
 * A packed panel stores the conjugates of its entries. Kernels built on this file therefore work on
 * the conjugate of their whole problem, and conjugate only what they exchange with the matrix. */
#ifndef TM_TILE_PRODUCT_CUH
#define TM_TILE_PRODUCT_CUH

#include "kernels/cuda/fragment.cuh"

/* place + step, as one addition: left to itself, the compiler multiplies out every address. */
template <typename T>
TM_INLINE T *advanced(T *place, int64_t step) {
    asm("add.s64 %0, %0, %1;" : "+l"(place) : "l"(step * sizeof(T)));
    __builtin_assume(__isGlobal(place));
    return place;
}

/* Rows of a packed panel. Those from `rows` on count as zero. */
template <typename T>
struct PackedRows {
    const T *data;
    int64_t ld;
    int rows;
};

template <typename T>
TM_INLINE PackedRows<T> rows_from(const tm_view &packed, int64_t first) {
    return {(const T *)packed.data + first * packed.ld, packed.ld, (int)(packed.rows - first)};
}

/* A block of DOWN x ACROSS warps. Each warp keeps 64 columns of the tile in its registers. A step
 * takes DEEP fragments along each row: 2 needs more registers, and less power. With BY_COLUMNS, the
 * first operand is instead an aligned column-major array, and no stored number is conjugated. */
template <typename T, int DOWN, int ACROSS, int STAGES = 4, int DEEP = 1, bool BY_COLUMNS = false>
struct TileProduct {
    using W = WideOf<T>;
    using R = RealOf<T>;
    static constexpr bool IS_COMPLEX = Traits<T>::is_complex;
    static constexpr int STRIPS = IS_COMPLEX ? 1 : 2; /* fragments down a warp */
    static constexpr int BLOCKS = 8;                  /* and across it */
    static constexpr int WARP_ROWS = 16 * STRIPS, WARP_COLS = 8 * BLOCKS;
    static constexpr int ROWS = DOWN * WARP_ROWS, COLS = ACROSS * WARP_COLS;
    static constexpr int THREADS = DOWN * ACROSS * WARP;
    /* A stage holds one line of each row of both operands, in 16-byte chunks. */
    static constexpr int LINE = 128, CHUNK = 16, DEPTH = LINE / sizeof(T);
    static constexpr int STEPS = LINE / sizeof(R) / (8 * DEEP);
    /* Columns are padded, so that a warp's reads hit every bank once. */
    static constexpr int COLUMN_CHUNKS = ROWS * sizeof(T) / CHUNK;
    static constexpr int COLUMN_BYTES = (ROWS + 4) * sizeof(T), PADDING = BY_COLUMNS ? 4 * LINE : 0;
    static constexpr int STAGE_BYTES = (ROWS + COLS) * LINE + PADDING;
    static constexpr int SHARED_BYTES = STAGES * STAGE_BYTES;
    static_assert(SHARED_BYTES <= TM_CUDA_SHARED_BYTES);

    Fragment<W> sum[STRIPS][BLOCKS] = {};

    /* The lane's first row and column in the tile. */
    TM_INLINE int first_row() {
        return threadIdx.x / WARP % DOWN * WARP_ROWS + lane_row();
    }
    TM_INLINE int warp_col() {
        return threadIdx.x / WARP / DOWN * WARP_COLS;
    }
    TM_INLINE int first_col() {
        return warp_col() + lane_col();
    }

    /* Chunks are permuted within a line so that a warp's reads hit every bank once. */
    TM_INLINE int permuted(int row, int byte) {
        return row * LINE + (byte ^ ((row & 1) * 4 + (row & 2)) * CHUNK);
    }

    /* A thread copies one chunk from every AT_ONCE-th row of the two operands. */
    static constexpr int AT_ONCE = THREADS / (LINE / CHUNK), COPIES = (ROWS + COLS) / AT_ONCE;

    struct Source {
        const char *first; /* the thread's chunk in its first row */
        int ld;            /* in chunks */
        int rows;          /* that exist, from its first on */
    };

    TM_INLINE int my_byte() {
        return threadIdx.x % (LINE / CHUNK) * CHUNK;
    }

    TM_INLINE Source source_of(PackedRows<T> from, int k) {
        int row = threadIdx.x / (LINE / CHUNK);
        return {(const char *)(from.data + row * from.ld + k) + my_byte(),
                (int)(from.ld * sizeof(T) / CHUNK), from.rows - row};
    }

    /* By columns, a thread copies the same chunk of every few columns, and `rows` counts those. */
    TM_INLINE Source first_source(PackedRows<T> from, int k) {
        if constexpr (!BY_COLUMNS)
            return source_of(from, k);
        int row = threadIdx.x % COLUMN_CHUNKS * (CHUNK / sizeof(T));
        return {(const char *)(from.data + row + (k + threadIdx.x / COLUMN_CHUNKS) * from.ld),
                (int)(from.ld * sizeof(T) / CHUNK), row < from.rows ? DEPTH : 0};
    }

    /* Starts one of the thread's copies into a stage. With SHORT, all but the first `leftover`
     * bytes of the line are zeros. */
    template <bool SHORT = false>
    TM_INLINE void copy(char *stage, int number, Source a, Source b, int leftover = 0) {
        bool in_a = number * AT_ONCE < ROWS;
        Source from = in_a ? a : b;
        int row = number * AT_ONCE - (in_a ? 0 : ROWS);
        int to_byte =
            PADDING + number * AT_ONCE * LINE + permuted(threadIdx.x / (LINE / CHUNK), my_byte());
        int bytes = min(max(leftover - my_byte(), 0), CHUNK);
        if (BY_COLUMNS && in_a) {
            row = number * (THREADS / COLUMN_CHUNKS);
            int col = row + threadIdx.x / COLUMN_CHUNKS;
            to_byte = col * COLUMN_BYTES + threadIdx.x % COLUMN_CHUNKS * CHUNK;
            bytes = col * (int)sizeof(T) < leftover ? CHUNK : 0;
        }
        const char *chunk = from.first + (int64_t)from.ld * (row * CHUNK);
        unsigned to = __cvta_generic_to_shared(stage) + to_byte;
        if constexpr (SHORT)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(chunk),
                         "r"(row < from.rows ? bytes : 0));
        else
            asm volatile("{.reg .pred p; setp.lt.s32 p, %2, %3;"
                         "@p cp.async.cg.shared.global [%0], [%1], 16;}" ::"r"(to),
                         "l"(chunk), "r"(row), "r"(from.rows));
    }

    template <bool SHORT = false>
    TM_INLINE void fill_stage(char *stage, Source a, Source b, int leftover = 0) {
#pragma unroll
        for (int number = 0; number < COPIES; number++)
            copy<SHORT>(stage, number, a, b, leftover);
    }

    /* The source of line number `line`, which has nothing if that is past the last. */
    TM_INLINE Source line_of(Source from, int line, int lines, bool by_columns = false) {
        return {by_columns ? from.first + (int64_t)from.ld * (line * DEPTH * CHUNK)
                           : from.first + line * LINE,
                from.ld, line < lines ? from.rows : 0};
    }

    /* Rows that do not exist are never copied, so they stay zero. */
    TM_INLINE void clear(char *shared) {
        for (int byte = threadIdx.x * CHUNK; byte < SHARED_BYTES; byte += THREADS * CHUNK)
            *(int4 *)(shared + byte) = {};
        __syncthreads();
    }

    TM_INLINE void await_next_stage() {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads();
    }

    TM_INLINE void close_stage() {
        asm volatile("cp.async.commit_group;" ::: "memory");
    }

    /* The lane's two of the 8 real numbers of a row that lie in one fragment; `turned`
     * reads the row as if multiplied by -i. Doubles come one at a time, straight into the registers
     * that the tensor cores want them in. */
    TM_INLINE Pair<double> read(const char *stage, int row, int fragment, bool turned = false) {
        int t = threadIdx.x % 4;
        if constexpr (sizeof(R) == sizeof(float)) {
            float2 two = *(const float2 *)(stage + permuted(row, (4 * fragment + t) * sizeof two));
            return {turned ? two.y : two.x, turned ? -two.x : two.y};
        } else {
            auto number = [&](int k) {
                double x = *(const double *)(stage + permuted(row, (k ^ turned) * sizeof x));
                return turned ? __hiloint2double(__double2hiint(x) ^ t << 31, __double2loint(x))
                              : x;
            };
            return {number(8 * fragment + t), number(8 * fragment + t + 4)};
        }
    }

    /* The same from columns. A complex row is read as its conjugate, or as that times i. */
    TM_INLINE Pair<double> read_across(const char *stage, int row, int fragment, bool turned) {
        constexpr int PARTS = sizeof(T) / sizeof(R);
        auto number = [&](int k) {
            double x =
                ((const R *)(stage + k / PARTS * COLUMN_BYTES))[row * PARTS + (k % PARTS ^ turned)];
            return IS_COMPLEX && !turned
                       ? __hiloint2double(__double2hiint(x) ^ k << 31, __double2loint(x))
                       : x;
        };
        bool side_by_side = sizeof(R) == sizeof(float);
        int k = 8 * fragment + threadIdx.x % 4 * (side_by_side ? 2 : 1);
        return {number(k), number(k + (side_by_side ? 1 : 4))};
    }

    /* Complex rows are multiplied as real ones of twice the length. That gives the real part of
     * a conj(b), and the same with -i a gives its imaginary part. */
    TM_INLINE void read_a(Fragment<double> (&a)[2][DEEP], const char *stage, int step) {
#pragma unroll
        for (int k = 0; k < 2 * DEEP; k++) {
            auto pair = [&](int below) {
                below += IS_COMPLEX ? 0 : 16 * (k % 2);
                bool turned = IS_COMPLEX && k % 2;
                return BY_COLUMNS
                           ? read_across(stage, first_row() + below, step * DEEP + k / 2, turned)
                           : read(stage + below * LINE, first_row(), step * DEEP + k / 2, turned);
            };
            a[k % 2][k / 2] = {{pair(0), pair(8)}};
        }
    }

    /* A stage takes TURNS turns, one for each block of each step. Its copies go in bunches, since
     * each costs a few idle instructions. */
    static constexpr int TURNS = STEPS * BLOCKS, AHEAD = 2, BUNCH = 2;

    TM_INLINE void read_b(Pair<double> (&b)[DEEP], const char *stage, int turn) {
#pragma unroll
        for (int k = 0; k < DEEP; k++)
            b[k] = read(stage + PADDING + turn % BLOCKS * 8 * LINE, ROWS + warp_col() + lane_row(),
                        turn / BLOCKS * DEEP + k);
    }

    __device__ __forceinline__ void multiply(int block, const Fragment<double> (&a)[2][DEEP],
                                             const Pair<double> (&b)[DEEP]) {
        if constexpr (IS_COMPLEX) {
            static_assert(DEEP == 1);
            add_to_parts(sum[0][block], a[0][0], b[0], a[1][0], b[0]);
        } else {
#pragma unroll
            for (int k = 0; k < 2; k++) {
                int s =
                    (block + k) % 2; /* so that one operand stays from each product to the next */
                if constexpr (DEEP == 1)
                    add_product(sum[s][block], a[s][0], b[0]);
                else
                    add_product(sum[s][block], a[s], b);
            }
        }
    }

    /* sum += A(:, first:end) B(:, first:end)'. `first` is a multiple of DEPTH. The whole block
     * calls it, and must synchronize before it uses the shared memory again.
     *
     * The tensor cores must never wait, so the loop has no branch, its copies are spread over its
     * turns, and operands are read AHEAD turns early, from the next stage if need be. */
    __device__ __forceinline__ void add(char *shared, PackedRows<T> a_rows, PackedRows<T> b_rows,
                                        int first, int end) {
        Source a_source = first_source(a_rows, first);
        Source b_source = source_of(b_rows, first);
        int lines = (end - first) / DEPTH;
        int leftover = (end - first) % DEPTH * sizeof(T);
        int line = leftover ? -1 : 0; /* a short last line goes first */
        if (a_rows.rows < ROWS || b_rows.rows < COLS)
            clear(shared);
#pragma unroll 1
        for (int stage = 0; stage < STAGES - 1; stage++, line++) {
            if (line < 0)
                fill_stage<true>(shared, line_of(a_source, lines, lines + 1, BY_COLUMNS),
                                 line_of(b_source, lines, lines + 1), leftover);
            else
                fill_stage(shared + stage * STAGE_BYTES, line_of(a_source, line, lines, BY_COLUMNS),
                           line_of(b_source, line, lines));
            close_stage();
        }
        await_next_stage();
        Fragment<double> a[2][DEEP], next_a[2][DEEP];
        Pair<double> b[2 * AHEAD][DEEP];
        read_a(a, shared, 0);
#pragma unroll
        for (int turn = 0; turn < AHEAD; turn++)
            read_b(b[turn], shared, turn);

        char *last = shared + (STAGES - 1) * STAGE_BYTES;
#pragma unroll DEEP
        for (char *current = shared, *vacant = last; line < lines + STAGES - 1; line++) {
            char *next = current == last ? shared : current + STAGE_BYTES;
            Source a_line = line_of(a_source, line, lines, BY_COLUMNS);
            Source b_line = line_of(b_source, line, lines);
#pragma unroll
            for (int turn = 0; turn < TURNS; turn++) {
                constexpr int EVERY = (TURNS - AHEAD) / ((COPIES + BUNCH - 1) / BUNCH);
                int early = turn + AHEAD;
#pragma unroll
                for (int number = turn / EVERY * BUNCH, k = 0; k < BUNCH; k++)
                    if (turn % EVERY == 0 && number + k < COPIES)
                        copy(vacant, number + k, a_line, b_line);
                if (early == TURNS) {
                    close_stage();
                    await_next_stage();
                }
                read_b(b[early % (2 * AHEAD)], early < TURNS ? current : next, early % TURNS);
                if (early % BLOCKS == 0)
                    read_a(next_a, early < TURNS ? current : next, early / BLOCKS % STEPS);
                multiply(turn % BLOCKS, a, b[turn % (2 * AHEAD)]);
                if (turn % BLOCKS == BLOCKS - 1)
                    memcpy(a, next_a, sizeof a);
            }
            vacant = current;
            current = next;
        }
    }

    /* Calls visit(value, place, row, col) for each of the lane's entries of the tile, with the
     * address that the entry has in C. */
    template <typename Visit>
    __device__ __forceinline__ void each(const tm_strided &c, Visit visit) {
        T *column = address<T>(c, first_row(), first_col());
#pragma unroll
        for (int k = 0; k < 2 * BLOCKS; k++) {
            T *place = column;
#pragma unroll
            for (int r = 0; r < 2 * STRIPS; r++, place = advanced(place, 8 * c.row_step)) {
                Pair<W> &pair = sum[r / 2][k / 2].row[r % 2];
                visit(k % 2 ? pair.second : pair.first, place, first_row() + 8 * r,
                      first_col() + k / 2 * 8 + k % 2);
            }
            column = advanced(column, (k % 2 ? 7 : 1) * c.col_step);
        }
    }

    /* Calls visit(value, row, col). */
    template <typename Visit>
    __device__ __forceinline__ void each(Visit visit) {
        each(tm_strided{}, [&](W &value, T *, int row, int col) { visit(value, row, col); });
    }

    /* sum -= conj(C), where C counts as 0 unless wanted(row, col). */
    template <typename Wanted>
    __device__ __forceinline__ void subtract(const tm_strided &c, Wanted wanted) {
        each(c, [&](W &value, const T *place, int row, int col) {
            value = value - as<W>(conjugate(wanted(row, col) ? *place : T{}, !c.conjugate));
        });
    }

    /* Asks for the tile of C to be brought to the second-level cache. */
    TM_INLINE void prefetch(const tm_strided &c) {
        bool down = c.row_step == 1 || c.row_step == -1;
#pragma unroll 1
        for (unsigned k = threadIdx.x * DEPTH; k < ROWS * COLS; k += THREADS * DEPTH) {
            int row = down ? k % ROWS : k / COLS;
            int col = down ? k / ROWS : k % COLS;
            if (row < c.rows && col < c.cols)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(address<T>(c, row, col)));
        }
    }
};

/* The view from entry (i, j) on. */
template <typename T>
TM_INLINE tm_strided corner(tm_strided a, int64_t i, int64_t j) {
    a.data = address<T>(a, i, j);
    a.rows -= i;
    a.cols -= j;
    return a;
}

#endif
