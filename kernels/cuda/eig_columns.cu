/* The eigensolver's passes over a matrix, a column to a block. */
#include "kernels/cuda/eig.h"
#include "kernels/cuda/scalar.cuh"
#include "kernels/dense/eig_columns.h"

enum { THREADS = 256 };

static __global__ void __launch_bounds__(THREADS)
    each_column(const __grid_constant__ tm_eig_columns job) {
    __shared__ double of_warp[THREADS / WARP];
    double largest = tm_eig_column(&job, blockIdx.x, threadIdx.x, THREADS);
    if (!job.largest)
        return;
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        largest = fmax(largest, from_lane(largest, (int)(threadIdx.x % WARP) ^ distance));
    if (threadIdx.x % WARP == 0)
        of_warp[threadIdx.x / WARP] = largest;
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    for (double other : of_warp)
        largest = fmax(largest, other);
    job.largest[blockIdx.x] = largest;
}

void tm_cuda_eig_each_column(tm_device *device, tm_queue queue, tm_eig_columns job) {
    launch(device, queue, each_column, job.a.local.cols, THREADS, 0, job);
}
