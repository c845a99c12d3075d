/* The QR kernels on the CPU. */
#include "kernels/cpu/cpu.h"
#include "kernels/dense/qr_entries.h"

#include <math.h>

/* LAPACK's routines get room to work on so many columns together. */
enum { LAPACK_BLOCK = 64 };

enum { WORTH_THREADS = 8192 };

#define TM_TEMPLATE "kernels/cpu/qr_typed.h"
#include "kernels/cpu/each_type.h"

static tm_number squared_norm(tm_view a, int64_t first_row, int64_t j) {
    tm_view column = tm_block(a, tm_span(first_row, a.rows), tm_span(j, j + 1));
    return tm_number_of(TM_FOR_TYPE(a.type, sum_of_squares)(column), 0);
}

/* C += A'B, with each sum rounded once before it is added. Given beta = 1, MKL adds term by term.
 */
static void add_product(tm_view a, tm_view b, tm_view c) {
    enum { SIDE = 64 };
    double room[2 * SIDE * SIDE];
    for (int64_t j = 0; j < c.cols; j += SIDE)
        for (int64_t i = 0; i < c.rows; i += SIDE) {
            tm_range rows = tm_span(i, tm_min(i + SIDE, c.rows));
            tm_range cols = tm_span(j, tm_min(j + SIDE, c.cols));
            tm_view sums = tm_view_of(room, c.type, tm_length(rows), tm_length(cols), SIDE);
            tm_cpu_gemm(1, tm_adjoint(tm_cols(a, i, rows.end)), tm_cols(b, j, cols.end), 0, sums);
            tm_cpu_copy(tm_whole(tm_block(c, rows, cols)), tm_whole(sums), TM_ALL, true);
        }
}

/* Where terms are alike, a sum's error grows with its length; so there are about sqrt(m) sums of as
 * many terms. The diagonal of A'A has the largest sums, and is made with more care. */
static void gram(tm_device *device, tm_queue queue, tm_view a, tm_view b, tm_view c) {
    tm_cpu_begin(device, queue);
    int64_t length = tm_round_up((int64_t)sqrt((double)a.rows), 8);
    for (int64_t i = 0; i < a.rows; i += length) {
        tm_range terms = tm_span(i, tm_min(i + length, a.rows));
        for (int64_t j = 0; j < c.cols; j += TM_QR_WHOLE_GRAM) {
            tm_range strip = tm_span(j, tm_min(j + TM_QR_WHOLE_GRAM, c.cols));
            tm_range below = tm_span(j, c.rows);
            if (i == 0)
                tm_cpu_fill(tm_block(c, below, strip), TM_ALL, 0, 0);
            add_product(tm_block(a, terms, below), tm_block(b, terms, strip),
                        tm_block(c, below, strip));
        }
    }
    if (a.data != b.data)
        return;
    TM_FOR_EACH(j, c.cols, a.rows > WORTH_THREADS, tm_put(c, j, j, squared_norm(a, 0, j)));
}

static void multiply_upper(tm_device *device, tm_queue queue, tm_view x, tm_view u, tm_view v) {
    tm_cpu_begin(device, queue);
    tm_cpu_copy(tm_whole(v), tm_whole(x), TM_ALL, false);
    TM_FOR_TYPE(v.type, trmm)(v, u);
}

static void store_vectors(tm_device *device, tm_queue queue, tm_view x, tm_view v, int64_t top,
                          tm_view squares) {
    tm_cpu_begin(device, queue);
    tm_cpu_copy(tm_whole(tm_rows(x, top, x.rows)), tm_whole(tm_rows(v, top, v.rows)), TM_ALL,
                false);
    TM_FOR_EACH(j, v.cols, v.rows > WORTH_THREADS,
                tm_put(squares, j, 0, squared_norm(v, top > 0 ? j + 1 : 0, j)));
}

static void each_entry(tm_device *device, tm_queue queue, tm_qr_entries job) {
    tm_cpu_begin(device, queue);
    TM_FOR_TYPE(job.in[0].type, each_entry)(job);
}

static void measure(tm_device *device, tm_queue queue, tm_view gram, tm_view inverse,
                    tm_qr_column *columns) {
    tm_cpu_begin(device, queue);
    TM_FOR_TYPE(gram.type, measure)(gram, inverse, columns);
}

/* A - S = L U, by halves, for a tall A. */
static void factor_signed(tm_view a) {
    if (a.cols == 1) {
        TM_FOR_TYPE(a.type, eliminate)(a);
        return;
    }
    tm_range left = tm_span(0, a.cols / 2);
    tm_range right = tm_span(left.end, a.cols);
    tm_range below = tm_span(left.end, a.rows);
    tm_view u12 = tm_block(a, left, right);
    factor_signed(tm_cols(a, 0, left.end));
    tm_cpu_trsm(tm_block(a, left, left), TM_LOWER, true, u12);
    tm_cpu_gemm(-1, tm_block(a, below, left), u12, 1, tm_block(a, below, right));
    factor_signed(tm_block(a, below, right));
}

static void rebuild(tm_device *device, tm_queue queue, tm_view stack, tm_view t_adjoint,
                    double share) {
    (void)share;
    tm_cpu_begin(device, queue);
    factor_signed(stack);
    tm_view lu = tm_rows(stack, 0, stack.cols);
    tm_cpu_fill(t_adjoint, TM_UPPER, 0, 0);
    for (int64_t i = 0; i < lu.cols; i++) {
        double sign = tm_qr_sign(tm_cpu_real(lu, i, i));
        for (int64_t j = 0; j <= i; j++)
            tm_put(t_adjoint, i, j, tm_times(tm_get(tm_adjoint(lu), i, j), -sign));
    }
    tm_cpu_trsm(lu, TM_LOWER, true, t_adjoint);
}

static int64_t scratch_size(tm_device *device, tilemark_type type, int64_t rows, int64_t cols) {
    (void)device, (void)type, (void)rows;
    return LAPACK_BLOCK * cols;
}

static void householder(tm_device *device, tm_queue queue, tm_view a, void *tau, tm_view scratch) {
    tm_cpu_begin(device, queue);
    TM_FOR_TYPE(a.type, geqrf)(a, tau, scratch);
}

static void form_q(tm_device *device, tm_queue queue, tm_view a, const void *tau, tm_view scratch) {
    tm_cpu_begin(device, queue);
    TM_FOR_TYPE(a.type, orgqr)(a, tau, scratch);
}

const tm_qr_kernels tm_cpu_qr = {
    .gram = gram,
    .multiply_upper = multiply_upper,
    .store_vectors = store_vectors,
    .each_entry = each_entry,
    .measure = measure,
    .rebuild = rebuild,
    .scratch_size = scratch_size,
    .householder = householder,
    .form_q = form_q,
};
