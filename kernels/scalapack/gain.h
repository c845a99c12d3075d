/* Whether a call is large enough to gain from a GPU. docs/scalapack.md has the measurements. */
#ifndef TM_SCALAPACK_GAIN_H
#define TM_SCALAPACK_GAIN_H

#include "kernels/scalapack/request.h"

static inline bool tm_factor_gains(const tm_request *request, double least_n) {
    return (double)tm_min(request->m, request->n) >= least_n;
}

static inline bool tm_solve_gains(const tm_request *request) {
    return request->n >= 1024 && request->nrhs >= 64;
}

#endif
