/* A block-cyclic matrix: this rank's entries, and how rows and columns are dealt out. */
#ifndef TM_MATRIX_H
#define TM_MATRIX_H

#include "kernels/core/view.h"
#include "kernels/dist/layout.h"

typedef struct {
    tm_view local;
    tm_axis rows, cols;
} tm_matrix;

/* The local indices that this rank has in a range of global ones. */
static inline tm_range tm_local_range(tm_axis axis, tm_range global) {
    return tm_span(tm_local(axis, global.first), tm_local(axis, global.end));
}

static inline tm_matrix tm_submatrix(tm_matrix a, tm_range rows, tm_range cols) {
    tm_matrix part = {tm_block(a.local, tm_local_range(a.rows, rows), tm_local_range(a.cols, cols)),
                      tm_axis_range(a.rows, rows.first, tm_length(rows)),
                      tm_axis_range(a.cols, cols.first, tm_length(cols))};
    return part;
}

/* A', in place: its rows lie along the grid's other direction. */
static inline tm_matrix tm_matrix_adjoint(tm_matrix a) {
    tm_matrix flipped = {tm_adjoint(a.local), a.cols, a.rows};
    return flipped;
}

/* The first local row on or below the diagonal in a local column. */
TM_SHARED int64_t tm_top_of(const tm_matrix *a, int64_t col) {
    int64_t global = tm_global(a->cols, col);
    return a->rows.procs == 1 ? global : tm_local(a->rows, global);
}

TM_SHARED bool tm_owns(tm_axis axis, int64_t global) {
    return tm_owner(axis, global) == axis.me;
}

/* The rank of the grid that owns entry (i, j). */
static inline int tm_rank_of_entry(tm_matrix a, int64_t i, int64_t j) {
    return tm_owner(a.rows, i) * a.rows.stride + tm_owner(a.cols, j) * a.cols.stride;
}

/* The first diagonal block of `rest`: at most `widest` wide, and all on one rank. */
static inline tm_range tm_first_block(tm_matrix a, tm_range rest, int64_t widest) {
    int64_t run = tm_min(tm_run_length(a.rows, rest.first), tm_run_length(a.cols, rest.first));
    return tm_span(rest.first, rest.first + tm_min(tm_min(run, widest), tm_length(rest)));
}

/* The same at the other end. */
static inline tm_range tm_last_block(tm_matrix a, tm_range rest, int64_t widest) {
    if (tm_length(rest) == 0)
        return rest;
    int64_t run = tm_min(tm_run_before(a.rows, rest.end), tm_run_before(a.cols, rest.end));
    return tm_span(rest.end - tm_min(tm_min(run, widest), tm_length(rest)), rest.end);
}

#endif
