#include "tests/support/arrays.h"

#include "tests/support/support.h"
#include "validate/market.h"

#include <math.h>
#include <stdlib.h>

const char *array_file(const char *name, int m, int n, entry_at *entry) {
    const char *path = scratch_path(name);
    double *a = calloc((size_t)m * n, sizeof *a);
    assert_non_null(a);
    for (int k = 0; k < m * n; k++)
        a[k] = entry(k % m, k / m);
    tm_message why;
    assert_true(tm_market_write(path, TILEMARK_D, m, n, a, m, &why));
    free(a);
    return path;
}

double ones(int i, int j) {
    (void)i, (void)j;
    return 1;
}

double noise(int i, int j) {
    return sin((i + 1.0) * (i + 3 * j + 1) * (j + 1));
}

double sparse_with_zero_columns(int i, int j) {
    return j % 5 != 0 && (i == j || (i + 7 * j) % 13 == 0) ? noise(i, j) : 0;
}
