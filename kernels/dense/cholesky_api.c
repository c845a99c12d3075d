/* tilemark_potrf and tilemark_potrs. */
#include "kernels/core/arguments.h"
#include "kernels/dense/cholesky.h"
#include "kernels/dense/triangular.h"

typedef struct {
    char uplo;
    int64_t n;
    const tilemark_matrix *given;
    int64_t *info;
    tm_part part;
    tm_operand a;
    tm_cholesky cholesky;
} potrf_call;

static void plan_potrf(tm_context *context, void *state) {
    potrf_call *call = state;
    tm_matrix a;
    if (!tm_accept_uplo(context, call->uplo, &call->part) ||
        !tm_accept_matrix(context, "A", call->given, call->n, call->n, call->part, TM_UPDATED,
                          &a) ||
        !tm_accept_pointer(context, "info", call->info))
        return;
    int64_t tile = tm_cholesky_tile(context, a);
    call->a = tm_operand_in_tiles(context, a, tile);
    call->cholesky = tm_cholesky_plan(context, call->a.work, call->part, tile);
}

static void run_potrf(tm_context *context, void *state) {
    const potrf_call *call = state;
    tm_operand_load(context, &call->a, call->part);
    tm_cholesky_run(context, &call->cholesky);
    tm_operand_store(context, &call->a, call->part);
}

tilemark_status tilemark_potrf(tilemark_context *context, char uplo, int64_t n,
                               const tilemark_matrix *a, int64_t *info) {
    potrf_call call = {.uplo = uplo, .n = n, .given = a, .info = info};
    return tm_call(context, plan_potrf, run_potrf, &call, info);
}

typedef struct {
    char uplo;
    int64_t n, nrhs;
    const tilemark_matrix *a, *b;
    tm_solve solve;
} potrs_call;

static void plan_potrs(tm_context *context, void *state) {
    potrs_call *call = state;
    tm_part part = TM_LOWER;
    tm_matrix a;
    tm_matrix b;
    if (tm_accept_uplo(context, call->uplo, &part) &&
        tm_accept_matrix(context, "A", call->a, call->n, call->n, part, TM_READ, &a) &&
        tm_accept_matrix(context, "B", call->b, call->n, call->nrhs, TM_ALL, TM_UPDATED, &b) &&
        tm_accept_same_type(context, a, b))
        call->solve = tm_solve_plan(context, a, part, b);
}

static void run_potrs(tm_context *context, void *state) {
    const tm_solve *solve = &((potrs_call *)state)->solve;
    bool upper = solve->stored == TM_UPPER;
    /* L, then L'; or U', then U */
    tm_triangle triangles[] = {{solve->stored, upper, false}, {solve->stored, !upper, false}};
    tm_solve_run(context, solve, triangles, TM_COUNT(triangles));
}

tilemark_status tilemark_potrs(tilemark_context *context, char uplo, int64_t n, int64_t nrhs,
                               const tilemark_matrix *a, const tilemark_matrix *b) {
    potrs_call call = {.uplo = uplo, .n = n, .nrhs = nrhs, .a = a, .b = b};
    return tm_call(context, plan_potrs, run_potrs, &call, NULL);
}
