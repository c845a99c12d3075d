/* The numbers that make a Householder reflector of a vector x. */
#ifndef TM_REFLECTION_H
#define TM_REFLECTION_H

#include "kernels/core/type.h"

#include <math.h>

/* With v = (1, scale x(1:)) and H = I - tau v v', H' x = (beta, 0, ..., 0). */
typedef struct {
    double beta, tau_re, tau_im, scale_re, scale_im;
} tm_reflection;

/* From x(0) and the sum of the other entries' squares. What is too small to be squared accurately
 * is dropped, so x must be scaled to make that negligible. */
TM_SHARED tm_reflection tm_reflect(double re, double im, double others) {
    tm_reflection h = {re, 0, 0, 0, 0};
    if (others + im * im < 0x1p-900)
        return h;
    double squares = others + (im * im + re * re);
#ifdef __CUDA_ARCH__
    double over_beta = -copysign(rsqrt(squares), re);
#else
    double over_beta = -copysign(1 / sqrt(squares), re);
#endif
    h.beta = squares * over_beta;
    h.tau_re = 1 - re * over_beta;
    h.tau_im = -im * over_beta;
    double ratio =
        -over_beta * (1 / (im == 0 ? h.tau_re : h.tau_re * h.tau_re + h.tau_im * h.tau_im));
    h.scale_re = im == 0 ? ratio : ratio * h.tau_re;
    h.scale_im = -ratio * h.tau_im;
    return h;
}

#endif
