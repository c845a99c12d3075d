/* Each step factors the panel below the band, A21 = H [R; 0] with H = I - V T V', and turns A22
 * into H' A22 H = A22 - V W' - W V'. That update is put off for a few steps while A22 is large, to
 * raise its rank; meanwhile the panels and the products with A22 are corrected from the pending V
 * and W. Only A and the pending vectors are dealt out: every rank has all of the step's own V and
 * W. */
#include "kernels/dense/band.h"

#include "kernels/core/ops.h"
#include "kernels/dense/cholesky_kernels.h"
#include "kernels/dense/eig_passes.h"
#include "kernels/dist/collectives.h"

enum { ROWS, COLS };

/* The rank from which the update of an m x m matrix is made. On a GPU, the update of a small matrix
 * is best made at once: it then runs beside the next panel, which leaves the card nearly idle. */
static int64_t update_rank(const tm_context *context, int64_t m, int64_t width) {
    static const int64_t doubles_on_gpu[] = {3072, 7168, 20480};
    int64_t share = m / context->grid.size;
    int64_t rank = tm_on_gpu(context) ? 128 : share < 1024 ? 64 : 256;
    for (int k = 0; k < TM_COUNT(doubles_on_gpu) && tm_on_gpu(context); k++)
        rank *= share < doubles_on_gpu[k] ? 1 : 2;
    return tm_round_up(rank, 2 * width);
}

static tm_view thin(const tm_band *plan, void *data, int64_t rows, int64_t cols) {
    return tm_thin(data, plan->a.local.type, rows, cols);
}

tm_band tm_band_plan(tm_context *context, tm_matrix a, int64_t width) {
    tilemark_type type = a.local.type;
    int64_t n = a.rows.size;
    int64_t rank = update_rank(context, n, width);
    tm_band plan = {.a = a, .width = width};
    plan.tau = tm_take_by_columns(context, type, tm_max(n - width, 0), 1);
    tm_begin_stage_scratch(context);
    plan.panel = tm_qr_panel_plan(context, type, a.rows, width);
    for (int k = ROWS; k <= COLS; k++) {
        tm_axis axis = k == ROWS ? a.rows : a.cols;
        int64_t mine = tm_local_size(axis);
        plan.side[k] =
            (tm_band_side){axis, tm_global_indices_plan(context, axis),
                           tm_packed(tm_take_packed(context, type, mine, rank), type, mine, rank),
                           tm_take_thin(context, type, mine, width)};
    }
    plan.v = tm_take_thin(context, type, a.local.rows, width);
    plan.t = tm_take_thin(context, type, width, width);
    plan.vw = tm_take_thin(context, type, n, 2 * width);
    plan.x = tm_take_thin(context, type, n, width);
    plan.small = tm_take_thin(context, type, rank, width);
    tm_device *device = context->device;
    plan.product = tm_take(context, TM_DEVICE_MEMORY,
                           device->ops->eig->product_scratch_bytes(device, a.local), 1);
    tm_end_stage_scratch(context);
    return plan;
}

typedef struct {
    const tm_band *plan;
    tm_view band;    /* so far, this rank's entries of the diagonal */
    tm_range rest;   /* A22's rows and columns */
    int64_t pending; /* columns of V and W that A22 has not been updated with */
    tm_view v, w, x; /* with a row for each of A22's; X = V T */
} step;

/* This rank's rows of the pending vectors, within a range of global ones. */
static tm_view pending(const step *s, int side, tm_range range) {
    const tm_band_side *mine = &s->plan->side[side];
    return tm_block(mine->pending, tm_local_range(mine->axis, range), tm_span(0, s->pending));
}

/* The rows of V, W or X that match this rank's rows of A22, or its columns. */
static tm_selection matching(const step *s, int side, tm_view whole) {
    const tm_band_side *mine = &s->plan->side[side];
    tm_range local = tm_local_range(mine->axis, s->rest);
    tm_list rows = {{mine->global + local.first, s->rest.first}, tm_length(local)};
    return tm_select(whole, mine->axis.procs == 1 ? tm_every(whole.rows) : rows,
                     tm_every(whole.cols));
}

