/* Each rank factors its rows, in a few pieces if they are many. The ranks form a binary tree under
 * the owner of the first row. Each stacks its pieces' triangles and its children's, factors them,
 * and sends the triangle up. On the way down, each piece's Q is multiplied by the rows that belong
 * to it in every Q above. */
#include "kernels/dense/qr_tsqr.h"

#include "kernels/core/ops.h"
#include "kernels/dense/qr_kernels.h"
#include "kernels/dist/collectives.h"

/* A library counts a piece's entries, and its scratch space, in 32 bits. */
enum { PIECES = 8, SHORTEST_PIECE = 1 << 15, TALLEST_PIECE = 1 << 21, MOST_ENTRIES = 1 << 28 };

enum { CHILDREN = 2 };

/* How many rows the triangles of so many local rows have. */
static int64_t stacked_rows(const tm_tsqr *plan, int64_t rows, int64_t width) {
    return rows / plan->piece * width + tm_min(rows % plan->piece, width);
}

tm_tsqr tm_tsqr_plan(tm_context *context, tilemark_type type, tm_axis rows, int64_t widest) {
    tm_device *device = context->device;
    int64_t even = tm_ceil_div(rows.size, (int64_t)PIECES * rows.procs);
    int64_t most = tm_min(TALLEST_PIECE, MOST_ENTRIES / tm_max(widest, 1));
    tm_tsqr plan = {.piece = tm_min(tm_max(even, SHORTEST_PIECE), most)};
    int64_t stacked = stacked_rows(&plan, tm_local_size(rows), widest) +
                      tm_min(rows.procs - 1, CHILDREN) * widest;
    int64_t tallest = tm_max(tm_min(tm_local_size(rows), plan.piece), tm_max(stacked, 1));
    plan.triangles = tm_take_by_columns(context, type, stacked, widest).data;
    plan.block = tm_take_by_columns(context, type, widest, widest).data;
    plan.tau = tm_take(context, TM_DEVICE_MEMORY, widest, tm_type_size(type));
    plan.scratch = tm_take_by_columns(
        context, type, device->ops->qr->scratch_size(device, type, tallest, widest), 1);
    return plan;
}

/* On one rank. A wide X gives a trapezoid R, and a square Q in its first columns. */
static void factor_here(tm_context *context, const tm_tsqr *plan, tm_view x, tm_view r) {
    TM_KERNEL(context, TM_AHEAD, qr, householder, x, plan->tau, plan->scratch);
    tm_zero(context, TM_AHEAD, r);
    tm_copy(context, TM_AHEAD, r, tm_rows(x, 0, r.rows), TM_UPPER);
    TM_KERNEL(context, TM_AHEAD, qr, form_q, tm_cols(x, 0, r.rows), plan->tau, plan->scratch);
}

/* cuSOLVER's offsets are 32-bit too, and the columns of X may be far apart. So it gets a copy. */
static void factor_piece(tm_context *context, const tm_tsqr *plan, tm_view x, tm_view r,
                         tm_view spare) {
    tm_view copy = tm_by_columns(spare.data, x.type, x.rows, x.cols);
    tm_copy(context, TM_AHEAD, copy, x, TM_ALL);
    factor_here(context, plan, copy, r);
    tm_copy(context, TM_AHEAD, x, copy, TM_ALL);
}

static tm_view piece_from(const tm_tsqr *plan, tm_view a, int64_t first) {
    return tm_rows(a, first, tm_min(first + plan->piece, a.rows));
}

/* Node 0 is the root, and node k has the children 2k + 1 and 2k + 2. */
static int process_at(tm_axis rows, int node) {
    return (tm_owner(rows, 0) + node) % rows.procs;
}

/* The height of the triangle that a node sends up. */
static int64_t height_at(tm_axis rows, int node, int64_t width) {
    if (node >= rows.procs)
        return 0;
    int64_t height = tm_local_size(tm_axis_of(rows, process_at(rows, node)));
    for (int k = 1; k <= CHILDREN && height < width; k++)
        height += height_at(rows, CHILDREN * node + k, width);
    return tm_min(height, width);
}

