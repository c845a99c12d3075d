/* Dense matrices with a chosen spectrum, whose entries cost two table look-ups.
 *
 * With C the cosine transform of order k, C diag(w) C' has the entries t(|p - q|) + t(p + q + 1).
 * Rows and columns take random places p and q, and random phases. A matrix that is not square
 * stacks up to LAYERS such blocks, each with its own signs on w. Its further rows or columns share
 * a place with others, under weights whose squares add up to 1, which keeps the singular values. */
#include "validate/generators/generators.h"

#include <math.h>
#include <stdlib.h>

enum { LAYERS = 16 };

/* The condition of kinds that are hard for another reason. */
static const double mild_cond = 10;

/* The value number k of a spectrum of n. */
typedef double spectrum(const tm_recipe *recipe, int64_t k, int64_t n);

static int64_t order(const tm_recipe *recipe) {
    return tm_min(recipe->rows, recipe->cols);
}

static void cosine_column(const tm_source *source, int64_t col, const int64_t *rows, int64_t count,
                          double complex *values) {
    const tm_strand *left = source->left, right = source->right[col];
    const int64_t layer_size = 2 * order(&source->recipe), q = right.place;
    const double *table = source->table + right.layer * layer_size;
    for (int64_t k = 0; k < count; k++) {
        tm_strand row = left[rows[k]];
        const double *t = table + row.layer * layer_size;
        double size =
            (t[llabs(row.place - q)] + t[row.place + q + 1]) * (row.weight * right.weight);
        values[k] = size * source->root[(unsigned)(row.turn - right.turn) % TM_TURNS];
    }
}

/* The same, a third faster, where there is one layer and every weight is 1. */
static void square_cosine_column(const tm_source *source, int64_t col, const int64_t *rows,
                                 int64_t count, double complex *values) {
    const tm_strand *left = source->left, right = source->right[col];
    const double *t = source->table;
    const int64_t q = right.place;
    for (int64_t k = 0; k < count; k++) {
        tm_strand row = left[rows[k]];
        double size = t[llabs(row.place - q)] + t[row.place + q + 1];
        values[k] = size * source->root[(unsigned)(row.turn - right.turn) % TM_TURNS];
    }
}

static double random_weight(uint64_t bits) {
    return 1 + tm_uniform(bits) / 2;
}

/* Deals `length` rows or columns out over the places of so many layers. */
static tm_strand *make_axis(const tm_recipe *recipe, tm_stream stream, int64_t length,
                            int64_t layers) {
    int64_t n = order(recipe), slots = layers * n;
    tm_strand *axis = calloc((size_t)length, sizeof *axis);
    if (!axis)
        return NULL;
    for (int64_t slot = 0; slot < slots; slot++) {
        double squares = 0;
        for (int64_t i = slot; i < length; i += slots) {
            philox2x64_ctr_t bits = tm_draw(recipe->seed, stream, i, 0);
            uint64_t turn = tm_is_complex(recipe->type) ? bits.v[0] : bits.v[0] * (TM_TURNS / 2);
            axis[i] = (tm_strand){random_weight(bits.v[1]), (int32_t)(slot % n),
                                  (uint16_t)(slot / n), (uint16_t)(turn % TM_TURNS)};
            squares += axis[i].weight * axis[i].weight;
        }
        for (int64_t i = slot; i < length; i += slots)
            axis[i].weight /= sqrt(squares * (double)layers);
    }
    for (int64_t i = 1; i < length; i++) {
        uint64_t other = tm_draw(recipe->seed, stream, i, 1).v[0] % (uint64_t)(i + 1);
        tm_strand kept = axis[i];
        axis[i] = axis[other];
        axis[other] = kept;
    }
    return axis;
}

static int64_t layers_along(const tm_recipe *recipe, int64_t length) {
    return tm_min(LAYERS, length / order(recipe));
}

static bool make_axes(tm_source *source, bool hermitian) {
    const tm_recipe *recipe = &source->recipe;
    source->left =
        make_axis(recipe, TM_DRAW_LEFT, recipe->rows, layers_along(recipe, recipe->rows));
    source->right = make_axis(recipe, hermitian ? TM_DRAW_LEFT : TM_DRAW_RIGHT, recipe->cols,
                              layers_along(recipe, recipe->cols));
    return source->left && source->right;
}

