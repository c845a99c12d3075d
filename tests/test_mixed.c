/* The engines mixed and cusolver-irs, as a user runs them. A working tile makes mixed try low
 * precision at sizes where that gains nothing. */
#include "tests/support/layouts.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const benchmarks[] = {"cholesky", "lu"};

static void expect_refined(json_t *one, const char *on_a_gpu, int most_steps) {
    assert_true(json_is_null(member(one, "notes.fell_back")));
    assert_string_equal(string(one, "notes.precision"), on_gpu() ? on_a_gpu : "single");
    assert_in_range(number(one, "notes.steps"), 1, most_steps);
    assert_null(json_object_get(member(one, "checks"), "factor"));
}

static void expect_all_refined(const launch *run, int count, const char *on_a_gpu, int most_steps) {
    expect_accurate(run, count);
    for (int k = 0; k < count; k++)
        expect_refined(record(run, k), on_a_gpu, most_steps);
}

static void expect_fallback(json_t *one, const char *why, int most_steps) {
    expect_text(string(one, "notes.fell_back"), why);
    assert_true(number(one, "notes.fallbacks") >= 1);
    assert_in_range(number(one, "notes.steps"), 0, most_steps);
    member(one, "checks.factor");
}

static void every_form_is_refined_on_every_grid(void **state) {
    (void)state;
    const char *options = "--engine mixed --n 1,61 --nb 16 --nrhs 2 --type d,z --grid 1x1,all "
                          "--work-tile same --cond 1e2";
    expect_all_refined(bench(4, "tm-cholesky %s --uplo L,U", options), 32, "half", 7);
    expect_all_refined(bench(4, "tm-lu %s --trans N,T,C --matrix svd", options), 48, "split", 4);
}

static void awkward_layouts_are_refined(void **state) {
    (void)state;
    const char *options = "--engine mixed --n 10,75 --nb 24 --mb 7 --mb-b 5 --nb-b 3 --nrhs 1,31 "
                          "--ia 3 --ja 5 --ib 3 --jb 2 --rsrc 1 --csrc 1 --grid 2x2 --type z "
                          "--work-tile 16 --cond 1e2";
    expect_all_refined(bench(4, "tm-cholesky %s --uplo L,U", options), 8, "half", 7);
    expect_all_refined(bench(4, "tm-lu %s --trans N,T --matrix svd", options), 8, "split", 4);
}

static const char *random_cholesky(void) {
    return text("n = %d\nuplo = %s\n", draw(1, 120), draw_word("LU"));
}

static const char *random_lu(void) {
    return text("n = %d\ntrans = %s\n", draw(1, 120), draw_word("NTC"));
}

static void seeded_layouts_pass(void **state) {
    (void)state;
    for (int lu = 0; lu < 2; lu++)
        expect_accurate(
            bench(6, "tm-%s --engine mixed --config %s", benchmarks[lu],
                  random_cases(benchmarks[lu], 6, 12, lu ? random_lu : random_cholesky)),
            12);
}

static void hard_matrices_are_as_accurate_as_lapackes(void **state) {
    (void)state;
    const char *options = text("--engine mixed --n %d --work-tile 256 --type d,z --matrix "
                               "identity,dominant,laplacian,graded,near-overflow,near-underflow",
                               on_gpu() ? 600 : 90);
    expect_all_refined(bench(1, "tm-cholesky %s", options), 12, "half", 12);
    expect_all_refined(bench(1, "tm-lu %s,flipped-laplacian,random --trans N,C", options), 32,
                       "split", 4);
}

static void public_matrices_pass(void **state) {
    (void)state;
    const char *options = "--engine mixed --nb 96 --grid 2x2 --work-tile same";
    expect_accurate(bench(4, "tm-cholesky %s --file %s", options, public_matrix("494_bus.mtx")), 1);
    expect_accurate(
        bench(4, "tm-lu %s --file %s --trans N,T", options, public_matrix("west0479.mtx")), 2);
}

