/* The judge: it must fail what is wrong, and its figures must be the norms that it names. */
#include "tests/support/support.h"
#include "validate/market.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static const launch *with_fault(const char *fault, const char *options) {
    setenv("FAULT", fault, 1);
    return bench(1, "tm-cholesky --engine %s %s", built("tests/engines/cholesky/faulty.so"),
                 options);
}

static void expect_failure(const char *fault, const char *options, int count, const char *reason) {
    expect_all_fail(with_fault(fault, options), count, reason);
}

static const char *both_checks(void) {
    return text(
        "--config %s",
        scratch_file("checks.ini", "[cholesky a]\ncheck = full\n[cholesky b]\ncheck = probe\n"));
}

static void the_faulty_engine_is_sound_without_a_fault(void **state) {
    (void)state;
    expect_all(with_fault("none", text("%s --n 60 --nrhs 500 --repeat 3", both_checks())), 2,
               "pass");
}

static void single_precision_does_not_pass_for_double(void **state) {
    (void)state;
    expect_failure("single", text("%s --n 2,30,700 --matrix spd,dominant", both_checks()), 12,
                   "factor error");
}

static void one_wrong_vector_in_many_fails(void **state) {
    (void)state;
    expect_failure("last-vector", text("%s --n 60 --nrhs 1,500", both_checks()), 4, "solve error");
    expect_failure("infinity", text("%s --n 60 --nrhs 500", both_checks()), 2, "not finite");
}

static void a_stray_update_breaks_a_guard(void **state) {
    (void)state;
    expect_failure("triangle", "--n 40 --check none", 1, "changed 1 guard");
    expect_failure("padding", "--n 32", 1, "changed 1 guard");
}

static void a_repetition_that_differs_is_probed(void **state) {
    (void)state;
    expect_failure("third-run", "--n 50 --repeat 4", 1, "in repetition 3");
}

static void an_engine_that_writes_no_info_is_an_error(void **state) {
    (void)state;
    const launch *run = with_fault("no-info", "--n 20");
    expect_all(run, 1, "error");
    expect_text(string(record(run, 0), "reason"), "rank 0, factor");
}

static void a_spoiled_entry_fails_by_a_hundredfold(void **state) {
    (void)state;
    const launch *run = bench(
        4, "tm-cholesky %s --n 1,5,150 --nb 16 --type s,z --uplo L,U --nrhs 0 --corrupt entry",
        both_checks());
    expect_all(run, 24, "fail");
    for (int k = 0; k < 24; k++) {
        double excess = number(record(run, k), "checks.factor.error") /
                        number(record(run, k), "checks.factor.bound");
        assert_in_range(excess, 85, 115);
    }
    expect_all(bench(2, "tm-cholesky %s --file %s --file %s --nb 4 --corrupt entry", both_checks(),
                     public_matrix("bcsstk03.mtx"), public_matrix("LFAT5.mtx")),
               4, "fail");
}

static void a_nan_or_a_broken_guard_on_the_last_rank_fails(void **state) {
    (void)state;
    const launch *run =
        bench(4, "tm-cholesky %s --n 70 --nb 8 --type s,z --corrupt nan,guard", both_checks());
    expect_all(run, 8, "fail");
    for (int k = 0; k < 8; k += 2) {
        assert_true(json_is_null(member(record(run, k), "checks.factor.error")));
        expect_text(string(record(run, k + 1), "reason"), "rank 3 changed 1 guard");
    }
}

static void the_probe_estimates_the_full_check(void **state) {
    (void)state;
    const launch *run = bench(2, "tm-cholesky %s --n 300 --nb 32 --type c --nrhs 2", both_checks());
    expect_all(run, 2, "pass");
    const char *errors[] = {"checks.factor.error", "checks.solve.error"};
    for (int k = 0; k < 2; k++)
        assert_in_range(100 * number(record(run, 1), errors[k]) / number(record(run, 0), errors[k]),
                        50, 200);
}

