/* The QR factorization of a tall panel, for any input, with geqrf's output. */
#ifndef TM_QR_PANEL_H
#define TM_QR_PANEL_H

#include "kernels/dense/qr_tsqr.h"
#include "kernels/dense/qr_verdict.h"

typedef struct {
    void *gram, *stack, *packed_stack, *r[2];
    tm_qr_column *columns; /* these four are in TM_HOST_MEMORY */
    int64_t *breakdown;
    void *on_host;
    tm_qr_history *last; /* of this rank's last panel, which the next is likely to resemble */
    tm_tsqr tsqr;
} tm_qr_panel;

/* For panels of some of these rows. */
tm_qr_panel tm_qr_panel_plan(tm_context *context, tilemark_type type, tm_axis rows, int64_t widest);

/* A = H [R; 0], for an m x w panel that lies in one grid column and has its first w rows on one
 * rank. Overwrites A as geqrf does, and fills h (from tm_reflectors_at); that one rank also fills
 * the w x 1 `tau`, which must hold zeros. Collective over the grid column, on TM_AHEAD. The host
 * waits for that queue, so give TM_BULK its work first; `beside` counts the entries of that work. A
 * panel that needs more than plain Cholesky passes counts in the report's fallbacks. */
void tm_qr_panel_factor(tm_context *context, const tm_qr_panel *plan, tm_matrix a, tm_reflectors h,
                        tm_view tau, int64_t beside);

#endif
