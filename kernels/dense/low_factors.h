/* The factors of a scaled matrix in single precision, by the library's own Cholesky or LU, as a
 * preconditioner. All functions but the plan are collective, and ordered on TM_AHEAD. */
#ifndef TM_LOW_FACTORS_H
#define TM_LOW_FACTORS_H

#include "kernels/dense/cholesky.h"
#include "kernels/dense/lu.h"
#include "kernels/dense/scaled.h"
#include "kernels/dense/triangular.h"

/* Of the operands of the updates. */
typedef enum { TM_HALF, TM_SPLIT, TM_SINGLE } tm_precision;

enum { TM_ROUNDED_SLABS = 16 };

typedef struct {
    const tm_scaled *scaled;
    tm_matrix copy; /* in the working layout */
    /* If that is not the caller's, each slab of columns is rounded in that, and then moved. */
    bool moved;
    tm_operand slab[TM_ROUNDED_SLABS];
    tm_lowering lowering;
    tm_cholesky cholesky; /* one of these two is planned */
    tm_lu lu;
    tm_view vectors;
    tm_solve solve;
} tm_low_factors;

/* For factorizations up to the precision `finest`. It also gives `scaled` its room, which is the
 * same as theirs. */
void tm_low_factors_plan(tm_context *context, tm_low_factors *f, tm_scaled *scaled,
                         tm_precision finest);

/* Once the scales are found. It has finished when it returns, and returns LAPACK's info. */
int64_t tm_low_factor(tm_context *context, tm_low_factors *f, tm_precision precision);

/* Z = inverse(S) R, roughly. */
void tm_low_solve(tm_context *context, const tm_low_factors *f, tm_view r, tm_view z);

#endif
