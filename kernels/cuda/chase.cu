/* Bulge chasing on the GPU. A block does the same step of every sweep, so its window stays in
 * registers, and only reflectors and single rows pass between neighbours. The launch is
 * cooperative. While there are more steps than blocks that can run at once, each block takes a few
 * in a row, and parks the windows that it is not working on. */
#include "kernels/cuda/chase_window.cuh"

/* A window in memory. Each thread reads only what it wrote, in this launch or the one before. */
template <typename T>
struct Parked {
    static constexpr int PIECES = sizeof(Window<T>) / sizeof(int4), RUN = sizeof(int4) / sizeof(T);
    struct alignas(int4) Piece {
        T entry[RUN];
    } pieces[PIECES][THREADS];

    template <bool TAKE, bool LEAVE>
    __device__ __forceinline__ void trade(Window<T> &window) {
        EACH_OF(p, PIECES) {
            Piece taken = TAKE ? pieces[p][threadIdx.x] : Piece{};
            Piece left;
            EACH_OF(k, RUN) {
                int at = p * RUN + k;
                T &entry = (p < PIECES / 2 ? window.b : window.d)[at / EACH % EACH][at % EACH];
                left.entry[k] = entry;
                entry = TAKE ? taken.entry[k] : entry;
            }
            if (LEAVE)
                pieces[p][threadIdx.x] = left;
        }
    }
    __device__ __forceinline__ void take(Window<T> &window) {
        trade<true, false>(window);
    }
    __device__ __forceinline__ void leave(Window<T> &window) {
        trade<false, true>(window);
    }
};

template <typename T>
struct Chase {
    tm_chase_share share;
    Parked<T> *homes;
    Outbox<T> *outboxes;
    double *d, *e;
    int first_sweep, end_sweep;
    int each;    /* the steps of a block */
    bool paired; /* they are two, and shared memory has room for one window */
};

template <typename T>
TM_INLINE T band_entry(const tm_view &band, int64_t i, int64_t j) {
    int64_t col = min(i, j);
    int64_t depth = max(i, j) - col;
    if (col < 0 || col + depth >= band.cols || depth > WIDTH)
        return {};
    T entry = ((const T *)band.data)[depth + col * band.ld];
    return depth == 0 ? as<T>(real_part(entry)) : conjugate(entry, i < j);
}

/* Lays out each window as sweep 1 finds it. */
template <typename T>
static __global__ void __launch_bounds__(THREADS) open_windows(tm_view band, Chase<T> job) {
    auto index = [](int place) { return (int64_t)blockIdx.x * WIDTH + (place ? place : WIDTH); };
    Window<T> window;
    EACH_OF(i, EACH) EACH_OF(j, EACH) {
        window.b[i][j] = band_entry<T>(band, index(my_row(i)), index(my_col(j)) - WIDTH);
        window.d[i][j] = band_entry<T>(band, index(my_row(i)), index(my_col(j)));
    }
    job.homes[blockIdx.x].leave(window);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        job.d[0] = real_part(band_entry<T>(band, 0, 0));
        job.e[band.cols - 1] = 0;
    }
}

static __device__ __noinline__ void *kept(tm_chase_share share, int sweep) {
    return tm_chase_kept(&share, sweep / TM_CHASE_GROUP);
}

template <typename T>
static __global__ void __launch_bounds__(THREADS, sizeof(T) > 8 ? 1 : 2) sweep(Chase<T> job) {
    __shared__ Vectors<T> shared;
    extern __shared__ int4 room[];
    Parked<T> *spare = (Parked<T> *)room;
    unsigned n = job.share.n;
    unsigned first = blockIdx.x * job.each;
    unsigned held = first;
    Window<T> window;
    if (job.paired) {
        job.homes[held ^ 1].take(window);
        spare->leave(window);
    }
    job.homes[held].take(window);
    unsigned end = min(job.end_sweep, (int)(n - first * WIDTH));
    for (unsigned s = job.first_sweep; s < end;) {
        if (threadIdx.x == THREADS - 1)
            shared.slabs = kept(job.share, s);
        unsigned stop = min(end, (s / TM_CHASE_GROUP + 1) * TM_CHASE_GROUP);
        for (unsigned j = first; s < stop;) {
            if (j != held) {
                if (job.paired) {
                    spare->template trade<true, true>(window);
                } else {
                    job.homes[held].leave(window);
                    job.homes[j].take(window);
                }
                held = j;
            }
            unsigned below = s + (j + 1) * WIDTH; /* the first row of the next step */
            window.run(shared, {s, j, s > 1 && below <= n, job.outboxes + j, job.d, job.e});
            bool goes_on = j + 1 < first + job.each && below < n;
            j = goes_on ? j + 1 : first;
            s += !goes_on;
        }
    }
    job.homes[held].leave(window);
    if (job.paired) {
        spare->take(window);
        job.homes[held ^ 1].leave(window);
    }
}

