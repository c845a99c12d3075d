/* An operand in the layout that an algorithm wants, and the one routine that takes it there. */
#ifndef TM_OPERAND_H
#define TM_OPERAND_H

#include "kernels/dist/route.h"

/* One end of a redistribution. */
typedef struct {
    tm_matrix matrix;
    tm_route rows, cols;
    int64_t message; /* where its message starts in the shared scratch, in bytes */
} tm_end;

typedef struct {
    tm_matrix work; /* the caller's own array, unless `moved` */
    bool moved;
    tm_end caller, copy;
    int64_t slab; /* columns that travel together; 0 if every entry stays on its rank */
} tm_operand;

/* Whether each entry of two matrices of one shape is in the same place on the same rank. */
bool tm_same_layout(tm_matrix a, tm_matrix b);

/* The axes may be any on the same ranks, those of another grid shape included. */
tm_operand tm_operand_plan(tm_context *context, tm_matrix given, tm_axis rows, tm_axis cols);
/* The same with a copy in any case, in a matrix that the caller provides. */
tm_operand tm_operand_copy_plan(tm_context *context, tm_matrix given, tm_matrix work);
/* In aligned square tiles, starting on the same rank. */
tm_operand tm_operand_in_tiles(tm_context *context, tm_matrix given, int64_t tile);

/* Collective, on TM_AHEAD. With a triangle, some entries beyond it travel too, unchanged. */
void tm_operand_load(tm_context *context, const tm_operand *operand, tm_part part);
void tm_operand_store(tm_context *context, const tm_operand *operand, tm_part part);

/* The tile to compute in, by the context's settings. `auto` keeps the caller's, if its tiles are
 * square, aligned and at least `smallest`; otherwise, and on one rank, it is `preferred`. */
int64_t tm_work_tile(tm_context *context, tm_matrix a, int64_t smallest, int64_t preferred);

/* The `smallest` for a factorization. On the CPU, moving a small matrix costs more than it gains.
 */
static inline int64_t tm_smallest_to_factor(const tm_context *context, tm_matrix a) {
    if (tm_on_gpu(context))
        return 256;
    return tm_min(a.rows.size, a.cols.size) < 3072 ? 32 : 64;
}

tm_matrix tm_take_matrix(tm_context *context, tilemark_type type, tm_axis rows, tm_axis cols);

/* The axis in aligned tiles, starting on the same process. */
tm_axis tm_work_axis(tm_axis axis, int64_t tile);

#endif
