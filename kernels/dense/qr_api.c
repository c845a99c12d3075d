/* tilemark_geqrf, tilemark_ormqr and tilemark_geqrs. */
#include "kernels/core/arguments.h"
#include "kernels/core/number.h"
#include "kernels/core/ops.h"
#include "kernels/dense/qr.h"
#include "kernels/dense/triangular.h"
#include "kernels/dist/collectives.h"

#include <inttypes.h>

typedef struct {
    int64_t m, n;
    const tilemark_matrix *given;
    void *tau;
    tm_operand a;
    tm_qr qr;
} geqrf_call;

static void plan_geqrf(tm_context *context, void *state) {
    geqrf_call *call = state;
    tm_matrix a;
    if (!tm_accept_matrix(context, "A", call->given, call->m, call->n, TM_ALL, TM_UPDATED, &a) ||
        !tm_accept_vector(context, "tau", call->tau, tm_min(call->m, call->n)))
        return;
    int64_t tile = tm_qr_tile(context, a);
    call->a = tm_operand_in_tiles(context, a, tile);
    call->qr = tm_qr_plan(context, call->a.work, tile);
}

static void run_geqrf(tm_context *context, void *state) {
    const geqrf_call *call = state;
    tm_view tau = call->qr.tau;
    tm_operand_load(context, &call->a, TM_ALL);
    tm_qr_run(context, &call->qr);
    tm_operand_store(context, &call->a, TM_ALL);
    tm_links_await(context, TM_AHEAD); /* a copy to pageable memory would wait, blind to a fault */
    tm_move(context, TM_AHEAD, call->tau, tau.data, tau.rows * tm_type_size(tau.type));
}

tilemark_status tilemark_geqrf(tilemark_context *context, int64_t m, int64_t n,
                               const tilemark_matrix *a, void *tau) {
    geqrf_call call = {.m = m, .n = n, .given = a, .tau = tau};
    return tm_call(context, plan_geqrf, run_geqrf, &call, NULL);
}

typedef struct {
    char trans;
    int64_t m, n, k;
    const tilemark_matrix *a, *c;
    const void *tau;
    bool adjoint;
    tm_operand target;
    tm_qr_product product;
} ormqr_call;

static bool plan_product(tm_context *context, ormqr_call *call, const char *name_of_c, tm_matrix *a,
                         tm_matrix *c) {
    int form = 0;
    if (!tm_accept_matrix(context, "A", call->a, call->m, call->k, TM_ALL, TM_READ, a) ||
        !tm_accept_matrix(context, name_of_c, call->c, call->m, call->n, TM_ALL, TM_UPDATED, c) ||
        !tm_accept_same_type(context, *a, *c) ||
        !tm_accept_vector(context, "tau", call->tau, call->k) ||
        !tm_accept_letter(context, "trans", call->trans,
                          tm_is_complex(a->local.type) ? "NC" : "NCT", &form))
        return false;
    if (call->k > call->m)
        return tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT,
                       "A has %" PRId64 " rows, too few for %" PRId64 " reflectors", call->m,
                       call->k);
    call->adjoint = form > 0;
    call->target = tm_operand_plan(context, *c, a->rows, c->cols);
    call->product = tm_qr_product_plan(context, *a, call->target.work);
    return true;
}

static void plan_ormqr(tm_context *context, void *state) {
    tm_matrix a;
    tm_matrix c;
    plan_product(context, state, "C", &a, &c);
}

static void run_ormqr(tm_context *context, void *state) {
    const ormqr_call *call = state;
    tm_operand_load(context, &call->target, TM_ALL);
    tm_qr_product_run(context, &call->product, call->tau, call->adjoint);
    tm_operand_store(context, &call->target, TM_ALL);
}

tilemark_status tilemark_ormqr(tilemark_context *context, char trans, int64_t m, int64_t n,
                               int64_t k, const tilemark_matrix *a, const void *tau,
                               const tilemark_matrix *c) {
    ormqr_call call = {trans, m, n, k, a, c, tau};
    return tm_call(context, plan_ormqr, run_ormqr, &call, NULL);
}

typedef struct {
    ormqr_call ormqr;
    int64_t *info;
    tm_matrix r;
    tm_view diagonal; /* of R, in TM_HOST_MEMORY */
    tm_solve solve;
} geqrs_call;

static void plan_geqrs(tm_context *context, void *state) {
    geqrs_call *call = state;
    tm_matrix a;
    tm_matrix b;
    if (!tm_accept_pointer(context, "info", call->info) ||
        !plan_product(context, &call->ormqr, "B", &a, &b))
        return;
    tilemark_type type = a.local.type;
    tm_range top = tm_span(0, a.cols.size);
    call->r = tm_submatrix(a, top, top);
    call->diagonal = tm_view_of(tm_take(context, TM_HOST_MEMORY, top.end, tm_type_size(type)), type,
                                1, top.end, 1);
    call->solve =
        tm_solve_plan(context, call->r, TM_UPPER, tm_submatrix(b, top, tm_span(0, b.cols.size)));
}

/* Collective. The 1-based place of the first zero on R's diagonal, or 0. */
static int64_t first_zero(tm_context *context, tm_matrix r, tm_view diagonal) {
    int64_t n = diagonal.cols;
    tm_range block = {0, 0};
    while (block.end < n) {
        block = tm_first_block(r, tm_span(block.end, n), n);
        tm_view mine = tm_submatrix(r, block, block).local;
        if (!tm_is_empty(mine))
            tm_copy(context, TM_AHEAD, tm_cols(diagonal, block.first, block.end), tm_diagonal(mine),
                    TM_ALL);
    }
    tm_finish(context, TM_AHEAD);
    int64_t first = 0;
    for (; first < n; first++)
        if (tm_owns(r.rows, first) && tm_owns(r.cols, first) &&
            tm_get(diagonal, 0, first).re == 0 && tm_get(diagonal, 0, first).im == 0)
            break;
    tm_host_minimum(context, &first, 1);
    return first < n ? first + 1 : 0;
}

static void run_geqrs(tm_context *context, void *state) {
    geqrs_call *call = state;
    *context->info = first_zero(context, call->r, call->diagonal);
    if (*context->info != 0)
        return;
    run_ormqr(context, &call->ormqr);                                 /* B = Q' B */
    tm_solve_run(context, &call->solve, &(tm_triangle){TM_UPPER}, 1); /* X = R \ B1 */
}

tilemark_status tilemark_geqrs(tilemark_context *context, int64_t m, int64_t n, int64_t nrhs,
                               const tilemark_matrix *a, const void *tau, const tilemark_matrix *b,
                               int64_t *info) {
    geqrs_call call = {{'C', m, nrhs, n, a, b, tau}, info};
    return tm_call(context, plan_geqrs, run_geqrs, &call, info);
}
