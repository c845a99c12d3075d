/* Stage 2 of the eigensolver: a Hermitian band matrix becomes a real tridiagonal one, B = Q T Q',
 * by chasing bulges. Every rank does all of that, and keeps its share of Q's reflectors. */
#ifndef TM_CHASE_H
#define TM_CHASE_H

#include "kernels/core/context.h"
#include "kernels/dense/chase_kernels.h"

typedef struct {
    int64_t width; /* the subdiagonals of the band */
    /* For the caller to fill, alike on every rank: B(i, j) in row i - j of column j, and zeros in
     * all its other entries. */
    tm_view band;
    tm_chase_share share;
    void *scratch;
    void *received[2]; /* other ranks' batches */
    double *on_host;   /* this rank's T, and rank 0's */
} tm_chase;

/* `vectors` is the same on every rank, and 0 if Q is not needed. */
tm_chase tm_chase_plan(tm_context *context, tilemark_type type, int64_t n, int64_t vectors);

/* Both are collective. They follow what TM_AHEAD holds, and TM_AHEAD follows all of them. */

/* T's diagonal and subdiagonal go to d and e: n doubles each, in device memory. The call fails
 * unless all ranks find the same bits. */
void tm_chase_run(tm_context *context, const tm_chase *plan, double *d, double *e);
/* Z = Q Z, where Z has all n rows of this rank's columns, and may have no columns. */
void tm_chase_apply(tm_context *context, const tm_chase *plan, tm_view z);

#endif
