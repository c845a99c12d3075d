/* The launchers behind tm_cuda_eig. */
#ifndef TM_CUDA_EIG_H
#define TM_CUDA_EIG_H

#include "kernels/dense/eig_kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

void tm_cuda_eig_each_column(tm_device *device, tm_queue queue, tm_eig_columns job);
int64_t tm_cuda_product_scratch_bytes(tm_device *device, tm_view a);
void tm_cuda_multiply_hermitian(tm_device *device, tm_queue queue, tm_hermitian_product product);

#ifdef __cplusplus
}
#endif
#endif
