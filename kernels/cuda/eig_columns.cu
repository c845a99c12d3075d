/* The eigensolver's passes over a matrix, a column to a block. */
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/eig.h"
#include "kernels/dense/eig_columns.h"

enum { THREADS = 256 };

static __global__ void __launch_bounds__(THREADS)
    each_column(const __grid_constant__ tm_eig_columns job) {
    double largest = tm_eig_column(&job, blockIdx.x, threadIdx.x, THREADS);
    if (!job.largest)
        return;
    largest = largest_of_block<THREADS>(largest);
    if (threadIdx.x == 0)
        job.largest[blockIdx.x] = largest;
}

void tm_cuda_eig_each_column(tm_device *device, tm_queue queue, tm_eig_columns job) {
    launch(device, queue, each_column, job.a.local.cols, THREADS, 0, job);
}
