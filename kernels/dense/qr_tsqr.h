/* Householder QR of a tall panel whose rows are spread over ranks: slow, but safe for any input. */
#ifndef TM_QR_TSQR_H
#define TM_QR_TSQR_H

#include "kernels/dense/qr_reflectors.h"

typedef struct {
    int64_t piece;   /* the most rows that are factored at once */
    void *triangles; /* the R of each piece and each child, one below the other */
    void *block, *tau;
    tm_view scratch;
} tm_tsqr;

tm_tsqr tm_tsqr_plan(tm_context *context, tilemark_type type, tm_axis rows, int64_t widest);

/* Overwrites X with Q, where X = Q R. The owner of the first row gets R, with its zeros, in `r`,
 * which is from tm_by_columns and is overwritten on every rank. `spare` has the shape of X's local
 * part. Collective over x.rows.scope, on TM_AHEAD. */
void tm_tsqr_run(tm_context *context, const tm_tsqr *plan, tm_matrix x, tm_view r, tm_view spare);

#endif
