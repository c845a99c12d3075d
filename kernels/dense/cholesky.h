/* The Cholesky factorization of a matrix in the working layout. */
#ifndef TM_CHOLESKY_H
#define TM_CHOLESKY_H

#include "kernels/dense/lowering.h"
#include "kernels/dist/panel.h"

typedef struct {
    tm_matrix a;               /* its lower triangle is factored */
    int64_t width, late_width; /* of a panel, while the update is large and afterwards */
    tm_panel_store panels;
    void *l11;
    const tm_lowering *lowering; /* NULL, unless the updates are in half precision */
} tm_cholesky;

/* Chooses the working tile for the matrix. */
int64_t tm_cholesky_tile(tm_context *context, tm_matrix a);

tm_cholesky tm_cholesky_plan(tm_context *context, tm_matrix a, tm_part part, int64_t tile);
/* The same for a copy that is only a preconditioner. Its other triangle is overwritten. */
tm_cholesky tm_cholesky_plan_lowered(tm_context *context, tm_matrix a, tm_part part, int64_t tile,
                                     const tm_lowering *lowering);

/* Collective. It follows what TM_AHEAD holds, and TM_AHEAD follows all of it. */
void tm_cholesky_run(tm_context *context, const tm_cholesky *plan);

#endif
