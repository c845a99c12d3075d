/* Chooses how a triangular solve is done, and in which layout. */
#include "kernels/dense/triangular.h"

#include "kernels/core/ops.h"

enum { FEW_VECTORS = 64, WIDEST_BESIDE_VECTORS = 1024 };

tm_sweep tm_sweep_start(tm_matrix a, tm_triangle triangle) {
    return (tm_sweep){.t = triangle.adjoint ? tm_matrix_adjoint(a) : a,
                      .part = triangle.adjoint ? tm_mirror(triangle.part) : triangle.part,
                      .rest = tm_span(0, a.rows.size)};
}

tm_sweep tm_sweep_next(tm_sweep sweep, int64_t widest, bool one_owner) {
    tm_range rest = sweep.rest;
    int64_t width = tm_min(widest, tm_length(rest));
    if (sweep.part == TM_LOWER) {
        sweep.block = one_owner ? tm_first_block(sweep.t, rest, width)
                                : tm_span(rest.first, rest.first + width);
        sweep.rest.first = sweep.block.end;
    } else {
        sweep.block =
            one_owner ? tm_last_block(sweep.t, rest, width) : tm_span(rest.end - width, rest.end);
        sweep.rest.end = sweep.block.first;
    }
    return sweep;
}

tm_solve tm_solve_plan(tm_context *context, tm_matrix a, tm_part stored, tm_matrix b) {
    int64_t n = a.rows.size;
    bool alone = context->grid.size == 1;
    bool few = b.cols.size <= FEW_VECTORS;
    int64_t preferred = tm_on_gpu(context) ? 512 : few ? 64 : 256;
    int64_t tile = tm_work_tile(context, a, tm_max(preferred / 4, 32), alone ? n : preferred);
    tm_solve plan = {.a = {.work = a}, .b = {.work = b}, .stored = stored, .width = tile};
    if ((alone && tile >= n) || n == 0 || b.cols.size == 0) {
        plan.method = TM_SOLVE_ON_DEVICE;
    } else if (few) {
        plan.method = TM_SOLVE_VECTORS;
        plan.width = tm_min(tile, WIDEST_BESIDE_VECTORS);
        plan.vectors = tm_vector_solve_plan(context, &plan);
    } else {
        plan.method = TM_SOLVE_PANELS;
        plan.a = tm_operand_in_tiles(context, a, tile);
        plan.b = tm_operand_plan(context, b, plan.a.work.rows, b.cols);
        plan.width = tm_panel_width(context, n, tile);
        plan.panels = tm_panel_solve_plan(context, &plan);
    }
    return plan;
}

void tm_solve_run(tm_context *context, const tm_solve *plan, const tm_triangle *triangles,
                  int count) {
    tm_operand_load(context, &plan->a, plan->stored);
    tm_operand_load(context, &plan->b, TM_ALL);
    for (int k = 0; k < count; k++) {
        if (plan->method == TM_SOLVE_VECTORS) {
            tm_vector_solve_run(context, plan, triangles[k]);
        } else if (plan->method == TM_SOLVE_PANELS) {
            tm_panel_solve_run(context, plan, triangles[k]);
        } else { /* the whole triangle is one diagonal block */
            tm_sweep whole = tm_sweep_start(plan->a.work, triangles[k]);
            tm_trsm(context, TM_AHEAD, whole.t.local, whole.part, triangles[k].unit,
                    plan->b.work.local);
        }
    }
    tm_operand_store(context, &plan->b, TM_ALL);
}
