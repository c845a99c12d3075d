/* p?syevd and p?heevd. */
#include "kernels/scalapack/gain.h"

#include <math.h>

#define PROBLEM_PARAMETERS                                                                         \
    const char *jobz, const char *uplo, const int *n, TM_MATRIX(a), void *w, TM_MATRIX(z)
#define PROBLEM_ARGUMENTS jobz, uplo, n, TM_PASS(a), w, TM_PASS(z)

static tilemark_status solve(tm_request *r, tilemark_context *context) {
    return tilemark_syevd(context, r->letter, r->n, r->n, &r->a.matrix, r->vector, &r->b.matrix,
                          &r->info);
}

/* After a refusal: whether the arguments are sound, so that an entry of A is not finite. */
static bool entries_are_to_blame(tm_request *r, tilemark_context *context) {
    tilemark_configure(context, &(tilemark_settings){.dry_run = 1});
    bool sound = solve(r, context) == TILEMARK_OK;
    tilemark_configure(context, &(tilemark_settings){0});
    return sound;
}

static tilemark_status serve(tm_request *r, tilemark_context *context) {
    tilemark_status status = solve(r, context);
    /* A is left as it was, so ScaLAPACK can have its turn at a matrix that defeats this solver. */
    if (status == TILEMARK_OK && r->info != 0 && r->routine->real)
        return TILEMARK_BAD_ARGUMENT;
    if (status != TILEMARK_BAD_ARGUMENT || !entries_are_to_blame(r, context))
        return status;
    /* ScaLAPACK would run to the end, and give NaNs too, with an info that can be 0. */
    for (int64_t k = 0; k < r->n; k++) {
        if (tm_is_single(r->routine->type))
            ((float *)r->vector)[k] = NAN;
        else
            ((double *)r->vector)[k] = NAN;
    }
    r->info = -(r->a.place - 3);
    return TILEMARK_OK;
}

/* This rank's rows and columns of A, which the sizes of the workspaces depend on. */
typedef struct {
    bool known;
    int64_t rows, cols;
} share;

static share accept_problem(tm_request *r, PROBLEM_PARAMETERS) {
    r->m = r->n = *n;
    r->a = tm_require_matrix(r, (tm_size){*n, 3}, (tm_size){*n, 3}, TM_PASS(a), 7);
    r->b = tm_require_matrix(r, (tm_size){*n, 3}, (tm_size){*n, 3}, TM_PASS(z), 12);
    r->vector = w;
    r->gains = tm_factor_gains(r, (tm_threshold){256, 640});
    share mine = {!r->wrong, tm_share(r->a.rows, r->a.matrix.i, r->n),
                  tm_share(r->a.cols, r->a.matrix.j, r->n)};
    tm_require_letter(r, jobz, "V", 1);
    tm_require_letter(r, uplo, "LU", 2);
    return mine;
}

static void require_same(tm_request *r, int entry) {
    tm_require(r, r->a.matrix.desc[entry] == r->b.matrix.desc[entry], tm_entry_of(&r->b, entry));
}

static int64_t least_iwork(const tm_request *r) {
    return 7 * r->n + 8 * (int64_t)r->grid.cols + 2;
}

/* ScaLAPACK returns from an empty problem before it checks anything, or hears from another rank. */
static bool serve_unless_empty(tm_request *r, int *info) {
    if (r->n != 0)
        return tm_serve(r, serve, info);
    *info = 0;
    return !r->routine->real;
}

#define SYEVD_PARAMETERS                                                                           \
    PROBLEM_PARAMETERS, void *work, const int *lwork, int *iwork, const int *liwork, int *info
#define SYEVD_ARGUMENTS PROBLEM_ARGUMENTS, work, lwork, iwork, liwork, info

