/* A case in the terms of CUDA, cuBLAS and cuSOLVER, and their statuses as the outcome of a step.
 * A lack of memory is a skip. */
#ifndef TM_CUSOLVER_TERMS_H
#define TM_CUSOLVER_TERMS_H

#include "bench/harness/engine.h"
#include "kernels/cuda/solver.h"

/* `call` is a name, with or without its arguments. */
static inline tm_outcome tm_failed_call(tm_job *job, bool out_of_memory, const char *call,
                                        const char *cause, int status) {
    cudaGetLastError();
    return tm_give_up(job, out_of_memory ? TM_SKIPPED : TM_ERROR, "%.*s: %s (status %d)",
                      (int)strcspn(call, "("), call, cause, status);
}

#define TM_CUDA_CALL(job, call) tm_cuda_outcome(job, call, #call)
static inline tm_outcome tm_cuda_outcome(tm_job *job, cudaError_t error, const char *call) {
    return error == cudaSuccess ? TM_DONE
                                : tm_failed_call(job, error == cudaErrorMemoryAllocation, call,
                                                 cudaGetErrorString(error), (int)error);
}

static inline tm_outcome tm_cublas_outcome(tm_job *job, cublasStatus_t status, const char *call) {
    return status == CUBLAS_STATUS_SUCCESS
               ? TM_DONE
               : tm_failed_call(job, status == CUBLAS_STATUS_ALLOC_FAILED, call,
                                cublasGetStatusString(status), (int)status);
}

/* cuSOLVER has no function that names a status. */
#define TM_CUSOLVER(job, call) tm_cusolver_outcome(job, call, #call)
static inline tm_outcome tm_cusolver_outcome(tm_job *job, cusolverStatus_t status,
                                             const char *call) {
    static const char *const causes[] = {
        [CUSOLVER_STATUS_NOT_INITIALIZED] = "the library is not initialized",
        [CUSOLVER_STATUS_ALLOC_FAILED] = "out of memory",
        [CUSOLVER_STATUS_INVALID_VALUE] = "invalid argument",
        [CUSOLVER_STATUS_ARCH_MISMATCH] = "the GPU lacks a feature",
        [CUSOLVER_STATUS_EXECUTION_FAILED] = "a kernel failed",
        [CUSOLVER_STATUS_INTERNAL_ERROR] = "internal error",
        [CUSOLVER_STATUS_NOT_SUPPORTED] = "not supported",
    };
    if (status == CUSOLVER_STATUS_SUCCESS)
        return TM_DONE;
    const char *cause = (int)status < TM_COUNT(causes) ? causes[status] : NULL;
    return tm_failed_call(job, status == CUSOLVER_STATUS_ALLOC_FAILED, call,
                          cause ? cause : "failed", (int)status);
}

static inline void tm_note_cusolver(tm_job *job) {
    int version[3] = {0};
    cusolverGetProperty(MAJOR_VERSION, &version[0]);
    cusolverGetProperty(MINOR_VERSION, &version[1]);
    cusolverGetProperty(PATCH_LEVEL, &version[2]);
    json_object_set_new(job->libraries, "cusolver",
                        json_sprintf("%d.%d.%d", version[0], version[1], version[2]));
}

static inline cublasFillMode_t tm_cusolver_triangle(const tm_job *job) {
    return job->c->part == TM_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

static inline cublasOperation_t tm_cusolver_adjoint(const tm_job *job) {
    return tm_is_complex(job->c->element) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

#endif
