#include "bench/engines/mixed/common.h"
#include "bench/lu/arrays.h"

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    const tilemark_matrix *a = &job->array[TM_A].matrix;
    int64_t *ipiv = job->array[TM_IPIV].first;
    if (c->m != c->n) /* there is no system to solve */
        return tm_native_outcome(job, tilemark_getrf(job->state, c->m, c->n, a, ipiv, &job->info));
    return tm_native_outcome(job, tilemark_gesv_mixed(job->state, c->trans[0], c->n, c->nrhs, a,
                                                      ipiv, &job->array[TM_B].matrix, &job->info));
}

static tm_outcome plan(tm_job *job) {
    return tm_native_plan(job, (tm_step *[]){solve}, 1);
}

const tm_engine tilemark_engine = {TM_MIXED_ENGINE, .plan = plan, .phase = {solve}};
