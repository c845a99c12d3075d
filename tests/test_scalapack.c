/* The scalapack engine: what it can do passes, and the rest is a skip with the reason. */
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const launch *scalapack(int ranks, const char *name, const char *options) {
    if (access(built(text("lib/tilemark/%s/scalapack.so", name)), R_OK) != 0) {
        print_message("# skipped: this build has no ScaLAPACK\n");
        skip();
    }
    char *yield = realpath(built("tests/preload/yield.so"), NULL);
    assert_non_null(yield);
    setenv("LD_PRELOAD", yield, 1);
    free(yield);
    const launch *run = bench(ranks, "tm-%s --engine scalapack %s", name, options);
    unsetenv("LD_PRELOAD");
    return run;
}

static void expect_skip(const launch *run, const char *reason) {
    expect_all(run, 1, "skip");
    expect_text(string(record(run, 0), "reason"), reason);
}

static void cholesky_passes_in_every_type_and_on_every_grid(void **state) {
    (void)state;
    const launch *run = scalapack(4, "cholesky",
                                  "--n 0,1,21 --nb 4 --nrhs 3 --type s,d,c,z --uplo L,U "
                                  "--grid 2x2,1x3 --order row");
    expect_all(run, 48, "pass");
    expect_text(string(record(run, 0), "env.libraries.scalapack"), ".");
}

static void cholesky_takes_offsets_on_tile_boundaries(void **state) {
    (void)state;
    expect_all(scalapack(4, "cholesky",
                         "--n 21 --nb 4 --ia 5 --ja 9 --ib 13 --jb 3 --rsrc 1 --csrc 1 --nb-b 3 "
                         "--nrhs 0,7 --order col,row"),
               4, "pass");
}

static void cholesky_reports_a_breakdown(void **state) {
    (void)state;
    const char *file = scratch_file("minus.mtx", "%%MatrixMarket matrix coordinate real symmetric\n"
                                                 "3 3 3\n1 1 1\n2 2 -1\n3 3 1\n");
    expect_all(
        scalapack(4, "cholesky", text("--file %s --nb 1 --grid all --expect breakdown:2", file)), 3,
        "pass");
}

/* Every part of the layout differs from its default, and A's corner is off the diagonal. */
#define SHIFTED "--nb 3 --ia 4 --ja 7 --ib 10 --jb 2 --rsrc 1 --csrc 1 --nb-b 2 --nrhs 3"

static void lu_passes_with_its_pivots_gathered(void **state) {
    (void)state;
    expect_all(scalapack(4, "lu", "--n 11 --type s,d,c,z --trans N,C " SHIFTED), 8, "pass");
    expect_all(scalapack(3, "lu", "--m 0,1,11 --n 1,11 --nb 2 --grid all"), 12, "pass");
    /* MKL's pdgetrf gives info 0 for this matrix, which the checks have to catch. */
    const launch *zero = scalapack(2, "lu", "--n 9 --nb 2 --matrix zero --expect breakdown:1");
    bool missed = strstr(string(record(zero, 0), "env.libraries.scalapack"), "MKL") &&
                  number(record(zero, 0), "info") == 0;
    expect_all(zero, 1, missed ? "fail" : "pass");
    expect_skip(scalapack(1, "lu", "--n 9 --nb 2 --mb 3"), "square tiles");
}

static void qr_passes_on_any_tiles_and_offsets(void **state) {
    (void)state;
    expect_all(scalapack(4, "qr", "--m 17 --n 11 --type s,d,c,z " SHIFTED), 4, "pass");
    expect_all(
        scalapack(3, "qr", "--m 0,5,17 --n 1,11 --mb 3 --nb 2 --ia 2 --ib 2 --ja 4 --grid all"), 12,
        "pass");
    expect_skip(scalapack(1, "qr", "--n 9 --nb 2 --ia 2"), "B to start");
}

static void a_zero_on_a_later_rank_gives_its_info(void **state) {
    (void)state;
    const char *file = scratch_file("zero.mtx", "%%MatrixMarket matrix coordinate real general\n"
                                                "3 3 2\n1 1 1\n3 3 1\n");
    const char *options = text("--file %s --nb 1 --type d,c --expect breakdown:2", file);
    expect_all(scalapack(4, "lu", options), 2, "pass");
    expect_all(scalapack(4, "qr", options), 2, "pass");
}

static void layouts_that_it_refuses_are_skips(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"--mb 3", "square tiles"},     {"--ia 2", "A to start"}, {"--ja 3", "A to start"},
        {"--mb-b 2", "as tall as A's"}, {"--ib 2", "B to start"}, {"--ib 5", "same grid row"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof cases[0]; k++)
        expect_skip(scalapack(2, "cholesky", text("--n 21 --nb 4 --grid 2x1 %s", cases[k][0])),
                    cases[k][1]);
}

static void the_eigensolver_passes_with_all_some_or_no_vectors(void **state) {
    (void)state;
    expect_all(scalapack(4, "eig", "--n 17 --nb 4 --type s,d,c,z --nev 0,2,9,17 --generalized=0,1"),
               32, "pass");
    expect_all(scalapack(3, "eig", "--n 0,1,9 --nb 2,16 --uplo U --generalized --vectors yes,no"),
               12, "pass");
    const char *b = scratch_file(
        "b.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 1\n2 2 -1\n3 3 1\n");
    expect_all(scalapack(2, "eig", text("--file-b %s --nb 1 --expect breakdown:5", b)), 1, "pass");
    const char *const refused[][2] = {{"--mb 3", "square tiles"},
                                      {"--iz 5", "corners"},
                                      {"--rsrc 1", "first tile"},
                                      {"-nbZ 2", "Z tiled"},
                                      {"--generalized -mbB 2", "B tiled"}};
    for (size_t k = 0; k < sizeof refused / sizeof refused[0]; k++)
        expect_skip(scalapack(2, "eig", text("--n 9 --nb 4 --grid 2x1 %s", refused[k][0])),
                    refused[k][1]);
}

static void a_local_array_past_32_bits_is_a_skip(void **state) {
    (void)state;
    const launch *run = scalapack(1, "cholesky", "--n 46400 --type s --dry-run");
    /* The harness weighs the arrays first. */
    if (strstr(run->out, "bytes of host memory"))
        skip();
    expect_text(run->out, "32-bit");
}

int main(void) {
    /* AddressSanitizer would insist on being the first library. */
    const char *given = getenv("ASAN_OPTIONS");
    setenv("ASAN_OPTIONS", text("%s:verify_asan_link_order=0", given ? given : ""), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cholesky_passes_in_every_type_and_on_every_grid),
        cmocka_unit_test(cholesky_takes_offsets_on_tile_boundaries),
        cmocka_unit_test(cholesky_reports_a_breakdown),
        cmocka_unit_test(lu_passes_with_its_pivots_gathered),
        cmocka_unit_test(qr_passes_on_any_tiles_and_offsets),
        cmocka_unit_test(a_zero_on_a_later_rank_gives_its_info),
        cmocka_unit_test(layouts_that_it_refuses_are_skips),
        cmocka_unit_test(the_eigensolver_passes_with_all_some_or_no_vectors),
        cmocka_unit_test(a_local_array_past_32_bits_is_a_skip),
    };
    return run_on("cpu", tests);
}
