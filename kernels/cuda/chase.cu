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
    int n = (int)job.share.n;
    int first = blockIdx.x * job.each;
    int held = first;
    Window<T> window;
    if (job.paired) {
        job.homes[held ^ 1].take(window);
        spare->leave(window);
    }
    job.homes[held].take(window);
    for (int s = job.first_sweep; s < job.end_sweep && first * WIDTH < n - s; s++) {
        if ((s == job.first_sweep || s % TM_CHASE_GROUP == 0) && threadIdx.x == THREADS - 1)
            shared.slabs = kept(job.share, s);
        for (int j = first; j < first + job.each && j * WIDTH < n - s; j++) {
            if (j != held && job.paired) {
                spare->template trade<true, true>(window);
            } else if (j != held) {
                job.homes[held].leave(window);
                job.homes[j].take(window);
            }
            held = j;
            window.run(shared,
                       {s, j, s > 1 && (j + 1) * WIDTH <= n - s, job.outboxes + j, job.d, job.e});
        }
    }
    job.homes[held].leave(window);
    if (job.paired) {
        spare->take(window);
        job.homes[held ^ 1].leave(window);
    }
}

/* One more than any sweep has, so that the last can be one of a pair. */
static int64_t count_windows(int64_t n) {
    return tm_ceil_div(n, WIDTH) + 1;
}

template <typename T>
static int64_t bytes_for(int64_t n) {
    return count_windows(n) * (int64_t)(sizeof(Parked<T>) + sizeof(Outbox<T>));
}

/* How many blocks can run at once, with this much more shared memory each. */
template <typename T>
static int64_t count_blocks(tm_device *device, int shared_bytes) {
    int blocks = 0;
    if (cudaFuncSetAttribute(sweep<T>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes) !=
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
    Chase<T> job = {share, homes, (Outbox<T> *)(homes + windows), d, e};
    TM_CUDA(device, cudaMemsetAsync(job.outboxes, 0, windows * sizeof *job.outboxes, stream));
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
        tm_cuda_chase_couple(device, queue, share);
}

static int64_t scratch_bytes(tilemark_type type, int64_t n) {
    return TM_FOR_TYPE(type, bytes_for)(n);
}

static void chase(tm_device *device, tm_queue queue, tm_view band, tm_chase_share share,
                  void *scratch, double *d, double *e) {
    TM_FOR_TYPE(share.type, chase_as)(device, queue, band, share, scratch, d, e);
}

const tm_chase_kernels tm_cuda_chase = {WIDTH, SLAB, scratch_bytes, chase, tm_cuda_chase_reflect};
