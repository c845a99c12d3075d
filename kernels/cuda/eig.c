/* The table of the eigensolver's kernels for dense matrices, and those that are library calls. */
#include "kernels/cuda/eig.h"

#include "kernels/cuda/cuda.h"
#include "kernels/cuda/solver.h"

static cusolverEigMode_t mode(bool vectors) {
    return vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

static int64_t library_scratch_bytes(tm_device *device, tm_view a, bool vectors) {
    cusolverDnHandle_t solver = tm_cuda_solver(device);
    int count = 0;
    if (solver)
        TM_CUSOLVER(device, TM_SOLVER_FOR(a.type, syevd_bufferSize, heevd_bufferSize, solver,
                                          mode(vectors), CUBLAS_FILL_MODE_LOWER, (int)a.rows, NULL,
                                          (int)a.ld, NULL, &count));
    return count * tm_type_size(a.type);
}

static void library_solve(tm_device *device, tm_queue queue, tm_view a, bool vectors, void *w,
                          void *scratch, int64_t scratch_bytes, int64_t *info) {
    int *narrow_info = tm_cuda_of(device)->queue[queue].flags;
    TM_CUSOLVER(device,
                TM_SOLVER_FOR(a.type, syevd, heevd, tm_cuda_solver(device), mode(vectors),
                              CUBLAS_FILL_MODE_LOWER, (int)a.rows, a.data, (int)a.ld, w, scratch,
                              (int)(scratch_bytes / tm_type_size(a.type)), narrow_info));
    /* CUDA's hosts are little-endian, and info is 0 so far. */
    device->ops->move(device, queue, info, narrow_info, sizeof *narrow_info);
}

const tm_eig_kernels tm_cuda_eig = {
    .each_column = tm_cuda_eig_each_column,
    .product_scratch_bytes = tm_cuda_product_scratch_bytes,
    .multiply_hermitian = tm_cuda_multiply_hermitian,
    .library = "cusolver",
    .library_scratch_bytes = library_scratch_bytes,
    .library_solve = library_solve,
};