static void the_precision_follows_the_condition(void **state) {
    (void)state;
    const char *options = "--engine mixed --n 600 --work-tile 256 --cond 1e2,1e6,1e12";
    const launch *run = bench(2, "tm-cholesky %s", options);
    expect_accurate(run, 3);
    expect_refined(record(run, 0), "half", 6);
    expect_refined(record(run, 1), "split", 12);
    expect_fallback(record(run, 2), "broke down in low precision", 0);
    assert_int_equal(number(record(run, 2), "notes.fallbacks"), 1);
    run = bench(2, "tm-lu %s --matrix svd", options);
    expect_accurate(run, 3);
    expect_refined(record(run, 0), "split", 4);
    expect_refined(record(run, 1), "split", 12);
    expect_fallback(record(run, 2), "too slow", 3);
}

static void what_would_not_pay_is_solved_in_double(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"work-tile = auto", "too small"},
                                           {"nrhs = 32", "right-hand sides"},
                                           {"nrhs = 0", "nothing to refine"},
                                           {"type = c", "single precision"}};
    const char *config = "engine = native, mixed\nn = 90\nwork-tile = 32\n";
    for (int k = 0; k < 8; k++)
        config = text("%s[%s %d]\n%s\n", config, benchmarks[k / 4], k, cases[k % 4][0]);
    for (int lu = 0; lu < 2; lu++) {
        const launch *run =
            bench(1, "tm-%s --config %s", benchmarks[lu], scratch_file("unpaid.ini", config));
        expect_accurate(run, 8);
        expect_text(run->out, "(fell back: the matrix is too small)");
        for (int k = 0; k < 4; k++) {
            json_t *mixed = record(run, 2 * k + 1);
            expect_fallback(mixed, cases[k][1], 0);
            assert_true(json_equal(member(mixed, "checks"), member(record(run, 2 * k), "checks")));
        }
    }
    expect_accurate(bench(1, "tm-lu --engine mixed --m 0,40 --n 0,30"), 4);
}

typedef double entry_at(int i, int j);
enum { N = 60 };

static const char *dense_file(const char *name, int cols, entry_at *entry) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%d %d\n", N, cols);
    for (int k = 0; k < N * cols; k++)
        fprintf(file, "%.17g\n", entry(k % N, k / N));
    fclose(file);
    return path;
}

/* The identity, but for a last block [1 b; b c] with a determinant of -2^-40. In single precision b
 * is 1 and c is more, so that it is definite there. */
static double barely_indefinite(int i, int j) {
    double b = 1 + 0x1p-24 - 0x1p-30;
    if (i < N - 2 || j < N - 2)
        return i == j;
    return i != j ? b : i == N - 2 ? 1 : b * b - 0x1p-40;
}

/* The same with a determinant of exactly 0. */
static double barely_singular(int i, int j) {
    double b = 1 + 0x1p-24 - 0x1p-26;
    if (i < N - 2 || j < N - 2)
        return i == j;
    return i != j ? (i > j ? b / 2 : b) : i == N - 2 ? 1 : b * b / 2;
}

/* It has no part in that block, so refinement alone would converge. */
static double unsuspecting(int i, int j) {
    return i + j < N - 2;
}

static void expect_natives_breakdown(const char *benchmark, const char *options, int count) {
    const launch *run =
        bench(4, "tm-%s --engine native,mixed --grid 1x1,2x2 --nb 8 --work-tile same %s", benchmark,
              options);
    expect_all(run, 4 * count, "breakdown");
    for (int k = 0; k < 4 * count; k++)
        assert_int_equal(number(record(run, k), "info"), number(record(run, k / 4 * 4), "info"));
}

static void a_breakdown_is_that_of_native(void **state) {
    (void)state;
    const char *rhs = dense_file("b.mtx", 1, unsuspecting);
    expect_natives_breakdown("cholesky", "--n 70 --matrix indefinite,zero", 2);
    expect_natives_breakdown("lu", "--n 70 --matrix zero", 1);
    expect_natives_breakdown(
        "cholesky",
        text("--file %s --rhs %s", dense_file("indefinite.mtx", N, barely_indefinite), rhs), 1);
    expect_natives_breakdown(
        "lu", text("--file %s --rhs %s", dense_file("singular.mtx", N, barely_singular), rhs), 1);
}

