#include "kernels/dense/eig_standard.h"

#include "kernels/core/ops.h"
#include "kernels/dense/eig_passes.h"
#include "kernels/dist/collectives.h"

#include <math.h>

tm_standard tm_standard_plan(tm_context *context, tm_matrix a, const tm_matrix *b, tm_matrix c,
                             const tm_matrix spare[2]) {
    tm_standard plan = {.a = tm_operand_copy_plan(context, a, c), .generalized = b != NULL};
    plan.largest = tm_take(context, TM_HOST_MEMORY, c.local.cols, sizeof *plan.largest);
    if (!b)
        return plan;
    tm_matrix l = spare[1];
    plan.b = tm_operand_copy_plan(context, *b, l);
    plan.mirror_of_c = tm_operand_copy_plan(context, tm_matrix_adjoint(c), spare[0]);
    tm_begin_stage_scratch(context);
    plan.cholesky = tm_cholesky_plan(
        context, l, TM_LOWER, context->grid.size == 1 ? tm_cholesky_tile(context, l) : l.cols.tile);
    tm_end_stage_scratch(context);
    tm_begin_stage_scratch(context);
    plan.reduction = tm_solve_plan(context, l, TM_LOWER, spare[0]);
    tm_end_stage_scratch(context);
    return plan;
}

void tm_standard_plan_way_back(tm_context *context, tm_standard *plan, tm_matrix u, tm_matrix y) {
    plan->goes_back = true;
    plan->u = u;
    plan->mirror_of_l =
        tm_operand_copy_plan(context, tm_matrix_adjoint(plan->b.work), plan->mirror_of_c.work);
    tm_begin_stage_scratch(context);
    plan->way_back = tm_solve_plan(context, u, TM_UPPER, y);
    tm_end_stage_scratch(context);
}

/* The exponent of the lower triangle's largest entry, within the range that a factor can undo.
 * Returns false if an entry is not finite. */
static bool find_exponent(tm_context *context, const tm_standard *plan, tm_matrix a,
                          int *exponent) {
    enum { MOST = 1000, NOT_FINITE = 2 * MOST };
    tm_each_column(context, TM_AHEAD,
                   (tm_eig_columns){TM_EIG_LARGEST, a, .largest = plan->largest});
    tm_finish(context, TM_AHEAD);
    double largest = ldexp(1, -MOST);
    for (int64_t j = 0; j < a.local.cols && a.local.rows > 0; j++)
        largest = fmax(largest, plan->largest[j]);
    int64_t negated = isinf(largest) ? -NOT_FINITE : -tm_min(ilogb(largest), MOST);
    tm_host_minimum(context, &negated, 1);
    *exponent = (int)-negated;
    return *exponent != NOT_FINITE;
}

static bool load(tm_context *context, const tm_standard *plan, const char *name,
                 const tm_operand *operand, int *exponent) {
    tm_operand_load(context, operand, TM_LOWER);
    return find_exponent(context, plan, operand->work, exponent) ||
           tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT, "%s has an entry that is not finite",
                   name);
}

static void scale(tm_context *context, tm_matrix a, int exponent, double of_diagonal) {
    double factor = ldexp(1, exponent);
    tm_each_column(context, TM_AHEAD,
                   (tm_eig_columns){TM_EIG_SCALE, a, .factor = factor,
                                    .diagonal_factor = factor * of_diagonal});
}

static bool factor_b(tm_context *context, const tm_standard *plan) {
    tm_cholesky_run(context, &plan->cholesky);
    int64_t first = tm_take_info(context);
    if (first != 0)
        *context->info = plan->b.work.rows.size + first;
    return first == 0;
}

/* C = L \ (L \ A)', from A's lower triangle with half its diagonal. */
static void reduce(tm_context *context, const tm_standard *plan) {
    tm_view c = plan->a.work.local;
    tm_view spare = plan->mirror_of_c.work.local;
    tm_triangle l = {TM_LOWER, false, false};
    tm_operand_load(context, &plan->mirror_of_c, TM_ALL);
    tm_add_selected(context, TM_AHEAD, tm_whole(spare), tm_whole(c));
    tm_solve_run(context, &plan->reduction, &l, 1);
    tm_copy(context, TM_AHEAD, c, spare, TM_ALL);
    tm_operand_load(context, &plan->mirror_of_c, TM_ALL);
    tm_solve_run(context, &plan->reduction, &l, 1);
    tm_copy(context, TM_AHEAD, c, spare, TM_ALL);
}

bool tm_standard_run(tm_context *context, const tm_standard *plan, int *exponent) {
    tm_matrix c = plan->a.work;
    int of_c = 0;
    *exponent = 0;
    if (!load(context, plan, "A", &plan->a, &of_c))
        return false;
    if (plan->generalized) {
        int of_b = 0;
        if (!load(context, plan, "B", &plan->b, &of_b) || !factor_b(context, plan))
            return false;
        /* With A near L in size, nothing on the way overflows or underflows. */
        *exponent = (int)tm_max(-1000, tm_min(of_c - of_b / 2, 1000));
        scale(context, c, -*exponent, 0.5);
        reduce(context, plan);
        if (!find_exponent(context, plan, c, &of_c)) { /* B is all but singular */
            *context->info = 1;
            return false;
        }
    }
    scale(context, c, -of_c, 1);
    *exponent += of_c;
    return true;
}

void tm_standard_keep_factor(tm_context *context, const tm_standard *plan) {
    if (!plan->goes_back)
        return;
    tm_matrix mirrored = plan->mirror_of_l.work;
    tm_operand_load(context, &plan->mirror_of_l, TM_UPPER);
    if (mirrored.local.data != plan->u.local.data)
        tm_each_column(context, TM_AHEAD, (tm_eig_columns){TM_EIG_UPPER, mirrored, plan->u.local});
}

void tm_standard_go_back(tm_context *context, const tm_standard *plan) {
    if (plan->goes_back)
        tm_solve_run(context, &plan->way_back, &(tm_triangle){TM_UPPER, false, false}, 1);
}
