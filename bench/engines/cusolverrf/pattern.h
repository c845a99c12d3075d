/* Where the factors of P A Q = L U have entries, for given pivots and whatever A's values. */
#ifndef TM_CUSOLVERRF_PATTERN_H
#define TM_CUSOLVERRF_PATTERN_H

#include "bench/sparse/system.h"

/* By rows, without values. U has the diagonal. */
typedef struct {
    tm_compressed l, u;
} tm_lu_pattern;

/* Pivot k is in row p[k] and column q[k] of A. False if the memory runs out, or if the factors have
 * 2^31 entries or more. Free the pattern either way. */
bool tm_lu_pattern_find(int32_t n, tm_compressed by_column, const int32_t *p, const int32_t *q,
                        tm_lu_pattern *pattern);
void tm_lu_pattern_free(tm_lu_pattern *pattern);

#endif
