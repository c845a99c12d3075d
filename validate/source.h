/* Where a test matrix comes from: a generator or a file. Any rank can produce any entry. */
#ifndef TM_SOURCE_H
#define TM_SOURCE_H

#include "kernels/core/message.h"
#include "kernels/core/type.h"
#include "validate/market.h"

#include <complex.h>

typedef struct tm_source tm_source;

typedef struct {
    const char *kind; /* one of tm_matrix_kinds */
    int64_t rows, cols;
    tilemark_type type; /* decides real or complex entries, and what "near overflow" is */
    bool hermitian;     /* the benchmark needs a Hermitian matrix */
    double cond;
    uint64_t seed;
} tm_recipe;

/* The names that --matrix takes; ends with NULL. */
extern const char *const tm_matrix_kinds[];

/* Whether the kind can be made in this shape, and Hermitian if that is asked. Takes no time. */
bool tm_recipe_check(const tm_recipe *recipe, tm_message *why);

/* Whether --cond changes matrices of this kind. */
bool tm_kind_uses_cond(const char *kind);

/* Whether the kind has a few entries a column, which tm_source_sparse gives. */
bool tm_kind_is_sparse(const char *kind);

/* Return NULL when memory runs out. The recipe has passed its check; the file outlives the source.
 */
tm_source *tm_source_generate(const tm_recipe *recipe);
tm_source *tm_source_from_file(const tm_sparse *file);

/* The stored entries of a file or of a sparse kind, such as a Laplacian; NULL for a dense kind. */
const tm_sparse *tm_source_sparse(const tm_source *source);

/* The eigenvalues of a Hermitian kind that is made from them, in no order; else NULL. */
const double *tm_source_eigenvalues(const tm_source *source);

void tm_source_free(tm_source *source);

/* values[k] = A(rows[k], col), for ascending rows. Safe to call from many threads at once. */
void tm_source_column(const tm_source *source, int64_t col, const int64_t *rows, int64_t count,
                      double complex *values);

#endif
