/* What sums over the spectrum show of eigenvalues that have no vectors. */
#include "validate/eig.h"

#include "kernels/dist/mpi_wait.h"

#include <math.h>
#include <stdlib.h>

/* Each product with A gives two more Chebyshev polynomials. */
enum { ROWS_AT_ONCE = 1024, PRODUCTS = 4, DEVIATIONS = 8 };

/* Over a Hermitian matrix, from its triangle. */
typedef struct {
    long double trace, squares;
} sums;

static void add_entries(tm_host_matrix a, const tm_source *inverse, int64_t col,
                        const int64_t *rows, int64_t count, sums *to) {
    double complex x[ROWS_AT_ONCE], y[ROWS_AT_ONCE];
    tm_source_column(a.source, col, rows, count, x);
    if (inverse)
        tm_source_column(inverse, col, rows, count, y);
    sums sum = {0, 0};
    for (int64_t k = 0; k < count; k++) {
        double complex entry = tm_is_single(a.type) ? (float complex)x[k] : x[k];
        long double re = creal(entry), im = cimag(entry);
        if (rows[k] == col) {
            sum.trace += inverse ? re * creal(y[k]) : re;
            sum.squares += re * re;
        } else if (inverse) {
            sum.trace += 2 * (re * creal(y[k]) + im * cimag(y[k]));
        } else {
            sum.squares += 2 * (re * re + im * im);
        }
    }
    to->trace += sum.trace;
    to->squares += sum.squares;
}

static sums sums_of(tm_host_matrix a, const tm_source *inverse) {
    int64_t *rows = tm_global_indices(a.rows);
    int64_t cols = tm_local_size(a.cols);
    long double total[] = {0, 0};
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : total) if (cols > 256)
    for (int64_t j = 0; j < cols; j++) {
        sums column = {0, 0};
        int64_t i = 0;
        int64_t end = 0;
        for (tm_host_rows_in_part(a, j, &i, &end); i < end; i += ROWS_AT_ONCE)
            add_entries(a, inverse, tm_global(a.cols, j), rows + i, tm_min(ROWS_AT_ONCE, end - i),
                        &column);
        total[0] += column.trace;
        total[1] += column.squares;
    }
    free(rows);
    tm_allreduce(a.comm, total, TM_COUNT(total), MPI_LONG_DOUBLE, MPI_SUM);
    return (sums){total[0], total[1]};
}

/* The same recipe with the reciprocal condition has the same vectors, and reciprocal eigenvalues.
 */
static tm_source *inverse_of_spd(tm_recipe recipe) {
    recipe.cond = 1 / recipe.cond;
    tm_source *inverse = tm_source_generate(&recipe);
    if (!inverse)
        abort();
    return inverse;
}

tm_moment_errors tm_moment_errors_of(tm_host_matrix a, const tm_recipe *b, const double *w) {
    tm_source *inverse = b ? inverse_of_spd(*b) : NULL;
    sums of_a = sums_of(a, inverse);
    tm_source_free(inverse);
    sums of_w = {0, 0};
    for (int64_t k = 0; k < a.rows.size; k++) {
        of_w.trace += w[k];
        of_w.squares += (long double)w[k] * w[k];
    }
    long double norm_w = sqrtl(of_w.squares), norm_a = sqrtl(of_a.squares);
    double spread = fmax(sqrt((double)a.rows.size), b ? b->cond : 1);
    return (tm_moment_errors){tm_ratio(fabsl(of_a.trace - of_w.trace), spread * norm_w),
                              tm_ratio(fabsl(norm_a - norm_w), norm_a)};
}

/* mean[k] estimates trace(T_k(A / radius)) / n, from X_k = T_k V and T_j T_k = (T_j+k + T_j-k) / 2.
 */
static void estimate_means(tm_host_matrix a, double radius, double *mean) {
    tm_vectors before = {0};
    tm_vectors x = tm_test_vectors(a.type, a.rows.size, false);
    tm_scale(x, 1 / tm_norm(x));
    for (int64_t k = 1; k <= PRODUCTS; k++) {
        tm_vectors next = tm_apply(a, TM_PLAIN, x);
        tm_scale(next, (k == 1 ? 1.0L : 2.0L) / radius);
        if (k > 1)
            tm_subtract(next, before);
        mean[2 * k - 1] = (double)(k == 1 ? tm_dot(next, x) : 2 * tm_dot(next, x) - mean[1]);
        mean[2 * k] = (double)(2 * tm_dot(next, next) - 1);
        tm_vectors_free(before);
        before = x;
        x = next;
    }
    tm_vectors_free(before);
    tm_vectors_free(x);
}

double tm_density_error(tm_host_matrix a, const double *w) {
    int64_t n = a.rows.size;
    double radius = tm_largest_size(w, n);
    radius = radius == 0 ? 1 : radius;
    double mean[2 * PRODUCTS + 1];
    estimate_means(a, radius, mean);
    double worst = 0;
    for (int degree = 1; degree <= 2 * PRODUCTS; degree++) {
        double sum = 0;
        for (int64_t k = 0; k < n; k++)
            sum += cos(degree * acos(w[k] / radius));
        worst = tm_worse(worst, fabs(sum / (double)n - mean[degree]));
    }
    return worst;
}

/* A polynomial within [-1, 1] gives each Gaussian vector's estimate a variance of at most 2 / n. */
double tm_density_bound(int64_t n) {
    return DEVIATIONS * sqrt(2 / (double)(TM_PROBE_VECTORS * n));
}
