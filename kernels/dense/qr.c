/* Right-looking blocked QR with a look-ahead of one panel. */
#include "kernels/dense/qr.h"

#include "kernels/core/ops.h"
#include "kernels/dense/qr_kernels.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/operand.h"

static int64_t reflector_count(tm_matrix a) {
    return tm_min(a.rows.size, a.cols.size);
}

/* For so many reflectors still to make. A wide panel makes the update fast, and itself costs
 * operations in proportion to its width. */
static int64_t best_width(const tm_context *context, int64_t count) {
    if (!tm_on_gpu(context))
        return count < 512 ? 16 : count < 1536 ? 32 : count < 4096 ? 64 : 128;
    if (count < 2048)
        return tm_even_width(count, 256);
    return count < 18432 || context->grid.size > 1 ? 512 : 1024;
}

static int64_t widest_panel(const tm_context *context, int64_t count) {
    bool automatic = context->settings.work_tile == TILEMARK_TILE_AUTO;
    return automatic ? best_width(context, count) : TM_QR_WIDEST;
}

int64_t tm_qr_tile(tm_context *context, tm_matrix a) {
    return tm_work_tile(context, a, tm_smallest_to_factor(context, a),
                        best_width(context, reflector_count(a)));
}

static tm_matrix rest_from(tm_matrix a, int64_t first) {
    return tm_submatrix(a, tm_span(first, a.rows.size), tm_span(first, a.cols.size));
}

/* Whether one launch factors the matrix sooner than panels do. */
static bool is_small(const tm_context *context, tm_matrix a) {
    enum { MOST_ENTRIES = 1 << 20 };
    return context->device->ops->qr->factor_short && context->grid.size == 1 &&
           context->settings.work_tile == TILEMARK_TILE_AUTO && a.rows.size <= TM_QR_SHORT_ROWS &&
           a.rows.size * a.cols.size <= MOST_ENTRIES;
}

tm_qr tm_qr_plan(tm_context *context, tm_matrix a, int64_t tile) {
    int64_t count = reflector_count(a);
    int64_t even = tm_ceil_div(tile, tm_ceil_div(tile, widest_panel(context, count)));
    tm_qr plan = {.a = a};
    plan.width = tm_max(1, tm_min(tm_panel_width(context, count, even), count));
    plan.tau = tm_take_by_columns(context, a.local.type, count, 1);
    if (is_small(context, a))
        return plan;
    plan.store = tm_reflector_store_plan(context, a, count, plan.width);
    plan.panel = tm_qr_panel_plan(context, a.local.type, a.rows, plan.width);
    return plan;
}

static tm_range panel_from(const tm_context *context, const tm_qr *plan, int64_t first) {
    tm_range rest = tm_span(first, reflector_count(plan->a));
    return tm_first_block(plan->a, rest,
                          tm_min(plan->width, widest_panel(context, tm_length(rest))));
}

/* This rank's part of the columns after the panel, in the panel's rows. */
static tm_view right_of(tm_matrix a, tm_range cols) {
    return tm_submatrix(a, tm_span(cols.first, a.rows.size), tm_span(cols.end, a.cols.size)).local;
}

/* [A11; A21] = H [R11; 0], in the panel's grid column, and then H for every rank. */
static tm_reflectors factor_panel(tm_context *context, const tm_qr *plan, int64_t step,
                                  tm_range cols) {
    tm_matrix panel = tm_submatrix(plan->a, tm_span(cols.first, plan->a.rows.size), cols);
    tm_reflectors h = tm_reflectors_at(context, &plan->store, step, panel.rows, tm_length(cols));
    tm_view right = right_of(plan->a, cols);
    int64_t beside = step > 0 && plan->store.slots > 1 ? right.rows * right.cols : 0;
    if (tm_owns(panel.cols, 0))
        tm_qr_panel_factor(context, &plan->panel, panel, h,
                           tm_rows(plan->tau, cols.first, cols.end), beside);
    tm_broadcast(context, panel.cols.scope, tm_owner(panel.cols, 0), h.v);
    tm_broadcast(context, panel.cols.scope, tm_owner(panel.cols, 0), h.t_adjoint);
    return h;
}

void tm_qr_run(tm_context *context, const tm_qr *plan) {
    tm_matrix a = plan->a;
    tm_zero(context, TM_AHEAD, plan->tau);
    tm_range cols = panel_from(context, plan, 0);
    for (int64_t step = 0; tm_length(cols) > 0; step++) {
        tm_matrix rest = rest_from(a, cols.first);
        if (is_small(context, rest)) {
            tm_after(context, TM_AHEAD, TM_BULK);
            TM_KERNEL(context, TM_AHEAD, qr, factor_short, rest.local,
                      tm_rows(plan->tau, cols.first, plan->tau.rows).data);
            break;
        }
        tm_range next = panel_from(context, plan, cols.end);
        tm_reflectors h = factor_panel(context, plan, step, cols);
        /* [A12; A22] = H' [A12; A22], the next panel first */
        tm_apply_reflectors(context, &plan->store, h, true, right_of(a, cols),
                            tm_length(tm_local_range(a.cols, next)));
        cols = next;
    }
    tm_sum(context, TM_GRID, plan->tau);
    tm_after(context, TM_AHEAD, TM_BULK);
}
