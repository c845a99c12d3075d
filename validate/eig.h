/* The judge of eigenvalues w and eigenvectors Z. B is NULL for the standard problem. The checks of
 * matrices are collective; `full` is as in vectors.h. */
#ifndef TM_VALIDATE_EIG_H
#define TM_VALIDATE_EIG_H

#include "validate/residuals.h"

typedef struct {
    tm_host_matrix a;
    const tm_host_matrix *b;
    double largest;         /* max abs(w) over the whole spectrum; or, if that is not known, */
    double norm_of_inverse; /* norm2(inverse(B)), from which it is estimated */
} tm_pencil;

/* norm(A Z - Z W) / norm(A), or norm(A Z - B Z W) / ((norm(A) + max abs(w) norm(B)) norm(Z)). */
double tm_eigenpairs_error(tm_pencil pencil, const double *w, tm_host_matrix z, bool full);

/* norm(I - Z'Z) / sqrt(n), or norm(I - Z'B Z) / (norm(B) norm2(Z)^2). */
double tm_eigenvectors_orthogonality(const tm_host_matrix *b, tm_host_matrix z, bool full);

/* max abs(w); NaN if any is. */
double tm_largest_size(const double *w, int64_t count);

/* The largest difference of the first `count` from all n true ones, over the largest of those. */
double tm_eigenvalues_error(const double *w, int64_t count, const double *truth, int64_t n);

/* ---- Eigenvalues alone, in O(n^2). A has a source, and w is the whole spectrum. ---- */

typedef struct {
    double trace; /* abs(trace(inverse(B) A) - sum(w)) / (max(sqrt(n), cond(B)) norm(w)) */
    double norm;  /* abs(norm(A) - norm(w)) / norm(A), without a B */
} tm_moment_errors;

/* A's part is a triangle, and B is of the kind spd. */
tm_moment_errors tm_moment_errors_of(tm_host_matrix a, const tm_recipe *b, const double *w);

/* The largest difference between the mean of a Chebyshev polynomial over w / max abs(w), and an
 * estimate of the same from A. The bound is that of the estimate's random error. */
double tm_density_error(tm_host_matrix a, const double *w);
double tm_density_bound(int64_t n);

/* ---- By LAPACKE, of whole matrices whose part is a triangle ---- */

/* Solves as syevd or sygvd does, destroying B, and returns the info. */
int64_t tm_eig_reference(tm_host_matrix a, const tm_host_matrix *b, void *w, tm_host_matrix z);

/* All eigenvalues, for free(), by bisection in double precision; NaNs if there are none. */
double *tm_accurate_eigenvalues(tm_host_matrix a, const tm_host_matrix *b);

/* Of a positive definite matrix, in the 2-norm. */
double tm_condition(tm_host_matrix b);

#endif
