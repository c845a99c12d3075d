/* The GPU device: its memory, its two streams, and its table. */
#include "kernels/cuda/cuda.h"
#include "kernels/dense/chase_kernels.h"
#include "kernels/dense/cholesky_kernels.h"
#include "kernels/dense/eig_kernels.h"
#include "kernels/dense/lu_kernels.h"
#include "kernels/dense/mixed_kernels.h"
#include "kernels/dense/qr_kernels.h"
#include "kernels/dense/tridiagonal_kernels.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdlib.h>
#include <string.h>

bool tm_cuda_succeeded(tm_device *device, cudaError_t error, const char *call) {
    return error == cudaSuccess ||
           tm_fail(device->failure,
                   error == cudaErrorMemoryAllocation ? TILEMARK_OUT_OF_MEMORY : TILEMARK_FAILED,
                   "%.*s: %s", (int)strcspn(call, "("), call, cudaGetErrorString(error));
}

bool tm_cuda_library_succeeded(tm_device *device, int status, const char *call) {
    return status == 0 || tm_fail(device->failure, TILEMARK_FAILED, "%.*s returned status %d",
                                  (int)strcspn(call, "("), call, status);
}

static void enter(tm_device *device) {
    tm_cuda *cuda = tm_cuda_of(device);
    TM_CUDA(device, cudaGetDevice(&cuda->callers_gpu));
    if (cuda->callers_gpu != cuda->gpu)
        TM_CUDA(device, cudaSetDevice(cuda->gpu));
    if (cudaStreamQuery(cuda->callers_stream) == cudaSuccess)
        return;
    cudaGetLastError(); /* "not ready" is no error for the caller to find */
    TM_CUDA(device, cudaEventRecord(cuda->order, cuda->callers_stream));
    for (int queue = 0; queue < TM_QUEUES; queue++)
        TM_CUDA(device, cudaStreamWaitEvent(cuda->queue[queue].stream, cuda->order, 0));
}

static void leave(tm_device *device) {
    const tm_cuda *cuda = tm_cuda_of(device);
    if (cuda->callers_gpu != cuda->gpu)
        TM_CUDA(device, cudaSetDevice(cuda->callers_gpu));
}

static void *allocate(tm_device *device, tm_memory memory, size_t bytes) {
    (void)device;
    void *block = NULL;
    if ((memory == TM_HOST_MEMORY ? cudaMallocHost(&block, bytes) : cudaMalloc(&block, bytes)) ==
        cudaSuccess)
        return block;
    cudaGetLastError();
    return NULL;
}

static void release(tm_device *device, tm_memory memory, void *block) {
    if (block)
        TM_CUDA(device, memory == TM_HOST_MEMORY ? cudaFreeHost(block) : cudaFree(block));
}

static bool is_in(tm_device *device, tilemark_memory memory, const void *array) {
    struct cudaPointerAttributes found;
    if (!TM_CUDA(device, cudaPointerGetAttributes(&found, array)))
        return false;
    if (memory == TILEMARK_HOST_MEMORY)
        return found.type != cudaMemoryTypeDevice;
    if (found.type == cudaMemoryTypeDevice)
        return found.device == tm_cuda_of(device)->gpu;
    int reaches_pageable = 0;
    if (found.type == cudaMemoryTypeUnregistered)
        cudaDeviceGetAttribute(&reaches_pageable, cudaDevAttrPageableMemoryAccess,
                               tm_cuda_of(device)->gpu);
    return found.type != cudaMemoryTypeUnregistered || reaches_pageable;
}

static void move(tm_device *device, tm_queue queue, void *to, const void *from, size_t bytes) {
    TM_CUDA(device,
            cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, tm_cuda_stream(device, queue)));
}

static void after(tm_device *device, tm_queue waiter, tm_queue other) {
    cudaEvent_t order = tm_cuda_of(device)->order;
    TM_CUDA(device, cudaEventRecord(order, tm_cuda_stream(device, other)));
    TM_CUDA(device, cudaStreamWaitEvent(tm_cuda_stream(device, waiter), order, 0));
}

static void finish(tm_device *device, tm_queue queue) {
    TM_CUDA(device, cudaStreamSynchronize(tm_cuda_stream(device, queue)));
}

static bool progress(tm_device *device) {
    (void)device;
    return false;
}

static void stamp(tm_device *device, tm_queue queue, int number) {
    tm_cuda *cuda = tm_cuda_of(device);
    if (number >= cuda->stamp_count) {
        int count = 2 * number + 64;
        cudaEvent_t *grown = reallocarray(cuda->stamps, count, sizeof(cudaEvent_t));
        cuda->stamps = grown ? grown : cuda->stamps;
        while (grown && cuda->stamp_count < count &&
               TM_CUDA(device, cudaEventCreate(&grown[cuda->stamp_count])))
            cuda->stamp_count++;
    }
    if (number < cuda->stamp_count)
        TM_CUDA(device, cudaEventRecord(cuda->stamps[number], tm_cuda_stream(device, queue)));
    else
        tm_fail(device->failure, TILEMARK_FAILED, "no host memory is left for the trace");
}

