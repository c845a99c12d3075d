/* A distributed matrix in double precision and in any layout, seen as S = diag(r) op(A) diag(c),
 * whose entries are at most about 1. The scales are powers of two. Its vectors are whole on every
 * rank. All functions but the plan are collective, and ordered on TM_AHEAD. */
#ifndef TM_SCALED_H
#define TM_SCALED_H

#include "kernels/core/context.h"
#include "kernels/dense/mixed_kernels.h"

typedef struct {
    tm_matrix a;
    tm_part part; /* a triangle stands for a Hermitian matrix */
    bool adjoint; /* op(A) is A' */
    const int32_t *global[TM_SIDES];
    double *scales[TM_SIDES]; /* of A's rows and of its columns */
    void *on_host;            /* room for a vector */
    tm_view operand, sums, x[TM_SIDES], y[TM_SIDES];
    void *room; /* the caller's to supply: the device's room_to_multiply */
} tm_scaled;

tm_scaled tm_scaled_plan(tm_context *context, tm_matrix a, tm_part part, bool adjoint,
                         int64_t vectors);

/* Gives a Hermitian matrix a diagonal near 1, and any other rows, then columns, of 1-norm near 1.
 * False if there are no such scales. */
bool tm_find_scales(tm_context *context, const tm_scaled *s);

/* r and c */
static inline tm_scales tm_scales_of(const tm_scaled *s, int side) {
    return (tm_scales){s->scales[side != s->adjoint], NULL};
}

/* Rounds a part of a block of diag(r) A diag(c), which for op(A) = A' is the adjoint of S, into an
 * array of the block's layout. */
void tm_scaled_copy(tm_context *context, const tm_scaled *s, tm_range rows, tm_range cols,
                    tm_part part, tm_view to);

/* Y = S X, and abs(S) abs(X) unless `magnitudes` is empty. */
void tm_scaled_product(tm_context *context, const tm_scaled *s, tm_view x, tm_view y,
                       tm_view magnitudes);

/* to = diag(rows) from diag(cols), in `to`'s precision. Not collective. */
void tm_rescale(tm_context *context, tm_view to, tm_view from, tm_scales rows, tm_scales cols);

static const tm_scales tm_unscaled = {NULL, NULL};

/* The largest that is at most x, which is positive and normal. */
static inline double tm_power_of_two_below(double x) {
    union {
        double number;
        uint64_t bits;
    } power = {x};
    power.bits &= UINT64_C(0x7FF) << 52;
    return power.number;
}

/* An array without padding, which can travel. */
static inline tm_view tm_take_tight(tm_context *context, tilemark_type type, int64_t rows,
                                    int64_t cols) {
    return tm_view_of(tm_take(context, TM_DEVICE_MEMORY, rows * cols, tm_type_size(type)), type,
                      rows, cols, rows);
}

#endif
