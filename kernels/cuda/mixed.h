/* The launchers behind tm_cuda_mixed. */
#ifndef TM_CUDA_MIXED_H
#define TM_CUDA_MIXED_H

#include "kernels/dense/mixed_kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

void tm_cuda_multiply(tm_device *device, tm_queue queue, const tm_vector_product *product);
int64_t tm_cuda_room_to_multiply(tm_view a);
void tm_cuda_subtract_halves(tm_device *device, tm_queue queue, tm_halving how, tm_matrix c,
                             tm_part part, tm_view a, tm_view b);

/* An operand of a product as a real matrix in half precision, with a row for each real row of C, or
 * for each column. Its columns are blocks that are as wide as the operand. */
typedef struct {
    uint16_t *data;
    int64_t rows, cols, ld;
    bool transposed;
} tm_halves_array;

/* Rounds `scale` times A, which is the left operand or the adjoint of the right one. */
void tm_cuda_round_to_halves(tm_device *device, tm_queue queue, tm_halves_array to, tm_view a,
                             float scale, bool split, bool left);

#ifdef __cplusplus
}
#endif
#endif
