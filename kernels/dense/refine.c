/* One loop is both flexible CG and flexible GMRES (in the form called GCR). A step solves with the
 * factors for a direction z, makes q = S z orthogonal to the last few test vectors, and takes the
 * best multiple of z. The test vector is z itself if S is Hermitian, and otherwise q.
 *
 * A random vector, the probe, is solved for beside B. Its residual falls only if S is not singular,
 * and under CG only if S is definite, which B alone could hide. */
#include "kernels/dense/refine.h"

#include "kernels/core/number.h"
#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

#include <math.h>

enum { KEPT_DIRECTIONS = 8, STEPS_TO_JUDGE = 3 };

/* The backward error to aim for. The true residual may show a little more: its own rounding. */
static const double aim = 4 * 0x1p-53, allowance = 1.5;

/* About the chance that the probe has too little of a null vector in it to show it. */
static const double probe_risk = 1e-5;

tm_refinement tm_refinement_plan(tm_context *context, const tm_scaled *scaled, tm_matrix b,
                                 bool conjugate) {
    tilemark_type type = b.local.type;
    int64_t n = b.rows.size;
    int64_t vectors = b.cols.size + 1;
    tm_refinement r = {.scaled = scaled, .b = b, .conjugate = conjugate && tm_is_complex(type)};
    r.b_global[TM_BY_ROWS] = tm_global_indices_plan(context, b.rows);
    r.b_global[TM_BY_COLS] = tm_global_indices_plan(context, b.cols);
    r.minus_b = tm_take_tight(context, type, n, vectors);
    r.magnitudes = tm_take_view(context, type, n, vectors);
    r.products = tm_take_tight(context, type, KEPT_DIRECTIONS, 1);
    r.state = tm_take_view(context, type, 2 * n, vectors);
    r.directions = tm_take_view(context, type, 2 * n, KEPT_DIRECTIONS * vectors);
    r.numbers = tm_take(context, TM_HOST_MEMORY, 1, sizeof *r.numbers);
    return r;
}

static tm_view top(tm_view stacked) {
    return tm_rows(stacked, 0, stacked.rows / 2);
}

static tm_view bottom(tm_view stacked) {
    return tm_rows(stacked, stacked.rows / 2, stacked.rows);
}

static tm_view column(tm_view a, int64_t j) {
    return tm_cols(a, j, j + 1);
}

static tm_view test_vectors(const tm_refinement *r, tm_view directions) {
    return r->scaled->part == TM_ALL ? bottom(directions) : top(directions);
}

static void measure(tm_context *context, const tm_refinement *r, tm_view v, tm_norms *norms) {
    TM_KERNEL(context, TM_AHEAD, mixed, norms, v, tm_unscaled, norms->in[0]);
    TM_KERNEL(context, TM_AHEAD, mixed, norms, v, tm_scales_of(r->scaled, TM_BY_ROWS),
              norms->in[1]);
}

/* Gives every rank the numbers of rank 0. */
static void await_numbers(tm_context *context, const tm_refinement *r) {
    tm_finish(context, TM_AHEAD);
    tm_host_broadcast(context, TM_GRID, 0, r->numbers, sizeof *r->numbers);
}

static tm_selection my_part_of_b(const tm_refinement *r, tm_view whole) {
    return tm_select(whole, (tm_list){{r->b_global[TM_BY_ROWS], 0}, r->b.local.rows},
                     (tm_list){{r->b_global[TM_BY_COLS], 0}, r->b.local.cols});
}

static void make_probe(tm_context *context, const tm_refinement *r, tm_view probe) {
    double *numbers = r->scaled->on_host;
    int64_t bytes = probe.rows * tm_type_size(probe.type);
    for (int64_t k = 0; k < bytes / (int64_t)sizeof *numbers; k++)
        numbers[k] = tm_noise(k);
    tm_move(context, TM_AHEAD, probe.data, numbers, bytes);
}

