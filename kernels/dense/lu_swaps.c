#include "kernels/dense/lu_swaps.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

enum { SLABS = 16, NARROWEST_SLAB = 512 };

static int32_t *take_list(tm_context *context, tm_memory memory, int64_t steps) {
    return tm_take(context, memory, steps, sizeof(int32_t));
}

tm_swaps tm_swaps_plan(tm_context *context, tm_matrix a, int64_t steps) {
    tm_swaps swaps = {.rows = a.rows, .slab = tm_max(a.local.cols, 1)};
    swaps.pivots = take_list(context, TM_DEVICE_MEMORY, steps);
    swaps.source = take_list(context, TM_DEVICE_MEMORY, steps);
    swaps.target = take_list(context, TM_DEVICE_MEMORY, steps);
    swaps.on_host = take_list(context, TM_HOST_MEMORY, steps);
    if (a.rows.procs == 1)
        return swaps;
    swaps.slab = tm_min(swaps.slab, tm_max(tm_ceil_div(a.local.cols, SLABS), NARROWEST_SLAB));
    int64_t entries = tm_min(steps, TM_SWAP_GROUP) * swaps.slab;
    swaps.arriving = tm_take(context, TM_DEVICE_MEMORY, entries, tm_type_size(a.local.type));
    swaps.leaving = tm_take(context, TM_DEVICE_MEMORY, entries, tm_type_size(a.local.type));
    return swaps;
}

tm_moves tm_list_moves(tm_context *context, const tm_swaps *swaps, tm_range steps) {
    tm_moves moves = tm_moves_of(swaps, steps);
    if (tm_length(steps) > 0)
        TM_KERNEL(context, TM_AHEAD, lu, list_moves, swaps->pivots, swaps->rows.size, moves);
    return moves;
}

void tm_share_pivots(tm_context *context, const tm_swaps *swaps, tm_axis axis, tm_range steps) {
    int64_t count = tm_length(steps);
    tm_broadcast(context, axis.scope, tm_owner(axis, steps.first),
                 tm_view_of(swaps->pivots + steps.first, TILEMARK_S, count, 1, count));
    if (!tm_owns(axis, steps.first))
        tm_list_moves(context, swaps, steps);
}

/* Each listed row has one owner, and the others add zeros to it. */
static void trade_rows(tm_context *context, tm_axis axis, tm_view a, tm_moves group,
                       tm_view arriving, tm_view leaving) {
    int64_t first = group.steps.first;
    tm_row_list own = {NULL, first};
    TM_KERNEL(context, TM_AHEAD, lu, take_rows, arriving, a, axis,
              (tm_row_list){group.source, first});
    TM_KERNEL(context, TM_AHEAD, lu, take_rows, leaving, a, axis, own);
    tm_sum(context, axis.scope, arriving);
    if (tm_run_length(axis, first) >= leaving.rows)
        tm_broadcast(context, axis.scope, tm_owner(axis, first), leaving);
    else
        tm_sum(context, axis.scope, leaving);
    TM_KERNEL(context, TM_AHEAD, lu, put_rows, leaving, a, axis,
              (tm_row_list){group.target, first});
    TM_KERNEL(context, TM_AHEAD, lu, put_rows, arriving, a, axis, own);
}

tm_view tm_move_group(tm_context *context, tm_queue queue, const tm_swaps *swaps, tm_view a,
                      tm_moves group) {
    if (swaps->rows.procs == 1) {
        TM_KERNEL(context, queue, lu, move_rows, a, group);
        return tm_rows(a, group.steps.first, group.steps.end);
    }
    int64_t count = tm_length(group.steps);
    tm_view arriving = tm_view_of(swaps->arriving, a.type, count, a.cols, count);
    trade_rows(context, swaps->rows, a, group, arriving,
               tm_view_of(swaps->leaving, a.type, count, a.cols, count));
    return arriving;
}

void tm_move_rows(tm_context *context, tm_queue queue, const tm_swaps *swaps, tm_view a,
                  tm_moves moves) {
    if (a.cols == 0 || tm_length(moves.steps) == 0)
        return;
    if (swaps->rows.procs == 1) { /* one kernel takes a column through all groups, in cache */
        TM_KERNEL(context, queue, lu, move_rows, a, moves);
        return;
    }
    for (int64_t j = 0; j < a.cols; j += swaps->slab)
        for (int64_t turn = 0; turn < tm_group_count(moves.steps); turn++)
            tm_move_group(context, queue, swaps, tm_cols(a, j, tm_min(j + swaps->slab, a.cols)),
                          tm_group_at(moves, turn));
}
