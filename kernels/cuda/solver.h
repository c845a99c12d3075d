/* Calls to cuBLAS and cuSOLVER by a run-time type. The engines that time them use these too. */
#ifndef TM_CUDA_SOLVER_H
#define TM_CUDA_SOLVER_H

#include "kernels/core/type.h"

#include <cusolverDn.h>

/* A library's routine for a type, where the real and the complex names may differ. */
#define TM_ROUTINE_FOR(prefix, type, real, cplx, ...)                                              \
    ((type) == TILEMARK_S   ? prefix##S##real(__VA_ARGS__)                                         \
     : (type) == TILEMARK_D ? prefix##D##real(__VA_ARGS__)                                         \
     : (type) == TILEMARK_C ? prefix##C##cplx(__VA_ARGS__)                                         \
                            : prefix##Z##cplx(__VA_ARGS__))
#define TM_SOLVER_FOR(...) TM_ROUTINE_FOR(cusolverDn, __VA_ARGS__)

static inline cudaDataType tm_cuda_type(tilemark_type type) {
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[type];
}

#endif
