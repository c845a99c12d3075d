/* The GPU device's parts, as its files see one another. */
#ifndef TM_CUDA_H
#define TM_CUDA_H

#include "kernels/core/device.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each queue's room for the flags and small buffers of the kernel that it is running. */
enum { TM_CUDA_FLAG_BYTES = 8 << 20, TM_CUDA_BUFFER_BYTES = 32 << 20 };

/* The dynamic shared memory that a block can have on every card: compute capabilities 8.6 and 8.9
 * allow 99 KiB, and this leaves one for a kernel's static part. */
enum { TM_CUDA_SHARED_BYTES = 98 << 10 };

typedef struct {
    cudaStream_t stream;
    struct cublasContext *blas;
    void *flags, *buffer;
} tm_cuda_queue;

typedef struct {
    tm_device base;
    int gpu, callers_gpu;
    int multiprocessors;
    cudaStream_t callers_stream;
    tm_cuda_queue queue[TM_QUEUES];
    cudaEvent_t order;
    cudaEvent_t *stamps;
    int stamp_count;
    struct cusolverDnContext *solver; /* made by tm_cuda_solver */
} tm_cuda;

static inline tm_cuda *tm_cuda_of(tm_device *device) {
    return (tm_cuda *)device;
}

static inline cudaStream_t tm_cuda_stream(tm_device *device, tm_queue queue) {
    return tm_cuda_of(device)->queue[queue].stream;
}

/* cuSOLVER's handle on TM_AHEAD, or NULL after a failure. */
struct cusolverDnContext *tm_cuda_solver(tm_device *device);

/* Each records a library's error as the device's failure, and returns whether there was none. */
#define TM_CUDA(device, call) tm_cuda_succeeded(device, call, #call)
#define TM_CUBLAS(device, call) tm_cuda_library_succeeded(device, (int)(call), #call)
#define TM_CUSOLVER(device, call) tm_cuda_library_succeeded(device, (int)(call), #call)
bool tm_cuda_succeeded(tm_device *device, cudaError_t error, const char *call);
bool tm_cuda_library_succeeded(tm_device *device, int status, const char *call);

/* A view as kernels take it: entry (i, j) is data[i row_step + j col_step], or its conjugate. */
typedef struct {
    void *data;
    int64_t rows, cols, row_step, col_step;
    tilemark_type type;
    bool conjugate;
} tm_strided;

static inline tm_strided tm_strided_of(tm_view a) {
    tm_strided strided = {a.data, a.rows,   a.cols, a.adjoint ? a.ld : 1, a.adjoint ? 1 : a.ld,
                          a.type, a.adjoint};
    return strided;
}

/* Members of the table. */
void tm_cuda_fill(tm_device *device, tm_queue queue, tm_view a, tm_part part, double off_diagonal,
                  double diagonal);
void tm_cuda_copy(tm_device *device, tm_queue queue, tm_selection to, tm_selection from,
                  tm_part part, bool add);
void tm_cuda_gemm(tm_device *device, tm_queue queue, double alpha, tm_view a, tm_view b,
                  double beta, tm_view c);
void tm_cuda_trsm(tm_device *device, tm_queue queue, tm_view t, tm_part part, bool unit, tm_view b);
extern const tm_link_ops tm_nccl_link;

/* The two kernels under tm_cuda_trsm. Both solve T X = B for a lower triangle T. */
enum { TM_VECTORS_AT_ONCE = 4 };
/* The mailbox of X, with its vectors rounded up to TM_VECTORS_AT_ONCE, must fit the flags. */
void tm_cuda_solve_vectors(tm_device *device, tm_queue queue, tm_strided t, bool unit,
                           tm_strided b);
/* Packed copies of T and of B must fit the buffer. */
void tm_cuda_solve_block(tm_device *device, tm_queue queue, tm_strided t, bool unit, tm_strided b);

#ifdef __cplusplus
}
#endif
#endif
