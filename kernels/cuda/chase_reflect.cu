/* Applies the chase's reflectors on the FP64 tensor cores. A task takes one group of sweeps down a
 * few columns of Z. Each warp holds the transpose of the rows that a step acts on as accumulators,
 * which also serve as operands. The task follows the one that has the next group on its columns. */
#include "kernels/cuda/chase.cuh"
#include "kernels/cuda/fragment.cuh"

enum { WARPS = 4, THREADS = WARPS * WARP };

/* A fragment has 16 real columns of Z, or the real and imaginary parts of 8 complex ones. */
template <typename T>
constexpr int COLUMNS = 16 / PARTS<T>;

template <typename R>
TM_INLINE Pair<double> read_pair(const R *place) {
    struct alignas(2 * sizeof(R)) Two {
        R first, second;
    } two = *(const Two *)place;
    return {two.first, two.second};
}

/* The lane's part of a staircase's square, for the product with V or with its transpose. */
template <typename R, bool TRANSPOSED>
TM_INLINE Pair<double> read_square(const R *record, int square) {
    int g = lane_row();
    int t = threadIdx.x % 4;
    int row[2] = {TRANSPOSED ? g / 2 + g % 2 * 4 : t, TRANSPOSED ? g / 2 + g % 2 * 4 : t + 4};
    int sweep[2] = {TRANSPOSED ? 2 * t : g, TRANSPOSED ? 2 * t + 1 : g};
    const R *numbers = record + square % SQUARES * SQUARE;
    Pair<double> v = TRANSPOSED ? Pair<double>{numbers[place_in_square(row[0], sweep[0])],
                                               numbers[place_in_square(row[1], sweep[1])]}
                                : read_pair(numbers + place_in_square(row[0], sweep[0]));
    if (square % SQUARES != 0)
        return v;
    return {(row[0] >= sweep[0]) == (square == 0) ? v.first : 0,
            (row[1] >= sweep[1]) == (square == 0) ? v.second : 0};
}

/* i A, for a fragment of real and imaginary parts. */
TM_INLINE Fragment<double> turned(Fragment<double> a) {
    return {{{-a.row[1].first, -a.row[1].second}, a.row[0]}};
}

/* Z' conj(V), where z(k) is the fragment of Z' beside square k. */
template <typename T, typename Rows>
TM_INLINE Fragment<double> project(const RealOf<T> *record, Rows z) {
    Fragment<double> sum[2] = {};
#pragma unroll
    for (int k = 0; k <= SQUARES; k++) {
        Fragment<double> a = z(k);
        add_product(sum[0], a, read_square<RealOf<T>, false>(record, k));
        if constexpr (Traits<T>::is_complex)
            add_product(sum[1], a, read_square<RealOf<T>, false>(record + RECORD, k));
    }
    if constexpr (Traits<T>::is_complex) {
        Fragment<double> other = turned(sum[1]);
#pragma unroll
        for (int r = 0; r < 2; r++) {
            sum[0].row[r].first -= other.row[r].first;
            sum[0].row[r].second -= other.row[r].second;
        }
    }
    return sum[0];
}

/* A warp for each record. */
template <typename T>
static __global__ void __launch_bounds__(RECORDS *WARP) couple(tm_chase_share share) {
    using R = RealOf<T>;
    using W = WideOf<T>;
    int longest = (int)tm_ceil_div(share.n, WIDTH);
    int step = blockIdx.x % longest;
    int top = blockIdx.x / longest * TM_CHASE_GROUP;
    void *slabs = top + step * WIDTH < share.n ? tm_chase_kept(&share, blockIdx.x / longest) : NULL;
    if (!slabs)
        return;
    int g = lane_row();
    int sweep = top + threadIdx.x / WARP * STAIRS + g;
    R *record = record_of<T>(slabs, step, sweep);
    bool made = sweep > 0 && sweep + step * WIDTH < share.n;
    for (int row = threadIdx.x % 4; row < WIDTH && !made; row += 4)
        put_in_record(record, row / STAIRS * SQUARE + place_in_square(row % STAIRS, g), T{});
    const R *diagonal = record + place_in_triangle(g, g);
    W tau = made ? from_parts<W>(diagonal[0], diagonal[(PARTS<T> - 1) * RECORD]) : W{};
    __syncwarp();
    Fragment<double> gram = project<T>(record, [&](int k) {
        return Fragment<double>{
            {read_square<R, false>(record, k),
             Traits<T>::is_complex ? read_square<R, false>(record + RECORD, k) : Pair<double>{}}};
    });
    W overlap[2] = {from_parts<W>(gram.row[0].first, gram.row[1].first),
                    from_parts<W>(gram.row[0].second, gram.row[1].second)};
    W t[STAIRS]; /* row g */
#pragma unroll
    for (int c = 0; c < STAIRS; c++) {
        W sum = as<W>(c == g ? 1.0 : 0.0);
#pragma unroll
        for (int k = 0; k < c; k++)
            sum = multiply_add(-t[k], from_lane(overlap[k % 2], 4 * c + k / 2), sum);
        t[c] = sum * from_lane(tau, 4 * c);
        if (c / 2 == threadIdx.x % 4)
            put_in_record(record, place_in_triangle(g, c), as<T>(-t[c]));
    }
}

