/* A triangular solve with few right-hand sides, for a factor and a B in any layouts. Every rank
 * keeps all of X, and running sums for its own rows of T. */
#include "kernels/core/ops.h"
#include "kernels/dense/triangular.h"
#include "kernels/dist/collectives.h"

tm_vector_solve tm_vector_solve_plan(tm_context *context, const tm_solve *plan) {
    tm_matrix a = plan->a.work;
    tm_matrix b = plan->b.work;
    tilemark_type type = a.local.type;
    int64_t nrhs = b.cols.size;
    tm_vector_solve v = {0};
    v.a_global[0] = tm_global_indices_plan(context, a.rows);
    v.a_global[1] = tm_global_indices_plan(context, a.cols);
    v.b_global[0] = tm_global_indices_plan(context, b.rows);
    v.b_global[1] = tm_global_indices_plan(context, b.cols);
    v.x = tm_packed(tm_take_packed(context, type, a.rows.size, nrhs), type, a.rows.size, nrhs);
    v.sums = tm_take_view(context, type, tm_max(a.local.rows, a.local.cols), nrhs);
    v.solved = tm_take_view(context, type, plan->width, nrhs);
    if (context->grid.size > 1)
        v.diagonal =
            tm_take(context, TM_DEVICE_MEMORY, plan->width * plan->width, tm_type_size(type));
    return v;
}

/* The global indices, less `base`, that this rank has in a range. */
static tm_list mine_in(tm_axis axis, const int32_t *global, tm_range range, int64_t base) {
    tm_range local = tm_local_range(axis, range);
    return (tm_list){{global + local.first, base}, tm_length(local)};
}

/* A block of the caller's own tiles if they are about wide enough, since it need not be sent. The
 * first may be only the end of a tile. */
static tm_sweep next_block(tm_sweep sweep, int64_t width) {
    tm_sweep in_place = tm_sweep_next(sweep, width, true);
    int64_t following = tm_length(tm_sweep_next(in_place, width, true).block);
    return 2 * tm_max(tm_length(in_place.block), following) >= width
               ? in_place
               : tm_sweep_next(sweep, width, false);
}

/* T11 for the owner of its corner: in place, or summed from its owners' parts. */
static tm_view diagonal_block(tm_context *context, const tm_vector_solve *v, tm_sweep s,
                              const int32_t *row_global, const int32_t *col_global) {
    tm_view mine = tm_submatrix(s.t, s.block, s.block).local;
    int64_t width = tm_length(s.block);
    if (tm_length(tm_first_block(s.t, s.block, width)) == width)
        return mine;
    tm_view whole = tm_view_of(v->diagonal, mine.type, width, width, width);
    tm_zero(context, TM_AHEAD, whole);
    tm_copy_selected(context, TM_AHEAD,
                     tm_select(whole, mine_in(s.t.rows, row_global, s.block, s.block.first),
                               mine_in(s.t.cols, col_global, s.block, s.block.first)),
                     tm_whole(mine));
    tm_sum(context, TM_GRID, whole);
    return whole;
}

static tm_view sums_for(const tm_vector_solve *v, tm_axis rows, tm_range range) {
    tm_range local = tm_local_range(rows, range);
    return tm_rows(v->sums, local.first, local.end);
}

void tm_vector_solve_run(tm_context *context, const tm_solve *plan, tm_triangle triangle) {
    const tm_vector_solve *v = &plan->vectors;
    const int32_t *row_global = v->a_global[triangle.adjoint];
    const int32_t *col_global = v->a_global[!triangle.adjoint];
    tm_matrix b = plan->b.work;
    tm_list vectors = tm_every(b.cols.size);
    /* A CPU's product is long enough for the other ranks to solve the next block meanwhile. */
    bool looks_ahead = !tm_on_gpu(context);
    tm_selection my_b = tm_select(v->x, mine_in(b.rows, v->b_global[0], tm_span(0, b.rows.size), 0),
                                  mine_in(b.cols, v->b_global[1], tm_span(0, b.cols.size), 0));
    tm_zero(context, TM_AHEAD, v->sums);
    tm_zero(context, TM_AHEAD, v->x);
    tm_copy_selected(context, TM_AHEAD, my_b, tm_whole(b.local));

    for (tm_sweep s = tm_sweep_start(plan->a.work, triangle); tm_length(s.rest) > 0;) {
        s = next_block(s, plan->width);
        tm_view x1 = tm_rows(v->x, s.block.first, s.block.end);
        /* X1 = B1 - T10 X0, from every rank's part of both */
        tm_add_selected(context, TM_AHEAD,
                        tm_select(v->x, mine_in(s.t.rows, row_global, s.block, 0), vectors),
                        tm_whole(sums_for(v, s.t.rows, s.block)));
        tm_sum(context, TM_GRID, x1);
        /* X1 = T11 \ X1, by one rank, so that all go on with the same bits */
        tm_view t11 = diagonal_block(context, v, s, row_global, col_global);
        int root = tm_rank_of_entry(s.t, s.block.first, s.block.first);
        if (root == context->grid.rank)
            tm_trsm(context, TM_AHEAD, t11, s.part, triangle.unit, x1);
        tm_broadcast(context, TM_GRID, root, x1);
        /* sums -= T21 X1 */
        tm_sweep urgent = looks_ahead ? next_block(s, plan->width) : (tm_sweep){.block = s.rest};
        if (looks_ahead)
            tm_join(context);
        tm_list my_cols = mine_in(s.t.cols, col_global, s.block, 0);
        tm_view solved = tm_rows(v->solved, 0, my_cols.count);
        tm_copy_selected(context, TM_AHEAD, tm_whole(solved), tm_select(v->x, my_cols, vectors));
        tm_gemm(context, TM_AHEAD, -1, tm_submatrix(s.t, urgent.block, s.block).local, solved, 1,
                sums_for(v, s.t.rows, urgent.block));
        tm_gemm(context, TM_BULK, -1, tm_submatrix(s.t, urgent.rest, s.block).local, solved, 1,
                sums_for(v, s.t.rows, urgent.rest));
    }
    tm_copy_selected(context, TM_AHEAD, tm_whole(b.local), my_b);
}
