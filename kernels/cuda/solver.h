/* Calls to cuSOLVER by a run-time type. */
#ifndef TM_CUDA_SOLVER_H
#define TM_CUDA_SOLVER_H

#include "kernels/core/type.h"

#include <cusolverDn.h>

/* cuSOLVER's routine for a type, where the real and the complex names may differ. */
#define TM_SOLVER_FOR(type, real, cplx, ...)                                                       \
    ((type) == TILEMARK_S   ? cusolverDnS##real(__VA_ARGS__)                                       \
     : (type) == TILEMARK_D ? cusolverDnD##real(__VA_ARGS__)                                       \
     : (type) == TILEMARK_C ? cusolverDnC##cplx(__VA_ARGS__)                                       \
                            : cusolverDnZ##cplx(__VA_ARGS__))

#endif
