/* Decides how a panel X is brought nearer to orthonormal columns, from what its Gram matrix says.
 */
#ifndef TM_QR_VERDICT_H
#define TM_QR_VERDICT_H

#include "kernels/dense/qr_kernels.h"

typedef enum {
    TM_QR_ACCEPT,     /* X inverse(R) is orthonormal to working precision */
    TM_QR_SOLVE,      /* it is near to that */
    TM_QR_SHIFT,      /* R is no good; that of a shifted Gram matrix will be better than none */
    TM_QR_SEARCH,     /* some columns may be zero */
    TM_QR_SCALE,      /* some columns are too large or too small to be squared */
    TM_QR_HOUSEHOLDER /* Gram matrices have had their chance */
} tm_qr_verdict;

/* What has been done to a panel so far. */
typedef struct {
    int passes, shifts;
    bool searched, had_zeros, scaled, used_householder;
    int shifts_expected; /* so many passes are shifted without a try at a plain one */
} tm_qr_history;

static inline bool tm_qr_expects_shift(const tm_qr_history *history) {
    return history->shifts < history->shifts_expected;
}

/* `broke_down` is whether the Cholesky factorization did, which was shifted if that was expected.
 * A panel is accepted after a few passes, even one that holds a NaN. */
tm_qr_verdict tm_qr_decide(const tm_qr_history *history, tilemark_type type,
                           const tm_qr_column *columns, int64_t width, bool broke_down);

/* The history to start a panel with, after a like one. Sets whether to search it at once. */
tm_qr_history tm_qr_follow(tm_qr_history last, bool *search_first);

void tm_qr_remember(tm_qr_history *history, tm_qr_verdict verdict);

/* The fraction of the Gram matrix's diagonal that outweighs its rounding errors. */
double tm_qr_shift(tilemark_type type, int64_t width);

/* The power of two to divide a column by: 1, unless its squares overflow or underflow. */
double tm_qr_scale(tilemark_type type, tm_qr_column column);

#endif
