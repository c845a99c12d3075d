/* The judge's arithmetic: a matrix times a block of vectors, in double precision.
 *
 * A check is an identity between products, applied to test vectors V. The full check takes V = I,
 * and gets the exact Frobenius norms. The probe takes a few Gaussian vectors, which estimate the
 * same norms in O(n^2), up to a factor that is common to all of them. */
#ifndef TM_VECTORS_H
#define TM_VECTORS_H

#include "validate/host_matrix.h"

enum { TM_PROBE_VECTORS = 16 };

/* Column-major and the same on every rank. */
typedef struct {
    double *data; /* two numbers an entry if is_complex */
    int64_t rows, cols;
    bool is_complex;
    bool is_identity; /* then there is no data, and it is good only as an operand */
} tm_vectors;

typedef enum { TM_PLAIN, TM_ADJOINT, TM_ABS, TM_ABS_ADJOINT } tm_form;

/* Every function that returns vectors allocates them. */
void tm_vectors_free(tm_vectors v);
tm_vectors tm_vectors_zero(bool is_complex, int64_t rows, int64_t cols);
tm_vectors tm_test_vectors(tilemark_type type, int64_t rows, bool full);

/* form(A) X. Collective over a.comm. The second also frees X, so that products chain. */
tm_vectors tm_apply(tm_host_matrix a, tm_form form, tm_vectors x);
tm_vectors tm_apply_last(tm_host_matrix a, tm_form form, tm_vectors x);

/* X -= Y, where Y may be the identity. */
void tm_subtract(tm_vectors x, tm_vectors y);

/* X *= factor */
void tm_scale(tm_vectors x, long double factor);

/* What test vectors multiply a norm by. */
long double tm_gain(tm_vectors v);

/* Summed with a range that neither overflows nor underflows. A NaN stays a NaN. */
long double tm_norm(tm_vectors v);
long double tm_dot(tm_vectors x, tm_vectors y); /* the real part of trace(X'Y) */
long double tm_row_norm(tm_vectors v, int64_t row);

/* 0 for 0 / 0, and NaN if either is not finite. */
double tm_ratio(long double error, long double scale);

/* The larger of two errors, or NaN if either is. */
double tm_worse(double a, double b);

#endif
