/* A view of a column-major array in a device's memory. */
#ifndef TM_VIEW_H
#define TM_VIEW_H

#include "kernels/core/type.h"

/* Entry (i, j) is data[i + j ld], or conj(data[j + i ld]) in an adjoint view. An upper triangle is
 * the lower triangle of the adjoint view, so an algorithm is written for one of them. */
typedef struct {
    void *data;
    int64_t rows, cols, ld;
    tilemark_type type;
    bool adjoint;
} tm_view;

/* The indices [first, end). */
typedef struct {
    int64_t first, end;
} tm_range;

/* The list at[0] - base, at[1] - base, ... in device memory; or 0, 1, ... if `at` is NULL. */
typedef struct {
    const int32_t *at;
    int64_t base;
} tm_indices;

/* Entry (i, j) is the view's entry (rows[i], cols[j]); view.rows and view.cols count the lists. */
typedef struct {
    tm_view view;
    tm_indices rows, cols;
} tm_selection;

static inline tm_range tm_span(int64_t first, int64_t end) {
    tm_range range = {first, end};
    return range;
}

static inline int64_t tm_length(tm_range range) {
    return range.end - range.first;
}

static inline tm_view tm_view_of(void *data, tilemark_type type, int64_t rows, int64_t cols,
                                 int64_t ld) {
    tm_view view = {data, rows, cols, tm_max(ld, 1), type, false};
    return view;
}

/* An odd number of cache lines, so that the entries of a row fall into different sets. */
static inline int64_t tm_padded_ld(tilemark_type type, int64_t rows) {
    int64_t line = 128 / tm_type_size(type);
    return (tm_ceil_div(rows, line) | 1) * line;
}

static inline bool tm_is_empty(tm_view view) {
    return view.rows == 0 || view.cols == 0;
}

static inline tm_view tm_adjoint(tm_view view) {
    tm_view flipped = {view.data, view.cols, view.rows, view.ld, view.type, !view.adjoint};
    return flipped;
}

/* The array as it lies in memory. */
static inline tm_view tm_stored(tm_view view) {
    return view.adjoint ? tm_adjoint(view) : view;
}

static inline tm_view tm_block(tm_view view, tm_range rows, tm_range cols) {
    int64_t offset =
        view.adjoint ? cols.first + rows.first * view.ld : rows.first + cols.first * view.ld;
    view.rows = tm_length(rows);
    view.cols = tm_length(cols);
    if (!tm_is_empty(view))
        view.data = (char *)view.data + offset * tm_type_size(view.type);
    return view;
}

static inline tm_view tm_rows(tm_view view, int64_t first, int64_t end) {
    return tm_block(view, tm_span(first, end), tm_span(0, view.cols));
}

static inline tm_view tm_cols(tm_view view, int64_t first, int64_t end) {
    return tm_block(view, tm_span(0, view.rows), tm_span(first, end));
}

static inline tm_selection tm_whole(tm_view view) {
    tm_selection all = {view, {NULL, 0}, {NULL, 0}};
    return all;
}

/* Restates a copy so that its target is a stored array. */
static inline void tm_orient_copy(tm_selection *to, tm_selection *from, tm_part *part) {
    if (!to->view.adjoint)
        return;
    tm_selection flipped_to = {tm_adjoint(to->view), to->cols, to->rows};
    tm_selection flipped_from = {tm_adjoint(from->view), from->cols, from->rows};
    *to = flipped_to;
    *from = flipped_from;
    *part = tm_mirror(*part);
}

/* A packed panel is the adjoint view of an array whose columns are padded to this many bytes.
 * Each of its rows is aligned, and any range of rows is one contiguous message. */
enum { TM_PACKED_ALIGNMENT = 16 };

static inline int64_t tm_packed_ld(tilemark_type type, int64_t cols) {
    return tm_round_up(cols, TM_PACKED_ALIGNMENT / tm_type_size(type));
}

static inline tm_view tm_packed(void *data, tilemark_type type, int64_t rows, int64_t cols) {
    return tm_adjoint(tm_view_of(data, type, cols, rows, tm_packed_ld(type, cols)));
}

#endif
