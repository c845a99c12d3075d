/* The updates of a factorization in single precision, made on half-precision tensor cores. */
#ifndef TM_LOWERING_H
#define TM_LOWERING_H

#include "kernels/core/context.h"
#include "kernels/dense/mixed_kernels.h"

typedef struct {
    tm_halving how; /* but for its room */
    int64_t room_bytes[TM_QUEUES];
    char *room; /* of both queues; it holds nothing between products */
} tm_lowering;

/* The widest panel of A, up to a tile, that keeps the panels and the room within the memory that a
 * mixed-precision solve may take, of which a share `taken` of the matrix in double is gone. */
int64_t tm_lowered_width(const tm_context *context, tm_matrix a, int64_t tile, bool split,
                         double taken);

/* A is workspace, whose padding may be overwritten. The caller then supplies the room. */
tm_lowering tm_lowering_plan(const tm_context *context, tm_matrix a, int64_t width, tm_halving how);

/* C -= A B. With TM_LOWER, entries above C's diagonal may change too. */
void tm_subtract_lowered(tm_context *context, tm_queue queue, const tm_lowering *lowering,
                         tm_matrix c, tm_part part, tm_view a, tm_view b);

/* C -= A B, in the operands' own precision if `lowering` is NULL. */
void tm_subtract_product(tm_context *context, tm_queue queue, const tm_lowering *lowering,
                         tm_view c, tm_view a, tm_view b);

#endif
