#include "bench/engines/lapack/common.h"
#include "bench/lu/arrays.h"
#include "validate/lapacke.h"

/* The workspace is ipiv in LAPACKE's own integers. */
static tm_outcome plan(tm_job *job) {
    job->workspace_bytes = job->array[TM_IPIV].rows * (int64_t)sizeof(lapack_int);
    return TM_DONE;
}

static tm_outcome factor(tm_job *job) {
    const tm_argument *a = &job->array[TM_A];
    job->info = TM_LAPACKE(job->c->element, getrf, (int)a->rows, (int)a->cols, a->first, (int)a->ld,
                           job->state);
    return TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    job->info = TM_LAPACKE(job->c->element, getrs, job->c->trans[0], (int)a->rows, (int)b->cols,
                           a->first, (int)a->ld, job->state, b->first, (int)b->ld);
    return TM_DONE;
}

static tm_outcome collect(tm_job *job) {
    const lapack_int *narrow = job->state;
    int64_t *ipiv = job->array[TM_IPIV].first;
    for (int64_t k = 0; k < job->array[TM_IPIV].rows; k++)
        ipiv[k] = narrow[k];
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    TM_LAPACK_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
