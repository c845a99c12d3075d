#include "kernels/dense/lu_leaf.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

/* A gathered leaf takes a twelfth of the local matrix, unless that would make it very narrow. */
enum { GATHERED_SHARE = 12, ALWAYS_AFFORDABLE = 32 };

tm_leaves tm_leaves_plan(tm_context *context, tm_matrix a, int64_t panel_width) {
    tm_leaves leaves = {.a = a, .widest = panel_width};
    if (a.rows.procs == 1)
        return leaves;
    int64_t affordable = a.cols.size / ((int64_t)GATHERED_SHARE * context->grid.size);
    leaves.widest = tm_min(panel_width, tm_max(affordable, ALWAYS_AFFORDABLE));
    tm_axis undivided = {.size = a.rows.size, .tile = 1, .procs = 1, .stride = 1};
    leaves.owners = tm_route_plan(context, undivided, a.rows);
    leaves.gathered = tm_take_view(context, a.local.type, a.rows.size, leaves.widest);
    int64_t most_rows = tm_local_size(tm_axis_of(a.rows, tm_owner(a.rows, 0)));
    leaves.message =
        tm_take(context, TM_DEVICE_MEMORY, most_rows * leaves.widest, tm_type_size(a.local.type));
    return leaves;
}

int64_t tm_leaf_width(const tm_context *context, const tm_leaves *leaves, int64_t first) {
    tm_matrix a = leaves->a;
    return tm_min(leaves->widest,
                  context->device->ops->lu->widest_leaf(a.local.type, a.rows.size - first));
}

/* Moves the leaf between its owners and `gathered`, on the root. */
static void trade(tm_context *context, const tm_leaves *leaves, tm_range cols, bool gathering) {
    tm_axis axis = leaves->a.rows;
    tm_range rows = tm_span(cols.first, axis.size);
    tm_selection mine = tm_whole(tm_submatrix(leaves->a, rows, cols).local);
    int root = tm_owner(axis, cols.first);
    for (int owner = 0; owner < axis.procs; owner++) {
        if (axis.me != root && axis.me != owner)
            continue;
        tm_selection share =
            tm_select(leaves->gathered, tm_route_list(&leaves->owners, owner, rows),
                      tm_every(tm_length(cols)));
        tm_selection from = gathering ? mine : share;
        tm_selection to = gathering ? share : mine;
        tm_view message = tm_view_of(leaves->message, share.view.type, share.view.rows,
                                     share.view.cols, share.view.rows);
        int peer = axis.me == root ? owner : root;
        if (owner == root) {
            tm_copy_selected(context, TM_AHEAD, to, from);
        } else if (gathering == (axis.me == owner)) {
            tm_copy_selected(context, TM_AHEAD, tm_whole(message), from);
            tm_send(context, axis.scope, peer, message);
        } else {
            tm_receive(context, axis.scope, peer, message);
            tm_copy_selected(context, TM_AHEAD, to, tm_whole(message));
        }
    }
}

void tm_factor_leaf(tm_context *context, const tm_leaves *leaves, const tm_swaps *swaps,
                    tm_range cols) {
    tm_axis axis = leaves->a.rows;
    tm_range rows = tm_span(cols.first, axis.size);
    tm_leaf leaf = {tm_submatrix(leaves->a, rows, cols).local, tm_moves_of(swaps, cols),
                    swaps->pivots};
    if (axis.procs > 1) {
        trade(context, leaves, cols, true);
        leaf.a = tm_block(leaves->gathered, rows, tm_span(0, tm_length(cols)));
    }
    if (tm_owns(axis, cols.first))
        TM_KERNEL(context, TM_AHEAD, lu, factor_leaf, leaf, context->info);
    tm_share_pivots(context, swaps, axis, cols);
    if (axis.procs > 1)
        trade(context, leaves, cols, false);
}
