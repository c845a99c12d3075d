/* Applies the chase's reflectors on the FP64 tensor cores. A task takes one group of sweeps down a
 * few columns of Z, behind the task that has the next group on them. Tasks come from a counter, the
 * last group's first. */
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/chase_strip.cuh"

/* The records that are brought to shared memory at once. It holds two such chunks. */
template <typename T>
constexpr int CHUNK = sizeof(T) > 8 ? 2 : 4;
template <typename T>
constexpr int CHUNK_BYTES = sizeof(T) * RECORD *CHUNK<T>;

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

    int row = group * TM_CHASE_GROUP + row_of_lane<T>(threadIdx.x % 4, 0);
    int col = (column_block * WARPS + threadIdx.x / WARP) * COLUMNS<T> + lane_row();
    auto &aside = *(typename Strip<T>::Aside *)((char *)room + 2 * CHUNK_BYTES<T>);
    Strip<T> strip = {{},
                      (T *)job.z.data + row + col * job.z.ld,
                      job.z.ld,
                      (int)job.z.rows - row,
                      (int)job.z.cols - col,
                      job.z.ld % 2 == 0 && (uintptr_t)job.z.data % (2 * sizeof(T)) == 0};
    bool busy = __any_sync(~0U, strip.cols > 0);
    /* Step j brings in tile j of the task before. */
    int known = await_count(stored - job.across, 1, turn == 0 || threadIdx.x != 0 ? INT_MAX : 0);
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < 3; k++) { /* tile 1 ends up as the upper one, 0 aside, and 2 as the lower */
        strip.template rotate<false>(aside);
        strip.load_lower(k == 2 ? 2 : 1 - k);
    }
#pragma unroll 1
    for (int half = 0; half < 2 * steps; half++) {
        bool is_lower = half % 2 == 0;
        EACH_OF(k, SQUARES / CHUNK<T>) {
            bool is_last = k == SQUARES / CHUNK<T> - 1;
            if (is_last && !is_lower)
                known = await_count(stored - job.across, half / 2 + 2, known);
            asm volatile("cp.async.wait_all;" ::: "memory");
            __syncthreads();
            if (k == 0 && is_lower && threadIdx.x == THREADS - 1)
                announce_count(stored, half / 2);
            chunk += CHUNK_BYTES<T>;
            if (!is_last || half + 1 < 2 * steps)
                fetch_chunk<T>((char *)room + (k + 1) % 2 * CHUNK_BYTES<T>, chunk);
            const T *records = (const T *)((char *)room + k % 2 * CHUNK_BYTES<T>);
            if (!busy)
                continue;
            EACH_OF(r, CHUNK<T>) {
                strip.reflect((const RealOf<T> *)(records + r * RECORD),
                              SQUARES - 1 - k * CHUNK<T> - r);
            }
        }
        if (is_lower) {
            strip.prefetch();
            strip.template rotate<true>(aside);
        } else {
            strip.store_and_descend();
            strip.template rotate<false>(aside);
            strip.load_lower(2);
        }
    }
    __syncthreads();
    if (threadIdx.x == THREADS - 1)
        announce_count(stored, INT_MAX);
}

template <typename T>
static void reflect_as(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                       const void *slabs, tm_view z) {
    constexpr int SHARED_BYTES = 2 * CHUNK_BYTES<T> + sizeof(typename Strip<T>::Aside);
    static_assert(SHARED_BYTES <= TM_CUDA_SHARED_BYTES);
    int *flags = (int *)tm_cuda_of(device)->queue[queue].flags;
    int across = (int)tm_ceil_div(z.cols, WARPS * COLUMNS<T>);
    int64_t most = (TM_CUDA_FLAG_BYTES / sizeof *flags - 1) / across;
    for (int64_t end = groups.end; end > groups.first; end -= most) {
        tm_range some = tm_span(tm_max(groups.first, end - most), end);
        int64_t tasks = tm_length(some) * across;
        const T *first = (const T *)slabs + tm_chase_slabs(&share, groups.first, some.first) * SLAB;
        TM_CUDA(device, cudaMemsetAsync(flags, 0, (1 + tasks) * sizeof *flags,
                                        tm_cuda_stream(device, queue)));
        launch(device, queue, reflect<T>, tasks, THREADS, SHARED_BYTES,
               Reflection{share, some, first, z, across, flags, flags + 1});
    }
}

void tm_cuda_chase_reflect(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                           const void *slabs, void *, tm_view z) {
    TM_FOR_TYPE(z.type, reflect_as)(device, queue, share, groups, slabs, z);
}
