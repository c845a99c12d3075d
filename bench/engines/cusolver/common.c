#include "bench/engines/cusolver/common.h"

#include <limits.h>
#include <stdlib.h>

static tm_cusolver solver;

/* What *info holds until cuSOLVER writes it. */
static const int unwritten = INT_MIN;

tm_outcome tm_cusolver_open(tm_job *job) {
    tm_note_cusolver(job);
    job->state = &solver;
    solver.type = tm_cuda_type(job->c->element);
    solver.device_bytes = solver.host_bytes = 0;
    tm_outcome outcome =
        solver.handle ? TM_DONE : TM_CUSOLVER(job, cusolverDnCreate(&solver.handle));
    if (outcome == TM_DONE && !solver.params)
        outcome = TM_CUSOLVER(job, cusolverDnCreateParams(&solver.params));
    if (outcome == TM_DONE && !solver.info)
        outcome = TM_CUDA_CALL(job, cudaMalloc((void **)&solver.info, sizeof *solver.info));
    return outcome;
}

static tm_outcome forget_info(tm_job *job) {
    return TM_CUDA_CALL(job,
                        cudaMemcpy(solver.info, &unwritten, sizeof unwritten, cudaMemcpyDefault));
}

tm_outcome tm_cusolver_prepare(tm_job *job) {
    tm_note(job, "workspace_bytes", json_integer(job->workspace_bytes));
    tm_outcome outcome = TM_CUDA_CALL(job, cudaMalloc(&solver.device_work, solver.device_bytes));
    if (outcome == TM_DONE && solver.host_bytes > 0)
        outcome = TM_CUDA_CALL(job, cudaMallocHost(&solver.host_work, solver.host_bytes));
    return outcome == TM_DONE ? forget_info(job) : outcome;
}

tm_outcome tm_cusolver_collect(tm_job *job) {
    int info = 0;
    tm_outcome outcome =
        TM_CUDA_CALL(job, cudaMemcpy(&info, solver.info, sizeof info, cudaMemcpyDefault));
    /* A call with nothing to do returns at once, and leaves the info alone. */
    if (job->array[TM_A].rows == 0 || job->array[TM_A].cols == 0)
        job->info = 0;
    else if (info != unwritten)
        job->info = info;
    return outcome == TM_DONE ? forget_info(job) : outcome;
}

void tm_cusolver_release(tm_job *job) {
    (void)job;
    cudaFree(solver.device_work);
    cudaFreeHost(solver.host_work);
    solver.device_work = solver.host_work = NULL;
}

void tm_cusolver_unload(void) {
    if (solver.info)
        cudaFree(solver.info);
    if (solver.blas)
        cublasDestroy(solver.blas);
    if (solver.params)
        cusolverDnDestroyParams(solver.params);
    if (solver.handle)
        cusolverDnDestroy(solver.handle);
}
