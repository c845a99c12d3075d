/* Products by cuBLAS, and triangular solves as products around our own kernels. */
#include "kernels/cuda/cuda.h"
#include "kernels/cuda/solver.h"

#include <cublas_v2.h>

/* Up to this many right-hand sides, the short steps of the vector kernel beat tensor cores. */
enum { FEW_VECTORS = 256 };

static cublasOperation_t operation(tm_view a) {
    if (!a.adjoint)
        return CUBLAS_OP_N;
    return tm_is_complex(a.type) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

void tm_cuda_gemm(tm_device *device, tm_queue queue, double alpha, tm_view a, tm_view b,
                  double beta, tm_view c) {
    if (c.adjoint) {
        tm_cuda_gemm(device, queue, alpha, tm_adjoint(b), tm_adjoint(a), beta, tm_adjoint(c));
        return;
    }
    _Alignas(16) const double doubles[2][2] = {{alpha, 0}, {beta, 0}};
    _Alignas(16) const float floats[2][2] = {{(float)alpha, 0}, {(float)beta, 0}};
    bool single = tm_is_single(c.type);
    cudaDataType type = tm_cuda_type(c.type);
    TM_CUBLAS(device,
              cublasGemmEx(tm_cuda_of(device)->queue[queue].blas, operation(a), operation(b),
                           (int)c.rows, (int)c.cols, (int)a.cols,
                           single ? (const void *)floats[0] : doubles[0], a.data, type, (int)a.ld,
                           b.data, type, (int)b.ld, single ? (const void *)floats[1] : doubles[1],
                           c.data, type, (int)c.ld,
                           single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

/* With its rows and columns in reverse order, an upper triangle is a lower one. */
static tm_strided reversed(tm_strided a, bool cols_too) {
    int64_t last = (a.rows - 1) * a.row_step + (cols_too ? (a.cols - 1) * a.col_step : 0);
    a.data = (char *)a.data + last * tm_type_size(a.type);
    a.row_step = -a.row_step;
    a.col_step = cols_too ? -a.col_step : a.col_step;
    return a;
}

static bool is_few(tm_view b) {
    return b.cols <= FEW_VECTORS;
}

/* The largest triangle that one kernel solves. Above it, products do most of the work. */
static int64_t widest_triangle(tm_view b) {
    if (b.cols <= TM_VECTORS_AT_ONCE)
        return TM_CUDA_FLAG_BYTES / 2 / (TM_VECTORS_AT_ONCE * tm_type_size(b.type));
    if (is_few(b))
        return b.cols <= 64 ? 1024 : 512;
    if (b.cols > 2048)
        return 256;
    /* A B that overflows the buffer is solved in turns, each too narrow to fill the device. */
    return (1024 + b.cols) * 1024 * tm_type_size(b.type) <= TM_CUDA_BUFFER_BYTES ? 1024 : 512;
}

static void solve_by_kernel(tm_device *device, tm_queue queue, tm_view t, tm_part part, bool unit,
                            tm_view b) {
    int64_t row_bytes = tm_packed_ld(t.type, t.rows) * tm_type_size(t.type);
    int64_t most = is_few(b) ? b.cols : TM_CUDA_BUFFER_BYTES / row_bytes - t.rows;
    int64_t even = tm_ceil_div(b.cols, tm_ceil_div(b.cols, most));
    for (int64_t j = 0; j < b.cols; j += even) {
        tm_strided triangle = tm_strided_of(t);
        tm_strided columns = tm_strided_of(tm_cols(b, j, tm_min(j + even, b.cols)));
        (is_few(b) ? tm_cuda_solve_vectors : tm_cuda_solve_block)(
            device, queue, part == TM_LOWER ? triangle : reversed(triangle, true), unit,
            part == TM_LOWER ? columns : reversed(columns, false));
    }
}

void tm_cuda_trsm(tm_device *device, tm_queue queue, tm_view t, tm_part part, bool unit,
                  tm_view b) {
    if (t.rows <= widest_triangle(b)) {
        solve_by_kernel(device, queue, t, part, unit, b);
        return;
    }
    tm_halves h = tm_halve_triangle(t.rows, part, widest_triangle(b));
    tm_view b1 = tm_rows(b, h.first.first, h.first.end);
    tm_view b2 = tm_rows(b, h.second.first, h.second.end);
    tm_cuda_trsm(device, queue, tm_block(t, h.first, h.first), part, unit, b1);
    tm_cuda_gemm(device, queue, -1, tm_block(t, h.second, h.first), b1, 1, b2);
    tm_cuda_trsm(device, queue, tm_block(t, h.second, h.second), part, unit, b2);
}
