#include "bench/engines/cusolvermp/common.h"

static tm_outcome factor(tm_job *job) {
    tm_mp *s = job->state;
    return TM_MP_CALL(job, cusolverMpGetrf, job->c->m, job->c->n, TM_MP_OPERAND(TM_A), s->vector);
}

static tm_outcome solve(tm_job *job) {
    tm_mp *s = job->state;
    return TM_MP_CALL(job, cusolverMpGetrs, CUBLAS_OP_N, job->c->n, job->c->nrhs,
                      TM_MP_OPERAND(TM_A), s->vector, TM_MP_OPERAND(TM_B));
}

static tm_outcome plan(tm_job *job) {
    tm_cyclic a = tm_cyclic_of(job);
    int64_t pivots = tm_max(tm_local_size(a.rows), tm_local_size(a.cols)) + job->c->mb;
    tm_outcome outcome = tm_mp_open(job, tm_mp_takes_lu, pivots * sizeof(int64_t));
    return outcome == TM_DONE ? tm_mp_query(job, factor, solve) : outcome;
}

/* Unlike ScaLAPACK, and its own manual, cuSOLVERMp keeps a pivot for each local column, in the grid
 * row that has the first tile, and counts from A's first row. */
static int64_t own_pivot(const tm_job *job, int64_t k) {
    tm_cyclic a = tm_cyclic_of(job);
    int64_t j = job->c->ja - 1 + k;
    const int64_t *local = tm_mp_of(job)->host_vector;
    return a.rows.me == job->c->rsrc && tm_owner(a.cols, j) == a.cols.me
               ? local[tm_local(a.cols, j)]
               : 0;
}

static tm_outcome collect(tm_job *job) {
    tm_outcome outcome = tm_mp_collect(job);
    if (job->phase > 0)
        return outcome;
    outcome = outcome == TM_DONE ? tm_mp_fetch_vector(job) : outcome;
    tm_gather_pivots(job, own_pivot);
    return outcome;
}

const tm_engine tilemark_engine = {
    TM_MP_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