/* Wilkinson's matrix, whose last column doubles in each step. */
static double growing(int i, int j) {
    return i == j || j == N - 1 ? 1 : -(i > j);
}

static void growth_is_judged_as_natives_is(void **state) {
    (void)state;
    expect_all(bench(1, "tm-lu --engine mixed --work-tile 16 --file %s",
                     dense_file("growth.mtx", N, growing)),
               1, "pass");
}

static void the_checks_bite(void **state) {
    (void)state;
    for (int lu = 0; lu < 2; lu++)
        expect_all(bench(2,
                         "tm-%s --engine mixed --n 60 --work-tile 16 --corrupt entry,nan,guard "
                         "--check %s",
                         benchmarks[lu], lu ? "full" : "probe"),
                   3, "fail");
}

static void the_record_has_all_the_time_and_no_factor_is_saved(void **state) {
    (void)state;
    const char *folder = scratch_path("saved");
    const launch *run = bench(1, "tm-lu --engine mixed --n 60 --work-tile 16 --save %s", folder);
    expect_all(run, 1, "pass");
    json_t *phases = member(record(run, 0), "phases");
    assert_true(number(phases, "factor.median") > 0 && number(phases, "solve.median") > 0);
    assert_float_equal((number(phases, "factor.median") + number(phases, "solve.median")) /
                           number(phases, "total.median"),
                       1, 1e-6);
    assert_string_equal(shell("ls %s", folder)->out, "A.mtx\nB.mtx\nX.mtx\n");
}

static void the_workspace_is_within_three_quarters(void **state) {
    (void)state;
    for (int ranks = 1; ranks <= 4; ranks *= 4) {
        const launch *run = shell("%s %s %s", launcher(ranks), built("tests/callers/mixed_memory"),
                                  on_gpu() ? "gpu" : "cpu");
        expect_exit(run, 0);
        assert_in_range(1000 * strtod(run->out, NULL), 500, 750);
    }
}

static void a_redistributed_layout_takes_no_second_copy(void **state) {
    (void)state;
    for (int k = 0; k < 2; k++) {
        const launch *run = bench(2,
                                  "tm-%s --engine mixed --n 1600 --nb 8 --work-tile 16 --matrix "
                                  "spd --cond 10 --check probe",
                                  benchmarks[k]);
        expect_exit(run, 0);
        json_t *one = record(run, 0);
        expect_refined(one, "", 7);
        assert_true(json_is_true(member(one, "notes.redistributed")));
        assert_true(number(one, "notes.workspace_bytes") <= 0.75 * 8 * 1600 * 1600 / 2);
    }
}

static void the_calls_change_only_what_they_should(void **state) {
    (void)state;
    const char *refusals = "1: rank 0: B needs 2 columns from number 1 on, and its array has 1; "
                           "A 2 2 5, ipiv 0, X 8 12\n"
                           "1: rank 0: info is NULL; A 2 2 5, ipiv 0, X 8 12\n"
                           "1: rank 0: trans must be one of the letters NTC; "
                           "A 2 2 5, ipiv 0, X 8 12\n"
                           "1: rank 0: ipiv is NULL; A 2 2 5, ipiv 0, X 8 12\n";
    const launch *run = shell("%s %s", launcher(1), built("tests/callers/mixed"));
    expect_exit(run, 0);
    assert_string_equal(
        run->out, text("info 0 in double (the matrix is too small); A 1 2 2, ipiv 0, X 1 2\n"
                       "info 0 in double (the matrix is too small); A 0.5 2 4, ipiv 1, X 1 2\n%s"
                       "info 0 in single (refined); A 2 2 5, ipiv 0, X 1 2\n"
                       "info 0 in single (refined); A 2 2 5, ipiv 0, X 1 2\n%s"
                       "1: rank 0: A is NULL; A 2 2 5, ipiv 0, X 8 12\n"
                       "info 0 in single (refined); A 2 2 5, ipiv 0, X 0 0\n"
                       "0, info 1, X 8 12\n",
                       refusals, refusals));
}

