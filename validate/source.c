/* The table of matrix kinds, and what all sources have in common. */
#include "validate/generators/generators.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SQUARE = 1, USES_COND = 2, HUGE_ENTRIES = 4, TINY_ENTRIES = 8, SPARSE = 16 };

/* A name, its generator, the one for a Hermitian matrix, and flags. */
#define KINDS(X)                                                                                   \
    X("spd", tm_make_spd, tm_make_spd, SQUARE | USES_COND)                                         \
    X("dominant", tm_make_dominant, tm_make_dominant, SQUARE)                                      \
    X("laplacian", tm_make_laplacian, tm_make_laplacian, SQUARE | SPARSE)                          \
    X("laplacian2d", tm_make_laplacian2d, tm_make_laplacian2d, SQUARE | SPARSE)                    \
    X("laplacian3d", tm_make_laplacian3d, tm_make_laplacian3d, SQUARE | SPARSE)                    \
    X("flipped-laplacian", tm_make_flipped_laplacian, tm_make_flipped_laplacian, SQUARE | SPARSE)  \
    X("random", tm_make_random, tm_make_random, 0)                                                 \
    X("svd", tm_make_svd, NULL, USES_COND)                                                         \
    X("kernel", tm_make_kernel, tm_make_kernel, SQUARE)                                            \
    X("near-dependent", tm_make_near_dependent, NULL, USES_COND)                                   \
    X("zero", tm_make_zero, tm_make_zero, SPARSE)                                                  \
    X("identity", tm_make_identity, tm_make_identity, SPARSE)                                      \
    X("rank-deficient", tm_make_rank_deficient, tm_make_rank_deficient, 0)                         \
    X("indefinite", tm_make_indefinite, tm_make_indefinite, SQUARE | USES_COND)                    \
    X("clustered", tm_make_clustered, tm_make_clustered, SQUARE)                                   \
    X("glued-wilkinson", tm_make_glued_wilkinson, tm_make_glued_wilkinson, SQUARE | SPARSE)        \
    X("graded", tm_make_graded_columns, tm_make_graded_spd, 0)                                     \
    X("near-overflow", tm_make_random, tm_make_mild_spd, HUGE_ENTRIES)                             \
    X("near-underflow", tm_make_random, tm_make_mild_spd, TINY_ENTRIES)                            \
    X("rank-one", tm_make_rank_one, tm_make_rank_one, 0)                                           \
    X("repeated", tm_make_repeated_columns, tm_make_repeated_eigenvalues, 0)                       \
    X("block-diagonal", tm_make_block_diagonal, tm_make_block_diagonal, SQUARE)

typedef struct {
    const char *name;
    tm_generator *general, *hermitian;
    int flags;
} kind;

#define AS_NAME(name, ...) name,
#define AS_KIND(...) {__VA_ARGS__},
const char *const tm_matrix_kinds[] = {KINDS(AS_NAME) NULL};
static const kind kinds[] = {KINDS(AS_KIND)};

static const kind *find_kind(const char *name) {
    for (int k = 0; k < TM_COUNT(kinds); k++)
        if (strcmp(kinds[k].name, name) == 0)
            return &kinds[k];
    return NULL;
}

bool tm_kind_uses_cond(const char *name) {
    const kind *found = find_kind(name);
    return found && (found->flags & USES_COND);
}

bool tm_kind_is_sparse(const char *name) {
    const kind *found = find_kind(name);
    return found && (found->flags & SPARSE);
}

bool tm_recipe_check(const tm_recipe *recipe, tm_message *why) {
    const kind *found = find_kind(recipe->kind);
    long long rows = recipe->rows, cols = recipe->cols;
    if (!found)
        return tm_refuse(why, "there is no kind of matrix called %s", recipe->kind);
    if (recipe->hermitian && !found->hermitian)
        return tm_refuse(why, "it is not Hermitian, and this benchmark needs a matrix that is");
    if (rows != cols && (recipe->hermitian || (found->flags & SQUARE)))
        return tm_refuse(why, "it must be square, not %lld x %lld", rows, cols);
    if (tm_min(rows, cols) < 0 || tm_max(rows, cols) > INT32_MAX)
        return tm_refuse(why, "it cannot be %lld x %lld: the limit is %d rows and columns", rows,
                         cols, INT32_MAX);
    if ((found->flags & USES_COND) && !(recipe->cond >= 1 && isfinite(recipe->cond)))
        return tm_refuse(why, "--cond must be finite and at least 1, not %g", recipe->cond);
    return true;
}

/* The range that LAPACK's tests use: a factor of about 1 / u from overflow and underflow. */
static double scale_of(int flags, tilemark_type type) {
    double huge = tm_is_single(type) ? 0x1p100 : 0x1p970;
    if (flags & HUGE_ENTRIES)
        return huge;
    return flags & TINY_ENTRIES ? 1 / huge : 1;
}

/* Opposite turns are exact conjugates, which keeps Hermitian matrices exactly so. */
static void fill_roots(double complex *root) {
    root[0] = 1;
    root[TM_TURNS / 2] = -1;
    for (int k = 1; k < TM_TURNS / 2; k++) {
        root[k] = cexp(CMPLX(0, 2 * M_PI * k / TM_TURNS));
        root[TM_TURNS - k] = conj(root[k]);
    }
}

double complex tm_phase(const tm_source *source, int64_t i, int64_t j) {
    if (!tm_is_complex(source->recipe.type))
        return 1;
    uint64_t seed = source->recipe.seed;
    uint64_t turn = tm_draw(seed, TM_DRAW_LEFT, i, 0).v[0] - tm_draw(seed, TM_DRAW_LEFT, j, 0).v[0];
    return source->root[turn % TM_TURNS];
}

tm_source *tm_source_generate(const tm_recipe *recipe) {
    const kind *found = find_kind(recipe->kind);
    tm_source *source = calloc(1, sizeof *source);
    if (!source)
        return NULL;
    source->recipe = *recipe;
    source->scale = scale_of(found->flags, recipe->type);
    fill_roots(source->root);
    tm_generator *make = recipe->hermitian ? found->hermitian : found->general;
    if (recipe->rows == 0 || recipe->cols == 0)
        make = tm_make_zero;
    if (make(source))
        return source;
    tm_source_free(source);
    return NULL;
}

void tm_sparse_column(const tm_source *source, int64_t col, const int64_t *rows, int64_t count,
                      double complex *values) {
    const tm_sparse *a = source->sparse;
    int64_t entry = a->col_start[col], end = a->col_start[col + 1];
    for (int64_t k = 0; k < count; k++) {
        while (entry < end && a->row[entry] < rows[k])
            entry++;
        values[k] = entry < end && a->row[entry] == rows[k] ? tm_sparse_value(a, entry) : 0;
    }
}

tm_source *tm_source_from_file(const tm_sparse *file) {
    tm_source *source = calloc(1, sizeof *source);
    if (source) {
        source->sparse = file;
        source->column = tm_sparse_column;
    }
    return source;
}

const tm_sparse *tm_source_sparse(const tm_source *source) {
    return source->sparse;
}

const double *tm_source_eigenvalues(const tm_source *source) {
    return source->eigenvalues;
}

void tm_source_free(tm_source *source) {
    if (!source)
        return;
    tm_sparse_free(&source->stencil);
    free(source->table);
    free(source->eigenvalues);
    free(source->left);
    free(source->right);
    free(source);
}

void tm_source_column(const tm_source *source, int64_t col, const int64_t *rows, int64_t count,
                      double complex *values) {
    if (count > 0)
        source->column(source, col, rows, count, values);
}