void tm_cuda_chase_couple(tm_device *device, tm_queue queue, tm_chase_share share) {
    launch(device, queue, TM_FOR_TYPE(share.type, couple),
           tm_chase_groups(&share) * tm_ceil_div(share.n, WIDTH), RECORDS * WARP, 0, share);
}

/* A warp's columns. A tile is WIDTH rows of them, and a lane has rows t and t + 4 of each 8. */
template <typename T>
struct Strip {
    using R = RealOf<T>;
    static constexpr int FRAGMENTS = RECORDS + SQUARES, TILES = FRAGMENTS / SQUARES;
    Fragment<double> z[FRAGMENTS];
    T *corner; /* the lane's first entry of the first tile */
    int64_t ld;
    int rows, cols; /* from there on */

    template <typename Visit>
    __device__ __forceinline__ void each(int tile, Visit visit) {
#pragma unroll
        for (int k = 0; k < 2 * SQUARES * (2 / PARTS<T>); k++) {
            int half = k / (2 * SQUARES);
            int row = tile * WIDTH + k % (2 * SQUARES) * 4;
            Pair<double>(&pairs)[2] = z[row / STAIRS].row;
            visit(corner + 8 * half * ld + row, row < rows && 8 * half < cols,
                  k % 2 ? pairs[half].second : pairs[half].first,
                  k % 2 ? pairs[1].second : pairs[1].first);
        }
    }

    __device__ __forceinline__ void load(int tile) {
        each(tile, [](const T *place, bool exists, double &re, double &im) {
            if constexpr (Traits<T>::is_complex) {
                using Two = std::conditional_t<sizeof(R) == sizeof(float), float2, double2>;
                Two entry = exists ? __ldcg((const Two *)place) : Two{};
                re = entry.x;
                im = entry.y;
            } else {
                re = exists ? __ldcg(place) : 0;
            }
        });
    }

    /* Stores the first tile, and moves down by one. The last is then still to be loaded. */
    __device__ __forceinline__ void descend() {
        each(0, [](T *place, bool exists, double &re, double &im) {
            if (exists)
                *place = from_parts<T>(re, im);
        });
#pragma unroll
        for (int k = 0; k < RECORDS; k++)
            z[k] = z[k + SQUARES];
        corner += WIDTH;
        rows -= WIDTH;
    }

    /* Asks for the tile below the last to be brought to the second-level cache. */
    __device__ __forceinline__ void prefetch() const {
        int row = TILES * WIDTH + threadIdx.x % 4 * (WIDTH / 4);
#pragma unroll
        for (int k = 0; k < 2; k++) {
            int col = PARTS<T> == 1 ? 8 * k : 0;
            int next = row + (PARTS<T> == 1 ? 0 : k * WIDTH / 8);
            if (next < rows && col < cols)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(corner + col * ld + next));
        }
    }

    /* Z = Z - V T V' Z, from fragment `top` on. */
    __device__ __forceinline__ void reflect(const R *record, int top) {
        Fragment<double> w = project<T>(record, [&](int k) { return z[top + k]; });
        Fragment<double> t_w = {};
        const R *t = record + place_in_triangle(lane_row(), lane_col());
        add_product(t_w, w, read_pair(t));
        if constexpr (Traits<T>::is_complex)
            add_product(t_w, turned(w), read_pair(t + RECORD));
#pragma unroll
        for (int k = 0; k < PARTS<T> * (SQUARES + 1); k++) {
            int part = k / (SQUARES + 1);
            int square = k % (SQUARES + 1);
            add_product(z[top + square], part ? turned(t_w) : t_w,
                        read_square<R, true>(record + part * RECORD, square));
        }
    }
};

/* The records that are brought to shared memory at once. It holds two such chunks. */
template <typename T>
constexpr int CHUNK = 8 / PARTS<T>;
template <typename T>
constexpr int CHUNK_BYTES = CHUNK<T> *RECORD * sizeof(T);

template <typename T>
TM_INLINE void fetch_chunk(char *to, const char *from) {
    unsigned place = __cvta_generic_to_shared(to) + threadIdx.x * 16;
#pragma unroll
    for (int byte = 0; byte < CHUNK_BYTES<T>; byte += THREADS * 16)
        if (byte + THREADS * 16 <= CHUNK_BYTES<T> || byte + threadIdx.x * 16 < CHUNK_BYTES<T>)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place + byte),
                         "l"(from + threadIdx.x * 16 + byte)
                         : "memory");
}

