#include "bench/engines/cusolvermp/common.h"

static tm_outcome factor(tm_job *job) {
    tm_mp *s = job->state;
    return TM_MP_CALL(job, cusolverMpPotrf, tm_cusolver_triangle(job), job->c->n,
                      TM_MP_OPERAND(TM_A));
}

static tm_outcome solve(tm_job *job) {
    tm_mp *s = job->state;
    return TM_MP_CALL(job, cusolverMpPotrs, tm_cusolver_triangle(job), job->c->n, job->c->nrhs,
                      TM_MP_OPERAND(TM_A), TM_MP_OPERAND(TM_B));
}

static tm_outcome plan(tm_job *job) {
    tm_outcome outcome = tm_mp_open(job, tm_mp_takes_cholesky, 0);
    return outcome == TM_DONE ? tm_mp_query(job, factor, solve) : outcome;
}

const tm_engine tilemark_engine = {
    TM_MP_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = tm_mp_collect,
};
