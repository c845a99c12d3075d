#include "kernels/dense/eig_stages.h"

#include "kernels/core/ops.h"
#include "kernels/dense/eig_passes.h"

/* A multiple of the band's width. Small tiles balance the load, and larger ones make the Cholesky
 * factorization of a generalized problem fast. */
static int64_t work_tile(const tm_context *context, tm_matrix a, int64_t width, bool generalized) {
    int64_t tile = context->settings.work_tile;
    if (tile == TILEMARK_TILE_SAME)
        tile = a.cols.tile;
    else if (tile == TILEMARK_TILE_AUTO)
        tile = tm_min(a.rows.size / (8 * tm_max(a.rows.procs, a.cols.procs)),
                      width * (generalized ? 4 : 1));
    return tm_round_up(tm_max(tm_min(tile, a.rows.size), 1), width);
}

static tm_matrix matrix_at(void *data, tilemark_type type, tm_axis rows, tm_axis cols) {
    int64_t height = tm_local_size(rows);
    return (tm_matrix){
        tm_view_of(data, type, height, tm_local_size(cols), tm_padded_ld(type, height)), rows,
        cols};
}

static int64_t bytes_for(tilemark_type type, tm_axis rows, tm_axis cols) {
    tm_view shape = matrix_at(NULL, type, rows, cols).local;
    return shape.ld * shape.cols * tm_type_size(type);
}

/* The vectors go back and forth between the tridiagonal solver's two buffers. */
typedef struct {
    void *const *buffer;
    int which;
    tm_matrix vectors;
} shuttle;

static tm_matrix next_place(shuttle *s, tilemark_type type, tm_axis rows, tm_axis cols) {
    s->which = !s->which;
    s->vectors = matrix_at(s->buffer[s->which], type, rows, cols);
    return s->vectors;
}

static tm_operand plan_move(tm_context *context, shuttle *s, tm_axis rows, tm_axis cols) {
    tm_matrix from = s->vectors;
    tm_matrix relabelled = {from.local, rows, cols};
    if (!tm_same_layout(from, relabelled))
        return tm_operand_copy_plan(context, from, next_place(s, from.local.type, rows, cols));
    s->vectors = relabelled;
    return (tm_operand){.work = relabelled};
}

/* The rows that stage 1's reflectors act on. */
static tm_matrix below_band(const tm_band *band, tm_matrix y) {
    return tm_submatrix(y, tm_span(y.rows.size - band->tau.rows, y.rows.size),
                        tm_span(0, y.cols.size));
}

tm_eig_stages tm_eig_stages_plan(tm_context *context, tm_matrix a, int64_t nev, bool generalized) {
    tilemark_type type = a.local.type;
    int64_t n = a.rows.size;
    tm_eig_stages plan = {.chase = tm_chase_plan(context, type, n, nev)};
    int64_t tile = work_tile(context, a, plan.chase.width, generalized);
    tm_axis rows = tm_work_axis(a.rows, tile);
    tm_axis cols = tm_work_axis(a.cols, tile);
    tm_axis wanted = tm_axis_range(cols, 0, nev);
    tm_axis whole = {n, n, 0, 1, 0, 1, TM_GRID};
    tm_axis singly = {nev, 1, 0, context->grid.size, context->grid.rank, 1, TM_GRID};
    tm_axis dealt = rows.procs == 1 && nev == n ? wanted : singly; /* which saves a move */
    plan.c = tm_take_matrix(context, type, rows, cols);
    plan.band = tm_band_plan(context, plan.c, plan.chase.width);
    plan.tridiagonal = tm_tridiagonal_plan(
        context, tm_real_type(type), n, nev,
        tm_max(bytes_for(type, whole, dealt), bytes_for(type, rows, generalized ? cols : wanted)));
    for (int k = 0; k < TM_COUNT(plan.spare); k++)
        plan.spare[k] = matrix_at(plan.tridiagonal.spare[k], type, rows, cols);
    plan.y = matrix_at(NULL, type, rows, wanted);
    if (nev == 0)
        return plan;
    shuttle s = {plan.tridiagonal.spare, 0, plan.tridiagonal.vectors};
    plan.to_columns = plan_move(context, &s, whole, dealt);
    plan.by_columns = tm_is_complex(type) ? next_place(&s, type, whole, dealt) : s.vectors;
    plan.to_grid = plan_move(context, &s, rows, wanted);
    plan.y = s.vectors;
    tm_begin_stage_scratch(context);
    plan.product =
        tm_qr_product_plan(context, tm_band_reflectors(&plan.band), below_band(&plan.band, plan.y));
    tm_end_stage_scratch(context);
    return plan;
}

void tm_end_stage(tm_context *context, tilemark_stage stage, double *clock) {
    tm_finish(context, TM_AHEAD);
    double now = MPI_Wtime();
    context->report.stage_seconds[stage] += now - *clock;
    *clock = now;
}

void tm_eig_stages_reduce(tm_context *context, const tm_eig_stages *plan, double *clock) {
    tm_band_run(context, &plan->band, plan->chase.band);
    tm_end_stage(context, TILEMARK_STAGE_BAND, clock);
    tm_chase_run(context, &plan->chase, plan->tridiagonal.d, plan->tridiagonal.e);
    tm_end_stage(context, TILEMARK_STAGE_TRIDIAGONAL, clock);
}

void tm_eig_stages_solve(tm_context *context, const tm_eig_stages *plan, double *clock) {
    tm_tridiagonal_run(context, &plan->tridiagonal);
    tm_end_stage(context, TILEMARK_STAGE_SOLVE, clock);
    if (plan->y.cols.size == 0)
        return;

    tm_view mine = plan->by_columns.local;
    tm_operand_load(context, &plan->to_columns, TM_ALL);
    if (tm_is_complex(mine.type))
        tm_each_column(context, TM_AHEAD,
                       (tm_eig_columns){TM_EIG_WIDEN, plan->to_columns.work, mine});
    tm_chase_apply(context, &plan->chase, mine);
    tm_end_stage(context, TILEMARK_STAGE_TO_BAND, clock);
    tm_operand_load(context, &plan->to_grid, TM_ALL);
    tm_qr_product_run(context, &plan->product, plan->band.tau.data, false);
    tm_end_stage(context, TILEMARK_STAGE_TO_DENSE, clock);
}
