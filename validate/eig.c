#include "validate/eig.h"

#include <math.h>

enum { POWER_STEPS = 2 };

double tm_largest_size(const double *w, int64_t count) {
    double largest = 0;
    for (int64_t k = 0; k < count; k++)
        largest = tm_worse(largest, fabs(w[k]));
    return largest;
}

double tm_eigenvalues_error(const double *w, int64_t count, const double *truth, int64_t n) {
    double worst = 0;
    for (int64_t k = 0; k < count; k++)
        worst = tm_worse(worst, fabs(w[k] - truth[k]));
    return tm_ratio(worst, tm_largest_size(truth, n));
}

static void scale_rows(tm_vectors x, const double *w) {
    for (int64_t j = 0; j < x.cols; j++)
        for (int64_t k = 0; k < x.rows << x.is_complex; k++)
            x.data[k + (j * x.rows << x.is_complex)] *= w[k >> x.is_complex];
}

/* Z'M V, where *norm receives that of M V. */
static tm_vectors project(tm_host_matrix z, tm_host_matrix m, tm_vectors v, long double *norm) {
    tm_vectors product = tm_apply(m, TM_PLAIN, v);
    *norm = tm_norm(product);
    return tm_apply_last(z, TM_ADJOINT, product);
}

/* The residual's adjoint, Z'A - W Z'B, meets the test vectors: A's norm then comes with it. */
double tm_eigenpairs_error(tm_pencil pencil, const double *w, tm_host_matrix z, bool full) {
    tm_vectors v = tm_test_vectors(z.type, z.rows.size, full);
    long double scale = 0;
    tm_vectors residual = project(z, pencil.a, v, &scale);
    tm_vectors right = tm_apply(z, TM_ADJOINT, v);
    if (pencil.b) {
        long double norm_z = tm_norm(right) / tm_gain(v);
        long double typical_of_a = scale / tm_gain(v) / sqrtl((long double)z.rows.size);
        long double largest = pencil.largest + typical_of_a * pencil.norm_of_inverse;
        long double norm_b = 0;
        tm_vectors_free(right);
        right = project(z, *pencil.b, v, &norm_b);
        scale = (scale + largest * norm_b) * norm_z;
    }
    scale_rows(right, w);
    tm_subtract(residual, right);
    double error = tm_ratio(tm_norm(residual), scale);
    tm_vectors_free(v);
    tm_vectors_free(residual);
    tm_vectors_free(right);
    return error;
}

/* norm2(Z)^2 from below, which can only make the check stricter. */
static long double largest_of_gram(tm_host_matrix z) {
    tm_vectors x = tm_test_vectors(z.type, z.cols.size, false);
    long double norm = tm_norm(x);
    for (int step = 0; step < POWER_STEPS && norm > 0; step++) {
        tm_scale(x, 1 / norm);
        x = tm_apply_last(z, TM_ADJOINT, tm_apply_last(z, TM_PLAIN, x));
        norm = tm_norm(x);
    }
    tm_vectors_free(x);
    return norm;
}

static long double frobenius_norm(tm_host_matrix a, bool full) {
    tm_vectors v = tm_test_vectors(a.type, a.cols.size, full);
    long double gain = tm_gain(v);
    v = tm_apply_last(a, TM_PLAIN, v);
    long double norm = tm_norm(v) / gain;
    tm_vectors_free(v);
    return norm;
}

double tm_eigenvectors_orthogonality(const tm_host_matrix *b, tm_host_matrix z, bool full) {
    tm_vectors v = tm_test_vectors(z.type, z.cols.size, full);
    tm_vectors x = tm_apply(z, TM_PLAIN, v);
    x = tm_apply_last(z, TM_ADJOINT, b ? tm_apply_last(*b, TM_PLAIN, x) : x);
    tm_subtract(x, v);
    long double scale =
        b ? frobenius_norm(*b, full) * largest_of_gram(z) : sqrtl((long double)z.rows.size);
    double error = tm_ratio(tm_norm(x), scale * tm_gain(v));
    tm_vectors_free(v);
    tm_vectors_free(x);
    return error;
}
