/* What the dense lapack engines share. */
#ifndef TM_LAPACK_COMMON_H
#define TM_LAPACK_COMMON_H

#include "bench/harness/engine.h"

#include <stdlib.h>

/* Makes job->state the workspace. A byte more keeps an empty one from being NULL. */
static inline tm_outcome tm_lapack_prepare(tm_job *job) {
    job->state = malloc(job->workspace_bytes + 1);
    return job->state ? TM_DONE : tm_give_up(job, TM_SKIPPED, "no memory is left for workspace");
}

static inline void tm_lapack_release(tm_job *job) {
    free(job->state);
}

#define TM_LAPACK_ENGINE                                                                           \
    .abi = TM_ENGINE_ABI, .summary = "LAPACKE, on one rank's cores", .runs_on_cpu = true,          \
    .one_rank = true, .small_only = true, .prepare = tm_lapack_prepare,                            \
    .release = tm_lapack_release

#endif