typedef struct {
    const tm_tsqr *plan;
    tm_matrix x;
    int node, parent, child[CHILDREN];
    tm_view stack;
    tm_range of_child[CHILDREN]; /* its rows of the stack, below those of the pieces */
    tm_view r; /* the stack's triangle; below the root, then its rows of the product above */
} tree;

static tree place_in_tree(const tm_tsqr *plan, tm_matrix x, tm_view r) {
    tm_axis rows = x.rows;
    tree t = {plan, x, (rows.me - process_at(rows, 0) + rows.procs) % rows.procs};
    t.parent = process_at(rows, (t.node - 1) / CHILDREN);
    int64_t height = stacked_rows(plan, x.local.rows, r.cols);
    for (int k = 0; k < CHILDREN; k++) {
        int node = CHILDREN * t.node + 1 + k;
        t.child[k] = process_at(rows, node);
        t.of_child[k] = tm_span(height, height + height_at(rows, node, r.cols));
        height = t.of_child[k].end;
    }
    t.stack = tm_by_columns(plan->triangles, r.type, height, r.cols);
    t.r = tm_by_columns(r.data, r.type, tm_min(height, r.cols), r.cols);
    return t;
}

/* The rows of the stack that belong to the piece from local row `first` on. */
static tm_range of_piece(const tree *t, int64_t first) {
    int64_t top = stacked_rows(t->plan, first, t->r.cols);
    return tm_span(top, top + tm_min(t->x.local.rows - first, t->r.cols));
}

static tm_view block_for(const tree *t, tm_range rows) {
    return tm_by_columns(t->plan->block, t->r.type, tm_length(rows), t->r.cols);
}

static void go_up(tm_context *context, const tree *t, tm_view spare) {
    for (int64_t i = 0; i < t->x.local.rows; i += t->plan->piece) {
        tm_range rows = of_piece(t, i);
        factor_piece(context, t->plan, piece_from(t->plan, t->x.local, i),
                     tm_rows(t->stack, rows.first, rows.end), spare);
    }
    for (int k = 0; k < CHILDREN; k++) {
        tm_range rows = t->of_child[k];
        tm_receive(context, t->x.rows.scope, t->child[k], block_for(t, rows));
        tm_copy(context, TM_AHEAD, tm_rows(t->stack, rows.first, rows.end), block_for(t, rows),
                TM_ALL);
    }
    factor_here(context, t->plan, t->stack, t->r);
    if (t->node > 0)
        tm_send(context, t->x.rows.scope, t->parent, t->r);
}

/* Some rows of the product of the stack's Q and those above it. */
static tm_view product_at(tm_context *context, const tree *t, tm_range rows) {
    tm_view q = tm_block(t->stack, rows, tm_span(0, t->r.rows));
    tm_view product = block_for(t, rows);
    if (t->node > 0)
        tm_gemm(context, TM_AHEAD, 1, q, t->r, 0, product);
    else
        tm_copy(context, TM_AHEAD, product, q, TM_ALL);
    return product;
}

static void go_down(tm_context *context, const tree *t, tm_view q) {
    if (t->node > 0)
        tm_receive(context, t->x.rows.scope, t->parent, t->r);
    for (int k = 0; k < CHILDREN; k++)
        tm_send(context, t->x.rows.scope, t->child[k], product_at(context, t, t->of_child[k]));
    for (int64_t i = 0; i < q.rows; i += t->plan->piece) {
        tm_view above = product_at(context, t, of_piece(t, i));
        tm_gemm(context, TM_AHEAD, 1, tm_cols(piece_from(t->plan, t->x.local, i), 0, above.rows),
                above, 0, piece_from(t->plan, q, i));
    }
}

void tm_tsqr_run(tm_context *context, const tm_tsqr *plan, tm_matrix x, tm_view r, tm_view spare) {
    if (x.rows.procs == 1 && x.rows.size <= plan->piece) {
        factor_piece(context, plan, x.local, r, spare);
        return;
    }
    tree t = place_in_tree(plan, x, r);
    if (tm_is_empty(t.stack))
        return;
    go_up(context, &t, spare);
    go_down(context, &t, spare);
    tm_copy(context, TM_AHEAD, x.local, spare, TM_ALL);
}