/* Where those rows can be worked on: in place, if they are all of them. */
static tm_view room_for(const step *s, tm_selection rows, void *spare) {
    return rows.rows.at ? thin(s->plan, spare, rows.view.rows, rows.view.cols) : rows.view;
}

static tm_view gathered(tm_context *context, const step *s, int side, tm_view whole) {
    tm_selection rows = matching(s, side, whole);
    tm_view mine = room_for(s, rows, s->plan->side[side].thin);
    if (rows.rows.at)
        tm_copy_selected(context, TM_AHEAD, tm_whole(mine), rows);
    return mine;
}

/* Moves A22's diagonal, and so many subdiagonals, to the band. */
static void move_to_band(tm_context *context, tm_queue queue, const step *s, int64_t width) {
    tm_each_column(context, queue,
                   (tm_eig_columns){TM_EIG_BAND, tm_submatrix(s->plan->a, s->rest, s->rest),
                                    tm_cols(s->band, s->rest.first, s->rest.end), .width = width});
}

static void update(tm_context *context, tm_queue queue, step *s) {
    tm_matrix a22 = tm_submatrix(s->plan->a, s->rest, s->rest);
    if (!tm_is_empty(a22.local) && s->pending > 0)
        TM_KERNEL(context, queue, cholesky, update_lower, a22, pending(s, ROWS, s->rest),
                  pending(s, COLS, s->rest));
    move_to_band(context, queue, s, 0);
    s->pending = 0;
}

/* Takes the next columns out of A22, and brings them up to date. */
static tm_matrix next_panel(tm_context *context, step *s) {
    const tm_band *plan = s->plan;
    tm_range cols = tm_span(s->rest.first, s->rest.first + plan->width);
    tm_gemm(context, TM_AHEAD, -1, pending(s, ROWS, s->rest), tm_adjoint(pending(s, COLS, cols)), 1,
            tm_submatrix(plan->a, s->rest, cols).local);
    s->rest.first = cols.end;
    int64_t m = tm_length(s->rest);
    int64_t count = tm_min(plan->width, m);
    tm_view vw = thin(plan, plan->vw, m, 2 * count);
    s->v = tm_cols(vw, 0, count);
    s->w = tm_cols(vw, count, vw.cols);
    s->x = thin(plan, plan->x, m, count);
    return tm_submatrix(plan->a, s->rest, cols);
}

/* A21 = H [R; 0], in the panel's grid column, and then V and X for every rank. */
static void factor_panel(tm_context *context, const step *s, tm_matrix panel) {
    const tm_band *plan = s->plan;
    int64_t count = s->v.cols;
    tm_selection my_rows = matching(s, ROWS, s->v);
    tm_reflectors h = {room_for(s, my_rows, plan->v),
                       tm_by_columns(plan->t, s->v.type, count, count), panel.rows.scope};
    if (tm_owns(panel.cols, 0)) {
        int64_t first = s->rest.first - plan->width;
        tm_view a22 = tm_submatrix(plan->a, s->rest, s->rest).local;
        tm_qr_panel_factor(
            context, &plan->panel, tm_submatrix(panel, tm_span(0, s->v.rows), tm_span(0, count)), h,
            tm_rows(plan->tau, first, first + count), s->pending > 0 ? 0 : a22.rows * a22.cols);
        if (my_rows.rows.at) {
            tm_zero(context, TM_AHEAD, s->v);
            tm_copy_selected(context, TM_AHEAD, my_rows, tm_whole(h.v));
            tm_sum(context, h.scope, s->v);
        }
    }
    tm_broadcast(context, panel.cols.scope, tm_owner(panel.cols, 0), s->v);
    tm_broadcast(context, panel.cols.scope, tm_owner(panel.cols, 0), h.t_adjoint);
    tm_gemm(context, TM_AHEAD, 1, s->v, tm_adjoint(h.t_adjoint), 0, s->x);
}

/* The last panel may be wider than it is tall, and then lies on one rank: C = H' C = C - V X' C. */
static void reflect_rest_of_panel(tm_context *context, const step *s, tm_view panel) {
    tm_view c = tm_cols(panel, s->v.cols, panel.cols);
    tm_view weights = thin(s->plan, s->plan->small, s->v.cols, c.cols);
    tm_gemm(context, TM_AHEAD, 1, tm_adjoint(s->x), c, 0, weights);
    tm_gemm(context, TM_AHEAD, -1, s->v, weights, 1, c);
}

