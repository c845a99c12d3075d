#include "bench/engines/lapack/common.h"
#include "bench/qr/arrays.h"
#include "validate/qr_lapacke.h"

static tm_outcome plan(tm_job *job) {
    const tm_case *c = job->c;
    job->workspace_bytes = tm_lapacke_qr_work(c->n, c->nrhs) * tm_type_size(c->element);
    return TM_DONE;
}

static tm_outcome factor(tm_job *job) {
    const tm_case *c = job->c;
    const tm_argument *a = &job->array[TM_A];
    job->info = TM_LAPACKE(c->element, geqrf, (int)a->rows, (int)a->cols, a->first, (int)a->ld,
                           job->array[TM_TAU].first, job->state, tm_lapacke_qr_work(c->n, c->nrhs));
    return TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    job->info =
        tm_lapacke_geqrs(job->c->element, (int)a->rows, (int)a->cols, (int)b->cols, a->first,
                         (int)a->ld, job->array[TM_TAU].first, b->first, (int)b->ld, job->state);
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    TM_LAPACK_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
};
