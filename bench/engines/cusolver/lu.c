#include "bench/engines/cusolver/common.h"
#include "bench/lu/arrays.h"

/* cuSOLVER keeps ipiv on the GPU: here, ahead of its workspace. */
static size_t ipiv_bytes(const tm_job *job) {
    return (size_t)tm_round_up(job->array[TM_IPIV].rows * (int64_t)sizeof(int64_t),
                               TM_WORK_ALIGNMENT);
}

static tm_outcome plan(tm_job *job) {
    tm_outcome outcome = tm_cusolver_open(job);
    if (outcome != TM_DONE)
        return outcome;
    tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    outcome = TM_CUSOLVER(job, cusolverDnXgetrf_bufferSize(s->handle, s->params, a->rows, a->cols,
                                                           s->type, a->first, a->ld, s->type,
                                                           &s->device_bytes, &s->host_bytes));
    s->device_bytes += ipiv_bytes(job);
    job->workspace_bytes = (int64_t)s->device_bytes;
    return outcome;
}

static tm_outcome factor(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    size_t skipped = ipiv_bytes(job);
    return TM_CUSOLVER(
        job, cusolverDnXgetrf(s->handle, s->params, a->rows, a->cols, s->type, a->first, a->ld,
                              s->device_work, s->type, (char *)s->device_work + skipped,
                              s->device_bytes - skipped, s->host_work, s->host_bytes, s->info));
}

static cublasOperation_t operation(const tm_case *c) {
    if (tm_is(c->trans, "N"))
        return CUBLAS_OP_N;
    return tm_is(c->trans, "C") && tm_is_complex(c->element) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static tm_outcome solve(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    return TM_CUSOLVER(job, cusolverDnXgetrs(s->handle, s->params, operation(job->c), a->rows,
                                             b->cols, s->type, a->first, a->ld, s->device_work,
                                             s->type, b->first, b->ld, s->info));
}

static tm_outcome collect(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *ipiv = &job->array[TM_IPIV];
    tm_outcome outcome =
        TM_CUDA_CALL(job, cudaMemcpy(ipiv->first, s->device_work, ipiv->rows * sizeof(int64_t),
                                     cudaMemcpyDeviceToHost));
    return outcome == TM_DONE ? tm_cusolver_collect(job) : outcome;
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_DENSE_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