static void an_exact_answer_has_no_error(void **state) {
    (void)state;
    const launch *run = bench(1, "tm-cholesky --n 70 --matrix identity --tolerance 0");
    expect_all(run, 1, "pass");
    assert_true(number(record(run, 0), "checks.solve.error") == 0);
    expect_all(bench(1, "tm-cholesky --n 70 --tolerance 1e-3"), 1, "fail");
}

enum { SAVED = 12 };

static void read_saved(const char *name, int cols, double complex *to) {
    tm_sparse a;
    tm_message why;
    assert_true(tm_market_read(scratch_path(text("saved/case/%s.mtx", name)), &a, &why));
    assert_int_equal(a.col_start[a.cols], SAVED * cols);
    for (int k = 0; k < SAVED * cols; k++)
        to[k] = ((const double complex *)a.values)[k];
    tm_sparse_free(&a);
}

/* In single, so that the error is far above the rounding of this test's own sums. */
static void the_saved_matrices_give_the_recorded_errors(void **state) {
    (void)state;
    const launch *run = bench(4, "tm-cholesky --n %d --nb 5 --type c --uplo U --save %s", SAVED,
                              scratch_path("saved/case"));
    expect_all(run, 1, "pass");
    double complex a[SAVED][SAVED], f[SAVED][SAVED], b[SAVED],
        x[SAVED]; // NOLINT(readability-isolate-declaration)
    read_saved("A", SAVED, a[0]);
    read_saved("F", SAVED, f[0]);
    read_saved("B", 1, b);
    read_saved("X", 1, x);
    enum { DIFFERENCE, MATRIX, RESIDUAL, MAGNITUDE, RHS };
    double norm[5] = {0};
    for (int i = 0; i < SAVED; i++) {
        double complex residual = (float complex)b[i];
        double magnitude = 0;
        for (int j = 0; j < SAVED; j++) {
            double complex entry = (float complex)a[j][i];
            double complex difference = entry;
            for (int k = 0; k <= i && k <= j; k++)
                difference -= conj((float complex)f[i][k]) * (float complex)f[j][k];
            norm[DIFFERENCE] = hypot(norm[DIFFERENCE], cabs(difference));
            norm[MATRIX] = hypot(norm[MATRIX], cabs(entry));
            residual -= entry * (float complex)x[j];
            magnitude += cabs(entry) * cabs(x[j]);
            assert_true(i <= j || f[j][i] == a[j][i]);
        }
        norm[RESIDUAL] = hypot(norm[RESIDUAL], cabs(residual));
        norm[MAGNITUDE] = hypot(norm[MAGNITUDE], magnitude);
        norm[RHS] = hypot(norm[RHS], cabs(b[i]));
    }
    double factor = norm[DIFFERENCE] / norm[MATRIX];
    double solve = norm[RESIDUAL] / (norm[MAGNITUDE] + norm[RHS]);
    assert_true(fabs(number(record(run, 0), "checks.factor.error") / factor - 1) < 1e-4);
    assert_true(fabs(number(record(run, 0), "checks.solve.error") / solve - 1) < 1e-4);
}

int main(void) {
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(the_faulty_engine_is_sound_without_a_fault),
        cmocka_unit_test(single_precision_does_not_pass_for_double),
        cmocka_unit_test(one_wrong_vector_in_many_fails),
        cmocka_unit_test(a_stray_update_breaks_a_guard),
        cmocka_unit_test(a_repetition_that_differs_is_probed),
        cmocka_unit_test(an_engine_that_writes_no_info_is_an_error),
        cmocka_unit_test(a_spoiled_entry_fails_by_a_hundredfold),
        cmocka_unit_test(the_probe_estimates_the_full_check),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nan_or_a_broken_guard_on_the_last_rank_fails),
        cmocka_unit_test(an_exact_answer_has_no_error),
        cmocka_unit_test(the_saved_matrices_give_the_recorded_errors),
    };
    return run_on("cpu", cpu_tests) + run_on_both(tests);
}
