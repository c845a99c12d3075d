/* The table of QR kernels, and those of them that are library calls. */
#include "kernels/cuda/qr.h"

#include "kernels/cuda/cuda.h"
#include "kernels/cuda/solver.h"

/* Where X is tall, it pays to leave out most of U's zeros. */
static void multiply_upper(tm_device *device, tm_queue queue, tm_view x, tm_view u, tm_view v) {
    enum { STRIP = 128, WORTH_STRIPS = 16384 };
    int64_t strip = x.rows < WORTH_STRIPS ? x.cols : STRIP;
    for (int64_t j = 0; j < x.cols; j += strip) {
        tm_range cols = tm_span(j, tm_min(j + strip, x.cols));
        tm_cuda_gemm(device, queue, 1, tm_cols(x, 0, cols.end),
                     tm_block(u, tm_span(0, cols.end), cols), 0, tm_cols(v, cols.first, cols.end));
    }
}

static int64_t scratch_size(tm_device *device, tilemark_type type, int64_t rows, int64_t cols) {
    int m = (int)rows;
    int n = (int)cols;
    cusolverDnHandle_t solver = tm_cuda_solver(device);
    int to_factor = 0;
    int to_form = 0;
    int k = (int)tm_min(m, n);
    if (solver && TM_CUSOLVER(device, TM_SOLVER_FOR(type, geqrf_bufferSize, geqrf_bufferSize,
                                                    solver, m, n, NULL, m, &to_factor)))
        TM_CUSOLVER(device, TM_SOLVER_FOR(type, orgqr_bufferSize, ungqr_bufferSize, solver, m, k, k,
                                          NULL, m, NULL, &to_form));
    return tm_max(to_factor, to_form);
}

static void householder(tm_device *device, tm_queue queue, tm_view a, void *tau, tm_view scratch) {
    int m = (int)a.rows;
    int n = (int)a.cols;
    int *info = tm_cuda_of(device)->queue[queue].flags;
    TM_CUSOLVER(device, TM_SOLVER_FOR(a.type, geqrf, geqrf, tm_cuda_solver(device), m, n, a.data,
                                      (int)a.ld, tau, scratch.data, (int)scratch.rows, info));
}

static void form_q(tm_device *device, tm_queue queue, tm_view a, const void *tau, tm_view scratch) {
    int m = (int)a.rows;
    int n = (int)a.cols;
    int *info = tm_cuda_of(device)->queue[queue].flags;
    TM_CUSOLVER(device, TM_SOLVER_FOR(a.type, orgqr, ungqr, tm_cuda_solver(device), m, n, n, a.data,
                                      (int)a.ld, tau, scratch.data, (int)scratch.rows, info));
}

const tm_qr_kernels tm_cuda_qr = {
    .gram = tm_cuda_qr_gram,
    .multiply_upper = multiply_upper,
    .store_vectors = tm_cuda_qr_store_vectors,
    .each_entry = tm_cuda_qr_each_entry,
    .measure = tm_cuda_qr_measure,
    .rebuild = tm_cuda_qr_rebuild,
    .factor_short = tm_cuda_qr_factor_short,
    .scratch_size = scratch_size,
    .householder = householder,
    .form_q = form_q,
};
