/* The CPU device's parts, as its files see one another. */
#ifndef TM_CPU_H
#define TM_CPU_H

#include "kernels/core/device.h"
#include "kernels/dist/matrix.h"

/* C = alpha A B + beta C, done a range of C's columns at a time. */
typedef struct tm_cpu_product {
    void (*run)(const struct tm_cpu_product *product, tm_range cols);
    double alpha, beta;
    tm_view a, b;
    tm_matrix c;
} tm_cpu_product;

/* The CPU has one thread of control. An operation first calls tm_cpu_begin, and then runs at once.
 * Only a product on TM_BULK is put off, to be done while the rank waits for messages. */
void tm_cpu_begin(tm_device *device, tm_queue queue);
void tm_cpu_submit(tm_device *device, tm_queue queue, tm_cpu_product product);

/* These run at once, and take any views, empty ones too. */
void tm_cpu_gemm(double alpha, tm_view a, tm_view b, double beta, tm_view c);
void tm_cpu_trsm(tm_view t, tm_part part, bool unit, tm_view b);
void tm_cpu_copy(tm_selection to, tm_selection from, tm_part part, bool add);
void tm_cpu_fill(tm_view view, tm_part part, double off_diagonal, double diagonal);

/* Runs the statement for each k below `count`, on all threads if that is worth it. OpenMP's own
 * `if` would not do: even a team of one costs libgomp a system call. */
#define TM_FOR_EACH(k, count, worth_threads, ...)                                                  \
    do {                                                                                           \
        if (worth_threads) {                                                                       \
            _Pragma("omp parallel for") for (int64_t k = 0; k < (count); k++) __VA_ARGS__;         \
        } else {                                                                                   \
            for (int64_t k = 0; k < (count); k++)                                                  \
                __VA_ARGS__;                                                                       \
        }                                                                                          \
    } while (0)

/* The real part of an entry. */
double tm_cpu_real(tm_view a, int64_t i, int64_t j);

#endif
