/* One potrf and one potrs for each system, queued on one stream with no wait in between. */
#include "bench/batched/arrays.h"
#include "bench/engines/cusolver/common.h"

static tm_outcome plan(tm_job *job) {
    tm_outcome outcome = tm_cusolver_open(job);
    if (outcome != TM_DONE)
        return outcome;
    tm_cusolver *s = job->state;
    int n = (int)job->c->n;
    int entries = 0;
    cusolverStatus_t status =
        TM_SOLVER_FOR(job->c->element, potrf_bufferSize, potrf_bufferSize, s->handle,
                      tm_cusolver_triangle(job), n, NULL, n, &entries);
    job->workspace_bytes = entries * tm_type_size(job->c->element);
    s->device_bytes = job->workspace_bytes;
    return tm_cusolver_outcome(job, status, "potrf_bufferSize");
}

static tm_outcome solve_one(tm_job *job, void *a, void *b, int *info) {
    const tm_cusolver *s = job->state;
    cublasFillMode_t uplo = tm_cusolver_triangle(job);
    tilemark_type type = job->c->element;
    int n = (int)job->c->n;
    int nrhs = (int)job->c->nrhs;
    int entries = (int)(job->workspace_bytes / tm_type_size(type));
    cusolverStatus_t status =
        TM_SOLVER_FOR(type, potrf, potrf, s->handle, uplo, n, a, n, s->device_work, entries, info);
    if (status != CUSOLVER_STATUS_SUCCESS || nrhs == 0)
        return tm_cusolver_outcome(job, status, "potrf");
    status = TM_SOLVER_FOR(type, potrs, potrs, s->handle, uplo, n, nrhs, a, n, b, n, s->info);
    return tm_cusolver_outcome(job, status, "potrs");
}

static tm_outcome solve(tm_job *job) {
    tilemark_batch batch = tm_batch_of(job);
    int64_t size = tm_type_size(batch.type);
    tm_outcome outcome = TM_DONE;
    for (int64_t k = 0; k < batch.count && outcome == TM_DONE; k++)
        outcome = solve_one(job, (char *)batch.a + k * batch.stride_a * size,
                            (char *)batch.b + k * batch.stride_b * size, batch.info + k);
    return outcome;
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_ENGINE,
    .summary = "NVIDIA's cuSOLVER: one potrf and potrs for each system",
    .small_only = true,
    .plan = plan,
    .prepare = tm_cusolver_prepare,
    .phase = {solve},
    .release = tm_cusolver_release,
};
