/* The eigensolver's kernels for dense matrices. No view is empty or an adjoint. */
#ifndef TM_EIG_KERNELS_H
#define TM_EIG_KERNELS_H

#include "kernels/core/device.h"
#include "kernels/dist/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TM_WIDEST_BAND = 64 };

/* The steps that go through A a column at a time; eig_columns.h defines them. */
typedef enum { TM_EIG_LARGEST, TM_EIG_SCALE, TM_EIG_BAND, TM_EIG_UPPER, TM_EIG_WIDEN } tm_eig_step;

typedef struct {
    tm_eig_step step;
    tm_matrix a;
    tm_view out;
    double factor, diagonal_factor;
    int64_t width;
    double *largest; /* for each local column, in TM_HOST_MEMORY */
} tm_eig_columns;

/* Y = (L + D + L') X, summed over the ranks. D is kept apart since it is often the largest term,
 * and each small one that was added to it would be rounded, perhaps always the same way. */
typedef struct {
    tm_matrix l;                  /* with zeros on and above its diagonal */
    tm_view diagonal;             /* a row: this rank's entries of D, and zeros for the others */
    tm_view x, y;                 /* all rows, and at most TM_WIDEST_BAND columns */
    tm_view x_by_rows, x_by_cols; /* X's rows that match this rank's rows of L, and its columns */
    void *scratch;
} tm_hermitian_product;

typedef struct tm_eig_kernels {
    void (*each_column)(tm_device *device, tm_queue queue, tm_eig_columns job);

    /* Enough for any part of a local array of A's size. */
    int64_t (*product_scratch_bytes)(tm_device *device, tm_view a);
    void (*multiply_hermitian)(tm_device *device, tm_queue queue, tm_hermitian_product product);

    /* The device's library, for a small A on one rank and on TM_AHEAD: LAPACK's syevd or heevd of
     * the lower triangle. w is in device memory, and `info` in TM_HOST_MEMORY. */
    const char *library;
    int64_t (*library_scratch_bytes)(tm_device *device, tm_view a, bool vectors);
    void (*library_solve)(tm_device *device, tm_queue queue, tm_view a, bool vectors, void *w,
                          void *scratch, int64_t scratch_bytes, int64_t *info);
} tm_eig_kernels;

extern const tm_eig_kernels tm_cpu_eig, tm_cuda_eig;

#ifdef __cplusplus
}
#endif
#endif
