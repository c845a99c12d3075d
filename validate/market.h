/* Matrix Market files, plain or gzipped. */
#ifndef TM_MARKET_H
#define TM_MARKET_H

#include "kernels/core/message.h"
#include "kernels/core/type.h"

#include <complex.h>

/* Some C libraries define this for GCC alone. */
#ifndef CMPLX
#define CMPLX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#endif

/* Compressed columns, with both triangles, ascending rows, repeats added up and zeros kept. */
typedef struct {
    int64_t rows, cols;
    bool is_complex;
    int64_t *col_start; /* cols + 1 offsets */
    int32_t *row;
    double *values; /* one number for each entry, or two if is_complex */
    uint64_t hash;  /* of the shape and the entries, so the same however the file was saved */
} tm_sparse;

static inline double complex tm_sparse_value(const tm_sparse *matrix, int64_t entry) {
    const double *values = matrix->values;
    return matrix->is_complex ? CMPLX(values[2 * entry], values[2 * entry + 1]) : values[entry];
}

static inline void tm_sparse_set_value(tm_sparse *matrix, int64_t entry, double complex value) {
    if (matrix->is_complex)
        matrix->values[2 * entry + 1] = cimag(value);
    matrix->values[matrix->is_complex ? 2 * entry : entry] = creal(value);
}

/* An empty matrix with room for so many entries. Returns false when memory runs out. */
bool tm_sparse_allocate(tm_sparse *matrix, int64_t rows, int64_t cols, bool is_complex,
                        int64_t entries);

/* On failure, the message names the file and, where there is one, the line. */
bool tm_market_read(const char *path, tm_sparse *matrix, tm_message *why);

/* Reads `count` numbers, one a line, as a matrix of one column. */
bool tm_read_eigenvalues(const char *path, int64_t count, tm_sparse *column, tm_message *why);

void tm_sparse_free(tm_sparse *matrix);

/* If A differs from A' by more than rounding in double, says at which entry. */
bool tm_sparse_is_hermitian(const tm_sparse *matrix, tm_message *why);

/* Writes a column-major array so that reading it gives the same numbers. */
bool tm_market_write(const char *path, tilemark_type type, int64_t rows, int64_t cols,
                     const void *data, int64_t ld, tm_message *why);
bool tm_market_write_integers(const char *path, int64_t count, const int64_t *values,
                              tm_message *why);
bool tm_market_write_sparse(const char *path, const tm_sparse *matrix, tm_message *why);

#endif
