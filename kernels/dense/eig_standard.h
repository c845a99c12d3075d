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
    bool generalized, goes_back;
    tm_matrix u;
    tm_operand b, mirror_of_c, mirror_of_l;
    tm_cholesky cholesky;
    tm_solve reduction, way_back;
} tm_standard;

/* A and B are lower triangles, and b may be NULL. `c` and `spare` have the working layout. Only a
 * generalized problem uses the two spare matrices, until tm_standard_keep_factor. */
tm_standard tm_standard_plan(tm_context *context, tm_matrix a, const tm_matrix *b, tm_matrix c,
                             const tm_matrix spare[2]);
/* For the vectors Y, with L' kept in the upper triangle of `u`: C, or the first spare matrix. */
void tm_standard_plan_way_back(tm_context *context, tm_standard *plan, tm_matrix u, tm_matrix y);

/* Collective. C's eigenvalues are to be multiplied by 2^exponent. Returns false on every rank if
 * there is nothing to solve, and leaves the reason in the context's failure or info. */
bool tm_standard_run(tm_context *context, const tm_standard *plan, int *exponent);

/* Both are collective, and do nothing unless the way back was planned. The second makes Y into Z.
 */
void tm_standard_keep_factor(tm_context *context, const tm_standard *plan);
void tm_standard_go_back(tm_context *context, const tm_standard *plan);

#endif
