/* p?getrf and p?getrs. ScaLAPACK deals ipiv out like the rows of A, with a copy in each grid
 * column, and its entries are rows of the whole array. */
#include "kernels/dist/mpi_wait.h"
#include "kernels/scalapack/gain.h"

#define GETRF_PARAMETERS const int *m, const int *n, TM_MATRIX(a), int *ipiv, int *info
#define GETRF_ARGUMENTS m, n, TM_PASS(a), ipiv, info

static tilemark_status serve_getrf(tm_request *r, tilemark_context *context) {
    int64_t *whole = r->scratch;
    int *mine = r->vector;
    tilemark_status status = tilemark_getrf(context, r->m, r->n, &r->a.matrix, whole, &r->info);
    int64_t top = r->a.matrix.i - 1;
    int64_t end = status == TILEMARK_OK ? tm_local(r->a.rows, top + tm_min(r->m, r->n)) : 0;
    for (int64_t k = tm_local(r->a.rows, top); k < end; k++)
        mine[k] = (int)(top + whole[tm_global(r->a.rows, k) - top]);
    return status;
}

static void getrf(tm_routine *routine, GETRF_PARAMETERS) {
    tm_request r = tm_request_open(routine, desca, 6);
    r.m = *m;
    r.n = *n;
    r.a = tm_require_matrix(&r, (tm_size){*m, 1}, (tm_size){*n, 2}, TM_PASS(a), 6);
    tm_require_aligned(&r);
    r.vector = ipiv;
    r.scratch_bytes = tm_min(r.m, r.n) * (int64_t)sizeof(int64_t);
    r.gains = tm_factor_gains(&r, (tm_threshold){1024, 2048});
    if (!tm_serve(&r, serve_getrf, info))
        ((void (*)(GETRF_PARAMETERS))routine->real)(GETRF_ARGUMENTS);
}

#define GETRF(symbol, type) TM_EXPORT(symbol, type, getrf, (GETRF_PARAMETERS), GETRF_ARGUMENTS)
GETRF(psgetrf_, TILEMARK_S)
GETRF(pdgetrf_, TILEMARK_D)
GETRF(pcgetrf_, TILEMARK_C)
GETRF(pzgetrf_, TILEMARK_Z)

#define GETRS_PARAMETERS                                                                           \
    const char *trans, const int *n, const int *nrhs, TM_MATRIX(a), int *ipiv, TM_MATRIX(b),       \
        int *info
#define GETRS_ARGUMENTS trans, n, nrhs, TM_PASS(a), ipiv, TM_PASS(b), info

static tilemark_status serve_getrs(tm_request *r, tilemark_context *context) {
    int64_t *whole = r->scratch;
    const int *mine = r->vector;
    int64_t top = r->a.matrix.i - 1;
    int64_t n = r->nrhs > 0 ? r->n : 0; /* ScaLAPACK then reads nothing */
    for (int64_t k = tm_local(r->a.rows, top); k < tm_local(r->a.rows, top + n); k++)
        whole[tm_global(r->a.rows, k) - top] = mine[k] - top;
    tm_allreduce(r->grid.comm, whole, n, MPI_INT64_T, MPI_MAX);
    return tilemark_getrs(context, r->letter, n, r->nrhs, &r->a.matrix, whole, &r->b.matrix);
}

static void getrs(tm_routine *routine, GETRS_PARAMETERS) {
    tm_request r = tm_request_open(routine, desca, 7);
    r.n = *n;
    r.nrhs = *nrhs;
    r.a = tm_require_matrix(&r, (tm_size){*n, 2}, (tm_size){*n, 2}, TM_PASS(a), 7);
    r.b = tm_require_matrix(&r, (tm_size){*n, 2}, (tm_size){*nrhs, 3}, TM_PASS(b), 12);
    tm_require_letter(&r, trans, "NTC", 1);
    tm_require_aligned(&r);
    tm_require_rows_alike(&r);
    r.vector = ipiv;
    r.scratch_bytes = r.n * (int64_t)sizeof(int64_t);
    r.gains = tm_solve_gains(&r);
    if (!tm_serve(&r, serve_getrs, info))
        ((void (*)(GETRS_PARAMETERS, size_t))routine->real)(GETRS_ARGUMENTS, 1);
}

#define GETRS(symbol, type) TM_EXPORT(symbol, type, getrs, (GETRS_PARAMETERS), GETRS_ARGUMENTS)
GETRS(psgetrs_, TILEMARK_S)
GETRS(pdgetrs_, TILEMARK_D)
GETRS(pcgetrs_, TILEMARK_C)
GETRS(pzgetrs_, TILEMARK_Z)
