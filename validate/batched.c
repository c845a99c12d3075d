#include "validate/batched.h"

#include "kernels/dist/mpi_wait.h"
#include "validate/blas.h"
#include "validate/generators/generators.h"
#include "validate/lapacke.h"
#include "validate/memory.h"
#include "validate/vectors.h"

#include <math.h>
#include <stdlib.h>

enum { LARGEST = TILEMARK_BATCH_LARGEST_N, WORTH_THREADS = 1 << 16 };

static int64_t distinct_columns(const tm_recipe *recipe) {
    return tm_min(recipe->cols, TM_BATCH_PERIOD * recipe->rows);
}

static void member_column(const tm_source *source, int64_t col, const int64_t *rows, int64_t count,
                          double complex *values) {
    const tm_recipe *recipe = &source->recipe;
    const double *column = source->table + col % distinct_columns(recipe) * recipe->rows;
    for (int64_t k = 0; k < count; k++)
        values[k] = column[rows[k]];
}

tm_source *tm_batch_source(const tm_recipe *recipe) {
    int64_t n = recipe->rows;
    tm_source *source = calloc(1, sizeof *source);
    if (!source)
        return NULL;
    source->recipe = *recipe;
    source->column = member_column;
    source->table = tm_allocate(n * distinct_columns(recipe), sizeof *source->table);
    tm_recipe one = *recipe;
    one.cols = n;
    tm_host_matrix member = tm_host_whole(TILEMARK_D, n, n);
    free(member.data);
    /* The first member is the matrix that the other benchmarks make from this seed. */
    for (int64_t j = 0; j < distinct_columns(recipe); j += n, one.seed += (uint64_t)1 << 54) {
        tm_source *entries = tm_source_generate(&one);
        if (!entries) {
            tm_source_free(source);
            return NULL;
        }
        member.data = source->table + j * n;
        tm_host_generate(member, entries);
        tm_source_free(entries);
    }
    return source;
}

/* A local column in double, as the matrix's type holds it. Rows outside the part are not set. */
static void read_column(tm_host_matrix a, int64_t j, const int64_t *rows, double *to) {
    int64_t n = a.rows.size;
    bool single = tm_is_single(a.type);
    if (a.source) {
        double complex values[LARGEST];
        tm_source_column(a.source, tm_global(a.cols, j), rows, n, values);
        for (int64_t i = 0; i < n; i++)
            to[i] = single ? (float)creal(values[i]) : creal(values[i]);
        return;
    }
    const void *column = tm_host_at(a, 0, j);
    int64_t end = a.part == TM_UPPER ? j % n + 1 : n;
    for (int64_t i = a.part == TM_LOWER ? j % n : 0; i < end; i++)
        to[i] = single ? ((const float *)column)[i] : ((const double *)column)[i];
}

/* Scaled by the largest entry, against overflow and underflow. A NaN stays a NaN. */
static double norm(const double *x, int64_t count) {
    double largest = 0x1p-1022;
    double squares = 0;
#pragma omp simd reduction(max : largest)
    for (int64_t k = 0; k < count; k++)
        largest = fabs(x[k]) > largest ? fabs(x[k]) : largest;
    double scale = 1 / largest;
#pragma omp simd reduction(+ : squares)
    for (int64_t k = 0; k < count; k++)
        squares += (x[k] * scale) * (x[k] * scale);
    return largest * sqrt(squares);
}

/* `u` is the factor's upper form, so that each product of L L' is of two of its columns. */
static double factor_error(int64_t n, const double *a, const double *u, double *residual) {
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i <= j; i++) {
            double product = 0;
#pragma omp simd reduction(+ : product)
            for (int64_t k = 0; k <= i; k++)
                product += u[k + i * n] * u[k + j * n];
            residual[i + j * n] = residual[j + i * n] = a[i + j * n] - product;
        }
    return tm_ratio(norm(residual, n * n), norm(a, n * n));
}

static double solve_error(int64_t n, const double *a, const double *b, const double *x) {
    double residual[LARGEST];
    double magnitude[LARGEST];
    for (int64_t i = 0; i < n; i++) {
        double product = 0;
        double size = 0;
#pragma omp simd reduction(+ : product, size)
        for (int64_t k = 0; k < n; k++) {
            product += a[k + i * n] * x[k];
            size += fabs(a[k + i * n] * x[k]);
        }
        residual[i] = b[i] - product;
        magnitude[i] = size;
    }
    return tm_ratio(norm(residual, n), norm(magnitude, n) + norm(b, n));
}

/* A maximum, OpenMP's or MPI's, can drop a NaN but keeps an infinity. */
static double or_infinite(double error) {
    return isnan(error) ? INFINITY : error;
}

tm_batch_errors tm_batch_worst(tm_host_matrix a, tm_host_matrix b, tm_host_matrix factor,
                               tm_host_matrix x) {
    int64_t n = a.rows.size;
    int64_t systems = n > 0 ? tm_local_size(a.cols) / n : 0;
    int64_t nrhs = systems > 0 ? tm_local_size(b.cols) / systems : 0;
    int64_t *rows = tm_global_indices(a.rows);
    double worst[2] = {0, 0};
#pragma omp parallel reduction(max : worst[:2]) if (systems * n * n > WORTH_THREADS)
    {
        double *matrix = tm_allocate(3 * n * n, sizeof *matrix);
        double *u = matrix + n * n;
        double rhs[LARGEST] = {0};
        double solution[LARGEST] = {0};
#pragma omp for schedule(guided)
        for (int64_t system = 0; system < systems; system++) {
            for (int64_t j = 0; j < n; j++) {
                read_column(a, system * n + j, rows, matrix + j * n);
                read_column(factor, system * n + j, rows, u + j * n);
                for (int64_t i = 0; i < j && factor.part == TM_LOWER; i++)
                    u[i + j * n] = u[j + i * n];
            }
            worst[0] = fmax(worst[0], or_infinite(factor_error(n, matrix, u, u + n * n)));
            for (int64_t j = system * nrhs; j < (system + 1) * nrhs; j++) {
                read_column(b, j, rows, rhs);
                read_column(x, j, rows, solution);
                worst[1] = fmax(worst[1], or_infinite(solve_error(n, matrix, rhs, solution)));
            }
        }
        free(matrix);
    }
    free(rows);
    tm_allreduce(a.comm, worst, TM_COUNT(worst), MPI_DOUBLE, MPI_MAX);
    return (tm_batch_errors){worst[0], worst[1]};
}

void tm_batch_by_lapacke(const tilemark_batch *s) {
    int64_t size = tm_type_size(s->type);
    int blas_threads = tm_stop_blas_threads();
#pragma omp parallel for schedule(guided) if (s->count > 1)
    for (int64_t k = 0; k < s->count; k++) {
        void *a = (char *)s->a + k * s->stride_a * size;
        void *b = (char *)s->b + k * s->stride_b * size;
        s->info[k] = TM_LAPACKE(s->type, potrf, s->uplo, (int)s->n, a, (int)s->lda);
        if (s->info[k] == 0 && s->nrhs > 0)
            s->info[k] = TM_LAPACKE(s->type, potrs, s->uplo, (int)s->n, (int)s->nrhs, a,
                                    (int)s->lda, b, (int)s->ldb);
    }
    tm_resume_blas_threads(blas_threads);
}
