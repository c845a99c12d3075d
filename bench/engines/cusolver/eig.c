/* Xsyevd and sygvd, or for some of the vectors Xsyevdx and sygvdx. They leave the vectors in A and
 * the eigenvalues on the GPU, behind the workspace. */
#include "bench/eig/arrays.h"
#include "bench/engines/cusolver/common.h"

#include <limits.h>

/* cuSOLVER's own part of the workspace. */
static size_t work_bytes;

typedef struct {
    tm_cusolver *s;
    cusolverEigMode_t mode;
    cublasFillMode_t uplo;
    bool subset;
    int n, nev, lda, ldb;
    void *a, *b, *w;
} call;

static call call_of(const tm_job *job) {
    const tm_case *c = job->c;
    tm_cusolver *s = job->state;
    return (call){
        .s = s,
        .mode = c->nev > 0 ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
        .uplo = tm_cusolver_triangle(job),
        .subset = c->nev > 0 && c->nev < c->n,
        .n = (int)c->n,
        .nev = (int)c->nev,
        .lda = (int)job->array[TM_A].ld,
        .ldb = (int)job->array[TM_B].ld,
        .a = job->array[TM_A].first,
        .b = job->array[TM_B].first,
        .w = s->device_work ? (char *)s->device_work + work_bytes : NULL,
    };
}

static cusolverStatus_t standard(const tm_job *job, bool query) {
    call x = call_of(job);
    tm_cusolver *s = x.s;
    cudaDataType real = tm_cuda_type(tm_real_type(job->c->element));
    double unused = 0;
    int64_t found = 0;
#define ALL s->handle, s->params, x.mode, x.uplo, x.n, s->type, x.a, x.lda, real, x.w, s->type
#define SOME                                                                                       \
    s->handle, s->params, x.mode, CUSOLVER_EIG_RANGE_I, x.uplo, x.n, s->type, x.a, x.lda, &unused, \
        &unused, 1, x.nev, &found, real, x.w, s->type
#define WORK s->device_work, work_bytes, s->host_work, s->host_bytes, s->info
    if (query)
        return x.subset ? cusolverDnXsyevdx_bufferSize(SOME, &work_bytes, &s->host_bytes)
                        : cusolverDnXsyevd_bufferSize(ALL, &work_bytes, &s->host_bytes);
    return x.subset ? cusolverDnXsyevdx(SOME, WORK) : cusolverDnXsyevd(ALL, WORK);
#undef ALL
#undef SOME
#undef WORK
}

/* These have no 64-bit form. */
static cusolverStatus_t generalized(const tm_job *job, bool query) {
    call x = call_of(job);
    tm_cusolver *s = x.s;
    tilemark_type type = job->c->element;
    int entries = (int)(work_bytes / tm_type_size(type));
    int found = 0;
#define ALL s->handle, CUSOLVER_EIG_TYPE_1, x.mode, x.uplo, x.n, x.a, x.lda, x.b, x.ldb, x.w
#define SOME                                                                                       \
    s->handle, CUSOLVER_EIG_TYPE_1, x.mode, CUSOLVER_EIG_RANGE_I, x.uplo, x.n, x.a, x.lda, x.b,    \
        x.ldb, 0, 0, 1, x.nev, &found, x.w
    if (!query)
        return x.subset
                   ? TM_SOLVER_FOR(type, sygvdx, hegvdx, SOME, s->device_work, entries, s->info)
                   : TM_SOLVER_FOR(type, sygvd, hegvd, ALL, s->device_work, entries, s->info);
    cusolverStatus_t status =
        x.subset ? TM_SOLVER_FOR(type, sygvdx_bufferSize, hegvdx_bufferSize, SOME, &entries)
                 : TM_SOLVER_FOR(type, sygvd_bufferSize, hegvd_bufferSize, ALL, &entries);
#undef ALL
#undef SOME
    work_bytes = (size_t)entries * tm_type_size(type);
    /* Divide and conquer needs n^2 entries at least, so a count below that has wrapped around. */
    bool wrapped = entries < 0 || (x.nev == x.n && x.n > 16384 && entries < (int64_t)x.n * x.n);
    return status == CUSOLVER_STATUS_SUCCESS && wrapped ? CUSOLVER_STATUS_INVALID_VALUE : status;
}

static tm_outcome plan(tm_job *job) {
    const tm_case *c = job->c;
    tm_outcome outcome = tm_cusolver_open(job);
    if (outcome != TM_DONE || c->n == 0)
        return outcome;
    tm_cusolver *s = job->state;
    bool subset = call_of(job).subset;
    tm_note(job, "routine",
            json_sprintf("%s%s", c->generalized ? "sygvd" : "Xsyevd", subset ? "x" : ""));
    cusolverStatus_t status = c->generalized && job->array[TM_A].ld * c->n > INT_MAX
                                  ? CUSOLVER_STATUS_INVALID_VALUE
                                  : (c->generalized ? generalized : standard)(job, true);
    /* The arguments are right, so it is the size that is refused. */
    if (status == CUSOLVER_STATUS_INVALID_VALUE && c->n > 16384)
        return tm_give_up(job, TM_SKIPPED, "the workspace is beyond cuSOLVER's 32-bit sizes");
    work_bytes = tm_round_up((int64_t)work_bytes, TM_WORK_ALIGNMENT);
    s->device_bytes = work_bytes + c->n * sizeof(double);
    job->workspace_bytes = (int64_t)s->device_bytes;
    return tm_cusolver_outcome(job, status, "the eigensolver's workspace query");
}

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    if (c->n == 0)
        return TM_DONE;
    cusolverStatus_t status = (c->generalized ? generalized : standard)(job, false);
    if (status != CUSOLVER_STATUS_SUCCESS)
        return tm_cusolver_outcome(job, status, c->generalized ? "sygvd" : "Xsyevd");
    call x = call_of(job);
    const tm_argument *w = &job->array[TM_W], *z = &job->array[TM_Z];
    int64_t size = tm_type_size(c->element);
    cudaError_t error = c->nev == 0
                            ? cudaSuccess
                            : cudaMemcpy2DAsync(z->first, z->ld * size, x.a, x.lda * size,
                                                c->n * size, c->nev, cudaMemcpyDefault, NULL);
    if (error == cudaSuccess)
        error =
            cudaMemcpy(w->first, x.w, c->values * tm_type_size(w->matrix.type), cudaMemcpyDefault);
    return tm_cuda_outcome(job, error, "cudaMemcpy");
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_DENSE_ENGINE, .overwrites_triangle = true,    .plan = plan,
    .phase = {solve},         .collect = tm_cusolver_collect,
};
