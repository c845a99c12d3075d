/* A block of Householder reflectors, H = I - V T V', and its product with a matrix. */
#ifndef TM_QR_REFLECTORS_H
#define TM_QR_REFLECTORS_H

#include "kernels/dist/panel.h"

typedef struct {
    tm_view v;         /* this rank's rows, with their ones and zeros */
    tm_view t_adjoint; /* lower triangular, with its zeros */
    tm_scope scope;    /* the ranks that hold the other rows */
} tm_reflectors;

/* Room for blocks of reflectors, and for applying them. */
typedef struct {
    tilemark_type type;
    int slots;
    void *v[TM_PANEL_SLOTS], *t[TM_PANEL_SLOTS];
    int64_t slab;      /* columns that are reflected together */
    void *products[2]; /* V'C, and that times T or T' */
} tm_reflector_store;

/* A workspace matrix that collectives can take. Any range of its columns is one message. */
static inline tm_view tm_by_columns(void *data, tilemark_type type, int64_t rows, int64_t cols) {
    return tm_adjoint(tm_packed(data, type, cols, rows));
}

static inline tm_view tm_take_by_columns(tm_context *context, tilemark_type type, int64_t rows,
                                         int64_t cols) {
    return tm_by_columns(tm_take_packed(context, type, cols, rows), type, rows, cols);
}

/* A tall workspace matrix, whose columns start on a cache line. Its memory also has room for a
 * packed panel of its shape. */
enum { TM_THIN_ROW_MULTIPLE = 16 };

static inline tm_view tm_thin(void *data, tilemark_type type, int64_t rows, int64_t cols) {
    return tm_view_of(data, type, rows, cols, tm_round_up(rows, TM_THIN_ROW_MULTIPLE));
}

static inline void *tm_take_thin(tm_context *context, tilemark_type type, int64_t rows,
                                 int64_t cols) {
    return tm_take_packed(context, type, tm_round_up(rows, TM_THIN_ROW_MULTIPLE), cols);
}

/* `best`, or a little more if that saves one of the few blocks of `count` reflectors. On a GPU, a
 * sliver takes as many launches as a whole block. */
static inline int64_t tm_even_width(int64_t count, int64_t best) {
    int64_t wider = best + 32;
    return count <= 4 * wider && tm_ceil_div(count, wider) < tm_ceil_div(count, best) ? wider
                                                                                      : best;
}

/* The diagonal of a square stored array, as a row. */
static inline tm_view tm_diagonal(tm_view a) {
    return tm_view_of(a.data, a.type, 1, a.cols, a.ld + 1);
}

/* For `count` reflectors, in blocks of up to `widest`, that act on C. */
tm_reflector_store tm_reflector_store_plan(tm_context *context, tm_matrix c, int64_t count,
                                           int64_t widest);

/* The block of step number `step`, for TM_AHEAD to fill. Each step ends with one
 * tm_apply_reflectors. V is from tm_thin. */
tm_reflectors tm_reflectors_at(tm_context *context, const tm_reflector_store *store, int64_t step,
                               tm_axis rows, int64_t width);

/* The lower triangle of A'A, on every rank of `scope`, over which the aligned A's rows are spread.
 */
void tm_gram(tm_context *context, tm_scope scope, tm_view a, tm_view gram);

/* C = H C, or with `adjoint` H' C, on this rank's part. Collective over h.scope. It follows both
 * queues; TM_AHEAD follows the first `urgent` columns, and TM_BULK the rest. */
void tm_apply_reflectors(tm_context *context, const tm_reflector_store *store, tm_reflectors h,
                         bool adjoint, tm_view c, int64_t urgent);

#endif
