/* The device's operations as algorithms call them: on any views, empty ones too, and traced. */
#ifndef TM_OPS_H
#define TM_OPS_H

#include "kernels/core/context.h"

/* Runs one of the device's fused kernels as a span of the trace:
 *     TM_KERNEL(context, TM_BULK, cholesky, update_lower, c, left, right); */
#define TM_KERNEL(context, queue, table, kernel, ...)                                              \
    do {                                                                                           \
        if (tm_is_cut_off(context))                                                                \
            break;                                                                                 \
        int kernel_span = tm_trace_begin(context, queue, #kernel);                                 \
        (context)->device->ops->table->kernel((context)->device, queue, __VA_ARGS__);              \
        tm_trace_end(context, kernel_span);                                                        \
    } while (0)

void tm_after(tm_context *context, tm_queue waiter, tm_queue other);
/* Each queue waits for what the other holds now. */
void tm_join(tm_context *context);
/* The host waits for the queue. */
void tm_finish(tm_context *context, tm_queue queue);

void tm_move(tm_context *context, tm_queue queue, void *to, const void *from, int64_t bytes);

/* Sets a part of A, as LAPACK's laset does. */
void tm_fill(tm_context *context, tm_queue queue, tm_view a, tm_part part, double off_diagonal,
             double diagonal);
void tm_zero(tm_context *context, tm_queue queue, tm_view a);

void tm_copy(tm_context *context, tm_queue queue, tm_view to, tm_view from, tm_part part);
void tm_copy_selected(tm_context *context, tm_queue queue, tm_selection to, tm_selection from);
void tm_add_selected(tm_context *context, tm_queue queue, tm_selection to, tm_selection from);

/* C = alpha A B + beta C */
void tm_gemm(tm_context *context, tm_queue queue, double alpha, tm_view a, tm_view b, double beta,
             tm_view c);

/* B = inverse(T) B, where T is a triangle of the view. B inverse(T') is the same on B's adjoint. */
void tm_trsm(tm_context *context, tm_queue queue, tm_view t, tm_part part, bool unit, tm_view b);

#endif
