/* Right-looking LU with row pivoting, recursive panels and a look-ahead of one panel. */
#include "kernels/dense/lu.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/operand.h"

#include <math.h>

/* Factored columns, as this rank needs them to eliminate with. */
typedef struct {
    tm_moves moves; /* its steps are the columns */
    tm_view l11, l21;
} factored;

/* Below this many entries, a GPU's trailing update ends before the next panel does. */
enum { SHORT_UPDATE = 70 * 1000 * 1000 };

/* From this many rows on, an update gains more from cuBLAS's faster form, with U12 transposed, than
 * the copy costs. */
enum { LONG_UPDATE_ROWS = 16384 };

/* Where products are lowered, they take over the substitution for U12 above this width. */
enum { LOWERED_TRIANGLE = 256 };

static bool transposes_u(const tm_context *context, const tm_lu *plan, int64_t rows) {
    return tm_on_gpu(context) && !plan->lowering && context->grid.size == 1 &&
           rows >= LONG_UPDATE_ROWS;
}

/* Wide panels make a faster update and fewer passes of interchanges, and narrow ones a shorter
 * critical path. */
static int64_t best_width(const tm_context *context, int64_t rows, int64_t cols) {
    static const int64_t up_to[] = {4096, 8192, 10240, 14336}; /* each step doubles the width */
    int64_t size = tm_min(rows, cols);
    if (!tm_on_gpu(context))
        return size < 2048 ? 128 : 256;
    if (context->grid.size > 1)
        return 512;
    /* An oblong matrix has the update of a larger square one, but still needs a few panels. */
    size = (int64_t)sqrt((double)rows * (double)cols);
    int64_t width = 128;
    for (int k = 0; k < TM_COUNT(up_to) && size > up_to[k]; k++)
        width *= 2;
    return tm_min(width, tm_max(128, tm_min(rows, cols) / 4 / 128 * 128));
}

int64_t tm_lu_tile(tm_context *context, tm_matrix a) {
    return tm_work_tile(context, a, tm_smallest_to_factor(context, a),
                        best_width(context, a.rows.size, a.cols.size));
}

tm_lu tm_lu_plan(tm_context *context, tm_matrix a, int64_t tile) {
    return tm_lu_plan_lowered(context, a, tile, NULL);
}

tm_lu tm_lu_plan_lowered(tm_context *context, tm_matrix a, int64_t tile,
                         const tm_lowering *lowering) {
    tm_lu plan = {.a = a, .steps = tm_min(a.rows.size, a.cols.size), .lowering = lowering};
    int64_t size = tm_type_size(a.local.type);
    plan.width =
        tm_min(tm_panel_width(context, plan.steps, tile), tm_min(plan.steps, TM_SWAP_GROUP));
    plan.swaps = tm_swaps_plan(context, a, plan.steps);
    plan.leaves = tm_leaves_plan(context, a, plan.width);
    for (int slot = 0; slot < TM_PANEL_SLOTS && a.cols.procs > 1; slot++)
        plan.l[slot] = tm_take(context, TM_DEVICE_MEMORY, a.local.rows * plan.width, size);
    if (a.rows.procs > 1) {
        plan.l11 = tm_take(context, TM_DEVICE_MEMORY, plan.width * plan.width, size);
        plan.u = tm_take_view(context, a.local.type, plan.width, a.local.cols);
    } else if (transposes_u(context, &plan, a.local.rows)) {
        plan.u = tm_adjoint(tm_take_view(context, a.local.type, a.local.cols, plan.width));
    }
    return plan;
}

static tm_view local_columns(const tm_lu *plan, tm_range cols) {
    return tm_submatrix(plan->a, tm_span(0, plan->a.rows.size), cols).local;
}

/* This rank's rows from global row `first` on, of a view that ends where A does. */
static tm_view from_row(const tm_lu *plan, tm_view a, int64_t first) {
    int64_t count = plan->a.local.rows - tm_local(plan->a.rows, first);
    return tm_rows(a, a.rows - count, a.rows);
}

/* Moving rows between ranks is a collective, and those belong on TM_AHEAD. */
static tm_queue queue_for_moves(const tm_lu *plan, tm_queue wanted) {
    return plan->a.rows.procs > 1 ? TM_AHEAD : wanted;
}

