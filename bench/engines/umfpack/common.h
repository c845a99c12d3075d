/* UMFPACK's analysis and factorization as steps of an engine, in its 64-bit form: the other cannot
 * use more than 2 GB. */
#ifndef TM_UMFPACK_COMMON_H
#define TM_UMFPACK_COMMON_H

#include "bench/sparse/system.h"

#include <umfpack.h>

typedef struct {
    double control[UMFPACK_CONTROL], info[UMFPACK_INFO];
    SuiteSparse_long *start, *index; /* of A's columns */
    void *symbolic, *numeric;
} tm_umfpack;

/* In `plan`: the plug-in's one instance, with the default settings. */
tm_umfpack *tm_umfpack_open(tm_job *job);

/* Sets job->info for a singular matrix. */
tm_outcome tm_umfpack_outcome(tm_job *job, SuiteSparse_long status);

tm_outcome tm_umfpack_prepare(tm_job *job);
tm_outcome tm_umfpack_analyze(tm_job *job);
tm_outcome tm_umfpack_factor(tm_job *job);
void tm_umfpack_release(tm_job *job);

#endif
