#include "bench/engines/cusolver/common.h"

static tm_outcome plan(tm_job *job) {
    tm_outcome outcome = tm_cusolver_open(job);
    if (outcome != TM_DONE)
        return outcome;
    tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    outcome = TM_CUSOLVER(job, cusolverDnXpotrf_bufferSize(s->handle, s->params,
                                                           tm_cusolver_triangle(job), a->rows,
                                                           s->type, a->first, a->ld, s->type,
                                                           &s->device_bytes, &s->host_bytes));
    job->workspace_bytes = (int64_t)s->device_bytes;
    return outcome;
}

static tm_outcome factor(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    return TM_CUSOLVER(job,
                       cusolverDnXpotrf(s->handle, s->params, tm_cusolver_triangle(job), a->rows,
                                        s->type, a->first, a->ld, s->type, s->device_work,
                                        s->device_bytes, s->host_work, s->host_bytes, s->info));
}

static tm_outcome solve(tm_job *job) {
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    return TM_CUSOLVER(job, cusolverDnXpotrs(s->handle, s->params, tm_cusolver_triangle(job),
                                             a->rows, b->cols, s->type, a->first, a->ld, s->type,
                                             b->first, b->ld, s->info));
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_DENSE_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = tm_cusolver_collect,
};
