/* Right-looking Cholesky with a look-ahead of one panel. */
#include "kernels/dense/cholesky.h"

#include "kernels/core/ops.h"
#include "kernels/dense/cholesky_kernels.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/operand.h"

/* On one GPU, a small matrix is a single panel. Wide panels pay only while the update is large. */
enum { ONE_PANEL = 6144, LARGE_UPDATE = 18432, WIDE = 2048, NARROW = 1024 };

/* The panel kernel has no half precision, so it gets only this much of a lowered panel at once. */
enum { LOWERED_LEAF = 512 };

static int64_t best_width(const tm_context *context, int64_t n) {
    if (!tm_on_gpu(context))
        return n < 2048 ? 128 : 256;
    if (context->grid.size > 1)
        return 512;
    return n <= ONE_PANEL ? n : n <= LARGE_UPDATE ? NARROW : WIDE;
}

int64_t tm_cholesky_tile(tm_context *context, tm_matrix a) {
    return tm_work_tile(context, a, tm_smallest_to_factor(context, a),
                        best_width(context, a.rows.size));
}

tm_cholesky tm_cholesky_plan(tm_context *context, tm_matrix a, tm_part part, int64_t tile) {
    tm_cholesky plan = {.a = part == TM_LOWER ? a : tm_matrix_adjoint(a)};
    plan.width = tm_panel_width(context, a.rows.size, tile);
    bool narrows = context->settings.work_tile == TILEMARK_TILE_AUTO && a.rows.size > LARGE_UPDATE;
    plan.late_width = narrows ? tm_min(plan.width, NARROW) : plan.width;
    plan.panels = tm_panel_store_plan(context, plan.a, plan.width);
    if (plan.a.rows.procs > 1)
        plan.l11 = tm_take_packed(context, a.local.type, plan.width, plan.width);
    return plan;
}

tm_cholesky tm_cholesky_plan_lowered(tm_context *context, tm_matrix a, tm_part part, int64_t tile,
                                     const tm_lowering *lowering) {
    tm_cholesky plan = tm_cholesky_plan(context, a, part, tile);
    plan.lowering = lowering;
    plan.late_width = lowering ? plan.width : plan.late_width;
    return plan;
}

static tm_range from(const tm_cholesky *plan, int64_t first) {
    return tm_span(first, plan->a.rows.size);
}

static tm_panel panel_from(const tm_cholesky *plan, int64_t step, int64_t first) {
    tm_range rest = from(plan, first);
    int64_t widest = tm_length(rest) > LARGE_UPDATE ? plan->width : plan->late_width;
    return tm_panel_at(&plan->panels, false, step, tm_first_block(plan->a, rest, widest));
}

static tm_panel_work panel_work(const tm_cholesky *plan, tm_panel panel, tm_range rows) {
    tm_range below = from(plan, panel.cols.end);
    tm_view mine = tm_submatrix(plan->a, rows, panel.cols).local;
    tm_view trailing = tm_submatrix(plan->a, below, below).local;
    /* Both take `width` operations an entry. No update runs beside the first panel. */
    double own = (double)mine.rows * (double)mine.cols;
    double beside = panel.cols.first == 0 ? 0 : (double)trailing.rows * (double)trailing.cols;
    return (tm_panel_work){mine, tm_panel_by_rows(panel, rows), own > 0 ? own / (own + beside) : 0};
}

static void factor_columns(tm_context *context, const tm_cholesky *plan, tm_panel_work work,
                           int64_t before) {
    int64_t width = work.a.cols;
    if (!plan->lowering || width <= LOWERED_LEAF) {
        work.share = plan->lowering ? 1 : work.share; /* the product keeps what it needs */
        TM_KERNEL(context, TM_AHEAD, cholesky, factor_panel, work, before, context->info);
        return;
    }
    tm_halves h = tm_halve_triangle(width, TM_LOWER, LOWERED_LEAF);
    tm_range below = tm_span(h.second.first, work.a.rows);
    tm_panel_work left = {tm_cols(work.a, 0, h.first.end), tm_cols(work.packed, 0, h.first.end),
                          work.share};
    tm_panel_work right = {tm_block(work.a, below, h.second),
                           tm_block(work.packed, below, h.second), work.share};
    tm_view l21 = tm_block(work.packed, below, h.first);
    factor_columns(context, plan, left, before);
    tm_subtract_product(context, TM_AHEAD, plan->lowering, right.a, l21,
                        tm_adjoint(tm_rows(l21, 0, right.a.cols)));
    factor_columns(context, plan, right, before + h.first.end);
}

/* A11 = L11 L11' and L21 = A21 / L11', in the panel's grid column. */
static void factor_panel(tm_context *context, const tm_cholesky *plan, tm_panel panel) {
    tm_axis rows = plan->a.rows;
    tm_range diagonal = panel.cols;
    if (!tm_owns(plan->a.cols, diagonal.first))
        return;
    /* Where no other rank waits for L11, one kernel carries on through the rows below it. */
    tm_range fused = rows.procs == 1 ? from(plan, diagonal.first) : diagonal;
    tm_view l11 =
        tm_packed(plan->l11, plan->a.local.type, tm_length(diagonal), tm_length(diagonal));
    if (tm_owns(rows, diagonal.first)) {
        factor_columns(context, plan, panel_work(plan, panel, fused), diagonal.first);
        l11 = tm_panel_by_rows(panel, diagonal);
    }
    tm_broadcast(context, rows.scope, tm_owner(rows, diagonal.first), l11);
    tm_panel_work rest = panel_work(plan, panel, from(plan, fused.end));
    if (!tm_is_empty(rest.a))
        TM_KERNEL(context, TM_AHEAD, cholesky, solve_panel, rest, l11);
}

static void share_panel(tm_context *context, const tm_cholesky *plan, tm_panel panel) {
    tm_panel_spread(context, panel, from(plan, panel.cols.end));
    tm_panel_transpose(context, panel, from(plan, panel.cols.end));
}

/* A22 -= L21 L21', in these columns of A22. */
static void update(tm_context *context, tm_queue queue, const tm_cholesky *plan, tm_panel panel,
                   tm_range cols) {
    tm_range rows = from(plan, cols.first);
    tm_matrix target = tm_submatrix(plan->a, rows, cols);
    tm_view left = tm_panel_by_rows(panel, rows);
    tm_view right = tm_panel_by_cols(panel, cols);
    if (tm_is_empty(target.local))
        return;
    if (plan->lowering)
        tm_subtract_lowered(context, queue, plan->lowering, target, TM_LOWER, left,
                            tm_adjoint(right));
    else
        TM_KERNEL(context, queue, cholesky, update_lower, target, left, right);
}

void tm_cholesky_run(tm_context *context, const tm_cholesky *plan) {
    tm_panel panel = panel_from(plan, 0, 0);
    for (int64_t step = 1; tm_length(panel.cols) > 0; step++) {
        tm_panel next = panel_from(plan, step, panel.cols.end);
        factor_panel(context, plan, panel);
        if (tm_length(next.cols) == 0)
            break;
        share_panel(context, plan, panel);
        tm_join(context);
        update(context, TM_AHEAD, plan, panel, next.cols);
        update(context, TM_BULK, plan, panel, from(plan, next.cols.end));
        panel = next;
    }
}