static double seconds_to_stamp(tm_device *device, int number) {
    const tm_cuda *cuda = tm_cuda_of(device);
    float milliseconds = 0;
    TM_CUDA(device, cudaEventElapsedTime(&milliseconds, cuda->stamps[0], cuda->stamps[number]));
    return 1e-3 * milliseconds;
}

static void close_device(tm_device *device) {
    tm_cuda *cuda = tm_cuda_of(device);
    if (cuda->solver)
        cusolverDnDestroy(cuda->solver);
    for (const tm_cuda_queue *q = cuda->queue; q < cuda->queue + TM_QUEUES; q++) {
        if (q->blas)
            cublasDestroy(q->blas);
        if (q->stream)
            cudaStreamDestroy(q->stream);
        release(device, TM_DEVICE_MEMORY, q->flags);
    }
    for (int k = 0; k < cuda->stamp_count; k++)
        cudaEventDestroy(cuda->stamps[k]);
    if (cuda->order)
        cudaEventDestroy(cuda->order);
    leave(device);
    free(cuda->stamps);
    free(cuda);
}

static const tm_device_ops cuda_ops = {
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .release = release,
    .tridiagonal = &tm_cuda_tridiagonal,
    .is_in = is_in,
    .move = move,
    .after = after,
    .finish = finish,
    .progress = progress,
    .stamp = stamp,
    .seconds_to_stamp = seconds_to_stamp,
    .fill = tm_cuda_fill,
    .copy = tm_cuda_copy,
    .gemm = tm_cuda_gemm,
    .trsm = tm_cuda_trsm,
    .cholesky = &tm_cuda_cholesky,
    .lu = &tm_cuda_lu,
    .mixed = &tm_cuda_mixed,
    .qr = &tm_cuda_qr,
    .chase = &tm_cuda_chase,
    .eig = &tm_cuda_eig,
#ifdef TM_HAVE_NCCL
    .link = &tm_nccl_link,
#endif
};

struct cusolverDnContext *tm_cuda_solver(tm_device *device) {
    tm_cuda *cuda = tm_cuda_of(device);
    if (!cuda->solver && TM_CUSOLVER(device, cusolverDnCreate(&cuda->solver)))
        TM_CUSOLVER(device, cusolverDnSetStream(cuda->solver, tm_cuda_stream(device, TM_AHEAD)));
    return cuda->solver;
}

static bool open_queue(tm_device *device, tm_cuda_queue *q, int priority) {
    if (!TM_CUDA(device,
                 cudaStreamCreateWithPriority(&q->stream, cudaStreamNonBlocking, priority)) ||
        !TM_CUDA(device, cudaMalloc(&q->flags, TM_CUDA_FLAG_BYTES + TM_CUDA_BUFFER_BYTES)))
        return false;
    q->buffer = (char *)q->flags + TM_CUDA_FLAG_BYTES;
    return TM_CUBLAS(device, cublasCreate(&q->blas)) &&
           TM_CUBLAS(device, cublasSetStream(q->blas, q->stream));
}

static bool open_device(tm_cuda *cuda) {
    tm_device *device = &cuda->base;
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDevice(&cuda->callers_gpu);
    if (error == cudaSuccess)
        error = cudaSetDevice(cuda->gpu);
    if (error != cudaSuccess)
        return tm_fail(device->failure, TILEMARK_UNAVAILABLE, "GPU %d: %s", cuda->gpu,
                       cudaGetErrorString(cudaGetLastError()));
    if (!TM_CUDA(device, cudaGetDeviceProperties(&properties, cuda->gpu)))
        return false;
    if (properties.major < 8)
        return tm_fail(device->failure, TILEMARK_UNAVAILABLE,
                       "%s has compute capability %d.%d, and 8.0 is the least", properties.name,
                       properties.major, properties.minor);
    cuda->multiprocessors = properties.multiProcessorCount;
    memcpy(device->uuid, properties.uuid.bytes, sizeof device->uuid);
    int lowest = 0;
    int highest = 0;
    return TM_CUDA(device, cudaDeviceGetStreamPriorityRange(&lowest, &highest)) &&
           TM_CUDA(device, cudaEventCreateWithFlags(&cuda->order, cudaEventDisableTiming)) &&
           open_queue(device, &cuda->queue[TM_AHEAD], highest) &&
           open_queue(device, &cuda->queue[TM_BULK], lowest);
}

int tilemark_gpu_count(void) {
    int count = 0;
    if (cudaGetDeviceCount(&count) == cudaSuccess)
        return count;
    cudaGetLastError();
    return 0;
}

tm_device *tm_cuda_open(tm_failure *failure, int gpu, void *stream) {
    tm_cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda) {
        tm_fail(failure, TILEMARK_OUT_OF_MEMORY, "no host memory is left");
        return NULL;
    }
    cuda->base = (tm_device){.ops = &cuda_ops, .failure = failure, .kind = TILEMARK_GPU};
    cuda->gpu = cuda->callers_gpu = gpu;
    cuda->callers_stream = stream;
    if (!open_device(cuda)) {
        close_device(&cuda->base);
        return NULL;
    }
    leave(&cuda->base);
    return &cuda->base;
}