/* `l` holds this rank's rows of the columns. Collective over a grid column. */
static factored prepare(tm_context *context, const tm_lu *plan, tm_range cols, tm_view l) {
    tm_axis rows = plan->a.rows;
    int64_t width = tm_length(cols);
    tm_view top = from_row(plan, l, cols.first);
    factored f = {tm_moves_of(&plan->swaps, cols), tm_rows(top, 0, width),
                  from_row(plan, l, cols.end)};
    if (rows.procs == 1)
        return f;
    tm_view copy = tm_view_of(plan->l11, l.type, width, width, width);
    if (tm_owns(rows, cols.first))
        tm_copy(context, TM_AHEAD, copy, f.l11, TM_ALL);
    tm_broadcast(context, rows.scope, tm_owner(rows, cols.first), copy);
    f.l11 = copy;
    return f;
}

/* B = L \ B */
static void substitute(tm_context *context, tm_queue queue, const tm_lu *plan, tm_view l,
                       tm_view b) {
    if (!plan->lowering || l.rows <= LOWERED_TRIANGLE) {
        TM_KERNEL(context, queue, lu, solve_rows, l, b);
        return;
    }
    tm_halves h = tm_halve_triangle(l.rows, TM_LOWER, LOWERED_TRIANGLE);
    tm_view b1 = tm_rows(b, h.first.first, h.first.end);
    tm_view b2 = tm_rows(b, h.second.first, h.second.end);
    substitute(context, queue, plan, tm_block(l, h.first, h.first), b1);
    tm_subtract_product(context, queue, plan->lowering, b2, tm_block(l, h.second, h.first), b1);
    substitute(context, queue, plan, tm_block(l, h.second, h.second), b2);
}

/* U12 = L11 \ (P A)12 in some local columns, for every rank of the grid column. */
static tm_view solve_rows(tm_context *context, tm_queue queue, const tm_lu *plan, factored f,
                          tm_range local) {
    tm_range steps = f.moves.steps;
    tm_view a = tm_cols(plan->a.local, local.first, local.end);
    tm_view u12 = tm_move_group(context, queue, &plan->swaps, a, f.moves);
    substitute(context, queue, plan, f.l11, u12);
    bool in_place = plan->a.rows.procs == 1;
    if (in_place && !(queue == TM_BULK && transposes_u(context, plan, f.l21.rows)))
        return u12;
    if (!in_place && tm_owns(plan->a.rows, steps.first))
        tm_copy(context, queue, tm_rows(from_row(plan, a, steps.first), 0, u12.rows), u12, TM_ALL);
    tm_view kept = tm_block(plan->u, tm_span(0, u12.rows), local);
    tm_copy(context, queue, kept, u12, TM_ALL);
    return kept;
}

/* Interchanges, U12, and A22 -= L21 U12, in these columns. A slab's product runs while the next
 * slab's rows travel. */
static void eliminate(tm_context *context, tm_queue queue, const tm_lu *plan, factored f,
                      tm_range cols) {
    tm_range mine = tm_local_range(plan->a.cols, cols);
    tm_queue moving = queue_for_moves(plan, queue);
    for (int64_t j = mine.first; j < mine.end; j += plan->swaps.slab) {
        tm_range slab = tm_span(j, tm_min(j + plan->swaps.slab, mine.end));
        tm_view u12 = solve_rows(context, moving, plan, f, slab);
        if (moving != queue)
            tm_after(context, queue, moving);
        tm_view a22 =
            from_row(plan, tm_cols(plan->a.local, slab.first, slab.end), f.moves.steps.end);
        tm_subtract_product(context, queue, plan->lowering, a22, f.l21, u12);
    }
}

/* P [A11; A21] = [L11; L21] U11, in the panel's grid column. Lists the panel's moves. */
static void factor_panel(tm_context *context, const tm_lu *plan, tm_range cols) {
    int64_t leaf = tm_leaf_width(context, &plan->leaves, cols.first);
    if (tm_length(cols) <= leaf) {
        tm_factor_leaf(context, &plan->leaves, &plan->swaps, cols);
        return;
    }
    tm_range left = tm_span(cols.first, cols.first + tm_round_up(tm_length(cols) / 2, leaf));
    tm_range right = tm_span(left.end, cols.end);
    factor_panel(context, plan, left);
    eliminate(context, TM_AHEAD, plan, prepare(context, plan, left, local_columns(plan, left)),
              right);
    factor_panel(context, plan, right);
    tm_move_rows(context, TM_AHEAD, &plan->swaps, local_columns(plan, left),
                 tm_moves_of(&plan->swaps, right));
    tm_list_moves(context, &plan->swaps, cols);
}

