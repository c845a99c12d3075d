/* Stage 3 of the eigensolver: the eigenpairs of a real symmetric tridiagonal matrix. */
#ifndef TM_TRIDIAGONAL_H
#define TM_TRIDIAGONAL_H

#include "kernels/core/context.h"

typedef struct {
    /* For the caller to fill, alike on every rank: the diagonal and subdiagonal, which are finite.
     * Each has room for n doubles in device memory. */
    double *d, *e;
    double *w;         /* in TM_HOST_MEMORY: all n, ascending, and the same bits on every rank */
    tm_matrix vectors; /* n x nev; each rank has whole rows */
    /* Scratch that is the caller's after the run, for at least `spare_bytes`. */
    void *spare;
} tm_tridiagonal;

/* `type` is TILEMARK_S or TILEMARK_D, and is that of the vectors. nev may be 0. */
tm_tridiagonal tm_tridiagonal_plan(tm_context *context, tilemark_type type, int64_t n, int64_t nev,
                                   int64_t spare_bytes);

/* Collective. It follows what TM_AHEAD holds, and TM_AHEAD follows all of it. */
void tm_tridiagonal_run(tm_context *context, const tm_tridiagonal *plan);

#endif
