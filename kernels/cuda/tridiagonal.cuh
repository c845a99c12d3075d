/* What the GPU's two files of divide-and-conquer kernels share. */
#ifndef TM_CUDA_TRIDIAGONAL_CUH
#define TM_CUDA_TRIDIAGONAL_CUH

#include "kernels/cuda/scalar.cuh"
#include "kernels/dense/tridiagonal_kernels.h"

/* A team is an aligned group of a warp's lanes. The teams of a warp need not keep in step. */
struct tm_team {
    int lane, lanes;
    unsigned mask;
};

#define TM_TEAM TM_INLINE
#define TM_LOOP(clauses) _Pragma("unroll 4")

TM_INLINE double team_sum(tm_team team, double x) {
    for (int distance = team.lanes / 2; distance > 0; distance /= 2)
        x = __dadd_rn(x, __shfl_xor_sync(team.mask, x, distance));
    return x;
}

TM_INLINE double team_product(tm_team team, double x) {
    for (int distance = team.lanes / 2; distance > 0; distance /= 2)
        x *= __shfl_xor_sync(team.mask, x, distance);
    return x;
}

/* The hardware's 20 bits, tripled. Unlike a division this has no branch, so terms overlap. */
TM_INLINE double inverse_of(double x) {
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    double error = fma(-x, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
}

#include "kernels/dense/tridiagonal_secular.h"

void tm_cuda_tridiagonal_gather(tm_device *device, tm_queue queue, const tm_level *level,
                                const tm_level_product *job);
void tm_cuda_tridiagonal_multiply(tm_device *device, tm_queue queue, const tm_level *level,
                                  const tm_level_product *job);

#endif
