/* p?potrf and p?potrs. */
#include "kernels/scalapack/gain.h"

#define POTRF_PARAMETERS const char *uplo, const int *n, TM_MATRIX(a), int *info
#define POTRF_ARGUMENTS uplo, n, TM_PASS(a), info

static tilemark_status serve_potrf(tm_request *r, tilemark_context *context) {
    return tilemark_potrf(context, r->letter, r->n, &r->a.matrix, &r->info);
}

static void potrf(tm_routine *routine, POTRF_PARAMETERS) {
    tm_request r = tm_request_open(routine, desca, 6);
    r.m = r.n = *n;
    r.a = tm_require_matrix(&r, (tm_size){*n, 2}, (tm_size){*n, 2}, TM_PASS(a), 6);
    tm_require_letter(&r, uplo, "LU", 1);
    tm_require_aligned(&r);
    r.gains = tm_factor_gains(&r, (tm_threshold){1024, 1536});
    if (!tm_serve(&r, serve_potrf, info))
        ((void (*)(POTRF_PARAMETERS, size_t))routine->real)(POTRF_ARGUMENTS, 1);
}

#define POTRF(symbol, type) TM_EXPORT(symbol, type, potrf, (POTRF_PARAMETERS), POTRF_ARGUMENTS)
POTRF(pspotrf_, TILEMARK_S)
POTRF(pdpotrf_, TILEMARK_D)
POTRF(pcpotrf_, TILEMARK_C)
POTRF(pzpotrf_, TILEMARK_Z)

#define POTRS_PARAMETERS                                                                           \
    const char *uplo, const int *n, const int *nrhs, TM_MATRIX(a), TM_MATRIX(b), int *info
#define POTRS_ARGUMENTS uplo, n, nrhs, TM_PASS(a), TM_PASS(b), info

static tilemark_status serve_potrs(tm_request *r, tilemark_context *context) {
    return tilemark_potrs(context, r->letter, r->n, r->nrhs, &r->a.matrix, &r->b.matrix);
}

static void potrs(tm_routine *routine, POTRS_PARAMETERS) {
    tm_request r = tm_request_open(routine, desca, 7);
    r.n = *n;
    r.nrhs = *nrhs;
    r.a = tm_require_matrix(&r, (tm_size){*n, 2}, (tm_size){*n, 2}, TM_PASS(a), 7);
    r.b = tm_require_matrix(&r, (tm_size){*n, 2}, (tm_size){*nrhs, 3}, TM_PASS(b), 11);
    tm_require_letter(&r, uplo, "LU", 1);
    tm_require_aligned(&r);
    tm_require_rows_alike(&r);
    r.gains = tm_solve_gains(&r);
    if (!tm_serve(&r, serve_potrs, info))
        ((void (*)(POTRS_PARAMETERS, size_t))routine->real)(POTRS_ARGUMENTS, 1);
}

#define POTRS(symbol, type) TM_EXPORT(symbol, type, potrs, (POTRS_PARAMETERS), POTRS_ARGUMENTS)
POTRS(pspotrs_, TILEMARK_S)
POTRS(pdpotrs_, TILEMARK_D)
POTRS(pcpotrs_, TILEMARK_C)
POTRS(pzpotrs_, TILEMARK_Z)
