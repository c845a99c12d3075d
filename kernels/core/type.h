/* The four element types, and small integer helpers. */
#ifndef TM_TYPE_H
#define TM_TYPE_H

#include "kernels/tilemark.h"

#include <stdbool.h>
#include <stddef.h>

/* Marks a function that CUDA kernels call too. */
#ifdef __CUDACC__
#define TM_SHARED static inline __host__ __device__
#else
#define TM_SHARED static inline
#endif

#define TM_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Which entries of a matrix take part. Both triangles include the diagonal. */
typedef enum { TM_ALL, TM_LOWER, TM_UPPER } tm_part;

TM_SHARED bool tm_in_part(tm_part part, int64_t i, int64_t j) {
    return part == TM_ALL || (part == TM_LOWER ? i >= j : i <= j);
}

/* The part that the same entries form in the transposed matrix. */
TM_SHARED tm_part tm_mirror(tm_part part) {
    if (part == TM_ALL)
        return TM_ALL;
    return part == TM_LOWER ? TM_UPPER : TM_LOWER;
}

TM_SHARED bool tm_is_complex(tilemark_type type) {
    return type == TILEMARK_C || type == TILEMARK_Z;
}

TM_SHARED bool tm_is_single(tilemark_type type) {
    return type == TILEMARK_S || type == TILEMARK_C;
}

TM_SHARED tilemark_type tm_real_type(tilemark_type type) {
    return tm_is_single(type) ? TILEMARK_S : TILEMARK_D;
}

TM_SHARED int64_t tm_type_size(tilemark_type type) {
    return (int64_t)(tm_is_single(type) ? 4 : 8) * (tm_is_complex(type) ? 2 : 1);
}

TM_SHARED double tm_unit_roundoff(tilemark_type type) {
    return tm_is_single(type) ? 0x1p-24 : 0x1p-53;
}

TM_SHARED int64_t tm_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

TM_SHARED int64_t tm_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

TM_SHARED int64_t tm_ceil_div(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

TM_SHARED int64_t tm_round_up(int64_t a, int64_t multiple) {
    return tm_ceil_div(a, multiple) * multiple;
}

#endif
