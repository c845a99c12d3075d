#include "kernels/dist/operand.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

enum { MESSAGE_ENTRIES = 1 << 23, NARROWEST_SLAB = 64, MESSAGES_IN_SHARE = 8, FEWEST_SLABS = 16 };

tm_axis tm_work_axis(tm_axis axis, int64_t tile) {
    return tm_axis_tiled(axis, axis.size, tile, tm_owner(axis, 0));
}

static bool same_owners(tm_axis a, tm_axis b) {
    if (a.procs != b.procs || (a.procs > 1 && a.stride != b.stride))
        return false;
    int64_t first_run = tm_run_length(a, 0);
    return tm_owner(a, 0) == tm_owner(b, 0) && first_run == tm_run_length(b, 0) &&
           (first_run == a.size || a.tile == b.tile);
}

bool tm_same_layout(tm_matrix a, tm_matrix b) {
    return a.rows.size == 0 || a.cols.size == 0 ||
           (same_owners(a.rows, b.rows) && same_owners(a.cols, b.cols));
}

int64_t tm_work_tile(tm_context *context, tm_matrix a, int64_t smallest, int64_t preferred) {
    int64_t tile = context->settings.work_tile;
    if (tile == TILEMARK_TILE_SAME) {
        tile = a.cols.tile;
    } else if (tile == TILEMARK_TILE_AUTO) {
        tile = a.cols.procs > 1 ? a.cols.tile : a.rows.tile;
        bool fits = same_owners(a.rows, tm_work_axis(a.rows, tile)) &&
                    same_owners(a.cols, tm_work_axis(a.cols, tile));
        if (context->grid.size == 1 || !fits || tile < tm_min(smallest, preferred))
            tile = preferred;
    }
    tile = tm_max(1, tm_min(tile, tm_max(a.rows.size, a.cols.size)));
    context->report.work_tile = tile;
    return tile;
}

/* Of so many consecutive indices, the most that two ranks can share, one under each axis. */
static int64_t most_shared(tm_axis a, tm_axis b, int64_t length) {
    return tm_min(tm_owned_below(tm_axis_of(a, 0), length),
                  tm_owned_below(tm_axis_of(b, 0), length));
}

/* The most consecutive indices of which no process has more than `count`. */
static int64_t longest_with(tm_axis axis, int64_t count) {
    return count / axis.tile * axis.tile * axis.procs + count % axis.tile;
}

/* Narrow enough to bound the messages, and to follow the edge of a triangle. Every slab costs an
 * exchange with each rank, and one that spans few processes leaves the others idle. */
static int64_t slab_for(const tm_context *context, tm_matrix a, tm_matrix b) {
    int64_t height = most_shared(a.rows, b.rows, a.rows.size);
    int64_t share = tm_ceil_div(a.rows.size * a.cols.size, context->grid.size);
    int64_t width = tm_min(tm_ceil_div(MESSAGE_ENTRIES, height),
                           tm_max(NARROWEST_SLAB, tm_ceil_div(share, MESSAGES_IN_SHARE * height)));
    int64_t spread = tm_max(longest_with(a.cols, width), longest_with(b.cols, width));
    return tm_max(width, tm_min(spread, tm_ceil_div(a.cols.size, FEWEST_SLABS)));
}

/* Takes the shared scratch from *bytes on. */
static tm_end plan_end(tm_context *context, tm_matrix mine, tm_matrix other, int64_t slab,
                       int64_t *bytes) {
    tm_end end = {.matrix = mine, .message = *bytes};
    end.rows = tm_route_plan(context, mine.rows, other.rows);
    end.cols = tm_route_plan(context, mine.cols, other.cols);
    int64_t entries = tm_min(mine.local.rows, most_shared(mine.rows, other.rows, mine.rows.size)) *
                      tm_min(mine.local.cols, most_shared(mine.cols, other.cols, slab));
    *bytes += tm_round_up(entries * tm_type_size(mine.local.type), TM_PACKED_ALIGNMENT);
    return end;
}

