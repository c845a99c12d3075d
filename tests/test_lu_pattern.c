/* The pattern that cusolverrf is given, against dense elimination. */
#include "bench/engines/cusolverrf/pattern.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum { MOST = 40, TRIALS = 400 };

static unsigned seed = 1;

static void shuffle(int32_t n, int32_t *order) {
    for (int32_t k = 0; k < n; k++) {
        int32_t other = rand_r(&seed) % (k + 1);
        order[k] = k > other ? order[other] : k;
        order[other] = k;
    }
}

static void expect_row(tm_compressed rows, int32_t i, const bool *filled, int32_t first,
                       int32_t end) {
    int32_t t = rows.start[i];
    for (int32_t j = first; j < end; j++)
        if (filled[j] || j == i) {
            assert_true(t < rows.start[i + 1]);
            assert_int_equal(rows.index[t++], j);
        }
    assert_int_equal(t, rows.start[i + 1]);
}

/* Turns the pattern of A into that of the factors of P A Q. */
static void eliminate(int32_t n, bool a[][MOST], const int32_t *p, const int32_t *q,
                      bool f[][MOST]) {
    for (int32_t i = 0; i < n; i++) {
        for (int32_t j = 0; j < n; j++)
            f[i][j] = a[p[i]][q[j]];
        for (int32_t k = 0; k < i; k++)
            for (int32_t j = k + 1; j < n && f[i][k]; j++)
                f[i][j] |= f[k][j];
    }
}

static void random_patterns_fill_as_in_dense_elimination(void **state) {
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        int32_t n = 1 + trial % MOST, start[MOST + 1] = {0}, index[MOST * MOST], p[MOST], q[MOST];
        bool a[MOST][MOST], f[MOST][MOST], symmetric = trial % 3 == 0;
        for (int32_t j = 0; j < n; j++) {
            start[j + 1] = start[j];
            for (int32_t i = 0; i < n; i++) {
                a[i][j] = symmetric && i < j ? a[j][i] : rand_r(&seed) % n <= trial % 4;
                if (a[i][j])
                    index[start[j + 1]++] = i;
            }
        }
        shuffle(n, p);
        shuffle(n, q);
        const int32_t *columns = symmetric ? p : q;
        eliminate(n, a, p, columns, f);
        tm_lu_pattern found;
        assert_true(tm_lu_pattern_find(n, (tm_compressed){start, index}, p, columns, &found));
        for (int32_t i = 0; i < n; i++) {
            expect_row(found.l, i, f[i], 0, i);
            expect_row(found.u, i, f[i], i, n);
        }
        tm_lu_pattern_free(&found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_patterns_fill_as_in_dense_elimination),
    };
    return run_on("cpu", tests);
}
