/* Matrices in compressed columns. */
#include "validate/market.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

bool tm_sparse_allocate(tm_sparse *matrix, int64_t rows, int64_t cols, bool is_complex,
                        int64_t entries) {
    *matrix = (tm_sparse){.rows = rows, .cols = cols, .is_complex = is_complex};
    matrix->col_start = calloc((size_t)cols + 1, sizeof *matrix->col_start);
    matrix->row = calloc((size_t)entries + 1, sizeof *matrix->row);
    matrix->values = calloc(((size_t)entries + 1) << is_complex, sizeof *matrix->values);
    if (matrix->col_start && matrix->row && matrix->values)
        return true;
    tm_sparse_free(matrix);
    return false;
}

void tm_sparse_free(tm_sparse *matrix) {
    free(matrix->col_start);
    free(matrix->row);
    free(matrix->values);
    *matrix = (tm_sparse){0};
}

static int compare_rows(const void *first, const void *second) {
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    return (a > b) - (a < b);
}

static double complex value_at(const tm_sparse *a, int32_t row, int32_t col) {
    int64_t first = a->col_start[col];
    const int32_t *found = bsearch(&row, a->row + first, (size_t)(a->col_start[col + 1] - first),
                                   sizeof row, compare_rows);
    return found ? tm_sparse_value(a, found - a->row) : 0;
}

/* An entry that came from a sum which cancelled has the rounding of its diagonal neighbours. */
static bool differ_by_rounding(const tm_sparse *a, int32_t i, int32_t j, double complex entry,
                               double complex twin) {
    double neighbours = sqrt(cabs(value_at(a, i, i))) * sqrt(cabs(value_at(a, j, j)));
    return cabs(entry - conj(twin)) <= 4 * DBL_EPSILON * fmax(cabs(entry), neighbours);
}

bool tm_sparse_is_hermitian(const tm_sparse *matrix, tm_message *why) {
    if (matrix->rows != matrix->cols)
        return tm_refuse(why, "the matrix is %lld x %lld, not square", (long long)matrix->rows,
                         (long long)matrix->cols);
    for (int32_t j = 0; j < matrix->cols; j++)
        for (int64_t k = matrix->col_start[j]; k < matrix->col_start[j + 1]; k++) {
            int32_t i = matrix->row[k];
            double complex entry = tm_sparse_value(matrix, k), twin = value_at(matrix, j, i);
            if (entry == conj(twin) || differ_by_rounding(matrix, i, j, entry, twin))
                continue;
            if (matrix->is_complex)
                return tm_refuse(
                    why, "entry (%d, %d) is %.17g%+.17gi, and (%d, %d) is %.17g%+.17gi", i + 1,
                    j + 1, creal(entry), cimag(entry), j + 1, i + 1, creal(twin), cimag(twin));
            return tm_refuse(why, "entry (%d, %d) is %.17g, and (%d, %d) is %.17g", i + 1, j + 1,
                             creal(entry), j + 1, i + 1, creal(twin));
        }
    return true;
}
