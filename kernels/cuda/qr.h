/* The launchers behind tm_cuda_qr. */
#ifndef TM_CUDA_QR_H
#define TM_CUDA_QR_H

#include "kernels/dense/qr_kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

void tm_cuda_qr_gram(tm_device *device, tm_queue queue, tm_view a, tm_view b, tm_view gram);
void tm_cuda_qr_store_vectors(tm_device *device, tm_queue queue, tm_view x, tm_view v, int64_t top,
                              tm_view squares);
void tm_cuda_qr_each_entry(tm_device *device, tm_queue queue, tm_qr_entries job);
void tm_cuda_qr_measure(tm_device *device, tm_queue queue, tm_view gram, tm_view inverse,
                        tm_qr_column *columns);
void tm_cuda_qr_rebuild(tm_device *device, tm_queue queue, tm_view stack, tm_view t_adjoint,
                        double share);
void tm_cuda_qr_factor_short(tm_device *device, tm_queue queue, tm_view a, void *tau);

#ifdef __cplusplus
}
#endif
#endif
