/* Matrices with a few entries a column. They are stored, in O(n), and then read like a file. */
#include "validate/generators/generators.h"

#include <math.h>
#include <stdlib.h>

static bool start_matrix(tm_source *source, int per_column) {
    const tm_recipe *recipe = &source->recipe;
    source->column = tm_sparse_column;
    source->sparse = &source->stencil;
    return tm_sparse_allocate(&source->stencil, recipe->rows, recipe->cols,
                              tm_is_complex(recipe->type), per_column * recipe->cols);
}

static void start_column(tm_source *source, int64_t col) {
    source->stencil.col_start[col + 1] = source->stencil.col_start[col];
}

/* Rows come in ascending order; one outside the matrix is left out. */
static void put(tm_source *source, int64_t row, int64_t col, double value) {
    tm_sparse *a = &source->stencil;
    if (row < 0 || row >= a->rows)
        return;
    int64_t entry = a->col_start[col + 1]++;
    a->row[entry] = (int32_t)row;
    tm_sparse_set_value(a, entry, value * tm_phase(source, row, col));
}

bool tm_make_zero(tm_source *source) {
    return start_matrix(source, 0);
}

bool tm_make_identity(tm_source *source) {
    if (!start_matrix(source, 1))
        return false;
    for (int64_t col = 0; col < source->recipe.cols; col++) {
        start_column(source, col);
        put(source, col, col, 1);
    }
    return true;
}

/* Those of a whole line, square or cube are sums of the line's. */
static bool know_eigenvalues(tm_source *source, int dimensions, int64_t side) {
    int64_t n = source->recipe.cols;
    source->eigenvalues = calloc((size_t)n, sizeof *source->eigenvalues);
    for (int64_t k = 0; source->eigenvalues && k < n; k++)
        for (int64_t d = 0, rest = k; d < dimensions; d++, rest /= side)
            source->eigenvalues[k] +=
                2 - 2 * cos(M_PI * (double)(rest % side + 1) / (double)(side + 1));
    return source->eigenvalues != NULL;
}

/* The first n points of the smallest square or cube that holds so many. */
static bool make_laplacian(tm_source *source, int dimensions) {
    int64_t n = source->recipe.cols, side = llround(pow((double)n, 1.0 / dimensions));
    if (llround(pow((double)side, dimensions)) < n)
        side++;
    const int64_t stride[] = {1, side, side * side};
    if (!start_matrix(source, 2 * dimensions + 1))
        return false;
    for (int64_t col = 0; col < n; col++) {
        start_column(source, col);
        for (int d = dimensions - 1; d >= 0; d--)
            if (col / stride[d] % side > 0)
                put(source, col - stride[d], col, -1);
        put(source, col, col, 2 * dimensions);
        for (int d = 0; d < dimensions; d++)
            if (col / stride[d] % side < side - 1)
                put(source, col + stride[d], col, -1);
    }
    return side * stride[dimensions - 1] != n || know_eigenvalues(source, dimensions, side);
}

bool tm_make_laplacian(tm_source *source) {
    return make_laplacian(source, 1);
}

bool tm_make_laplacian2d(tm_source *source) {
    return make_laplacian(source, 2);
}

bool tm_make_laplacian3d(tm_source *source) {
    return make_laplacian(source, 3);
}

bool tm_make_flipped_laplacian(tm_source *source) {
    int64_t n = source->recipe.cols;
    if (!start_matrix(source, 3))
        return false;
    for (int64_t col = 0; col < n; col++) {
        start_column(source, col);
        put(source, n - col - 2, col, -1);
        put(source, n - col - 1, col, 2);
        put(source, n - col, col, -1);
    }
    return true;
}

/* Copies of Wilkinson's W21+, joined by sqrt(u). */
bool tm_make_glued_wilkinson(tm_source *source) {
    enum { SIZE = 21 };
    double glue = sqrt(tm_unit_roundoff(source->recipe.type));
    if (!start_matrix(source, 3))
        return false;
    for (int64_t col = 0; col < source->recipe.cols; col++) {
        int place = (int)(col % SIZE);
        start_column(source, col);
        put(source, col - 1, col, place == 0 ? glue : 1);
        put(source, col, col, abs(place - SIZE / 2));
        put(source, col + 1, col, place == SIZE - 1 ? glue : 1);
    }
    return true;
}
