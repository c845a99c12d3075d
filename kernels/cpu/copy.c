/* Copying, gathering and filling on the CPU. */
#include "kernels/cpu/cpu.h"

#include <string.h>

/* A copy reads a few stored columns at a time, each far enough for the prefetcher to follow. */
enum { FEW = 16, LONG = 8192, WORTH_THREADS = 1 << 16 };

static bool has_lists(const tm_selection *s) {
    return s->rows.at || s->cols.at;
}

static inline int64_t pick(tm_indices list, int64_t k) {
    return list.at ? list.at[k] - list.base : k;
}

static tm_range rows_in_part(tm_range rows, tm_part part, int64_t j) {
    if (part == TM_LOWER)
        rows.first = tm_min(tm_max(rows.first, j), rows.end);
    if (part == TM_UPPER)
        rows.end = tm_max(tm_min(rows.end, j + 1), rows.first);
    return rows;
}

static tm_range piece(int64_t number, int64_t length, int64_t size) {
    return tm_span(number * length, tm_min((number + 1) * length, size));
}

#define TM_TEMPLATE "kernels/cpu/copy_typed.h"
#include "kernels/cpu/each_type.h"

void tm_cpu_copy(tm_selection to, tm_selection from, tm_part part, bool add) {
    tm_orient_copy(&to, &from, &part);
    int64_t m = to.view.rows;
    int64_t n = to.view.cols;
    int64_t height = from.view.adjoint ? FEW : LONG;
    int64_t width = from.view.adjoint ? LONG / FEW : FEW;
    __auto_type copy_block = TM_FOR_TYPE(to.view.type, copy_block);
    int64_t down = tm_ceil_div(m, height);
    TM_FOR_EACH(
        k, down * tm_ceil_div(n, width), m * n > WORTH_THREADS,
        copy_block(&to, &from, part, add, piece(k % down, height, m), piece(k / down, width, n)));
}

void tm_cpu_fill(tm_view view, tm_part part, double off_diagonal, double diagonal) {
    tm_view a = tm_stored(view);
    tm_part stored = view.adjoint ? tm_mirror(part) : part;
    if (tm_is_empty(a))
        return;
    __auto_type fill_column = TM_FOR_TYPE(a.type, fill_column);
    TM_FOR_EACH(
        j, a.cols, a.rows * a.cols > WORTH_THREADS,
        fill_column(a, rows_in_part(tm_span(0, a.rows), stored, j), j, off_diagonal, diagonal));
}

double tm_cpu_real(tm_view a, int64_t i, int64_t j) {
    const void *entry = tm_block(a, tm_span(i, i + 1), tm_span(j, j + 1)).data;
    return tm_is_single(a.type) ? *(const float *)entry : *(const double *)entry;
}
