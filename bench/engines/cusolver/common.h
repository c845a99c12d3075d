/* What the cusolver engines share: a handle for the launch, and the workspace of a case. */
#ifndef TM_CUSOLVER_COMMON_H
#define TM_CUSOLVER_COMMON_H

#include "bench/engines/cusolver/terms.h"

/* Of an array that shares the workspace with cuSOLVER's own part. */
enum { TM_WORK_ALIGNMENT = 256 };

typedef struct {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    cublasHandle_t blas; /* made by the engine that needs it */
    cudaDataType type;
    int *info; /* in GPU memory */
    size_t device_bytes, host_bytes;
    void *device_work, *host_work;
} tm_cusolver;

/* First in `plan`: makes job->state a tm_cusolver. The engine then sets its two sizes, and
 * job->workspace_bytes. */
tm_outcome tm_cusolver_open(tm_job *job);

tm_outcome tm_cusolver_prepare(tm_job *job);
/* Fetches the info. */
tm_outcome tm_cusolver_collect(tm_job *job);
void tm_cusolver_release(tm_job *job);
void tm_cusolver_unload(void);

#define TM_CUSOLVER_ENGINE .abi = TM_ENGINE_ABI, .runs_on_gpu = true, .unload = tm_cusolver_unload

/* For one matrix: all but `plan`, the phases and `collect`. */
#define TM_CUSOLVER_DENSE_ENGINE                                                                   \
    TM_CUSOLVER_ENGINE, .summary = "NVIDIA's cuSOLVER, on one GPU", .one_rank = true,              \
                        .prepare = tm_cusolver_prepare, .release = tm_cusolver_release

#endif
