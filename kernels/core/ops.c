#include "kernels/core/ops.h"

void tm_after(tm_context *context, tm_queue waiter, tm_queue other) {
    context->device->ops->after(context->device, waiter, other);
}

void tm_join(tm_context *context) {
    tm_after(context, TM_BULK, TM_AHEAD);
    tm_after(context, TM_AHEAD, TM_BULK);
}

void tm_finish(tm_context *context, tm_queue queue) {
    tm_links_await(context, queue);
    context->device->ops->finish(context->device, queue);
}

void tm_move(tm_context *context, tm_queue queue, void *to, const void *from, int64_t bytes) {
    if (bytes > 0)
        context->device->ops->move(context->device, queue, to, from, (size_t)bytes);
}

void tm_fill(tm_context *context, tm_queue queue, tm_view a, tm_part part, double off_diagonal,
             double diagonal) {
    if (tm_is_empty(a) || tm_is_cut_off(context))
        return;
    int span = tm_trace_begin(context, queue, "fill");
    context->device->ops->fill(context->device, queue, tm_stored(a),
                               a.adjoint ? tm_mirror(part) : part, off_diagonal, diagonal);
    tm_trace_end(context, span);
}

void tm_zero(tm_context *context, tm_queue queue, tm_view a) {
    tm_fill(context, queue, a, TM_ALL, 0, 0);
}

static void copy(tm_context *context, tm_queue queue, tm_selection to, tm_selection from,
                 tm_part part, bool add) {
    if (tm_is_empty(to.view) || tm_is_cut_off(context))
        return;
    tm_orient_copy(&to, &from, &part);
    int span = tm_trace_begin(context, queue, "copy");
    context->device->ops->copy(context->device, queue, to, from, part, add);
    tm_trace_end(context, span);
}

void tm_copy(tm_context *context, tm_queue queue, tm_view to, tm_view from, tm_part part) {
    copy(context, queue, tm_whole(to), tm_whole(from), part, false);
}

void tm_copy_selected(tm_context *context, tm_queue queue, tm_selection to, tm_selection from) {
    copy(context, queue, to, from, TM_ALL, false);
}

void tm_add_selected(tm_context *context, tm_queue queue, tm_selection to, tm_selection from) {
    copy(context, queue, to, from, TM_ALL, true);
}

void tm_gemm(tm_context *context, tm_queue queue, double alpha, tm_view a, tm_view b, double beta,
             tm_view c) {
    if (tm_is_empty(c) || (a.cols == 0 && beta == 1) || tm_is_cut_off(context))
        return;
    if (a.cols == 0 && beta == 0) {
        tm_zero(context, queue, c);
        return;
    }
    tm_device *device = context->device;
    int span = tm_trace_begin(context, queue, "gemm");
    if (c.adjoint)
        device->ops->gemm(device, queue, alpha, tm_adjoint(b), tm_adjoint(a), beta, tm_adjoint(c));
    else
        device->ops->gemm(device, queue, alpha, a, b, beta, c);
    tm_trace_end(context, span);
}

void tm_trsm(tm_context *context, tm_queue queue, tm_view t, tm_part part, bool unit, tm_view b) {
    if (tm_is_empty(b) || tm_is_cut_off(context))
        return;
    int span = tm_trace_begin(context, queue, "trsm");
    context->device->ops->trsm(context->device, queue, t, part, unit, b);
    tm_trace_end(context, span);
}
