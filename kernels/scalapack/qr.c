/* p?geqrf. ScaLAPACK deals tau out like the columns of A, with a copy in each grid row. */
#include "kernels/scalapack/gain.h"

#include <string.h>

#define GEQRF_PARAMETERS                                                                           \
    const int *m, const int *n, TM_MATRIX(a), void *tau, void *work, const int *lwork, int *info
#define GEQRF_ARGUMENTS m, n, TM_PASS(a), tau, work, lwork, info

static tilemark_status serve_geqrf(tm_request *r, tilemark_context *context) {
    char *whole = r->scratch;
    char *mine = r->vector;
    tilemark_status status = tilemark_geqrf(context, r->m, r->n, &r->a.matrix, whole);
    int64_t size = tm_type_size(r->routine->type);
    int64_t left = r->a.matrix.j - 1;
    int64_t end = status == TILEMARK_OK ? tm_local(r->a.cols, left + tm_min(r->m, r->n)) : 0;
    for (int64_t k = tm_local(r->a.cols, left); k < end; k++)
        memcpy(mine + k * size, whole + (tm_global(r->a.cols, k) - left) * size, size);
    return status;
}

static void geqrf(tm_routine *routine, GEQRF_PARAMETERS) {
    tm_request r = tm_request_open(routine, desca, 6);
    r.m = *m;
    r.n = *n;
    r.a = tm_require_matrix(&r, (tm_size){*m, 1}, (tm_size){*n, 2}, TM_PASS(a), 6);
    int64_t nb = r.a.cols.tile;
    int64_t rows = tm_share(r.a.rows, r.a.matrix.i, r.m + tm_into_tile(r.a.rows, *ia));
    int64_t cols = tm_share(r.a.cols, r.a.matrix.j, r.n + tm_into_tile(r.a.cols, *ja));
    int64_t least_work = nb * (rows + cols + nb);
    bool has_size = !r.wrong;
    r.is_query = *lwork == -1;
    tm_require(&r, r.is_query || *lwork >= least_work, 9);
    r.vector = tau;
    r.scratch_bytes = tm_min(r.m, r.n) * tm_type_size(routine->type);
    r.gains = tm_factor_gains(&r, (tm_threshold){1024, 1280});
    if (!tm_serve(&r, serve_geqrf, info))
        ((void (*)(GEQRF_PARAMETERS))routine->real)(GEQRF_ARGUMENTS);
    else if (has_size)
        tm_tell_size(work, routine->type, least_work);
}

#define GEQRF(symbol, type) TM_EXPORT(symbol, type, geqrf, (GEQRF_PARAMETERS), GEQRF_ARGUMENTS)
GEQRF(psgeqrf_, TILEMARK_S)
GEQRF(pdgeqrf_, TILEMARK_D)
GEQRF(pcgeqrf_, TILEMARK_C)
GEQRF(pzgeqrf_, TILEMARK_Z)
