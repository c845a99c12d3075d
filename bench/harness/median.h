/* Sorting numbers, and their median. */
#ifndef TM_MEDIAN_H
#define TM_MEDIAN_H

#include <stdlib.h>

/* For qsort. */
static inline int tm_order(double a, double b) {
    return (a > b) - (a < b);
}

static inline int tm_ascending(const void *a, const void *b) {
    return tm_order(*(const double *)a, *(const double *)b);
}

/* Sorts the values. 0 if there are none. */
static inline double tm_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, tm_ascending);
    return count > 0 ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

#endif
