/* What the generators share. Each kind is a function that fills in a tm_source. */
#ifndef TM_GENERATORS_H
#define TM_GENERATORS_H

#include "validate/source.h"

#include <Random123/philox.h>

/* Phases are the roots of unity of this order. */
enum { TM_TURNS = 64 };

/* What a row or a column of a cosine matrix (spectral.c) contributes to its entries. */
typedef struct {
    double weight;
    int32_t place;
    uint16_t layer, turn;
} tm_strand;

typedef void tm_column_maker(const tm_source *source, int64_t col, const int64_t *rows,
                             int64_t count, double complex *values);

struct tm_source {
    tm_recipe recipe;
    tm_column_maker *column;
    double scale;
    double complex root[TM_TURNS];
    const tm_sparse *sparse; /* a file, or `stencil` */
    tm_sparse stencil;
    double *table;
    double *eigenvalues; /* if they are known */
    tm_strand *left, *right;
};

/* Streams of random numbers that are independent of each other. */
typedef enum {
    TM_DRAW_ENTRY,
    TM_DRAW_SPECTRUM,
    TM_DRAW_SIGN,
    TM_DRAW_LEFT,
    TM_DRAW_RIGHT
} tm_stream;

/* 128 random bits. Philox passes BigCrush from 6 rounds on. */
static inline philox2x64_ctr_t tm_draw(uint64_t seed, tm_stream stream, int64_t i, int64_t j) {
    philox2x64_ctr_t counter = {{(uint64_t)i, (uint64_t)j << 8 | stream}};
    return philox2x64_R(7, counter, (philox2x64_key_t){{seed}});
}

/* Uniform in [-1, 1]. */
static inline double tm_uniform(uint64_t bits) {
    return (double)(int64_t)bits * 0x1p-63;
}

/* s_i conj(s_j), for phases s that leave a Hermitian matrix's eigenvalues as they are; 1 in the
 * real types. */
double complex tm_phase(const tm_source *source, int64_t i, int64_t j);

/* For each of `count` spectra w of length n, 2n values of t(d) = sum of w_k c_k cos(pi k d / n) /
 * 2n, where c_0 = 1 and the other c_k = 2. Returns NULL when memory runs out. */
double *tm_cosine_sums(const double *spectra, int64_t n, int64_t count);

tm_column_maker tm_sparse_column;

/* These return false when memory runs out. */
typedef bool tm_generator(tm_source *source);

/* spectral.c */
tm_generator tm_make_spd, tm_make_mild_spd, tm_make_svd, tm_make_indefinite, tm_make_clustered,
    tm_make_graded_spd, tm_make_rank_deficient, tm_make_rank_one, tm_make_kernel;

/* uniform.c */
tm_generator tm_make_random, tm_make_dominant, tm_make_near_dependent, tm_make_graded_columns,
    tm_make_repeated_columns, tm_make_repeated_eigenvalues, tm_make_block_diagonal;

/* stencil.c */
tm_generator tm_make_zero, tm_make_identity, tm_make_laplacian, tm_make_laplacian2d,
    tm_make_laplacian3d, tm_make_flipped_laplacian, tm_make_glued_wilkinson;

#endif
