/* The kernels of the QR factorization, for a panel of w <= TM_QR_WIDEST columns. No view is empty
 * or an adjoint, unless said. */
#ifndef TM_QR_KERNELS_H
#define TM_QR_KERNELS_H

#include "kernels/core/device.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { TM_QR_WIDEST = 1024, TM_QR_WHOLE_GRAM = 64 };

/* What the Gram matrix G = X'X = R'R says about a column of X. */
typedef struct {
    double norm_squared; /* G(j, j) */
    double inflation;    /* inverse(G)(j, j) G(j, j): 1 if it is orthogonal to the others */
    double coupling;     /* the sum of its squared cosines with the later columns */
} tm_qr_column;

/* The steps that go entry by entry, over the shape of in[0]; qr_entries.h defines them. */
typedef enum {
    TM_QR_STACK,
    TM_QR_UNPACK,
    TM_QR_TAU,
    TM_QR_COUPLE,
    TM_QR_FLAG,
    TM_QR_FILL
} tm_qr_step;

/* The rows of TM_QR_FLAG's result: whether a column has a nonzero, a zero, and an entry that R
 * cannot have. */
enum { TM_QR_NONZERO, TM_QR_ZERO, TM_QR_NOT_IN_R, TM_QR_FLAGS };

typedef struct {
    tm_qr_step step;
    tm_view in[2], out[2]; /* any of these may be an adjoint */
    tm_view tau;           /* w x 1 */
    double shift;
    int place; /* of in[0]'s rows, among the ranks: 0 if they are the panel's first */
} tm_qr_entries;

static inline bool tm_is_aligned(tm_view a) {
    return (uintptr_t)a.data % TM_PACKED_ALIGNMENT == 0 && a.ld == tm_packed_ld(a.type, a.ld);
}

/* So many entries of a column, and of a reflector, fit the registers of a warp in every type. */
enum { TM_QR_SHORT_ROWS = 512 };

typedef struct tm_qr_kernels {
    /* The lower triangle of A'B, for aligned A and B of one shape, with long sums split up to keep
     * them accurate. The other triangle may be overwritten; up to TM_QR_WHOLE_GRAM columns, it
     * receives its part too. */
    void (*gram)(tm_device *device, tm_queue queue, tm_view a, tm_view b, tm_view gram);
    /* V = X U, where U is upper triangular, with zeros below. */
    void (*multiply_upper)(tm_device *device, tm_queue queue, tm_view x, tm_view u, tm_view v);
    /* X = V from row `top` on, and squares(j) = norm(V(:, j))^2 to a few u for any entries. If top
     * is not 0, V's diagonal is left out of the sums. */
    void (*store_vectors)(tm_device *device, tm_queue queue, tm_view x, tm_view v, int64_t top,
                          tm_view squares);
    void (*each_entry)(tm_device *device, tm_queue queue, tm_qr_entries job);
    /* From the lower triangle of G, and inverse(R). `columns` is in TM_HOST_MEMORY. */
    void (*measure)(tm_device *device, tm_queue queue, tm_view gram, tm_view inverse,
                    tm_qr_column *columns);
    /* Takes [Q1; B], where Q1 is the top of a matrix with orthonormal columns and B is upper
     * triangular. Factors Q1 - S = V1 U in place, choosing each sign in S against the pivot, and
     * sets B = B inverse(U) and T' = -inverse(V1) S U'. `share` is as in tm_panel_work. */
    void (*rebuild)(tm_device *device, tm_queue queue, tm_view stack, tm_view t_adjoint,
                    double share);

    /* LAPACK's geqrf, for any number of columns of up to TM_QR_SHORT_ROWS. The CPU has none. */
    void (*factor_short)(tm_device *device, tm_queue queue, tm_view a, void *tau);

    /* LAPACK's geqrf and orgqr, on TM_AHEAD, with a column of scratch space. That has enough
     * entries for a matrix up to the size that was asked about. */
    int64_t (*scratch_size)(tm_device *device, tilemark_type type, int64_t rows, int64_t cols);
    void (*householder)(tm_device *device, tm_queue queue, tm_view a, void *tau, tm_view scratch);
    void (*form_q)(tm_device *device, tm_queue queue, tm_view a, const void *tau, tm_view scratch);
} tm_qr_kernels;

extern const tm_qr_kernels tm_cpu_qr, tm_cuda_qr;

#ifdef __cplusplus
}
#endif
#endif
