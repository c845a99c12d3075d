/* Stage 1 of the eigensolver: a Hermitian matrix becomes a band matrix, A = Q B Q'. */
#ifndef TM_BAND_H
#define TM_BAND_H

#include "kernels/dense/qr_panel.h"

/* What a rank keeps for its rows of A, or for its columns. */
typedef struct {
    tm_axis axis;
    const int32_t *global; /* of each local index */
    tm_view pending;       /* packed: [V1 W1 V2 W2 ...] for rows, [W1 V1 W2 V2 ...] for columns */
    void *thin;            /* room for its rows of a panel */
} tm_band_side;

typedef struct {
    tm_matrix a; /* its lower triangle, with zeros above, in tiles of a multiple of `width` */
    int64_t width;
    tm_view tau;
    tm_qr_panel panel;
    tm_band_side side[2];
    void *v, *t, *vw, *x, *small, *product;
} tm_band;

tm_band tm_band_plan(tm_context *context, tm_matrix a, int64_t width);

/* Every rank receives B in `band`, with B(i, j) in row i - j of column j. Q is left in the plan's
 * tau and in tm_band_reflectors, as geqrf leaves it, and acts on the rows from `width` on.
 * Collective. It follows what TM_AHEAD holds, and TM_AHEAD follows all of it. */
void tm_band_run(tm_context *context, const tm_band *plan, tm_view band);

static inline tm_matrix tm_band_reflectors(const tm_band *plan) {
    int64_t n = plan->a.rows.size;
    return tm_submatrix(plan->a, tm_span(n - plan->tau.rows, n), tm_span(0, plan->tau.rows));
}

#endif
