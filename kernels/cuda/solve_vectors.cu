/* T X = B for a few vectors, in one launch that reads T once.
 *
 * A block owns 64 rows. It streams the tiles to the left of its diagonal block as the parts of X
 * above become ready, and then solves its own. Blocks take their rows from a counter and wait only
 * for earlier ones, so the kernel cannot deadlock. X passes through a mailbox that starts as all
 * ones: a number is its own ready flag, and a step costs one trip through the cache. */
#include "kernels/cuda/scalar.cuh"

#include <type_traits>

/* Four lanes share a row, and take its columns in turn. That suits both ways that T is stored. */
enum { SIDE = 64, LANES = 4, THREADS = SIDE * LANES, EACH = SIDE / LANES, NEAR = 3 };

/* Multiplying by an inverted block is quicker than substitution. It is allowed where it would grow
 * the rounding errors of a row by no more than this. */
#define HARMLESS_GROWTH 4

template <typename T, int VECTORS>
struct Shared {
    T block[SIDE][SIDE + 1]; /* T11 below the diagonal, and its inverse's transpose on and above */
    T x[2][SIDE][VECTORS];
    RealOf<T> inverse_norm[SIDE];
    int ticket;
};

template <typename R>
using Bits = std::conditional_t<sizeof(R) == 4, int, long long>;

template <typename R>
TM_INLINE bool is_empty(R number) {
    Bits<R> bits;
    memcpy(&bits, &number, sizeof bits);
    return bits == -1;
}

template <typename T>
TM_INLINE bool has_come(T x) {
    return !is_empty(real_part(x)) && !is_empty(imaginary_part(x));
}

template <typename T>
TM_INLINE T look_into(const T *slot) {
    if constexpr (Traits<T>::is_complex)
        return {look_into(&slot->re), look_into(&slot->im)};
    else
        return *(const volatile T *)slot;
}

template <typename T>
TM_INLINE void post(T *slot, T x) {
    if constexpr (Traits<T>::is_complex) {
        post(&slot->re, x.re);
        post(&slot->im, x.im);
    } else {
        *(volatile T *)slot = is_empty(x) ? T(NAN) : x;
    }
}

