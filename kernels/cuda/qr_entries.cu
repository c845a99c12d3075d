/* The QR kernels that go entry by entry, or sum along columns. */
#include "kernels/cuda/block.cuh"
#include "kernels/cuda/qr.h"
#include "kernels/dense/qr_entries.h"

enum { THREADS = 256 };

static __global__ void each_entry(const __grid_constant__ tm_qr_entries job) {
    int parts = gridDim.x / (int)job.in[0].cols;
    for (int64_t i = blockIdx.x % parts * THREADS + threadIdx.x; i < job.in[0].rows;
         i += parts * THREADS)
        tm_qr_entry(&job, i, blockIdx.x / parts);
}

void tm_cuda_qr_each_entry(tm_device *device, tm_queue queue, tm_qr_entries job) {
    int64_t parts = tm_ceil_div(job.in[0].rows, TM_QR_WIDEST);
    launch(device, queue, each_entry, parts * job.in[0].cols, THREADS, 0, job);
}

static __global__ void measure(tm_view gram, tm_view inverse, tm_qr_column *columns) {
    tm_qr_column column = tm_qr_measure(gram, inverse, blockIdx.x, threadIdx.x, THREADS);
    column.inflation = sum_of_block<THREADS>(column.inflation);
    column.coupling = sum_of_block<THREADS>(column.coupling);
    if (threadIdx.x == 0)
        columns[blockIdx.x] = column;
}

void tm_cuda_qr_measure(tm_device *device, tm_queue queue, tm_view gram, tm_view inverse,
                        tm_qr_column *columns) {
    launch(device, queue, measure, gram.cols, THREADS, 0, gram, inverse, columns);
}

/* A block takes a part of one column, BATCH entries to a thread at a time. */
enum { BATCH = 8, MOST_PARTS = 8 * THREADS };

template <typename T>
static __global__ void __launch_bounds__(THREADS)
    store_part(tm_view x, tm_view v, int64_t top, int parts, double *partial) {
    int64_t j = blockIdx.x / parts;
    const T *from = (const T *)v.data + j * v.ld;
    T *to = (T *)x.data + j * x.ld;
    double sum = 0;
    for (int64_t first = blockIdx.x % parts * BATCH * THREADS + threadIdx.x; first < v.rows;
         first += parts * BATCH * THREADS) {
        T values[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            values[k] = first + k * THREADS < v.rows ? from[first + k * THREADS] : T{};
        double of_batch = 0;
#pragma unroll
        for (int k = 0; k < BATCH; k++) {
            int64_t i = first + k * THREADS;
            if (i >= top && i < v.rows)
                to[i] = values[k];
            of_batch += top > 0 && i == j ? 0 : abs_squared(as<WideOf<T>>(values[k]));
        }
        sum += of_batch;
    }
    sum = sum_of_block<THREADS>(sum);
    if (threadIdx.x == 0)
        partial[blockIdx.x] = sum;
}

static __global__ void add_parts(const double *partial, int parts, tm_view squares) {
    double sum = 0;
    for (int part = threadIdx.x; part < parts; part += THREADS)
        sum += partial[blockIdx.x * parts + part];
    sum = sum_of_block<THREADS>(sum);
    if (threadIdx.x == 0)
        tm_put(squares, blockIdx.x, 0, tm_number_of(sum, 0));
}

void tm_cuda_qr_store_vectors(tm_device *device, tm_queue queue, tm_view x, tm_view v, int64_t top,
                              tm_view squares) {
    static_assert(sizeof(double) * MOST_PARTS * TM_QR_WIDEST <= TM_CUDA_BUFFER_BYTES);
    double *partial = (double *)tm_cuda_of(device)->queue[queue].buffer;
    int parts = (int)tm_min(tm_ceil_div(v.rows, BATCH * THREADS), MOST_PARTS);
    launch(device, queue, TM_FOR_TYPE(v.type, store_part), parts * v.cols, THREADS, 0, x, v, top,
           parts, partial);
    launch(device, queue, add_parts, v.cols, THREADS, 0, partial, parts, squares);
}
