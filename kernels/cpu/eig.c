/* The eigensolver's kernels for dense matrices, on the CPU. */
#include "kernels/core/host_blas.h"
#include "kernels/cpu/cpu.h"
#include "kernels/dense/eig_columns.h"

enum { WORTH_THREADS = 256, STRIP = 96 };

/* The lengths of LAPACK's three work arrays. */
typedef struct {
    lapack_int work, real_work, integers;
} work_sizes;

#define TM_TEMPLATE "kernels/cpu/eig_typed.h"
#include "kernels/cpu/each_type.h"

static void each_column(tm_device *device, tm_queue queue, tm_eig_columns job) {
    tm_cpu_begin(device, queue);
#pragma omp parallel for schedule(static, 16) if (job.a.local.cols > WORTH_THREADS)
    for (int64_t j = 0; j < job.a.local.cols; j++) {
        double largest = tm_eig_column(&job, j, 0, 1);
        if (job.largest)
            job.largest[j] = largest;
    }
}

static int64_t product_scratch_bytes(tm_device *device, tm_view a) {
    (void)device;
    return (a.rows + a.cols) * TM_WIDEST_BAND * tm_type_size(a.type);
}

/* Adds the rows that belong to this rank's indices along an axis to their places in Y. */
static void scatter(tm_view y, tm_axis axis, tm_view mine) {
    for (int64_t i = 0, run = 0; i < mine.rows; i += run) {
        int64_t global = tm_global(axis, i);
        run = tm_run_length(axis, global);
        tm_cpu_copy(tm_whole(tm_rows(y, global, global + run)), tm_whole(tm_rows(mine, i, i + run)),
                    TM_ALL, true);
    }
}

/* A strip of L is still in the cache for its second product. */
static void multiply_hermitian(tm_device *device, tm_queue queue, tm_hermitian_product p) {
    tm_cpu_begin(device, queue);
    tm_view l = p.l.local;
    tm_view both = tm_view_of(p.scratch, l.type, l.rows + l.cols, p.y.cols, l.rows + l.cols);
    tm_view by_rows = tm_rows(both, 0, l.rows);
    tm_view by_cols = tm_rows(both, l.rows, both.rows);
    tm_cpu_fill(both, TM_ALL, 0, 0);
    for (int64_t j = 0; j < l.cols && tm_top_of(&p.l, j) < l.rows; j += STRIP) {
        int64_t end = tm_min(j + STRIP, l.cols);
        int64_t top = tm_top_of(&p.l, j);
        tm_view strip = tm_block(l, tm_span(top, l.rows), tm_span(j, end));
        tm_cpu_gemm(1, strip, tm_rows(p.x_by_cols, j, end), 1, tm_rows(by_rows, top, l.rows));
        tm_cpu_gemm(1, tm_adjoint(strip), tm_rows(p.x_by_rows, top, l.rows), 1,
                    tm_rows(by_cols, j, end));
    }
    for (int64_t k = 0; k < p.y.cols; k++)
        for (int64_t i = 0; i < p.y.rows; i++)
            tm_put(p.y, i, k, tm_times(tm_get(p.x, i, k), tm_get(p.diagonal, 0, i).re));
    scatter(p.y, p.l.rows, by_rows);
    scatter(p.y, p.l.cols, by_cols);
}

static int64_t library_scratch_bytes(tm_device *device, tm_view a, bool vectors) {
    (void)device;
    work_sizes sizes = TM_FOR_TYPE(a.type, sizes_for)(a, vectors);
    int64_t size = tm_type_size(a.type);
    return sizes.work * size + sizes.real_work * size / 2 +
           sizes.integers * (int64_t)sizeof(lapack_int);
}

static void library_solve(tm_device *device, tm_queue queue, tm_view a, bool vectors, void *w,
                          void *scratch, int64_t scratch_bytes, int64_t *info) {
    (void)scratch_bytes;
    tm_cpu_begin(device, queue);
    *info = TM_FOR_TYPE(a.type, solve)(a, vectors, w, scratch);
}

const tm_eig_kernels tm_cpu_eig = {
    .each_column = each_column,
    .product_scratch_bytes = product_scratch_bytes,
    .multiply_hermitian = multiply_hermitian,
    .library = "lapack",
    .library_scratch_bytes = library_scratch_bytes,
    .library_solve = library_solve,
};
