/* What a few like ranks on one machine would hide: NCCL's rules, large grids, and unlike devices.
 */
#include "tests/support/arrays.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static const launch *bench_strictly(int ranks, const char *line) {
    char *strict = realpath(built("tests/preload/strict.so"), NULL);
    assert_non_null(strict);
    setenv("LD_PRELOAD", strict, 1);
    free(strict);
    const launch *run = bench(ranks, "%s", line);
    unsetenv("LD_PRELOAD");
    return run;
}

/* At the smaller size, most ranks own nothing. */
static void collectives_match_and_need_no_buffers(void **state) {
    (void)state;
    const char *layouts = "--n 20,150 --nb 16 --ia 4 --rsrc 1 --grid 2x3,3x2 --work-tile same";
    static const char *const benchmarks[] = {"cholesky --uplo U --nrhs 2,70",
                                             "cholesky --engine mixed --type d,z",
                                             "lu --trans C --nrhs 2,70",
                                             "lu --engine mixed --type d,z",
                                             "qr --m 170 --nrhs 0 --matrix random,repeated",
                                             "eig --generalized --nev 0,3"};
    for (int k = 0; k < 6; k++)
        expect_all(bench_strictly(6, text("tm-%s %s", benchmarks[k], layouts)), 8, "pass");
}

/* Towards the end, ranks have fewer rows than the panel has columns, or none. */
static void tsqr_works_on_a_deep_tree(void **state) {
    (void)state;
    const launch *run =
        bench_strictly(8, text("tm-qr --file %s --file %s --nb 12 --rsrc 5 --grid 8x1 "
                               "--work-tile same --nrhs 0 --type s,d,c,z",
                               array_file("short.mtx", 50, 40, sparse_with_zero_columns),
                               array_file("long.mtx", 131, 40, sparse_with_zero_columns)));
    expect_accurate(run, 8);
    for (int k = 0; k < 8; k++)
        assert_true(number(record(run, k), "notes.fallbacks") > 0);
}

static void expect_at_most(const launch *run, const char *name, double limit) {
    const char *label = text("%s: ", name);
    expect_text(run->out, label);
    double value = strtod(strstr(run->out, label) + strlen(label), NULL);
    if (!(value > 0 && value <= limit))
        fail_msg("%s%g, and the limit is %g", label, value, limit);
}

static void memory_and_messages_stay_small_on_1024_ranks(void **state) {
    (void)state;
    const launch *run = shell("%s %s", launcher(1), built("tests/callers/many_ranks"));
    expect_exit(run, 0);
    expect_at_most(run, "potrf", 0.2);
    expect_at_most(run, "getrf", 0.2);
    expect_at_most(run, "geqrf", 0.2);
    expect_at_most(run, "syevd", 5);
    expect_at_most(run, "tall", 1.2);             /* one panel is the whole matrix */
    expect_at_most(run, "messages", 2 * 16 * 31); /* both ways, 16 slabs to a grid column */
}

static void the_eigensolver_fails_if_ranks_round_differently(void **state) {
    (void)state;
    expect_exit(shell("%s %s", launcher(2), built("tests/callers/unlike_ranks")), 0);
}

int main(void) {
    const char *given = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", text("verify_asan_link_order=0:%s", given ? given : ""), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tsqr_works_on_a_deep_tree),
        cmocka_unit_test(collectives_match_and_need_no_buffers),
        cmocka_unit_test(memory_and_messages_stay_small_on_1024_ranks),
        cmocka_unit_test(the_eigensolver_fails_if_ranks_round_differently),
    };
    return run_on("cpu", tests);
}