/* Loads the diagonal block and inverts it. Returns whether the inverse may be used. */
template <typename T, int VECTORS>
TM_INLINE bool invert(Shared<T, VECTORS> &s, const tm_strided &t, bool unit, int first) {
    int row = threadIdx.x / LANES;
    int lane = threadIdx.x % LANES;
    bool inside = first + row < t.rows;
    auto entry = [&](int col) {
        return conjugate(*address<T>(t, first + row, first + col), t.conjugate);
    };
    T pivot = inside && !unit ? entry(row) : as<T>(1.0);
    T left[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
        left[k] = inside && lane + LANES * k < row ? entry(lane + LANES * k) : T{};
#pragma unroll
    for (int k = 0; k < EACH; k++)
        s.block[row][lane + LANES * k] = lane + LANES * k == row ? reciprocal(pivot) : left[k];
    __syncthreads();

    /* The four lanes make column `row` of the inverse; rest[k] is what is left of e_row. */
    T rest[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
        rest[k] = as<T>(1.0 * (lane + LANES * k == row));
#pragma unroll
    for (int j = 0; j < SIDE; j++) {
        T x = from_lane(rest[j / LANES], j % LANES, LANES) * s.block[j][j];
        if (lane == j % LANES && j > row)
            s.block[row][j] = x;
#pragma unroll
        for (int k = j / LANES; k < EACH; k++)
            if (lane + LANES * k > j)
                rest[k] = multiply_add(-x, s.block[lane + LANES * k][j], rest[k]);
    }
    __syncthreads();

    RealOf<T> norm = 0;
    for (int col = lane; col <= row; col += LANES)
        norm += abs_squared(s.block[col][row]);
    norm = sum_of_lanes<LANES>(norm);
    if (lane == 0)
        s.inverse_norm[row] = norm;
    __syncthreads();
    RealOf<T> growth = lane == 0 ? abs_squared(pivot) * norm : 0;
    for (int col = lane; col < row; col += LANES)
        growth += abs_squared(s.block[row][col]) * s.inverse_norm[col];
    return __syncthreads_and(sum_of_lanes<LANES>(growth) <= HARMLESS_GROWTH * HARMLESS_GROWTH);
}

/* sum += the lane's entries of a row, times X */
template <typename T, int VECTORS>
TM_INLINE void add_row(T (&sum)[VECTORS], const T (&entries)[EACH], const T (&x)[SIDE][VECTORS],
                       bool conjugated) {
    constexpr int CHAINS = VECTORS <= 2 ? 4 : 1;
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
        T part[CHAINS] = {};
#pragma unroll
        for (int k = 0; k < EACH; k++)
            part[k % CHAINS] =
                multiply_add(conjugate(entries[k], conjugated),
                             x[threadIdx.x % LANES + LANES * k][v], part[k % CHAINS]);
        if constexpr (CHAINS == 4)
            part[0] = (part[0] + part[1]) + (part[2] + part[3]);
        sum[v] = sum[v] + part[0];
    }
}

/* In a streamed tile a lane takes four neighbouring columns at a time, so that where rows are
 * contiguous one request fetches a whole cache line. This swaps a column with its turn. */
TM_INLINE int swapped(int col) {
    return col / 16 * 16 + col % 4 * 4 + col % 16 / 4;
}

/* The lane's share of T10 X0. While one tile is multiplied, the next is on its way. */
template <typename T, int VECTORS>
TM_INLINE void add_tiles(T (&sum)[VECTORS], Shared<T, VECTORS> &s, const tm_strided &t,
                         const T *mailbox, int tiles) {
    int64_t row = tm_min(tiles * SIDE + threadIdx.x / LANES, t.rows - 1);
    bool collects = threadIdx.x < SIDE * VECTORS;
    auto fetch = [&](T(&entries)[EACH], T &x, int tile) {
        if (tile >= tiles)
            return;
        const T *from = address<T>(t, row, tile * SIDE + swapped(threadIdx.x % LANES));
#pragma unroll
        for (int k = 0; k < EACH; k++)
            entries[k] = from[swapped(LANES * k) * t.col_step];
        if (collects)
            x = look_into(mailbox + tile * SIDE * VECTORS + threadIdx.x);
    };
    auto use = [&](const T(&entries)[EACH], T x, int tile) {
        if (collects) {
            while (!has_come(x)) {
                if (tiles - tile > NEAR) /* leave the cache line to the blocks that are next */
                    __nanosleep(200);
                x = look_into(mailbox + tile * SIDE * VECTORS + threadIdx.x);
            }
            s.x[tile % 2][swapped(threadIdx.x / VECTORS)][threadIdx.x % VECTORS] = x;
        }
        __syncthreads();
        add_row(sum, entries, s.x[tile % 2], t.conjugate);
    };
    T even[EACH], odd[EACH], even_x = {}, odd_x = {};
    fetch(even, even_x, 0);
#pragma unroll 1
    for (int tile = 0; tile < tiles; tile += 2) {
        fetch(odd, odd_x, tile + 1);
        use(even, even_x, tile);
        fetch(even, even_x, tile + 2);
        if (tile + 1 < tiles)
            use(odd, odd_x, tile + 1);
    }
}

/* A warp for each vector, and two rows for each lane. */
template <typename T, int VECTORS>
TM_INLINE void substitute(Shared<T, VECTORS> &s, T (&x)[SIDE][VECTORS]) {
    int v = threadIdx.x / WARP;
    int lane = threadIdx.x % WARP;
    if (v < VECTORS) {
        T mine[] = {x[lane][v], x[lane + WARP][v]};
#pragma unroll
        for (int half = 0; half < 2; half++) {
#pragma unroll 8
            for (int k = 0; k < WARP; k++) {
                int j = half * WARP + k;
                T solved = from_lane(mine[half], k) * s.block[j][j];
                T updated = multiply_add(-solved, s.block[half * WARP + lane][j], mine[half]);
                mine[half] = lane > k ? updated : lane == k ? solved : mine[half];
                if (half == 0)
                    mine[1] = multiply_add(-solved, s.block[WARP + lane][j], mine[1]);
            }
            x[half * WARP + lane][v] = mine[half];
        }
    }
    __syncthreads();
}

template <typename T, int VECTORS>
static __global__ void __launch_bounds__(THREADS, sizeof(T) == 16 ? 1 : 2)
    solve(tm_strided t, bool unit, tm_strided b, int groups, int *tickets, T *mailboxes) {
    extern __shared__ __align__(16) char shared[];
    auto &s = *(Shared<T, VECTORS> *)shared;
    if (threadIdx.x == 0)
        s.ticket = atomicAdd(tickets, 1) + 1;
    __syncthreads();
    int tiles = s.ticket / groups;
    int group = s.ticket % groups;
    T *mailbox = mailboxes + group * tm_round_up(t.rows, SIDE) * VECTORS;
    int row = threadIdx.x / LANES;
    int lane = threadIdx.x % LANES; /* and the vector that this thread reads and writes */
    int64_t i = (int64_t)tiles * SIDE + row;
    int j = group * VECTORS + lane;
    T *mine = lane < VECTORS && i < b.rows && j < b.cols ? address<T>(b, i, j) : nullptr;
    T value = mine ? conjugate(*mine, b.conjugate) : T{};
    bool use_inverse = invert(s, t, unit, tiles * SIDE);

    T sum[VECTORS] = {};
    auto total_for_my_vector = [&] {
        T chosen = {};
#pragma unroll
        for (int v = 0; v < VECTORS; v++) {
            T total = sum_of_lanes<LANES>(sum[v]);
            chosen = v == lane ? total : chosen;
            sum[v] = {};
        }
        return chosen;
    };
    add_tiles(sum, s, t, mailbox, tiles);
    T inverse[EACH];
#pragma unroll
    for (int k = 0; k < EACH; k++)
        inverse[k] = lane + LANES * k <= row ? s.block[lane + LANES * k][row] : T{};
    auto &x = s.x[tiles % 2];
    value = value - total_for_my_vector();
    if (lane < VECTORS)
        x[row][lane] = mine ? value : T{};
    __syncthreads();
    if (use_inverse) {
        add_row(sum, inverse, x, false);
        value = total_for_my_vector();
    } else {
        substitute(s, x);
        value = x[row][lane % VECTORS];
    }
    if (lane < VECTORS)
        post(mailbox + i * VECTORS + lane, value);
    if (mine)
        *mine = conjugate(value, b.conjugate);
}

template <typename T, int VECTORS>
static void launch_solve(tm_device *device, tm_queue queue, tm_strided t, bool unit, tm_strided b) {
    static_assert(sizeof(Shared<T, VECTORS>) <= TM_CUDA_SHARED_BYTES);
    int groups = tm_ceil_div(b.cols, VECTORS);
    int64_t blocks = tm_ceil_div(t.rows, SIDE) * groups;
    int *tickets = (int *)tm_cuda_of(device)->queue[queue].flags;
    T *mailboxes = (T *)(tickets + WARP);
    TM_CUDA(device,
            cudaMemsetAsync(tickets, 0xFF, WARP * sizeof(int) + blocks * SIDE * VECTORS * sizeof(T),
                            tm_cuda_stream(device, queue)));
    launch(device, queue, solve<T, VECTORS>, blocks, THREADS, sizeof(Shared<T, VECTORS>), t, unit,
           b, groups, tickets, mailboxes);
}

template <typename T>
static void solve_vectors(tm_device *device, tm_queue queue, tm_strided t, bool unit,
                          tm_strided b) {
    static_assert(TM_VECTORS_AT_ONCE <= +LANES, "each lane of a row carries one vector");
    if constexpr (sizeof(RealOf<T>) == 4) /* refinement solves for a vector and its probe */
        if (b.cols == 2)
            return launch_solve<T, 2>(device, queue, t, unit, b);
    (b.cols == 1 ? launch_solve<T, 1> : launch_solve<T, TM_VECTORS_AT_ONCE>)(device, queue, t, unit,
                                                                             b);
}

void tm_cuda_solve_vectors(tm_device *device, tm_queue queue, tm_strided t, bool unit,
                           tm_strided b) {
    TM_FOR_TYPE(t.type, solve_vectors)(device, queue, t, unit, b);
}