/* W -= V X' W / 2 */
static void finish_w(tm_context *context, const step *s) {
    tm_view weights = thin(s->plan, s->plan->small, s->v.cols, s->v.cols);
    TM_KERNEL(context, TM_AHEAD, qr, gram, s->x, s->w, weights);
    tm_gemm(context, TM_AHEAD, -0.5, s->v, weights, 1, s->w);
}

/* W = A22 X. Each rank takes its own block of A22, less its block of the pending update. */
static void multiply(tm_context *context, const step *s) {
    const tm_band *plan = s->plan;
    tm_hermitian_product product = {tm_submatrix(plan->a, s->rest, s->rest),
                                    tm_block(s->band, tm_span(0, 1), s->rest),
                                    s->x,
                                    s->w,
                                    gathered(context, s, ROWS, s->x),
                                    gathered(context, s, COLS, s->x),
                                    plan->product};
    tm_view weights = thin(plan, plan->small, s->pending, s->x.cols);
    tm_gemm(context, TM_AHEAD, 1, tm_adjoint(pending(s, COLS, s->rest)), product.x_by_cols, 0,
            weights);
    tm_after(context, TM_AHEAD, TM_BULK);
    if (tm_is_empty(product.l.local))
        tm_zero(context, TM_AHEAD, s->w);
    else
        TM_KERNEL(context, TM_AHEAD, eig, multiply_hermitian, product);
    if (s->pending > 0) {
        tm_selection my_rows = matching(s, ROWS, s->w);
        tm_view mine = room_for(s, my_rows, plan->v);
        tm_gemm(context, TM_AHEAD, -1, pending(s, ROWS, s->rest), weights, !my_rows.rows.at, mine);
        if (my_rows.rows.at)
            tm_add_selected(context, TM_AHEAD, my_rows, tm_whole(mine));
    }
    tm_sum(context, TM_GRID, s->w);
}

static void put_off(tm_context *context, step *s) {
    int64_t count = s->v.cols;
    int64_t first = s->pending;
    s->pending += 2 * count;
    tm_view by_rows = tm_cols(pending(s, ROWS, s->rest), first, s->pending);
    tm_view by_cols = tm_cols(pending(s, COLS, s->rest), first, s->pending);
    tm_view vw = thin(s->plan, s->plan->vw, s->v.rows, 2 * count);
    tm_copy_selected(context, TM_AHEAD, tm_whole(by_rows), matching(s, ROWS, vw));
    tm_copy_selected(context, TM_AHEAD, tm_whole(tm_cols(by_cols, 0, count)),
                     matching(s, COLS, s->w));
    tm_copy_selected(context, TM_AHEAD, tm_whole(tm_cols(by_cols, count, 2 * count)),
                     matching(s, COLS, s->v));
}

void tm_band_run(tm_context *context, const tm_band *plan, tm_view band) {
    step s = {.plan = plan, .band = band, .rest = tm_span(0, plan->a.rows.size)};
    tm_zero(context, TM_AHEAD, band);
    move_to_band(context, TM_AHEAD, &s, 0);
    tm_zero(context, TM_AHEAD, plan->tau);
    while (tm_length(s.rest) > plan->width) {
        tm_matrix panel = next_panel(context, &s);
        if (s.pending >= update_rank(context, tm_length(s.rest), plan->width)) {
            tm_after(context, TM_BULK, TM_AHEAD);
            update(context, TM_BULK, &s); /* A22 -= V W' + W V' */
        }
        factor_panel(context, &s, panel);
        if (!tm_is_empty(panel.local))
            reflect_rest_of_panel(context, &s, panel.local);
        multiply(context, &s);
        finish_w(context, &s);
        put_off(context, &s);
    }
    update(context, TM_AHEAD, &s);
    s.rest.first = 0;
    move_to_band(context, TM_AHEAD, &s, plan->width);
    tm_sum(context, TM_GRID, band);
    tm_sum(context, TM_GRID, plan->tau);
}
