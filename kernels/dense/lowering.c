#include "kernels/dense/lowering.h"

#include "kernels/core/ops.h"

/* Below this rank, converting the operands costs more than half precision gains. */
enum { LEAST_RANK = 256, WIDEST = 2048 };

/* Of the matrix in double. Its copy takes a half, and the vectors of refinement a little. */
static const double affordable_share = 0.22;

int64_t tm_lowered_width(const tm_context *context, tm_matrix a, int64_t tile, bool split,
                         double taken) {
    if (context->settings.work_tile != TILEMARK_TILE_AUTO)
        return tile;
    bool alone = context->grid.size == 1;
    double size = (double)tm_type_size(a.local.type);
    double left = (double)tm_bytes_in_halves(a.local.type, split, true);
    double right = (double)tm_bytes_in_halves(a.local.type, split, false);
    /* For a column of a panel, in bytes for each of the rank's rows, and for each of its columns */
    double down = 2 * left + (alone ? 2 : 4) * size;
    double across = alone ? right : 2 * right + 3 * size;
    double affordable = (affordable_share - taken) * 2 * size * (double)a.rows.size /
                        (down * a.cols.procs + across * a.rows.procs);
    int64_t widest = tm_max((int64_t)affordable / LEAST_RANK, 1) * LEAST_RANK;
    if (alone)
        return tm_min(widest, WIDEST);
    return tm_ceil_div(tile, tm_ceil_div(tile, widest));
}

static int64_t operand_bytes(tilemark_type type, bool split, bool left, int64_t length,
                             int64_t width) {
    return tm_round_up(tm_max(length, width), TM_HALVES_PADDING) *
           tm_round_up(width, TM_HALVES_PADDING) * tm_bytes_in_halves(type, split, left);
}

tm_lowering tm_lowering_plan(const tm_context *context, tm_matrix a, int64_t width,
                             tm_halving how) {
    tilemark_type type = a.local.type;
    int64_t left = operand_bytes(type, how.split, true, a.local.rows, width);
    int64_t right = operand_bytes(type, how.split, false, a.local.cols, width);
    how.array = a.local;
    /* On one rank, what TM_AHEAD updates is only a panel wide, or a panel high. */
    int64_t narrow = operand_bytes(type, how.split, true, width, width);
    return (tm_lowering){how, {left + (context->grid.size == 1 ? narrow : right), left + right}};
}

void tm_subtract_lowered(tm_context *context, tm_queue queue, const tm_lowering *lowering,
                         tm_matrix c, tm_part part, tm_view a, tm_view b) {
    tm_halving how = lowering->how;
    how.room = lowering->room + (queue == TM_BULK ? lowering->room_bytes[TM_AHEAD] : 0);
    TM_KERNEL(context, queue, mixed, subtract_halves, how, c, part, a, b);
}

void tm_subtract_product(tm_context *context, tm_queue queue, const tm_lowering *lowering,
                         tm_view c, tm_view a, tm_view b) {
    if (lowering && a.cols >= LEAST_RANK && !tm_is_empty(c))
        tm_subtract_lowered(context, queue, lowering, (tm_matrix){.local = c}, TM_ALL, a, b);
    else
        tm_gemm(context, queue, -1, a, b, 1, c);
}
