#include "kernels/dense/eig_library.h"

#include "kernels/core/number.h"
#include "kernels/core/ops.h"
#include "kernels/dense/eig_kernels.h"
#include "kernels/dist/route.h"

bool tm_eig_library_is_faster(const tm_context *context, tilemark_type type, int64_t n) {
    if (context->grid.size > 1 || context->settings.work_tile != TILEMARK_TILE_AUTO)
        return false;
    if (tm_on_gpu(context))
        return n < (tm_is_complex(type) ? 448 : 320);
    /* LAPACK is a little faster up to about 1000, but its error can reach n u / 2. */
    return n < 384;
}

void tm_eig_library_plan(tm_context *context, tm_eig_library *plan, tm_view c, int64_t nev) {
    tm_device *device = context->device;
    plan->w = tm_take(context, TM_DEVICE_MEMORY, c.rows, sizeof(double));
    plan->w_on_host = tm_take(context, TM_HOST_MEMORY, c.rows, sizeof(double));
    plan->order = tm_take(context, TM_DEVICE_MEMORY, nev, sizeof *plan->order);
    plan->order_on_host = tm_take(context, TM_HOST_MEMORY, c.rows, sizeof *plan->order);
    if (context->workspace.measuring)
        plan->scratch_bytes = tm_max(device->ops->eig->library_scratch_bytes(device, c, nev > 0),
                                     c.rows * nev * tm_type_size(c.type));
    plan->scratch = tm_take(context, TM_DEVICE_MEMORY, plan->scratch_bytes, 1);
    context->report.handed_to = device->ops->eig->library;
}

/* By insertion, since few are out of place. Returns whether any was. */
static bool sort(tm_view w, int32_t *order) {
    bool moved = false;
    for (int32_t next = 0; next < w.rows; next++) {
        double value = tm_get_real(w, next);
        int32_t k = next;
        for (; k > 0 && tm_get_real(w, k - 1) > value; k--) {
            tm_put_real(w, k, tm_get_real(w, k - 1));
            order[k] = order[k - 1];
        }
        tm_put_real(w, k, value);
        order[k] = next;
        moved |= k != next;
    }
    return moved;
}

tm_view tm_eig_library_run(tm_context *context, const tm_eig_library *plan, tm_view c,
                           int64_t nev) {
    tm_view w = tm_view_of(plan->w_on_host, tm_real_type(c.type), c.rows, 1, c.rows);
    TM_KERNEL(context, TM_AHEAD, eig, library_solve, c, nev > 0, plan->w, plan->scratch,
              plan->scratch_bytes, context->info);
    tm_move(context, TM_AHEAD, w.data, plan->w, w.rows * tm_type_size(w.type));
    tm_finish(context, TM_AHEAD);
    /* cuSOLVER 12.0 leaves the eigenvalues of a tight cluster out of order. */
    if (sort(w, plan->order_on_host)) {
        tm_view sorted = tm_view_of(plan->scratch, c.type, c.rows, nev, c.rows);
        tm_move(context, TM_AHEAD, plan->order, plan->order_on_host,
                nev * (int64_t)sizeof *plan->order);
        tm_copy_selected(context, TM_AHEAD, tm_whole(sorted),
                         tm_select(c, tm_every(c.rows), (tm_list){{plan->order, 0}, nev}));
        tm_copy(context, TM_AHEAD, tm_cols(c, 0, nev), sorted, TM_ALL);
    }
    return w;
}