/* The sweeps leave V, and tau on T's diagonal. A warp completes each record. */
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
        put_in_record(record, row / STAIRS * SQUARE + place_in_square<T>(row % STAIRS, g), T{});
    const R *diagonal = record + place_in_triangle(g, g);
    W tau = made ? from_parts<W>(diagonal[0], diagonal[(PARTS<T> - 1) * RECORD]) : W{};
    __syncwarp();
    Fragment<double> gram = project<T>(record, [&](int k) {
        return Fragment<double>{
            {read_square<T, false>(record, k),
             Traits<T>::is_complex ? read_square<T, false>(record + RECORD, k) : Pair<double>{}}};
    });
    /* V' V, by columns: that of sweep c is in the four lanes from 4 c on. */
    W overlap[2] = {from_parts<W>(gram.row[0].first, gram.row[1].first),
                    from_parts<W>(gram.row[0].second, gram.row[1].second)};
    W t[STAIRS]; /* row g */
    EACH_OF(c, STAIRS) {
        W sum = as<W>(c == g ? 1.0 : 0.0);
        EACH_OF(k, c) {
            sum = multiply_add(-t[k], from_lane(overlap[k % 2], 4 * c + k / 2), sum);
        }
        t[c] = sum * from_lane(tau, 4 * c);
        if (c / 2 == threadIdx.x % 4)
            put_in_record(record, place_in_triangle(g, c), as<T>(-t[c]));
    }
}

/* With one to spare at each end, so that every step has neighbours. */
static int64_t count_windows(int64_t n) {
    return tm_ceil_div(n, WIDTH) + 2;
}

template <typename T>
static int64_t bytes_for(int64_t n) {
    return count_windows(n) * (int64_t)(sizeof(Parked<T>) + sizeof(Outbox<T>));
}

/* How many blocks can run at once, with this much more shared memory each. */
template <typename T>
static int64_t count_blocks(tm_device *device, int shared_bytes) {
    int blocks = 0;
    if (shared_bytes > 0 &&
        cudaFuncSetAttribute(sweep<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes) !=
            cudaSuccess) {
        cudaGetLastError();
        return 0;
    }
    TM_CUDA(device, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sweep<T>, THREADS,
                                                                  shared_bytes));
    return (int64_t)blocks * tm_cuda_of(device)->multiprocessors;
}

template <typename T>
static void chase_as(tm_device *device, tm_queue queue, tm_view band, tm_chase_share share,
                     void *scratch, double *d, double *e) {
    cudaStream_t stream = tm_cuda_stream(device, queue);
    int n = (int)share.n;
    int64_t windows = count_windows(n);
    Parked<T> *homes = (Parked<T> *)scratch;
    Chase<T> job = {share, homes, (Outbox<T> *)(homes + windows) + 1, d, e};
    TM_CUDA(device, cudaMemsetAsync(job.outboxes - 1, 0, windows * sizeof *job.outboxes, stream));
    launch(device, queue, open_windows<T>, windows, THREADS, 0, band, job);
    int64_t most = tm_max(count_blocks<T>(device, 0), 1);
    /* Sweeps get shorter, and the steps are dealt out again whenever each block can take fewer. */
    for (job.first_sweep = 1; job.first_sweep < n; job.first_sweep = job.end_sweep) {
        int64_t steps = tm_ceil_div(n - job.first_sweep, WIDTH);
        job.each = (int)tm_ceil_div(steps, most);
        job.end_sweep = (int)(n - (job.each - 1) * most * WIDTH);
        int64_t blocks = tm_ceil_div(steps, job.each);
        job.paired = job.each == 2 && count_blocks<T>(device, sizeof *homes) >= blocks;
        void *arguments[] = {&job};
        TM_CUDA(device, cudaLaunchCooperativeKernel(sweep<T>, blocks, THREADS, arguments,
                                                    job.paired ? sizeof *homes : 0, stream));
    }
    if (share.data)
        launch(device, queue, couple<T>, tm_chase_groups(&share) * tm_ceil_div(n, WIDTH),
               RECORDS * WARP, 0, share);
}

static int64_t scratch_bytes(tilemark_type type, int64_t n) {
    return TM_FOR_TYPE(type, bytes_for)(n);
}

static void chase(tm_device *device, tm_queue queue, tm_view band, tm_chase_share share,
                  void *scratch, double *d, double *e) {
    TM_FOR_TYPE(share.type, chase_as)(device, queue, band, share, scratch, d, e);
}

const tm_chase_kernels tm_cuda_chase = {WIDTH, SLAB, scratch_bytes, chase, tm_cuda_chase_reflect};
