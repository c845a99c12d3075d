/* Finding the GPU, and its memory, through the CUDA runtime. */
#include "bench/harness/gpu/gpu.h"

#include <cuda_runtime_api.h>
#include <glob.h>
#include <string.h>

static bool has_device_file(void) {
    glob_t found;
    bool any = glob("/dev/nvidia[0-9]*", 0, NULL, &found) == 0;
    globfree(&found);
    return any;
}

static cudaError_t describe(tm_gpu *gpu) {
    struct cudaDeviceProp properties;
    cudaError_t error = cudaGetDeviceProperties(&properties, gpu->number);
    if (error != cudaSuccess)
        return error;
    snprintf(gpu->name, sizeof gpu->name, "%s", properties.name);
    memcpy(gpu->uuid, properties.uuid.bytes, sizeof gpu->uuid);
    gpu->bytes = (int64_t)properties.totalGlobalMem;
    cudaDriverGetVersion(&gpu->driver);
    return cudaRuntimeGetVersion(&gpu->runtime);
}

tm_gpu_state tm_gpu_open(int rank_on_node, tm_gpu *gpu, tm_message *why) {
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorNoDevice || (error != cudaSuccess && !has_device_file())) {
        tm_refuse(why, "none is visible");
        return TM_GPU_ABSENT;
    }
    if (error == cudaSuccess) {
        gpu->number = rank_on_node % count;
        error = cudaSetDevice(gpu->number);
    }
    if (error == cudaSuccess)
        error = describe(gpu);
    if (error != cudaSuccess) {
        tm_refuse(why, "%s", cudaGetErrorString(error));
        return TM_GPU_UNUSABLE;
    }
    /* A launch shows whether this build has code for the card. */
    tm_gpu_fingerprint(NULL, 0);
    return tm_gpu_finish(why) ? TM_GPU_READY : TM_GPU_UNUSABLE;
}

int64_t tm_gpu_free_bytes(void) {
    size_t free_bytes = 0;
    size_t total = 0;
    cudaMemGetInfo(&free_bytes, &total);
    return (int64_t)free_bytes;
}

void *tm_gpu_allocate(int64_t bytes) {
    void *block = NULL;
    if (cudaMalloc(&block, bytes) == cudaSuccess)
        return block;
    cudaGetLastError();
    return NULL;
}

void tm_gpu_release(void *block) {
    cudaFree(block);
}

void tm_gpu_copy(void *to, const void *from, int64_t bytes) {
    cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
    /* From pageable memory, that can return before the data has arrived. */
    cudaStreamSynchronize(NULL);
}

bool tm_gpu_finish(tm_message *why) {
    cudaDeviceSynchronize();
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess || tm_refuse(why, "CUDA: %s", cudaGetErrorString(error));
}
