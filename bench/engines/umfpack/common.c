#include "bench/engines/umfpack/common.h"

#include <stdlib.h>

static tm_umfpack u;

tm_outcome tm_umfpack_outcome(tm_job *job, SuiteSparse_long status) {
    if (status == UMFPACK_WARNING_singular_matrix) /* the zero pivots come last */
        job->info = tm_min((int64_t)u.info[UMFPACK_UDIAG_NZ] + 1, job->c->n);
    if (status == UMFPACK_ERROR_out_of_memory)
        return tm_give_up(job, TM_SKIPPED, "UMFPACK ran out of memory");
    return status >= UMFPACK_OK ? TM_DONE
                                : tm_give_up(job, TM_ERROR, "UMFPACK gave status %d", (int)status);
}

tm_umfpack *tm_umfpack_open(tm_job *job) {
    tm_note_library(job, "umfpack", UMFPACK_MAIN_VERSION, UMFPACK_SUB_VERSION,
                    UMFPACK_SUBSUB_VERSION);
    umfpack_dl_defaults(u.control);
    return &u;
}

static void drop_factors(const tm_job *job) {
    (tm_is_complex(job->c->element) ? umfpack_zl_free_numeric
                                    : umfpack_dl_free_numeric)(&u.numeric);
}

void tm_umfpack_release(tm_job *job) {
    drop_factors(job);
    (tm_is_complex(job->c->element) ? umfpack_zl_free_symbolic
                                    : umfpack_dl_free_symbolic)(&u.symbolic);
    free(u.start);
    free(u.index);
    u.start = u.index = NULL;
}

static SuiteSparse_long *widened(const int32_t *indices, int64_t count) {
    SuiteSparse_long *wide = calloc(count, sizeof *wide);
    for (int64_t k = 0; wide && k < count; k++)
        wide[k] = indices[k];
    return wide;
}

tm_outcome tm_umfpack_prepare(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    tm_umfpack_release(job);
    u.start = widened(a->by_column.start, a->n + 1);
    u.index = widened(a->by_column.index, a->entries);
    return tm_umfpack_outcome(job, u.start && u.index ? UMFPACK_OK : UMFPACK_ERROR_out_of_memory);
}

tm_outcome tm_umfpack_analyze(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    const double *values = a->by_column.values;
    return tm_umfpack_outcome(job, tm_is_complex(a->type)
                                       ? umfpack_zl_symbolic(a->n, a->n, u.start, u.index, values,
                                                             NULL, &u.symbolic, u.control, u.info)
                                       : umfpack_dl_symbolic(a->n, a->n, u.start, u.index, values,
                                                             &u.symbolic, u.control, u.info));
}

tm_outcome tm_umfpack_factor(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    const double *values = a->by_column.values;
    drop_factors(job);
    return tm_umfpack_outcome(
        job, tm_is_complex(a->type) ? umfpack_zl_numeric(u.start, u.index, values, NULL, u.symbolic,
                                                         &u.numeric, u.control, u.info)
                                    : umfpack_dl_numeric(u.start, u.index, values, u.symbolic,
                                                         &u.numeric, u.control, u.info));
}
