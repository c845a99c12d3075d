/* tilemark_getrf and tilemark_getrs. */
#include "kernels/core/arguments.h"
#include "kernels/core/ops.h"
#include "kernels/dense/lu.h"
#include "kernels/dense/triangular.h"

#include <inttypes.h>

typedef struct {
    int64_t m, n;
    const tilemark_matrix *given;
    int64_t *ipiv, *info;
    tm_operand a;
    tm_lu lu;
} getrf_call;

static void plan_getrf(tm_context *context, void *state) {
    getrf_call *call = state;
    tm_matrix a;
    if (!tm_accept_matrix(context, "A", call->given, call->m, call->n, TM_ALL, TM_UPDATED, &a) ||
        !tm_accept_vector(context, "ipiv", call->ipiv, tm_min(call->m, call->n)) ||
        !tm_accept_pointer(context, "info", call->info))
        return;
    int64_t tile = tm_lu_tile(context, a);
    call->a = tm_operand_in_tiles(context, a, tile);
    call->lu = tm_lu_plan(context, call->a.work, tile);
}

static void run_getrf(tm_context *context, void *state) {
    const getrf_call *call = state;
    const tm_swaps *swaps = &call->lu.swaps;
    tm_operand_load(context, &call->a, TM_ALL);
    tm_lu_run(context, &call->lu);
    tm_operand_store(context, &call->a, TM_ALL);
    tm_move(context, TM_AHEAD, swaps->on_host, swaps->pivots,
            call->lu.steps * (int64_t)sizeof *swaps->pivots);
    tm_finish(context, TM_AHEAD);
    for (int64_t k = 0; k < call->lu.steps; k++)
        call->ipiv[k] = (int64_t)swaps->on_host[k] + 1;
}

tilemark_status tilemark_getrf(tilemark_context *context, int64_t m, int64_t n,
                               const tilemark_matrix *a, int64_t *ipiv, int64_t *info) {
    getrf_call call = {.m = m, .n = n, .given = a, .ipiv = ipiv, .info = info};
    return tm_call(context, plan_getrf, run_getrf, &call, info);
}

enum { PLAIN, TRANSPOSED, ADJOINT };

typedef struct {
    char trans;
    int64_t n, nrhs;
    const tilemark_matrix *a, *given_b;
    const int64_t *ipiv;
    int form;
    tm_matrix b;
    tm_swaps swaps;
    tm_solve solve;
} getrs_call;

static bool accept_pivots(tm_context *context, const int64_t *ipiv, int64_t n) {
    if (!tm_accept_vector(context, "ipiv", ipiv, n))
        return false;
    for (int64_t k = 0; k < n && !context->settings.dry_run; k++)
        if (ipiv[k] <= k || ipiv[k] > n)
            return tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT,
                           "entry %" PRId64 " of ipiv is %" PRId64 ", not a row from %" PRId64
                           " to %" PRId64,
                           k + 1, ipiv[k], k + 1, n);
    return true;
}

static void plan_getrs(tm_context *context, void *state) {
    getrs_call *call = state;
    tm_matrix a;
    if (!tm_accept_letter(context, "trans", call->trans, "NTC", &call->form) ||
        !tm_accept_matrix(context, "A", call->a, call->n, call->n, TM_ALL, TM_READ, &a) ||
        !tm_accept_matrix(context, "B", call->given_b, call->n, call->nrhs, TM_ALL, TM_UPDATED,
                          &call->b) ||
        !tm_accept_same_type(context, a, call->b) || !accept_pivots(context, call->ipiv, call->n))
        return;
    call->swaps = tm_swaps_plan(context, call->b, call->n);
    call->solve = tm_solve_plan(context, a, TM_ALL, call->b);
}

static tm_moves moves_of(tm_context *context, const getrs_call *call) {
    const tm_swaps *swaps = &call->swaps;
    for (int64_t k = 0; k < call->n; k++)
        swaps->on_host[k] = (int32_t)(call->ipiv[k] - 1);
    tm_move(context, TM_AHEAD, swaps->pivots, swaps->on_host,
            call->n * (int64_t)sizeof *swaps->pivots);
    return tm_list_moves(context, swaps, tm_span(0, call->n));
}

/* The transposed system is the adjoint one in conj(X) and conj(B). */
static void conjugate_if_transposed(tm_context *context, const getrs_call *call) {
    tm_view b = call->b.local;
    if (call->form == TRANSPOSED && tm_is_complex(b.type) && !tm_is_empty(b))
        TM_KERNEL(context, TM_AHEAD, lu, conjugate, b);
}

static void run_getrs(tm_context *context, void *state) {
    static const tm_triangle plain[] = {{TM_LOWER, false, true}, {TM_UPPER, false, false}};
    static const tm_triangle adjoint[] = {{TM_UPPER, true, false}, {TM_LOWER, true, true}};
    const getrs_call *call = state;
    tm_moves moves = moves_of(context, call);
    if (call->form == PLAIN) { /* X = U \ L \ P B */
        tm_move_rows(context, TM_AHEAD, &call->swaps, call->b.local, moves);
        tm_solve_run(context, &call->solve, plain, TM_COUNT(plain));
        return;
    }
    /* X = P' (L' \ U' \ B) */
    conjugate_if_transposed(context, call);
    tm_solve_run(context, &call->solve, adjoint, TM_COUNT(adjoint));
    conjugate_if_transposed(context, call);
    moves.undo = true;
    tm_move_rows(context, TM_AHEAD, &call->swaps, call->b.local, moves);
}

tilemark_status tilemark_getrs(tilemark_context *context, char trans, int64_t n, int64_t nrhs,
                               const tilemark_matrix *a, const int64_t *ipiv,
                               const tilemark_matrix *b) {
    getrs_call call = {.trans = trans, .n = n, .nrhs = nrhs, .a = a, .given_b = b, .ipiv = ipiv};
    return tm_call(context, plan_getrs, run_getrs, &call, NULL);
}
