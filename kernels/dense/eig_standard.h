/* The eigensolver's own copy of the problem: a standard one, C y = w y, whose largest entry is near
 * 1. For A z = w B z with B = L L', C is a multiple of inverse(L) A inverse(L'), and y = L' z. */
#ifndef TM_EIG_STANDARD_H
#define TM_EIG_STANDARD_H

#include "kernels/dense/cholesky.h"
#include "kernels/dense/triangular.h"

typedef struct {
    tm_operand a; /* its work is C's lower triangle, with zeros above */
    double *largest;
    /* The rest is for a generalized problem. */
    bool generalized;
    tm_operand b, mirror;
    tm_cholesky cholesky;
    tm_solve solve;
} tm_standard;

/* A and B are lower triangles, and b may be NULL. `c` and `spare` have the working layout; only a
 * generalized problem uses `spare`, and only during the run. */
tm_standard tm_standard_plan(tm_context *context, tm_matrix a, const tm_matrix *b, tm_matrix c,
                             tm_matrix spare);

/* Collective. C's eigenvalues are to be multiplied by 2^exponent. Returns false on every rank if
 * there is nothing to solve, and leaves the reason in the context's failure or info. */
bool tm_standard_run(tm_context *context, const tm_standard *plan, int *exponent);

#endif
