/* The GPU device of a build without CUDA. */
#include "kernels/core/batched.h"
#include "kernels/core/device.h"

int tilemark_gpu_count(void) {
    return 0;
}

tm_device *tm_cuda_open(tm_failure *failure, int gpu, void *stream) {
    (void)gpu, (void)stream;
    tm_fail(failure, TILEMARK_UNAVAILABLE, "this build has no CUDA");
    return NULL;
}

tilemark_status tm_cuda_posv_batched(const tilemark_batch *batch, void *stream, const char **why) {
    (void)batch, (void)stream;
    *why = "this build has no CUDA";
    return TILEMARK_UNAVAILABLE;
}
