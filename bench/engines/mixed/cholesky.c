#include "bench/engines/mixed/common.h"

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    return tm_native_outcome(job, tilemark_posv_mixed(job->state, c->uplo[0], c->n, c->nrhs,
                                                      &job->array[TM_A].matrix,
                                                      &job->array[TM_B].matrix, &job->info));
}

static tm_outcome plan(tm_job *job) {
    return tm_native_plan(job, (tm_step *[]){solve}, 1);
}

const tm_engine tilemark_engine = {TM_MIXED_ENGINE, .plan = plan, .phase = {solve}};
