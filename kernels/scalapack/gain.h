/* Whether a call is large enough to gain from a GPU. docs/scalapack.md has the measurements. */
#ifndef TM_SCALAPACK_GAIN_H
#define TM_SCALAPACK_GAIN_H

#include "kernels/scalapack/request.h"

#include <math.h>

/* The least size on one rank, and on several for each square root of their number. Messages between
 * GPUs cost far more than ScaLAPACK's, most of all where ranks share one. */
typedef struct {
    double alone, among_several;
} tm_threshold;

static inline bool tm_reaches(const tm_request *request, double size, tm_threshold least) {
    int ranks = request->grid.rows * request->grid.cols;
    return size >= (ranks == 1 ? least.alone : least.among_several * sqrt(ranks));
}

/* A rectangle counts as the square that takes about as much work. */
static inline bool tm_factor_gains(const tm_request *request, tm_threshold least) {
    double shorter = (double)tm_min(request->m, request->n);
    double longer = (double)tm_max(request->m, request->n);
    return shorter > 0 && tm_reaches(request, shorter * cbrt(longer / shorter), least);
}

/* With few right-hand sides, copying the factor costs as much as solving with it. */
static inline bool tm_solve_gains(const tm_request *request) {
    return tm_reaches(request, (double)request->n, (tm_threshold){1024, 1536}) &&
           tm_reaches(request, (double)request->nrhs, (tm_threshold){64, 128});
}

#endif
