/* The LU factorization of a matrix in the working layout. */
#ifndef TM_LU_H
#define TM_LU_H

#include "kernels/dense/lowering.h"
#include "kernels/dense/lu_leaf.h"
#include "kernels/dist/panel.h"

typedef struct {
    tm_matrix a;
    int64_t steps; /* min(m, n) */
    int64_t width; /* of the widest panel */
    tm_swaps swaps;
    tm_leaves leaves;
    /* Copies, where an update needs what another rank owns, or U12 transposed */
    void *l[TM_PANEL_SLOTS], *l11;
    tm_view u;
    const tm_lowering *lowering; /* NULL, unless the updates are in half precision */
} tm_lu;

/* Chooses the working tile for the matrix. */
int64_t tm_lu_tile(tm_context *context, tm_matrix a);

tm_lu tm_lu_plan(tm_context *context, tm_matrix a, int64_t tile);
/* The same for a copy that is only a preconditioner. */
tm_lu tm_lu_plan_lowered(tm_context *context, tm_matrix a, int64_t tile,
                         const tm_lowering *lowering);

/* Collective. It follows what TM_AHEAD holds, and TM_AHEAD follows all of it. Every rank gets the
 * pivots, in plan->swaps. */
void tm_lu_run(tm_context *context, const tm_lu *plan);

#endif