struct Reflection {
    tm_chase_share share;
    tm_range groups;
    const void *slabs;
    tm_view z;
    int across; /* the tasks of a group */
    int *counter;
    int *stored; /* the tiles that each task has finished */
};

/* Waits until a task has stored this many tiles, and returns how many it has. */
TM_INLINE int await_tiles(const int *stored, int wanted, int known) {
    while (known < wanted)
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(known) : "l"(stored) : "memory");
    return known;
}

TM_INLINE void announce_tiles(int *stored, int count) {
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(stored), "r"(count) : "memory");
}

template <typename T>
static __global__ void __launch_bounds__(THREADS, 2) reflect(Reflection job) {
    extern __shared__ int4 room[];
    __shared__ int task;
    if (threadIdx.x == 0)
        task = atomicAdd(job.counter, 1);
    __syncthreads();
    int turn = task / job.across;
    int column_block = task % job.across;
    int group = (int)job.groups.end - 1 - turn;
    int *stored = job.stored + task;
    int steps = (int)tm_chase_slabs(&job.share, group, group + 1);
    const char *chunk = (const char *)((const T *)job.slabs +
                                       tm_chase_slabs(&job.share, job.groups.first, group) * SLAB);
    fetch_chunk<T>((char *)room, chunk);

    int row = group * TM_CHASE_GROUP + threadIdx.x % 4;
    int col = (column_block * WARPS + threadIdx.x / WARP) * COLUMNS<T> + lane_row();
    Strip<T> strip;
    strip.corner = (T *)job.z.data + row + col * job.z.ld;
    strip.ld = job.z.ld;
    strip.rows = (int)job.z.rows - row;
    strip.cols = (int)job.z.cols - col;
    bool busy = __any_sync(~0U, strip.cols > 0);
#pragma unroll
    for (int tile = 0; tile < strip.TILES - 1; tile++)
        strip.load(tile);
    /* Step j brings in tile j of the task before. */
    int known = turn == 0 || threadIdx.x != 0 || steps < strip.TILES ? INT_MAX : 0;
    known = await_tiles(stored - job.across, 1, known);
    __syncthreads();
    for (int j = 0; j < steps; j++) {
        strip.load(strip.TILES - 1);
#pragma unroll
        for (int k = 0; k < RECORDS / CHUNK<T>; k++) {
            bool is_last = k == RECORDS / CHUNK<T> - 1;
            if (is_last)
                known = await_tiles(stored - job.across, j + 2, known);
            asm volatile("cp.async.wait_all;" ::: "memory");
            __syncthreads();
            if (k == 0 && threadIdx.x == THREADS - 1)
                announce_tiles(stored, j);
            chunk += CHUNK_BYTES<T>;
            if (!is_last || j + 1 < steps)
                fetch_chunk<T>((char *)room + (k + 1) % 2 * CHUNK_BYTES<T>, chunk);
            if (k == 1)
                strip.prefetch();
            const T *records = (const T *)((char *)room + k % 2 * CHUNK_BYTES<T>);
            if (busy)
#pragma unroll
                for (int r = 0; r < CHUNK<T>; r++)
                    strip.reflect((const RealOf<T> *)(records + r * RECORD),
                                  RECORDS - 1 - k * CHUNK<T> - r);
        }
        strip.descend();
    }
    __syncthreads();
    if (threadIdx.x == THREADS - 1)
        announce_tiles(stored, INT_MAX);
}

template <typename T>
static void reflect_as(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                       const void *slabs, tm_view z) {
    int *flags = (int *)tm_cuda_of(device)->queue[queue].flags;
    int across = (int)tm_ceil_div(z.cols, WARPS * COLUMNS<T>);
    int64_t most = (TM_CUDA_FLAG_BYTES / sizeof *flags - 1) / across;
    for (int64_t end = groups.end; end > groups.first; end -= most) {
        tm_range some = tm_span(tm_max(groups.first, end - most), end);
        int64_t tasks = tm_length(some) * across;
        const T *first = (const T *)slabs + tm_chase_slabs(&share, groups.first, some.first) * SLAB;
        TM_CUDA(device, cudaMemsetAsync(flags, 0, (1 + tasks) * sizeof *flags,
                                        tm_cuda_stream(device, queue)));
        launch(device, queue, reflect<T>, tasks, THREADS, 2 * CHUNK_BYTES<T>,
               Reflection{share, some, first, z, across, flags, flags + 1});
    }
}

void tm_cuda_chase_reflect(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                           const void *slabs, void *, tm_view z) {
    TM_FOR_TYPE(z.type, reflect_as)(device, queue, share, groups, slabs, z);
}
