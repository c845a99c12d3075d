#include "bench/engines/scalapack/common.h"

TM_SCALAPACK_DECLARE(potrs, potrs, const char *uplo, const int *n, const int *nrhs,
                     TM_OPERAND_TYPES, TM_OPERAND_TYPES, int *info, size_t);

static tm_outcome factor(tm_job *job) {
    tm_scalapack *s = job->state;
    TM_SCALAPACK(job, potrf, potrf)(job->c->uplo, &s->n, TM_OPERAND(job, TM_A), &s->info, 1);
    return TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    tm_scalapack *s = job->state;
    TM_SCALAPACK(job, potrs, potrs)
    (job->c->uplo, &s->n, &s->nrhs, TM_OPERAND(job, TM_A), TM_OPERAND(job, TM_B), &s->info, 1);
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    TM_SCALAPACK_ENGINE,
    /* p?syrk adds zeros to the other triangle, which keeps its values but quiets the guards. */
    .overwrites_triangle = true,
    .plan = tm_scalapack_open_aligned,
    .phase = {factor, solve},
    .collect = tm_scalapack_collect,
};
