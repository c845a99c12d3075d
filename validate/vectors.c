#include "validate/vectors.h"

#include "validate/memory.h"

#include <Random123/philox.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MAX_EXP >= 4 * DBL_MAX_EXP, "norms rely on the range of long double");

static int64_t numbers_in(tm_vectors v) {
    return v.rows * v.cols * (v.is_complex ? 2 : 1);
}

void tm_vectors_free(tm_vectors v) {
    free(v.data);
}

tm_vectors tm_vectors_zero(bool is_complex, int64_t rows, int64_t cols) {
    tm_vectors v = {.rows = rows, .cols = cols, .is_complex = is_complex};
    v.data = tm_allocate(numbers_in(v), sizeof(double));
    memset(v.data, 0, numbers_in(v) * sizeof(double));
    return v;
}

tm_vectors tm_test_vectors(tilemark_type type, int64_t rows, bool full) {
    if (full)
        return (tm_vectors){NULL, rows, rows, tm_is_complex(type), true};
    tm_vectors v = tm_vectors_zero(tm_is_complex(type), rows, TM_PROBE_VECTORS);
    /* Scaled so that a product is no nearer to overflow than the matrix is. */
    double scale = 1 / sqrt((double)tm_max(rows, 1));
#pragma omp parallel for if (rows > 1024)
    for (int64_t k = 0; k < numbers_in(v); k += 2) {
        philox2x64_ctr_t counter = {{k, 0}};
        philox2x64_ctr_t bits = philox2x64(counter, (philox2x64_key_t){{1}});
        double radius = scale * sqrt(-2 * log((double)((bits.v[0] >> 11) + 1) * 0x1p-53));
        double angle = 2 * M_PI * (double)(bits.v[1] >> 11) * 0x1p-53;
        v.data[k] = radius * cos(angle);
        v.data[k + 1] = radius * sin(angle);
    }
    return v;
}

void tm_subtract(tm_vectors x, tm_vectors y) {
    if (y.is_identity)
        for (int64_t k = 0; k < x.cols; k++)
            x.data[(k + k * x.rows) << x.is_complex] -= 1;
    else
        for (int64_t k = 0; k < numbers_in(x); k++)
            x.data[k] -= y.data[k];
}

void tm_scale(tm_vectors x, long double factor) {
    for (int64_t k = 0; k < numbers_in(x); k++)
        x.data[k] = (double)(x.data[k] * factor);
}

long double tm_gain(tm_vectors v) {
    return v.is_identity || v.rows == 0 ? 1 : tm_norm(v) / sqrtl((long double)v.rows);
}

static long double sum_of_squares(const double *numbers, int64_t count, int64_t step) {
    long double sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += (long double)numbers[k * step] * numbers[k * step];
    return sum;
}

long double tm_norm(tm_vectors v) {
    return sqrtl(sum_of_squares(v.data, numbers_in(v), 1));
}

long double tm_dot(tm_vectors x, tm_vectors y) {
    long double sum = 0;
    for (int64_t k = 0; k < numbers_in(x); k++)
        sum += (long double)x.data[k] * y.data[k];
    return sum;
}

long double tm_row_norm(tm_vectors v, int64_t row) {
    int64_t parts = v.is_complex ? 2 : 1;
    long double sum = 0;
    for (int64_t part = 0; part < parts; part++)
        sum += sum_of_squares(v.data + row * parts + part, v.cols, v.rows * parts);
    return sqrtl(sum);
}

double tm_ratio(long double error, long double scale) {
    if (!isfinite(error) || !isfinite(scale))
        return NAN;
    return error == 0 ? 0 : (double)(error / scale);
}

double tm_worse(double a, double b) {
    return isnan(a) || a > b ? a : b;
}
