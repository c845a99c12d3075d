/* cuSOLVER has no geqrs, so least squares is its ormqr and cuBLAS's trsm, as in NVIDIA's sample. */
#include "bench/engines/cusolver/common.h"
#include "bench/engines/cusolver/diagonal.h"

static size_t work_bytes; /* tau follows them */

static int64_t tau_bytes(const tm_job *job) {
    return job->array[TM_TAU].rows * tm_type_size(job->c->element);
}

static void *tau_on_gpu(const tm_job *job) {
    return (char *)((const tm_cusolver *)job->state)->device_work + work_bytes;
}

/* ormqr counts in 32 bits, and refuses a large A. It then takes the reflectors in several calls. */
static int64_t reflectors_at_once(const tm_argument *a) {
    enum { MOST_ENTRIES = 1 << 28 };
    return tm_min(a->cols, tm_ceil_div(MOST_ENTRIES, tm_max(a->rows, 1)));
}

static tm_outcome plan(tm_job *job) {
    tm_outcome outcome = tm_cusolver_open(job);
    tm_cusolver *s = job->state;
    if (outcome == TM_DONE && !s->blas)
        outcome = tm_cublas_outcome(job, cublasCreate(&s->blas), "cublasCreate");
    if (outcome != TM_DONE)
        return outcome;
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    outcome = TM_CUSOLVER(job, cusolverDnXgeqrf_bufferSize(s->handle, s->params, a->rows, a->cols,
                                                           s->type, NULL, a->ld, s->type, NULL,
                                                           s->type, &work_bytes, &s->host_bytes));
    int entries = 0;
    if (outcome == TM_DONE && b->cols > 0 && a->cols > 0 &&
        TM_SOLVER_FOR(job->c->element, ormqr_bufferSize, unmqr_bufferSize, s->handle,
                      CUBLAS_SIDE_LEFT, tm_cusolver_adjoint(job), (int)b->rows, (int)b->cols,
                      (int)reflectors_at_once(a), NULL, (int)a->ld, NULL, NULL, (int)b->ld,
                      &entries) != CUSOLVER_STATUS_SUCCESS)
        return tm_give_up(job, TM_SKIPPED,
                          "cuSOLVER's ormqr refuses this size; --nrhs 0 only factors");
    work_bytes = tm_round_up(tm_max((int64_t)work_bytes, entries * tm_type_size(job->c->element)),
                             TM_WORK_ALIGNMENT);
    s->device_bytes = work_bytes + tau_bytes(job);
    job->workspace_bytes = (int64_t)s->device_bytes;
    return outcome;
}

static tm_outcome factor(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    return TM_CUSOLVER(job,
                       cusolverDnXgeqrf(s->handle, s->params, a->rows, a->cols, s->type, a->first,
                                        a->ld, s->type, tau_on_gpu(job), s->type, s->device_work,
                                        work_bytes, s->host_work, s->host_bytes, s->info));
}

/* B = Q' B */
static tm_outcome reflect(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    int64_t size = tm_type_size(job->c->element);
    int entries = (int)tm_min((int64_t)work_bytes / size, INT32_MAX);
    tm_outcome outcome = TM_DONE;
    for (int64_t j = 0; j < a->cols && outcome == TM_DONE; j += reflectors_at_once(a)) {
        int count = (int)tm_min(reflectors_at_once(a), a->cols - j);
        void *vectors = (char *)a->first + j * (a->ld + 1) * size;
        void *tau = (char *)tau_on_gpu(job) + j * size;
        void *rows = (char *)b->first + j * size;
        outcome = tm_cusolver_outcome(job,
                                      TM_SOLVER_FOR(job->c->element, ormqr, unmqr, s->handle,
                                                    CUBLAS_SIDE_LEFT, tm_cusolver_adjoint(job),
                                                    (int)(b->rows - j), (int)b->cols, count,
                                                    vectors, (int)a->ld, tau, rows, (int)b->ld,
                                                    s->device_work, entries, s->info),
                                      "ormqr");
    }
    return outcome;
}

static tm_outcome solve(tm_job *job) {
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    tilemark_type type = job->c->element;
    tm_outcome outcome = reflect(job);
    if (outcome != TM_DONE || a->cols == 0)
        return outcome;
    cublasHandle_t blas = ((const tm_cusolver *)job->state)->blas;
    int n = (int)a->cols;
    return tm_cublas_outcome(
        job,
        b->cols == 1
            ? TM_ROUTINE_FOR(cublas, type, trsv, trsv, blas, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                             CUBLAS_DIAG_NON_UNIT, n, a->first, (int)a->ld, b->first, 1)
            : TM_ROUTINE_FOR(cublas, type, trsm, trsm, blas, CUBLAS_SIDE_LEFT,
                             CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n,
                             (int)b->cols, tm_one(type), a->first, (int)a->ld, b->first,
                             (int)b->ld),
        b->cols == 1 ? "trsv" : "trsm");
}

static tm_outcome collect(tm_job *job) {
    tm_outcome outcome = tm_cusolver_collect(job);
    if (outcome != TM_DONE || tau_bytes(job) == 0)
        return outcome;
    if (job->phase > 0)
        return tm_find_zero_on_gpu(job, &job->info);
    return TM_CUDA_CALL(job, cudaMemcpy(job->array[TM_TAU].first, tau_on_gpu(job), tau_bytes(job),
                                        cudaMemcpyDefault));
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_DENSE_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
