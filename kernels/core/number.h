/* Entries of a view whose type is known only at run time, for kernels that do little arithmetic. */
#ifndef TM_NUMBER_H
#define TM_NUMBER_H

#include "kernels/core/view.h"

typedef struct {
    double re, im;
} tm_number;

TM_SHARED tm_number tm_number_of(double re, double im) {
    tm_number x = {re, im};
    return x;
}

TM_SHARED tm_number tm_times(tm_number x, double factor) {
    return tm_number_of(x.re * factor, x.im * factor);
}

/* Number `index` of a fixed sequence that looks uniform in [-1, 1]. */
TM_SHARED double tm_noise(uint64_t index) {
    uint64_t bits = index + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ (bits >> 29)) * 0x9E3779B97F4A7C15U;
    return (double)(int64_t)bits * 0x1p-63;
}

/* Where an entry's real part is, counted in real numbers. */
TM_SHARED int64_t tm_real_index(tm_view a, int64_t i, int64_t j) {
    return (a.adjoint ? j + i * a.ld : i + j * a.ld) * (tm_is_complex(a.type) ? 2 : 1);
}

TM_SHARED double tm_get_real(tm_view a, int64_t index) {
    return tm_is_single(a.type) ? ((const float *)a.data)[index] : ((const double *)a.data)[index];
}

TM_SHARED void tm_put_real(tm_view a, int64_t index, double value) {
    if (tm_is_single(a.type))
        ((float *)a.data)[index] = (float)value;
    else
        ((double *)a.data)[index] = value;
}

TM_SHARED tm_number tm_get(tm_view a, int64_t i, int64_t j) {
    int64_t index = tm_real_index(a, i, j);
    double im = tm_is_complex(a.type) ? tm_get_real(a, index + 1) : 0;
    return tm_number_of(tm_get_real(a, index), a.adjoint ? -im : im);
}

TM_SHARED void tm_put(tm_view a, int64_t i, int64_t j, tm_number x) {
    int64_t index = tm_real_index(a, i, j);
    tm_put_real(a, index, x.re);
    if (tm_is_complex(a.type))
        tm_put_real(a, index + 1, a.adjoint ? -x.im : x.im);
}

#endif
