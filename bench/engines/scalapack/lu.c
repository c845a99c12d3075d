#include "bench/engines/scalapack/common.h"

TM_SCALAPACK_DECLARE(getrf, getrf, const int *m, const int *n, TM_OPERAND_TYPES, int *ipiv,
                     int *info);
TM_SCALAPACK_DECLARE(getrs, getrs, const char *trans, const int *n, const int *nrhs,
                     TM_OPERAND_TYPES, const int *ipiv, TM_OPERAND_TYPES, int *info, size_t);

/* The workspace is ScaLAPACK's ipiv: an entry for each local row, and a tile more. */
static tm_outcome plan(tm_job *job) {
    job->workspace_bytes = (job->array[TM_A].ld + job->c->mb) * (int64_t)sizeof(int);
    return tm_scalapack_open_aligned(job);
}

static tm_outcome factor(tm_job *job) {
    tm_scalapack *s = job->state;
    TM_SCALAPACK(job, getrf, getrf)(&s->m, &s->n, TM_OPERAND(job, TM_A), s->work, &s->info);
    return TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    tm_scalapack *s = job->state;
    TM_SCALAPACK(job, getrs, getrs)
    (job->c->trans, &s->n, &s->nrhs, TM_OPERAND(job, TM_A), s->work, TM_OPERAND(job, TM_B),
     &s->info, 1);
    return TM_DONE;
}

/* Each pivot comes from the owner of its diagonal entry, and then counts from A's first row. */
static int64_t own_pivot(const tm_job *job, int64_t k) {
    const int *local = tm_scalapack_of(job)->work;
    tm_place place = tm_place_on_diagonal(job, k);
    return place.mine ? local[place.row] - (job->c->ia - 1) : 0;
}

static tm_outcome collect(tm_job *job) {
    if (job->phase == 0)
        tm_gather_pivots(job, own_pivot);
    return tm_scalapack_collect(job);
}

const tm_engine tilemark_engine = {
    TM_SCALAPACK_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
