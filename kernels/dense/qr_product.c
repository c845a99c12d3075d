/* Products with Q, from reflectors that stay where geqrf left them. */
#include "kernels/core/ops.h"
#include "kernels/dense/qr.h"
#include "kernels/dist/collectives.h"

/* Making a block's T costs as much as reflecting width / 2 columns. */
static int64_t best_width(const tm_context *context, tm_matrix a, int64_t columns) {
    enum { HIDES_LAUNCHES = 16384 }; /* rows */
    int64_t least = context->grid.size > 1 || a.local.type == TILEMARK_S ? 16 : 8;
    if (!tm_on_gpu(context))
        return columns < 16 ? least : columns < 32 ? 16 : columns < 512 ? 32 : 128;
    int64_t best = columns < 2048 ? 256 : 512;
    return a.rows.size < HIDES_LAUNCHES ? tm_even_width(a.cols.size, best) : best;
}

tm_qr_product tm_qr_product_plan(tm_context *context, tm_matrix a, tm_matrix c) {
    tilemark_type type = a.local.type;
    int64_t count = a.cols.size;
    int64_t width = tm_max(1, tm_min(best_width(context, a, c.cols.size), count));
    tm_qr_product plan = {.a = a, .c = c, .width = width};
    context->report.work_tile = width;
    plan.tau = tm_take_by_columns(context, type, count, 1);
    plan.store = tm_reflector_store_plan(context, c, count, width);
    plan.gram = tm_take_by_columns(context, type, width, width).data;
    plan.coupling = tm_take_by_columns(context, type, width, width).data;
    return plan;
}

/* Gives every rank its rows of V. The panel may span several tiles each way. */
static void collect_vectors(tm_context *context, tm_matrix panel, tm_view v) {
    int64_t width = v.cols;
    for (int64_t j = 0, end = 0; j < width; j = end) {
        end = j + tm_run_length(panel.cols, j);
        if (tm_owns(panel.cols, j))
            tm_copy(context, TM_AHEAD, tm_cols(v, j, end),
                    tm_submatrix(panel, tm_span(0, panel.rows.size), tm_span(j, end)).local,
                    TM_ALL);
        tm_broadcast(context, panel.cols.scope, tm_owner(panel.cols, j), tm_cols(v, j, end));
    }
    for (int64_t i = 0, end = 0; i < width; i = end) {
        end = tm_min(i + tm_run_length(panel.rows, i), width);
        tm_view mine = tm_block(v, tm_local_range(panel.rows, tm_span(i, end)), tm_span(i, width));
        tm_fill(context, TM_AHEAD, mine, TM_UPPER, 0, 1);
    }
}

static void make_t(tm_context *context, const tm_qr_product *plan, tm_reflectors h, tm_view tau) {
    tm_view gram = tm_by_columns(plan->gram, tau.type, tau.rows, tau.rows);
    tm_view l = tm_by_columns(plan->coupling, tau.type, tau.rows, tau.rows);
    tm_gram(context, h.scope, h.v, gram);
    TM_KERNEL(context, TM_AHEAD, qr, each_entry,
              (tm_qr_entries){TM_QR_COUPLE, {gram}, {l, h.t_adjoint}, tau});
    tm_trsm(context, TM_AHEAD, l, TM_LOWER, true, h.t_adjoint);
}

void tm_qr_product_run(tm_context *context, const tm_qr_product *plan, const void *tau,
                       bool adjoint) {
    int64_t count = plan->a.cols.size;
    int64_t blocks = plan->c.cols.size > 0 ? tm_ceil_div(count, plan->width) : 0;
    tm_links_await(context, TM_AHEAD); /* a copy from pageable memory may wait, blind to a fault */
    tm_move(context, TM_AHEAD, plan->tau.data, tau, count * tm_type_size(plan->tau.type));
    /* Q = H1 H2 ..., so Q' starts with the first block, and Q with the last. */
    for (int64_t step = 0; step < blocks; step++) {
        int64_t first = (adjoint ? step : blocks - 1 - step) * plan->width;
        tm_range cols = tm_span(first, tm_min(first + plan->width, count));
        tm_range rows = tm_span(first, plan->a.rows.size);
        tm_matrix panel = tm_submatrix(plan->a, rows, cols);
        tm_reflectors h =
            tm_reflectors_at(context, &plan->store, step, panel.rows, tm_length(cols));
        collect_vectors(context, panel, h.v);
        make_t(context, plan, h, tm_rows(plan->tau, cols.first, cols.end));
        tm_apply_reflectors(context, &plan->store, h, adjoint,
                            tm_submatrix(plan->c, rows, tm_span(0, plan->c.cols.size)).local, 0);
    }
    tm_after(context, TM_AHEAD, TM_BULK);
}