static void syevd(tm_routine *routine, SYEVD_PARAMETERS) {
    tm_request r = tm_request_open(routine, descz, 6);
    share mine = accept_problem(&r, PROBLEM_ARGUMENTS);
    int64_t nb = r.a.cols.tile;
    int64_t least_work = 2 * r.n + tm_max(1 + 6 * r.n + 2 * mine.rows * mine.cols,
                                          3 * r.n + nb * tm_max(mine.rows + 1, 3));
    tm_require(&r, tm_into_tile(r.a.rows, *ia) == 0 && tm_into_tile(r.a.cols, *ja) == 0, 6);
    tm_require(&r, tm_into_tile(r.b.rows, *iz) == 0 && tm_into_tile(r.b.cols, *jz) == 0, 10);
    require_same(&r, TM_M);
    tm_require(&r, r.a.rows.tile == nb, tm_entry_of(&r.a, TM_NB));
    tm_require(&r, r.b.rows.tile == r.b.cols.tile, tm_entry_of(&r.b, TM_NB));
    require_same(&r, TM_MB);
    require_same(&r, TM_RSRC);
    require_same(&r, TM_CSRC);
    r.is_query = *lwork == -1;
    tm_require(&r, r.is_query || *lwork >= least_work, 14);
    tm_require(&r, r.is_query || *liwork >= least_iwork(&r), 16);
    if (!serve_unless_empty(&r, info)) {
        ((void (*)(SYEVD_PARAMETERS, size_t, size_t))routine->real)(SYEVD_ARGUMENTS, 1, 1);
    } else if (mine.known) {
        tm_tell_size(work, routine->type, least_work);
        *iwork = (int)least_iwork(&r);
    }
}

#define SYEVD(symbol, type) TM_EXPORT(symbol, type, syevd, (SYEVD_PARAMETERS), SYEVD_ARGUMENTS)
SYEVD(pssyevd_, TILEMARK_S)
SYEVD(pdsyevd_, TILEMARK_D)

#define HEEVD_PARAMETERS                                                                           \
    PROBLEM_PARAMETERS, void *work, const int *lwork, void *rwork, const int *lrwork, int *iwork,  \
        const int *liwork, int *info
#define HEEVD_ARGUMENTS PROBLEM_ARGUMENTS, work, lwork, rwork, lrwork, iwork, liwork, info

static void heevd(tm_routine *routine, HEEVD_PARAMETERS) {
    tm_request r = tm_request_open(routine, desca, 7);
    share mine = accept_problem(&r, PROBLEM_ARGUMENTS);
    int64_t nb = r.a.cols.tile;
    tm_axis widest = tm_axis_tiled(tm_axis_of(r.a.cols, 0), tm_max(tm_max(r.n, nb), 2), nb, 0);
    int64_t least_work = r.n + nb * (mine.rows + tm_local_size(widest) + nb);
    int64_t least_rwork = 1 + 9 * r.n + 3 * mine.rows * mine.cols;
    r.is_query = *lwork == -1 || *lrwork == -1 || *liwork == -1;
    tm_require(&r, *lwork == -1 || *lwork >= least_work, 14);
    tm_require(&r, *lrwork == -1 || *lrwork >= least_rwork, 16);
    tm_require(&r, tm_into_tile(r.a.rows, *ia) == 0, 4);
    tm_require(&r, r.a.rows.tile == nb, tm_entry_of(&r.a, TM_NB));
    tm_require(&r,
               tm_into_tile(r.a.rows, *iz) == 0 &&
                   tm_owner(r.a.rows, r.a.matrix.i - 1) == tm_owner(r.b.rows, r.b.matrix.i - 1),
               10);
    for (int entry = TM_M; entry <= TM_RSRC; entry++)
        require_same(&r, entry);
    if (!serve_unless_empty(&r, info)) {
        ((void (*)(HEEVD_PARAMETERS, size_t, size_t))routine->real)(HEEVD_ARGUMENTS, 1, 1);
    } else if (mine.known) {
        tm_tell_size(work, routine->type, least_work);
        tm_tell_size(rwork, tm_real_type(routine->type), least_rwork);
        *iwork = (int)least_iwork(&r);
    }
}

#define HEEVD(symbol, type) TM_EXPORT(symbol, type, heevd, (HEEVD_PARAMETERS), HEEVD_ARGUMENTS)
HEEVD(pcheevd_, TILEMARK_C)
HEEVD(pzheevd_, TILEMARK_Z)
