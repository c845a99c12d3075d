#include "kernels/dense/scaled.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/route.h"

#include <math.h>

tm_scaled tm_scaled_plan(tm_context *context, tm_matrix a, tm_part part, bool adjoint,
                         int64_t vectors) {
    tilemark_type type = a.local.type;
    int64_t n = a.rows.size;
    tm_scaled s = {.a = a, .part = part, .adjoint = adjoint};
    for (int side = 0; side < TM_SIDES; side++) {
        tm_axis axis = side == TM_BY_ROWS ? a.rows : a.cols;
        s.global[side] = tm_global_indices_plan(context, axis);
        s.scales[side] = part != TM_ALL && side == TM_BY_COLS
                             ? s.scales[TM_BY_ROWS]
                             : tm_take(context, TM_DEVICE_MEMORY, n, sizeof(double));
        s.x[side] = tm_take_view(context, type, tm_local_size(axis), vectors);
        s.y[side] = tm_take_view(context, type, tm_local_size(axis), 2 * vectors);
    }
    s.on_host = tm_take(context, TM_HOST_MEMORY, n, tm_type_size(type));
    s.operand = tm_take_tight(context, type, n, vectors);
    s.sums = tm_take_tight(context, type, n, 2 * vectors);
    return s;
}

void tm_rescale(tm_context *context, tm_view to, tm_view from, tm_scales rows, tm_scales cols) {
    TM_KERNEL(context, TM_AHEAD, mixed, rescale, to, (tm_matrix){.local = from}, TM_ALL, rows,
              cols);
}

void tm_scaled_copy(tm_context *context, const tm_scaled *s, tm_range rows, tm_range cols,
                    tm_part part, tm_view to) {
    if (!tm_is_empty(to))
        TM_KERNEL(context, TM_AHEAD, mixed, rescale, to, tm_submatrix(s->a, rows, cols), part,
                  (tm_scales){s->scales[TM_BY_ROWS],
                              s->global[TM_BY_ROWS] + tm_local(s->a.rows, rows.first)},
                  (tm_scales){s->scales[TM_BY_COLS],
                              s->global[TM_BY_COLS] + tm_local(s->a.cols, cols.first)});
}

static tm_selection mine_of(const tm_scaled *s, int side, tm_view whole) {
    return tm_select(whole, (tm_list){{s->global[side], 0}, s->x[side].rows}, tm_every(whole.cols));
}

/* Multiplies the first vectors of s->operand as `p` asks, and returns the sum of both sides. */
static tm_view multiply(tm_context *context, const tm_scaled *s, tm_vector_product p,
                        int64_t vectors) {
    tm_view sums = tm_cols(s->sums, 0, (p.magnitudes ? 2 : 1) * vectors);
    p.a = s->a;
    p.part = s->part;
    p.room = s->room;
    tm_zero(context, TM_AHEAD, sums);
    if (!tm_is_empty(p.a.local)) {
        for (int side = 0; side < TM_SIDES; side++) {
            p.x[side] = tm_cols(s->x[side], 0, vectors);
            p.y[side] = tm_cols(s->y[side], 0, sums.cols);
            tm_copy_selected(context, TM_AHEAD, tm_whole(p.x[side]),
                             mine_of(s, side, tm_cols(s->operand, 0, vectors)));
        }
        TM_KERNEL(context, TM_AHEAD, mixed, multiply, &p);
        for (int side = 0; side < TM_SIDES; side++)
            tm_add_selected(context, TM_AHEAD, mine_of(s, side, sums), tm_whole(p.y[side]));
    }
    tm_sum(context, TM_GRID, sums);
    return sums;
}

void tm_scaled_product(tm_context *context, const tm_scaled *s, tm_view x, tm_view y,
                       tm_view magnitudes) {
    bool hermitian = s->part != TM_ALL;
    tm_vector_product p = {.wanted = {hermitian || !s->adjoint, hermitian || s->adjoint},
                           .magnitudes = !tm_is_empty(magnitudes)};
    tm_scales rows = tm_scales_of(s, TM_BY_ROWS);
    tm_rescale(context, s->operand, x, tm_scales_of(s, TM_BY_COLS), tm_unscaled);
    tm_view sums = multiply(context, s, p, x.cols);
    tm_rescale(context, y, tm_cols(sums, 0, x.cols), rows, tm_unscaled);
    if (p.magnitudes)
        tm_rescale(context, magnitudes, tm_cols(sums, x.cols, sums.cols), rows, tm_unscaled);
}

/* The scales of one side, from the size of each row or column. Rank 0's sizes count. */
static bool invert_sizes(tm_context *context, const tm_scaled *s, int side, tm_view sizes) {
    int64_t reals = tm_is_complex(sizes.type) ? 2 : 1;
    int64_t bytes = sizes.rows * tm_type_size(sizes.type);
    double *numbers = s->on_host;
    tm_move(context, TM_AHEAD, numbers, sizes.data, bytes);
    tm_finish(context, TM_AHEAD);
    tm_host_broadcast(context, TM_GRID, 0, numbers, bytes);
    for (int64_t k = 0; k < sizes.rows; k++) {
        double size = numbers[k * reals];
        if (!(size > 0 && isnormal(size)))
            return false;
        numbers[k] = 1 / tm_power_of_two_below(s->part == TM_ALL ? size : sqrt(size));
    }
    tm_move(context, TM_AHEAD, s->scales[side], numbers, sizes.rows * (int64_t)sizeof *numbers);
    return true;
}

bool tm_find_scales(tm_context *context, const tm_scaled *s) {
    tm_view ones = tm_cols(s->operand, 0, 1);
    tm_fill(context, TM_AHEAD, ones, TM_ALL, 1, 1);
    if (s->part != TM_ALL) /* with neither side wanted, the product is the diagonal */
        return invert_sizes(context, s, TM_BY_ROWS,
                            multiply(context, s, (tm_vector_product){0}, 1));
    for (int side = 0; side < TM_SIDES; side++) {
        tm_vector_product p = {.magnitudes = true};
        p.wanted[side] = true;
        if (side == TM_BY_COLS)
            tm_rescale(context, ones, ones, (tm_scales){s->scales[TM_BY_ROWS]}, tm_unscaled);
        if (!invert_sizes(context, s, side, tm_cols(multiply(context, s, p, 1), 1, 2)))
            return false;
    }
    return true;
}
