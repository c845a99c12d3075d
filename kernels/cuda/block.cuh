/* How the threads of a block combine their numbers, and how blocks tell one another of progress. */
#ifndef TM_BLOCK_CUH
#define TM_BLOCK_CUH

#include "kernels/cuda/scalar.cuh"

template <int WIDTH, typename Combine>
TM_INLINE double combine_in_lanes(double x, Combine combine) {
#pragma unroll
    for (int distance = WIDTH / 2; distance > 0; distance /= 2)
        x = combine(x, __shfl_xor_sync(~0U, x, distance));
    return x;
}

/* In every thread of a block of THREADS, which is a power of two. */
template <int THREADS, typename Combine>
TM_INLINE double combine_in_block(double x, Combine combine) {
    constexpr int WARPS = THREADS / WARP;
    __shared__ double of_warp[WARPS];
    x = combine_in_lanes<WARP>(x, combine);
    __syncthreads();
    if (threadIdx.x % WARP == 0)
        of_warp[threadIdx.x / WARP] = x;
    __syncthreads();
    return combine_in_lanes<WARPS>(of_warp[threadIdx.x % WARPS], combine);
}

template <int THREADS>
TM_INLINE double sum_of_block(double x) {
    return combine_in_block<THREADS>(x, [](double a, double b) { return a + b; });
}

template <int THREADS>
TM_INLINE double largest_of_block(double x) {
    return combine_in_block<THREADS>(x, [](double a, double b) { return fmax(a, b); });
}

/* One thread calls each of these two: the first after a barrier, and the second before one. */
TM_INLINE void announce_count(int *count, int value) {
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(count), "r"(value) : "memory");
}

/* Returns the count, once that is at least `wanted`. It is known to have reached `known`. */
TM_INLINE int await_count(const int *count, int wanted, int known = 0) {
    while (known < wanted)
        asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(known) : "l"(count) : "memory");
    return known;
}

#endif
