#include "kernels/dense/low_factors.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

/* Half precision ends at 65504. An entry of L is below 2 in both factorizations. One of U starts
 * below 2 too, and is about 1 / n in a dense matrix; it has room to grow to 128. LU's panel
 * needs more multiprocessors than Cholesky's, and for longer. */
static tm_halving halving_for(bool hermitian) {
    if (hermitian)
        return (tm_halving){.left = 0x1p14F, .right = 0x1p14F, .spare = 40, .spare_entries = 150e6};
    return (tm_halving){.left = 0x1p14F, .right = 0x1p9F, .spare = 64, .spare_entries = 300e6};
}

/* The vectors as a matrix that the owner of A's corner has alone. */
static tm_matrix on_one_rank(tm_matrix a, tm_view v) {
    tm_axis rows = tm_axis_tiled(a.rows, v.rows, v.rows, tm_owner(a.rows, 0));
    tm_axis cols = tm_axis_tiled(a.cols, v.cols, v.cols, tm_owner(a.cols, 0));
    return (tm_matrix){
        tm_block(v, tm_span(0, tm_local_size(rows)), tm_span(0, tm_local_size(cols))), rows, cols};
}

typedef struct {
    tm_range rows, cols;
} slab;

static slab slab_at(const tm_scaled *s, int number) {
    int64_t n = s->a.rows.size;
    tm_range cols = tm_span(n * number / TM_ROUNDED_SLABS, n * (number + 1) / TM_ROUNDED_SLABS);
    return (slab){tm_span(s->part == TM_LOWER ? cols.first : 0, s->part == TM_UPPER ? cols.end : n),
                  cols};
}

static void plan_slabs(tm_context *context, tm_low_factors *f) {
    tm_matrix a = f->scaled->a;
    int64_t widest = 0;
    for (int k = 0; k < TM_ROUNDED_SLABS; k++)
        widest = tm_max(widest, tm_length(tm_local_range(a.cols, slab_at(f->scaled, k).cols)));
    tm_view room = tm_take_view(context, f->copy.local.type, a.local.rows, widest);
    for (int k = 0; k < TM_ROUNDED_SLABS; k++) {
        slab s = slab_at(f->scaled, k);
        tm_matrix rounded = tm_submatrix(a, s.rows, s.cols);
        rounded.local =
            tm_block(room, tm_span(0, rounded.local.rows), tm_span(0, rounded.local.cols));
        f->slab[k] = tm_operand_copy_plan(context, rounded, tm_submatrix(f->copy, s.rows, s.cols));
    }
}

static void make_copy(tm_context *context, const tm_low_factors *f) {
    if (!f->moved) {
        tm_range all = tm_span(0, f->copy.rows.size);
        tm_scaled_copy(context, f->scaled, all, all, f->scaled->part, f->copy.local);
        return;
    }
    for (int k = 0; k < TM_ROUNDED_SLABS; k++) {
        slab s = slab_at(f->scaled, k);
        tm_scaled_copy(context, f->scaled, s.rows, s.cols, TM_ALL, f->slab[k].caller.matrix.local);
        tm_operand_load(context, &f->slab[k], TM_ALL);
    }
}

void tm_low_factors_plan(tm_context *context, tm_low_factors *f, tm_scaled *scaled,
                         tm_precision finest) {
    bool hermitian = scaled->part != TM_ALL;
    tm_matrix a = scaled->a;
    tilemark_type type = tm_is_complex(a.local.type) ? TILEMARK_C : TILEMARK_S;
    *f = (tm_low_factors){.scaled = scaled};
    a.local.type = type;
    int64_t tile = hermitian ? tm_cholesky_tile(context, a) : tm_lu_tile(context, a);
    a = f->copy =
        tm_take_matrix(context, type, tm_work_axis(a.rows, tile), tm_work_axis(a.cols, tile));
    f->moved = !tm_same_layout(scaled->a, a);
    if (f->moved)
        plan_slabs(context, f);
    int64_t width = tile;
    const tm_lowering *lowering = NULL;
    if (finest != TM_SINGLE) {
        tm_halving how = halving_for(hermitian);
        how.split = finest == TM_SPLIT;
        /* A slab in single precision, and its messages */
        width =
            tm_lowered_width(context, a, tile, how.split, f->moved ? 0.75 / TM_ROUNDED_SLABS : 0);
        f->lowering = tm_lowering_plan(context, a, width, how);
        lowering = &f->lowering;
    }
    if (hermitian)
        f->cholesky = tm_cholesky_plan_lowered(context, a, scaled->part, width, lowering);
    else
        f->lu = tm_lu_plan_lowered(context, a, width, lowering);
    int64_t room = tm_max(f->lowering.room_bytes[TM_AHEAD] + f->lowering.room_bytes[TM_BULK],
                          context->device->ops->mixed->room_to_multiply(scaled->a.local));
    scaled->room = f->lowering.room = tm_take(context, TM_DEVICE_MEMORY, room, 1);
    f->vectors = tm_take_tight(context, type, a.rows.size, scaled->operand.cols);
    f->solve = tm_solve_plan(context, a, scaled->part, on_one_rank(a, f->vectors));
    context->report.work_tile = context->grid.size == 1 ? width : tile;
}

int64_t tm_low_factor(tm_context *context, tm_low_factors *f, tm_precision precision) {
    f->lowering.how.split = precision == TM_SPLIT;
    make_copy(context, f);
    if (f->scaled->part != TM_ALL) {
        tm_cholesky_run(context, &f->cholesky);
    } else {
        tm_lu_run(context, &f->lu);
        tm_list_moves(context, &f->lu.swaps, tm_span(0, f->lu.steps));
    }
    return tm_take_info(context); /* only the factorization in double decides on a breakdown */
}

static void interchange(tm_context *context, const tm_low_factors *f, bool undo) {
    tm_moves moves = tm_moves_of(&f->lu.swaps, tm_span(0, f->lu.steps));
    moves.undo = undo;
    TM_KERNEL(context, TM_AHEAD, lu, move_rows, f->vectors, moves);
}

void tm_low_solve(tm_context *context, const tm_low_factors *f, tm_view r, tm_view z) {
    tm_part part = f->scaled->part;
    bool adjoint = f->scaled->adjoint;
    /* L then L', or U' then U; of an LU, L then U, or U' then L' */
    bool starts_with_u = part == TM_UPPER || adjoint;
    tm_triangle first = {starts_with_u ? TM_UPPER : TM_LOWER, starts_with_u,
                         part == TM_ALL && !adjoint};
    tm_triangle second = part == TM_ALL ? (tm_triangle){tm_mirror(first.part), adjoint, adjoint}
                                        : (tm_triangle){part, !first.adjoint, false};
    tm_rescale(context, f->vectors, r, tm_unscaled, tm_unscaled);
    if (part == TM_ALL && !adjoint)
        interchange(context, f, false);
    tm_solve_run(context, &f->solve, (tm_triangle[]){first, second}, 2);
    tm_broadcast(context, TM_GRID, tm_rank_of_entry(f->copy, 0, 0), f->vectors);
    if (adjoint)
        interchange(context, f, true);
    tm_rescale(context, z, f->vectors, tm_unscaled, tm_unscaled);
}