bool tm_refinement_load(tm_context *context, const tm_refinement *r) {
    tm_refinement_numbers *numbers = r->numbers;
    tm_scales rows = tm_scales_of(r->scaled, TM_BY_ROWS);
    tm_view b = tm_cols(r->minus_b, 0, r->b.cols.size);
    tm_view trial = tm_cols(r->magnitudes, 0, b.cols);
    tm_zero(context, TM_AHEAD, b);
    tm_copy_selected(context, TM_AHEAD, my_part_of_b(r, b), tm_whole(r->b.local));
    tm_sum(context, TM_GRID, b);
    if (r->conjugate)
        TM_KERNEL(context, TM_AHEAD, lu, conjugate, b);
    tm_rescale(context, trial, b, rows, tm_unscaled);
    TM_KERNEL(context, TM_AHEAD, mixed, norms, trial, tm_unscaled, numbers->b.in[0]);
    TM_KERNEL(context, TM_AHEAD, mixed, norms, b, tm_unscaled, numbers->b.in[1]);
    await_numbers(context, r);
    for (int64_t j = 0; j < b.cols; j++) { /* each gets a norm near 1, which suits single too */
        double norm = numbers->b.in[1][j] == 0 ? 1 : numbers->b.in[0][j];
        if (!isnormal(norm))
            return false;
        numbers->b_scales[j] = tm_power_of_two_below(norm);
        numbers->factors[j] = -1 / numbers->b_scales[j];
    }
    tm_rescale(context, b, b, rows, (tm_scales){numbers->factors});
    make_probe(context, r, column(r->minus_b, b.cols));
    measure(context, r, r->minus_b, &numbers->b);
    return true;
}

static void store(tm_context *context, const tm_refinement *r) {
    tm_view x = tm_cols(top(r->state), 0, r->b.cols.size);
    tm_rescale(context, x, x, tm_scales_of(r->scaled, TM_BY_COLS),
               (tm_scales){r->numbers->b_scales});
    if (r->conjugate)
        TM_KERNEL(context, TM_AHEAD, lu, conjugate, x);
    tm_copy_selected(context, TM_AHEAD, tm_whole(r->b.local), my_part_of_b(r, x));
}

/* A vector's error over its aim. A right-hand side must meet that in both systems: the caller's is
 * what a check measures, and the scaled one keeps the small rows of a graded matrix accurate. */
static double excess_of(const tm_refinement *r, int64_t j) {
    const tm_refinement_numbers *numbers = r->numbers;
    double excess = 0;
    if (j == r->b.cols.size) {
        excess = numbers->residual.in[0][j] / numbers->b.in[0][j] * sqrt((double)r->b.rows.size);
        return isnan(excess) ? INFINITY : excess / probe_risk;
    }
    for (int system = 0; system < 2 && numbers->b.in[0][j] != 0; system++) {
        double size = numbers->magnitudes.in[system][j] + numbers->b.in[system][j];
        double error = numbers->residual.in[system][j] / size;
        excess = isnormal(size) && !isnan(error) ? fmax(excess, error / aim) : INFINITY;
    }
    return excess;
}

static double worst_excess(tm_context *context, const tm_refinement *r) {
    measure(context, r, bottom(r->state), &r->numbers->residual);
    await_numbers(context, r);
    double worst = 0;
    for (int64_t j = 0; j < r->state.cols; j++)
        worst = fmax(worst, excess_of(r, j));
    return worst;
}

/* Y = S X, and the norms of abs(S) abs(X). */
static void multiply_and_weigh(tm_context *context, const tm_refinement *r, tm_view x, tm_view y) {
    tm_scaled_product(context, r->scaled, x, y, r->magnitudes);
    measure(context, r, r->magnitudes, &r->numbers->magnitudes);
}

/* Replaces the residual that the steps have kept up to date. */
static double true_excess(tm_context *context, const tm_refinement *r) {
    multiply_and_weigh(context, r, top(r->state), bottom(r->state));
    tm_add_selected(context, TM_AHEAD, tm_whole(bottom(r->state)), tm_whole(r->minus_b));
    return worst_excess(context, r);
}

/* Subtracts from vector j of `stacked` those multiples of its directions in `slots` that leave its
 * bottom half orthogonal to their test vectors. */
