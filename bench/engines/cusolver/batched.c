/* potrfBatched, then potrsBatched for each right-hand side, since it takes only one. */
#include "bench/batched/arrays.h"
#include "bench/engines/cusolver/common.h"

/* The workspace holds the addresses of each A, of each B's first column, and so on. */
static tm_outcome plan(tm_job *job) {
    tm_outcome outcome = tm_cusolver_open(job);
    tm_cusolver *s = job->state;
    s->device_bytes = s->host_bytes = tm_batch_of(job).count * (1 + job->c->nrhs) * sizeof(void *);
    job->workspace_bytes = (int64_t)s->device_bytes;
    return outcome;
}

static tm_outcome prepare(tm_job *job) {
    const tm_cusolver *s = job->state;
    tilemark_batch batch = tm_batch_of(job);
    tm_outcome outcome = tm_cusolver_prepare(job);
    if (outcome != TM_DONE || batch.count == 0)
        return outcome;
    int64_t size = tm_type_size(batch.type);
    char **address = s->host_work;
    for (int64_t k = 0; k < batch.count; k++) {
        address[k] = (char *)batch.a + k * batch.stride_a * size;
        for (int64_t j = 0; j < batch.nrhs; j++)
            address[(j + 1) * batch.count + k] =
                (char *)batch.b + (k * batch.stride_b + j * batch.ldb) * size;
    }
    return TM_CUDA_CALL(job,
                        cudaMemcpy(s->device_work, address, s->device_bytes, cudaMemcpyDefault));
}

static tm_outcome solve(tm_job *job) {
    const tm_cusolver *s = job->state;
    tilemark_batch batch = tm_batch_of(job);
    cublasFillMode_t uplo = tm_cusolver_triangle(job);
    int n = (int)batch.n;
    int count = (int)batch.count;
    if (count == 0)
        return TM_DONE;
    void *a = s->device_work;
    cusolverStatus_t status = TM_SOLVER_FOR(batch.type, potrfBatched, potrfBatched, s->handle, uplo,
                                            n, a, n, batch.info, count);
    if (status != CUSOLVER_STATUS_SUCCESS)
        return tm_cusolver_outcome(job, status, "potrfBatched");
    for (int64_t j = 0; j < batch.nrhs && status == CUSOLVER_STATUS_SUCCESS; j++) {
        void *b = (void **)a + (j + 1) * count;
        status = TM_SOLVER_FOR(batch.type, potrsBatched, potrsBatched, s->handle, uplo, n, 1, a, n,
                               b, n, s->info, count);
    }
    return tm_cusolver_outcome(job, status, "potrsBatched");
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_ENGINE,
    .summary = "NVIDIA's cuSOLVER: potrfBatched and potrsBatched",
    .overwrites_triangle = true,
    .plan = plan,
    .prepare = prepare,
    .phase = {solve},
    .release = tm_cusolver_release,
};