/* The spectrum is of eigenvalues if the matrix is Hermitian, and else of singular values. */
static bool make_spectral(tm_source *source, spectrum *value, bool hermitian) {
    const tm_recipe *recipe = &source->recipe;
    int64_t n = order(recipe), layers = layers_along(recipe, tm_max(recipe->rows, recipe->cols));
    double *w = calloc((size_t)(n * layers), sizeof *w);
    if (!w)
        return false;
    for (int64_t k = 0; k < n; k++) {
        uint64_t other = tm_draw(recipe->seed, TM_DRAW_SPECTRUM, k, 0).v[0] % (uint64_t)(k + 1);
        w[k] = w[other];
        w[other] = value(recipe, k, n);
    }
    for (int64_t k = 0; !hermitian && k < n * layers; k++)
        w[k] = copysign(w[k % n], tm_uniform(tm_draw(recipe->seed, TM_DRAW_SIGN, k, 0).v[0]));
    source->table = tm_cosine_sums(w, n, layers);
    if (hermitian)
        source->eigenvalues = w;
    else
        free(w);
    if (!source->table)
        return false;
    for (int64_t d = 0; d < 2 * n * layers; d++)
        source->table[d] *= source->scale;
    for (int64_t k = 0; hermitian && k < n; k++)
        source->eigenvalues[k] *= source->scale;
    source->column = recipe->rows == recipe->cols ? square_cosine_column : cosine_column;
    return make_axes(source, hermitian);
}

/* From 1 down to 1 / cond. */
static double falling(double cond, int64_t k, int64_t n) {
    return pow(cond, -(double)k / (double)tm_max(n - 1, 1));
}

static double geometric(const tm_recipe *recipe, int64_t k, int64_t n) {
    return falling(recipe->cond, k, n);
}

static double mild(const tm_recipe *recipe, int64_t k, int64_t n) {
    (void)recipe;
    return falling(mild_cond, k, n);
}

static double alternating(const tm_recipe *recipe, int64_t k, int64_t n) {
    return (k % 2 ? 1 : -1) * geometric(recipe, k, n);
}

static double half_zero(const tm_recipe *recipe, int64_t k, int64_t n) {
    return k < n / 2 ? mild(recipe, k, n / 2) : 0;
}

/* Clusters at 1, 1/2, 1/4 and 1/8, of relative widths u, u^(3/4), u^(1/2) and u^(1/4). */
static double clusters(const tm_recipe *recipe, int64_t k, int64_t n) {
    int cluster = (int)(k % 4);
    double width = pow(tm_unit_roundoff(recipe->type), 1 - cluster / 4.0);
    return ldexp(1 + width * (double)k / (double)n, -cluster);
}

bool tm_make_spd(tm_source *source) {
    return make_spectral(source, geometric, true);
}

bool tm_make_mild_spd(tm_source *source) {
    return make_spectral(source, mild, true);
}

bool tm_make_svd(tm_source *source) {
    return make_spectral(source, geometric, false);
}

bool tm_make_indefinite(tm_source *source) {
    return make_spectral(source, alternating, true);
}

bool tm_make_clustered(tm_source *source) {
    return make_spectral(source, clusters, true);
}

bool tm_make_rank_deficient(tm_source *source) {
    return make_spectral(source, half_zero, source->recipe.hermitian);
}

/* D A D, with D falling from 1 to sqrt(u). */
bool tm_make_graded_spd(tm_source *source) {
    if (!tm_make_mild_spd(source))
        return false;
    int64_t n = source->recipe.rows;
    double range = 1 / sqrt(tm_unit_roundoff(source->recipe.type));
    for (int64_t i = 0; i < n; i++)
        source->left[i].weight = source->right[i].weight = falling(range, i, n);
    source->column = cosine_column;
    free(source->eigenvalues);
    source->eigenvalues = NULL;
    return true;
}

static void weigh_at_random(tm_strand *axis, int64_t length, uint64_t seed, tm_stream stream) {
    for (int64_t i = 0; i < length; i++) {
        axis[i].weight = random_weight(tm_draw(seed, stream, i, 2).v[0]);
        axis[i].place = axis[i].layer = 0;
    }
}

/* With every place 0 and t(0) + t(1) = 1, an entry is the product of its weights and phases. */
bool tm_make_rank_one(tm_source *source) {
    const tm_recipe *recipe = &source->recipe;
    source->table = calloc(2, sizeof *source->table);
    if (!source->table || !make_axes(source, recipe->hermitian))
        return false;
    source->table[0] = 1;
    source->column = cosine_column;
    weigh_at_random(source->left, recipe->rows, recipe->seed, TM_DRAW_LEFT);
    weigh_at_random(source->right, recipe->cols, recipe->seed,
                    recipe->hermitian ? TM_DRAW_LEFT : TM_DRAW_RIGHT);
    return true;
}

static void toeplitz_column(const tm_source *source, int64_t col, const int64_t *rows,
                            int64_t count, double complex *values) {
    for (int64_t k = 0; k < count; k++)
        values[k] = source->table[llabs(rows[k] - col)] * tm_phase(source, rows[k], col);
}

bool tm_make_kernel(tm_source *source) {
    int64_t n = source->recipe.rows;
    source->column = toeplitz_column;
    source->table = malloc((size_t)n * sizeof *source->table);
    if (!source->table)
        return false;
    source->table[0] = 1 + 1e-10;
    for (int64_t d = 1; d < n; d++) {
        double distance = (double)d / (double)(n - 1);
        source->table[d] = exp(-distance * distance / 0.02);
    }
    return true;
}