/* Along the grid rows. Returns this rank's rows of the panel. */
static tm_view share_panel(tm_context *context, const tm_lu *plan, tm_range cols, int64_t step) {
    tm_axis across = plan->a.cols;
    tm_view own = from_row(plan, local_columns(plan, cols), cols.first);
    if (across.procs == 1)
        return own;
    int root = tm_owner(across, cols.first);
    tm_view copy =
        tm_view_of(plan->l[step % TM_PANEL_SLOTS], own.type, own.rows, tm_length(cols), own.rows);
    if (root == across.me)
        tm_copy(context, TM_AHEAD, copy, own, TM_ALL);
    tm_share_pivots(context, &plan->swaps, across, cols);
    tm_broadcast(context, across.scope, root, copy);
    return copy;
}

static tm_range group_of(const tm_lu *plan, int64_t step) {
    int64_t first = step / TM_SWAP_GROUP * TM_SWAP_GROUP;
    return tm_span(first, tm_min(first + TM_SWAP_GROUP, plan->steps));
}

/* A panel lies within one tile and one group of steps. */
static tm_range panel_from(const tm_context *context, const tm_lu *plan, int64_t first) {
    int64_t width = plan->width;
    if (context->grid.size == 1 && context->settings.work_tile == TILEMARK_TILE_AUTO)
        width = tm_min(width,
                       best_width(context, plan->a.rows.size - first, plan->a.cols.size - first));
    return tm_first_block(plan->a, tm_span(first, group_of(plan, first).end), width);
}

/* The columns that take the interchanges of the panel at `first` as soon as it is factored. On a
 * CPU each pass over L misses the cache, and no update hides it. */
static tm_range batch_of(const tm_context *context, const tm_lu *plan, int64_t first) {
    if (!tm_on_gpu(context) && plan->a.rows.procs == 1)
        return panel_from(context, plan, first);
    return group_of(plan, first);
}

/* A column of L takes the interchanges of all later batches at the end, while it is in cache. */
static void move_rows_of_l(tm_context *context, const tm_lu *plan) {
    tm_list_moves(context, &plan->swaps, tm_span(group_of(plan, 0).end, plan->steps));
    for (tm_range batch = batch_of(context, plan, 0); batch.end < plan->steps;
         batch = batch_of(context, plan, batch.end)) {
        tm_list_moves(context, &plan->swaps, tm_span(batch.end, group_of(plan, batch.first).end));
        tm_move_rows(context, TM_AHEAD, &plan->swaps, local_columns(plan, batch),
                     tm_moves_of(&plan->swaps, tm_span(batch.end, plan->steps)));
    }
}

void tm_lu_run(tm_context *context, const tm_lu *plan) {
    tm_range panel = panel_from(context, plan, 0);
    for (int64_t step = 0; tm_length(panel) > 0; step++) {
        tm_range next = panel_from(context, plan, panel.end);
        tm_range rest = tm_span(next.end, plan->a.cols.size);
        if (tm_owns(plan->a.cols, panel.first))
            factor_panel(context, plan, panel);
        factored f = prepare(context, plan, panel, share_panel(context, plan, panel, step));
        tm_join(context);
        eliminate(context, TM_AHEAD, plan, f, next);
        /* A short update can wait, and would only slow down the critical path. */
        if (f.l21.rows * local_columns(plan, rest).cols < SHORT_UPDATE)
            tm_after(context, TM_BULK, TM_AHEAD);
        eliminate(context, TM_BULK, plan, f, rest);
        tm_range before = tm_span(batch_of(context, plan, panel.first).first, panel.first);
        tm_move_rows(context, queue_for_moves(plan, TM_BULK), &plan->swaps,
                     local_columns(plan, before), f.moves);
        panel = next;
    }
    tm_join(context);
    move_rows_of_l(context, plan);
}
