/* The Cholesky kernels on the CPU. */
#include "kernels/cpu/cpu.h"
#include "kernels/dense/cholesky_kernels.h"

#define TM_TEMPLATE "kernels/cpu/cholesky_typed.h"
#include "kernels/cpu/each_type.h"

/* The edge of the staircase is done in blocks of this side, in a buffer. */
enum { EDGE = 32 };

static void solve_panel(tm_device *device, tm_queue queue, tm_panel_work panel, tm_view l11) {
    tm_cpu_begin(device, queue);
    tm_cpu_trsm(l11, TM_LOWER, false, tm_adjoint(panel.a));
    tm_cpu_copy(tm_whole(panel.packed), tm_whole(panel.a), TM_ALL, false);
}

static void factor_panel(tm_device *device, tm_queue queue, tm_panel_work panel,
                         int64_t columns_before, int64_t *info) {
    tm_cpu_begin(device, queue);
    int64_t width = panel.a.cols;
    tm_view a11 = tm_rows(panel.a, 0, width);
    int64_t failed = TM_FOR_TYPE(a11.type, potrf)(a11);
    /* Some libraries take a NaN for a positive pivot. */
    for (int64_t j = failed ? failed - 1 : width; j > 0 && !(tm_cpu_real(a11, j - 1, j - 1) > 0);
         j--)
        failed = j;
    if (failed && *info == 0)
        *info = columns_before + failed;
    tm_view l11 = tm_rows(panel.packed, 0, width);
    tm_cpu_copy(tm_whole(l11), tm_whole(a11), TM_LOWER, false);
    panel.a = tm_rows(panel.a, width, panel.a.rows);
    panel.packed = tm_rows(panel.packed, width, panel.packed.rows);
    solve_panel(device, queue, panel, l11);
}

static void multiply(const tm_cpu_product *p, tm_range rows, tm_range cols, double beta,
                     tm_view into) {
    tm_cpu_gemm(p->alpha, tm_rows(p->a, rows.first, rows.end), tm_cols(p->b, cols.first, cols.end),
                beta, into);
}

static void update_edge(const tm_cpu_product *p, tm_range rows, tm_range cols) {
    double _Complex buffer[EDGE * EDGE];
    tm_view product = tm_view_of(buffer, p->a.type, tm_length(rows), tm_length(cols), EDGE);
    multiply(p, rows, cols, 0, product);
    for (int64_t j = cols.first; j < cols.end; j++) {
        int64_t top = tm_min(tm_max(tm_top_of(&p->c, j), rows.first), rows.end);
        tm_view from = tm_block(product, tm_span(top - rows.first, product.rows),
                                tm_span(j - cols.first, j - cols.first + 1));
        tm_cpu_copy(tm_whole(tm_block(p->c.local, tm_span(top, rows.end), tm_span(j, j + 1))),
                    tm_whole(from), TM_ALL, true);
    }
}

/* One GEMM for the rows above `end` that are whole, then the two halves of what is left. */
static void update_stairs(const tm_cpu_product *p, tm_range cols, int64_t end) {
    int64_t top = tm_top_of(&p->c, cols.first);
    int64_t whole = tm_min(tm_top_of(&p->c, cols.end - 1) + 1, end);
    if (top >= end)
        return;
    multiply(p, tm_span(whole, end), cols, 1, tm_block(p->c.local, tm_span(whole, end), cols));
    if (tm_length(cols) <= EDGE && whole - top <= EDGE) {
        update_edge(p, tm_span(top, whole), cols);
        return;
    }
    int64_t half = tm_length(cols) / 2;
    int64_t middle = cols.first + (half >= EDGE ? half / EDGE * EDGE : half);
    update_stairs(p, tm_span(cols.first, middle), whole);
    update_stairs(p, tm_span(middle, cols.end), whole);
}

static void update_columns(const tm_cpu_product *p, tm_range cols) {
    update_stairs(p, cols, p->c.local.rows);
}

/* For a C on one rank, and both factors the same. */
static void update_by_square(const tm_cpu_product *p, tm_range cols) {
    tm_view c = p->c.local;
    tm_range below = tm_span(cols.end, c.rows);
    TM_FOR_TYPE(c.type, subtract_square)
    (tm_block(c, cols, cols), tm_rows(p->a, cols.first, cols.end));
    multiply(p, below, cols, 1, tm_block(c, below, cols));
}

static void update_lower(tm_device *device, tm_queue queue, tm_matrix c, tm_view left,
                         tm_view right) {
    bool is_square = left.data == right.data && c.rows.procs * c.cols.procs == 1;
    tm_cpu_submit(device, queue,
                  (tm_cpu_product){is_square ? update_by_square : update_columns, -1, 1, left,
                                   tm_adjoint(right), c});
}

const tm_cholesky_kernels tm_cpu_cholesky = {factor_panel, solve_panel, update_lower};
