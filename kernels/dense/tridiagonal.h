/* Stage 3 of the eigensolver: the eigenpairs of a real symmetric tridiagonal matrix. */
#ifndef TM_TRIDIAGONAL_H
#define TM_TRIDIAGONAL_H

#include "kernels/core/context.h"
#include "kernels/dense/tridiagonal_kernels.h"

typedef struct {
    /* For the caller to fill, alike on every rank: the diagonal and subdiagonal, which are finite.
     * Each has room for n doubles in device memory. */
    double *d, *e;
    double *w;         /* in TM_HOST_MEMORY: all n, ascending, and the same bits on every rank */
    tm_matrix vectors; /* n x nev; each rank has whole rows */
    /* The caller's before and after the run, each for at least `spare_bytes`. `vectors` lies in the
     * first. */
    void *spare[2];

    tm_level levels[2]; /* one's roots are found while the other's vectors are multiplied */
    tm_matrix q;      /* in spare[1]: all the vectors, in no order; empty if none is wanted here */
    int32_t *columns; /* of Q, by ascending eigenvalue */
    int64_t width;    /* the most roots of a merge that one product takes */
    tm_view product;
} tm_tridiagonal;

/* `type` is TILEMARK_S or TILEMARK_D, and is that of the vectors. nev may be 0. */
tm_tridiagonal tm_tridiagonal_plan(tm_context *context, tilemark_type type, int64_t n, int64_t nev,
                                   int64_t spare_bytes);

/* Collective. It follows what TM_AHEAD holds, and TM_AHEAD follows all of it. */
void tm_tridiagonal_run(tm_context *context, const tm_tridiagonal *plan);

#endif