tm_operand tm_operand_copy_plan(tm_context *context, tm_matrix given, tm_matrix work) {
    tm_operand operand = {.work = work, .caller = {given}, .copy = {work}};
    operand.moved = work.rows.size > 0 && work.cols.size > 0;
    if (tm_same_layout(given, work))
        return operand;
    context->report.redistributed = 1;
    operand.slab = slab_for(context, given, work);
    int64_t bytes = 0;
    operand.caller = plan_end(context, given, work, operand.slab, &bytes);
    operand.copy = plan_end(context, work, given, operand.slab, &bytes);
    tm_want_shared_scratch(context, bytes);
    return operand;
}

tm_operand tm_operand_plan(tm_context *context, tm_matrix given, tm_axis rows, tm_axis cols) {
    tm_matrix work = {given.local, rows, cols};
    if (tm_same_layout(given, work))
        return (tm_operand){.work = work};
    return tm_operand_copy_plan(context, given,
                                tm_take_matrix(context, given.local.type, rows, cols));
}

tm_matrix tm_take_matrix(tm_context *context, tilemark_type type, tm_axis rows, tm_axis cols) {
    return (tm_matrix){tm_take_view(context, type, tm_local_size(rows), tm_local_size(cols)), rows,
                       cols};
}

tm_operand tm_operand_in_tiles(tm_context *context, tm_matrix given, int64_t tile) {
    return tm_operand_plan(context, given, tm_work_axis(given.rows, tile),
                           tm_work_axis(given.cols, tile));
}

/* The entries of the block that this rank holds at `mine` and that `rank` holds at `other`. */
static tm_selection shared_with(const tm_end *mine, const tm_end *other, int rank, tm_range rows,
                                tm_range cols) {
    return tm_select(
        mine->matrix.local,
        tm_route_list(&mine->rows, tm_axis_of_rank(other->matrix.rows, rank).me, rows),
        tm_route_list(&mine->cols, tm_axis_of_rank(other->matrix.cols, rank).me, cols));
}

static tm_view message_for(const tm_context *context, const tm_end *end, tm_selection entries) {
    tm_view shape = entries.view;
    return tm_view_of((char *)tm_shared_scratch(context) + end->message, shape.type, shape.rows,
                      shape.cols, shape.rows);
}

static void move_block(tm_context *context, const tm_end *to, const tm_end *from, tm_range rows,
                       tm_range cols) {
    int size = context->grid.size;
    int me = context->grid.rank;
    tm_copy_selected(context, TM_AHEAD, shared_with(to, from, me, rows, cols),
                     shared_with(from, to, me, rows, cols));
    for (int distance = 1; distance < size; distance++) {
        int receiver = (me + distance) % size;
        int sender = (me + size - distance) % size;
        tm_selection leaving = shared_with(from, to, receiver, rows, cols);
        tm_selection arriving = shared_with(to, from, sender, rows, cols);
        tm_view out = message_for(context, from, leaving);
        tm_view in = message_for(context, to, arriving);
        tm_copy_selected(context, TM_AHEAD, tm_whole(out), leaving);
        tm_exchange(context, TM_GRID, receiver, out, sender, in);
        tm_copy_selected(context, TM_AHEAD, arriving, tm_whole(in));
    }
}

static void redistribute(tm_context *context, const tm_end *to, const tm_end *from, int64_t slab,
                         tm_part part) {
    if (slab == 0) {
        bool alone = context->grid.size == 1;
        tm_copy(context, TM_AHEAD, to->matrix.local, from->matrix.local, alone ? part : TM_ALL);
        return;
    }
    int64_t m = to->matrix.rows.size;
    int64_t n = to->matrix.cols.size;
    int span = tm_trace_begin(context, TM_AHEAD, "redistribute");
    for (int64_t j = 0; j < n; j += slab) {
        tm_range cols = tm_span(j, tm_min(j + slab, n));
        tm_range rows = tm_span(part == TM_LOWER ? tm_min(cols.first, m) : 0,
                                part == TM_UPPER ? tm_min(cols.end, m) : m);
        move_block(context, to, from, rows, cols);
    }
    tm_trace_end(context, span);
}

void tm_operand_load(tm_context *context, const tm_operand *operand, tm_part part) {
    if (operand->moved)
        redistribute(context, &operand->copy, &operand->caller, operand->slab, part);
}

void tm_operand_store(tm_context *context, const tm_operand *operand, tm_part part) {
    if (operand->moved)
        redistribute(context, &operand->caller, &operand->copy, operand->slab, part);
}