static void project(tm_context *context, const tm_refinement *r, tm_view stacked, int64_t j,
                    tm_range slots) {
    if (tm_length(slots) == 0)
        return;
    tm_view own = column(r->directions, slots.first * stacked.cols + j);
    own.cols = tm_length(slots);
    own.ld *= stacked.cols;
    tm_view multiples = tm_rows(r->products, 0, own.cols);
    tm_view v = column(stacked, j);
    tm_view repeated = bottom(v);
    repeated.ld = 0;
    TM_KERNEL(context, TM_AHEAD, mixed, dots, test_vectors(r, own), repeated, multiples.data);
    tm_gemm(context, TM_AHEAD, -1, own, multiples, 1, v);
}

/* Scales each direction so that its test vector times q is 1, or to zero if nothing is left to
 * solve for but rounding errors. Otherwise, false if that product is negative. */
static bool normalize(tm_context *context, const tm_refinement *r, tm_view direction) {
    tm_refinement_numbers *numbers = r->numbers;
    TM_KERNEL(context, TM_AHEAD, mixed, dots, test_vectors(r, direction), bottom(direction),
              numbers->products);
    await_numbers(context, r);
    for (int64_t j = 0; j < direction.cols; j++) {
        double product = numbers->products[tm_is_complex(direction.type) ? 2 * j : j];
        if (product < 0 && excess_of(r, j) > 1)
            return false;
        numbers->factors[j] = product <= 0 ? 0 : 1 / sqrt(product);
    }
    tm_rescale(context, direction, direction, tm_unscaled, (tm_scales){numbers->factors});
    return true;
}

/* `turn` counts the steps since the residual was last a true one. */
static bool take_step(tm_context *context, const tm_refinement *r, const tm_low_factors *factors,
                      int64_t turn, bool is_first) {
    int64_t vectors = r->state.cols;
    int64_t slot = turn % KEPT_DIRECTIONS;
    int64_t kept = tm_min(turn + 1, KEPT_DIRECTIONS);
    tm_view direction = tm_cols(r->directions, slot * vectors, (slot + 1) * vectors);
    tm_low_solve(context, factors, bottom(r->state), top(direction));
    if (is_first) /* Z is a first guess at the size of X */
        multiply_and_weigh(context, r, top(direction), bottom(direction));
    else
        tm_scaled_product(context, r->scaled, top(direction), bottom(direction), (tm_view){0});
    for (int64_t j = 0; j < vectors; j++) {
        project(context, r, direction, j, tm_span(slot + 1, kept));
        project(context, r, direction, j, tm_span(0, slot));
    }
    if (!normalize(context, r, direction))
        return false;
    /* Along the older directions too: no new one could remove what rounding has left there. */
    for (int64_t j = 0; j < vectors; j++)
        project(context, r, r->state, j, tm_span(0, kept));
    return true;
}

/* How many more steps the excess needs, if it goes on falling as it has since the first. */
static double steps_to_come(double first, double now, int64_t steps) {
    if (isinf(now))
        return INFINITY;
    if (steps < STEPS_TO_JUDGE)
        return 0;
    return now < first ? (double)(steps - 1) * log(now) / log(first / now) : INFINITY;
}

tm_progress tm_refine(tm_context *context, const tm_refinement *r, const tm_low_factors *factors,
                      double patience) {
    tm_zero(context, TM_AHEAD, top(r->state));
    tm_copy(context, TM_AHEAD, bottom(r->state), r->minus_b, TM_ALL);
    r->numbers->residual = r->numbers->b;
    double first = 0;
    double last_true = INFINITY;
    for (int64_t steps = 1, turn = 0; (double)steps <= 2 * patience; steps++) {
        context->report.steps++;
        if (!take_step(context, r, factors, turn++, steps == 1))
            return TM_INDEFINITE;
        double excess = worst_excess(context, r);
        first = steps == 1 ? excess : first;
        if (excess > 1) {
            if (steps_to_come(first, excess, steps) > patience)
                break;
            continue;
        }
        excess = true_excess(context, r);
        if (excess <= allowance) {
            store(context, r);
            return TM_CONVERGED;
        }
        if (excess >= last_true / 2)
            break;
        first = fmax(first, last_true = excess);
        turn = 0;
    }
    return TM_TOO_SLOW;
}