/* Panels wide enough for every product in half precision, in the panel too, and several strips. */
static void wide_panels_are_lowered_on_every_grid(void **state) {
    (void)state;
    const char *options = "--engine mixed --n 4501 --nb 1100 --work-tile same --type d,z "
                          "--grid 1x1,2x2 --check probe";
    for (int split = 0; split < 2; split++) {
        const launch *run =
            bench(4, "tm-cholesky %s --uplo L,U --cond %s", options, split ? "1e6" : "1e2");
        expect_all(run, 8, "pass");
        for (int k = 0; k < 8; k++)
            expect_refined(record(run, k), split ? "split" : "half", split ? 14 : 6);
    }
    const launch *run = bench(4, "tm-lu %s --matrix svd --cond 1e2", options);
    expect_all(run, 4, "pass");
    for (int k = 0; k < 4; k++)
        expect_refined(record(run, k), "split", 4);
}

static void host_arrays_and_nccl_are_used(void **state) {
    (void)state;
    const char *options = "--engine mixed --n 700 --nb 256 --work-tile same --grid 2x2 --type z "
                          "--memory host --cond 1e2,1e12";
    for (int lu = 0; lu < 2; lu++) {
        const launch *run = bench_over_nccl(
            4, text("tm-%s %s --matrix %s", benchmarks[lu], options, lu ? "svd" : "spd"));
        expect_accurate(run, 2);
        expect_refined(record(run, 0), lu ? "split" : "half", 6);
        expect_fallback(record(run, 1), lu ? "too slow" : "broke down", 3);
    }
}

static void cusolver_refines_too(void **state) {
    (void)state;
    const launch *run =
        bench(1, "tm-lu --engine cusolver-irs --n 300 --type d,z --nrhs 1,3 --matrix svd "
                 "--cond 1e12,1e2 --memory device,host");
    expect_all(run, 16, "pass");
    assert_true(number(record(run, 0), "phases.solve.median") > 0);
    for (int k = 0; k < 16; k++)
        assert_int_equal(json_is_null(member(record(run, k), "notes.fell_back")),
                         number(record(run, k), "params.cond") < 1e3);
    expect_all(bench(1, "tm-lu --engine cusolver-irs --n 30 --type s,c --trans N,T"), 4, "skip");
}

int main(void) {
    const struct CMUnitTest both[] = {
        cmocka_unit_test(every_form_is_refined_on_every_grid),
        cmocka_unit_test(awkward_layouts_are_refined),
        cmocka_unit_test(hard_matrices_are_as_accurate_as_lapackes),
        cmocka_unit_test(public_matrices_pass),
        cmocka_unit_test(the_precision_follows_the_condition),
        cmocka_unit_test(what_would_not_pay_is_solved_in_double),
        cmocka_unit_test(a_breakdown_is_that_of_native),
        cmocka_unit_test(growth_is_judged_as_natives_is),
        cmocka_unit_test(the_workspace_is_within_three_quarters),
    };
    const struct CMUnitTest cpu[] = {
        cmocka_unit_test(seeded_layouts_pass),
        cmocka_unit_test(the_checks_bite),
        cmocka_unit_test(a_redistributed_layout_takes_no_second_copy),
        cmocka_unit_test(the_record_has_all_the_time_and_no_factor_is_saved),
        cmocka_unit_test(the_calls_change_only_what_they_should),
    };
    const struct CMUnitTest gpu[] = {
        cmocka_unit_test(wide_panels_are_lowered_on_every_grid),
        cmocka_unit_test(host_arrays_and_nccl_are_used),
        cmocka_unit_test(cusolver_refines_too),
    };
    return run_on_both(both) + run_on("cpu", cpu) + run_on("gpu", gpu);
}
