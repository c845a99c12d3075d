/* The two-stage eigensolver: dense to band to tridiagonal, and the eigenvectors all the way back.
 */
#ifndef TM_EIG_STAGES_H
#define TM_EIG_STAGES_H

#include "kernels/dense/band.h"
#include "kernels/dense/chase.h"
#include "kernels/dense/qr.h"
#include "kernels/dense/tridiagonal.h"
#include "kernels/dist/operand.h"

typedef struct {
    tm_matrix c; /* for the caller to fill: a lower triangle, with zeros above */
    /* For a generalized problem: laid out as C, and the caller's until tm_eig_stages_solve. */
    tm_matrix spare[2];
    tm_matrix y; /* receives the vectors */
    tm_band band;
    tm_chase chase;
    tm_tridiagonal tridiagonal;
    /* The vectors' way from there. Each rank has whole columns for the chase's reflectors. */
    tm_operand to_columns, to_grid;
    tm_matrix by_columns;
    tm_qr_product product;
} tm_eig_stages;

/* C is dealt out over the same ranks as A, in tiles of its own. */
tm_eig_stages tm_eig_stages_plan(tm_context *context, tm_matrix a, int64_t nev, bool generalized);

/* Both are collective, and have finished when they return. After the first, C's upper triangle and
 * diagonal are the caller's; after the second, the eigenvalues are in tridiagonal.w. */
void tm_eig_stages_reduce(tm_context *context, const tm_eig_stages *plan, double *clock);
void tm_eig_stages_solve(tm_context *context, const tm_eig_stages *plan, double *clock);

/* Waits for the device, and books the time since *clock to a stage. */
void tm_end_stage(tm_context *context, tilemark_stage stage, double *clock);

#endif
