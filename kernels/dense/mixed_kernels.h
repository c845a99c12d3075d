/* The kernels of the mixed-precision solvers. Views are never empty, and are stored arrays unless
 * it says otherwise. */
#ifndef TM_MIXED_KERNELS_H
#define TM_MIXED_KERNELS_H

#include "kernels/core/device.h"
#include "kernels/dist/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Factor number k is value[at[k]], or value[k] if there is no list, or 1 if there are no values. */
typedef struct {
    const double *value;
    const int32_t *at;
} tm_scales;

TM_SHARED double tm_scale_at(tm_scales scales, int64_t k) {
    if (!scales.value)
        return 1;
    return scales.value[scales.at ? scales.at[k] : k];
}

/* The local columns that a local row has in a part of the matrix. */
typedef struct {
    int64_t first, end; /* of those that are off the diagonal of a triangle, or else of all */
    int64_t diagonal;   /* or -1 */
} tm_row_extent;

TM_SHARED tm_row_extent tm_extent_of_row(const tm_matrix *a, tm_part part, int64_t row) {
    tm_row_extent extent = {0, a->local.cols, -1};
    if (part == TM_ALL)
        return extent;
    int64_t global = tm_global(a->rows, row);
    bool alone = a->cols.procs == 1;
    int64_t before = alone ? global : tm_local(a->cols, global);
    bool mine = alone || tm_owner(a->cols, global) == a->cols.me;
    extent.diagonal = mine ? before : -1;
    if (part == TM_LOWER)
        extent.end = before;
    else
        extent.first = before + mine;
    return extent;
}

/* Vectors that line up with the local rows of A, and with its local columns. */
enum { TM_BY_ROWS, TM_BY_COLS, TM_SIDES };

/* This rank's share of y[TM_BY_ROWS] = A x[TM_BY_COLS] and y[TM_BY_COLS] = A' x[TM_BY_ROWS], in
 * double precision. Of a triangle, those two leave out the diagonal, whose real part times
 * x[TM_BY_ROWS] is always added to y[TM_BY_ROWS]. */
typedef struct {
    tm_matrix a;
    tm_part part;
    bool wanted[TM_SIDES]; /* the other side's product counts as zero */
    bool magnitudes;       /* y has as many columns again, for abs(A) abs(x) or a little less */
    tm_view x[TM_SIDES], y[TM_SIDES];
    void *room;
} tm_vector_product;

/* No more than abs(re + i im), and at least 0.7 of it. */
TM_SHARED double tm_rough_abs(double abs_re, double abs_im) {
    return 0.7071067811865475 * (abs_re + abs_im);
}

/* A sum that keeps its rounding errors apart, by Knuth's two-sum. */
typedef struct {
    double sum, lost;
} tm_long_sum;

TM_SHARED void tm_add_to_long_sum(tm_long_sum *s, double term) {
    double sum = s->sum + term;
    double taken = sum - s->sum;
    s->lost += (s->sum - (sum - taken)) + (term - taken);
    s->sum = sum;
}

TM_SHARED double tm_long_sum_value(tm_long_sum s) {
    return s.sum + s.lost;
}

/* How a product of matrices in single precision is made from copies in half precision. */
typedef struct {
    bool split;           /* each entry is the sum of two halves, and the product that of three */
    float left, right;    /* powers of two that bring the operands into half precision's range */
    int spare;            /* multiprocessors that it leaves to a panel, */
    double spare_entries; /* for so many entries of C times products */
    tm_view array;        /* C may be a block of it, and may overwrite its padding */
    void *room;
} tm_halving;

/* The room that an entry of an operand takes. A complex product is a real one of four times the
 * size. Each operand is padded to multiples of TM_HALVES_PADDING rows and columns. */
enum { TM_HALVES_PADDING = 64 };

static inline int64_t tm_bytes_in_halves(tilemark_type type, bool split, bool left) {
    int64_t reals = left ? 4 : 2;
    return (tm_is_complex(type) ? reals : 1) * (split ? 6 : 2);
}

typedef struct tm_mixed_kernels {
    /* to = diag(rows) from diag(cols), in a part of `from`. The two may differ in precision, unless
     * both would be single, and may be the same array. */
    void (*rescale)(tm_device *device, tm_queue queue, tm_view to, tm_matrix from, tm_part part,
                    tm_scales rows, tm_scales cols);
    /* The 2-norm of each column of inverse(diag(rows)) V, in double precision and without overflow.
     * NaN if an entry is not finite. */
    void (*norms)(tm_device *device, tm_queue queue, tm_view v, tm_scales rows, double *norms);
    /* products[j] = A(:, j)' B(:, j), in double precision. B's ld may be 0. */
    void (*dots)(tm_device *device, tm_queue queue, tm_view a, tm_view b, void *products);
    /* The sums are in a fixed order, and lose about one rounding however long they are. */
    void (*multiply)(tm_device *device, tm_queue queue, const tm_vector_product *product);
    int64_t (*room_to_multiply)(tm_view a);
    /* C -= A B, for any views. With TM_LOWER, entries above the diagonal may change too. NULL on a
     * device that has no half precision. */
    void (*subtract_halves)(tm_device *device, tm_queue queue, tm_halving how, tm_matrix c,
                            tm_part part, tm_view a, tm_view b);
} tm_mixed_kernels;

extern const tm_mixed_kernels tm_cpu_mixed, tm_cuda_mixed;

#ifdef __cplusplus
}
#endif
#endif
