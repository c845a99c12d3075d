/* tm-sparse with every engine that is here, and its judge. */
#include "tests/support/support.h"
#include "validate/sparse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *matrix_file(const char *name, const char *entries) {
    return scratch_file(name, text("%%%%MatrixMarket matrix coordinate real general\n%s", entries));
}

static const char *two_by_two(const char *name, double diagonal, double other) {
    return matrix_file(
        name, text("2 2 4\n1 1 %g\n2 1 %g\n1 2 %g\n2 2 %g\n", diagonal, other, other, diagonal));
}

static int count_of(const launch *run) {
    return (int)json_array_size(run->records);
}

static bool has(json_t *one, const char *path, const char *value) {
    return strcmp(string(one, path), value) == 0;
}

/* Skips the test where the build has none of the libraries. */
static const launch *on_every_engine(int ranks, const char *options) {
    const launch *run = bench(ranks, "tm-sparse --engine all %s", options);
    if (strstr(run->err, "no such engine") || strstr(run->out, ": 0 cases"))
        skip();
    return run;
}

static const launch *expect_each(const char *status, const char *options) {
    const launch *run = on_every_engine(1, options);
    expect_all(run, (int)tm_max(count_of(run), 1), status);
    return run;
}

static void laplacians_pass_in_the_types_that_an_engine_has(void **state) {
    (void)state;
    const launch *run = on_every_engine(
        1, "--matrix laplacian2d,laplacian3d --n 0,1,2,150 --type s,d,c,z --nrhs 0,3 --steps 2");
    expect_exit(run, 0);
    for (int k = 0; k < count_of(run); k++) {
        json_t *one = record(run, k);
        const char *types = has(one, "engine", "cudss")        ? "sdcz"
                            : has(one, "engine", "cusolverrf") ? "d"
                                                               : "dz";
        assert_string_equal(string(one, "status"),
                            strstr(types, string(one, "params.type")) ? "pass" : "skip");
        if (has(one, "status", "pass")) {
            assert_true(number(one, "checks.refactor.reference") <=
                        number(one, "checks.refactor.bound"));
            assert_true(number(one, "notes.fresh_factorizations") == 0);
        }
    }
}

static void records_give_the_fill_and_the_times(void **state) {
    (void)state;
    const launch *run =
        expect_each("pass", "--matrix laplacian2d --n 2500 --steps 3 --warmup 1 --repeat 2");
    for (int k = 0; k < count_of(run); k++) {
        json_t *one = record(run, k);
        assert_true(number(one, "notes.entries") == 5 * 2500 - 4 * 50);
        assert_true(number(one, "notes.fill") > 3 && number(one, "notes.fill") < 30);
        assert_true(number(one, "notes.factor_bytes") > 4 * number(one, "notes.factor_entries"));
        assert_true(number(one, "notes.forward_error") < 1e-10);
        assert_true(number(one, "notes.step_seconds") > 0);
        assert_int_equal(json_array_size(member(one, "notes.steps")), 3);
        assert_true(json_object_size(member(one, "notes.settings")) > 0);
        assert_string_equal(string(one, "params.check"), "probe");
        const char *phases[] = {"analyze", "factor", "solve", "refactor"};
        for (int phase = 0; phase < TM_COUNT(phases); phase++) {
            assert_true(number(one, text("notes.cold_seconds.%s", phases[phase])) > 0);
            assert_true(number(one, text("phases.%s.median", phases[phase])) > 0);
            assert_int_equal(json_array_size(member(one, text("phases.%s.seconds", phases[phase]))),
                             2);
        }
    }
}

static void bad_old_pivots_lead_to_a_fresh_factorization(void **state) {
    (void)state;
    const char *first = two_by_two("first.mtx", 2, 1);
    const double diagonals[] = {1e-20, 0};
    for (int d = 0; d < TM_COUNT(diagonals); d++) {
        const char *second = two_by_two("second.mtx", diagonals[d], 1);
        const launch *run =
            expect_each("pass", text("--file %s --file %s --file %s", first, second, second));
        for (int k = 0; k < count_of(run); k++) {
            json_t *one = record(run, k);
            if (!has(one, "engine", "klu") && !has(one, "engine", "cusolverrf"))
                continue; /* the others choose new pivots */
            json_t *step = json_array_get(member(one, "notes.steps"), 0);
            assert_true(number(one, "notes.fresh_factorizations") == 1);
            assert_true(number(step, "afresh.seconds") > 0);
            assert_true(number(step, "refactor") > number(step, "afresh.seconds"));
            assert_true(number(step, "error") < 1e-15);
            expect_text(run->out, "afresh in 1 of 2 steps");
        }
    }
}

/* The zeros of the first matrix leave zeros in its factors, where the second has entries. */
static void later_values_may_fill_a_zero(void **state) {
    (void)state;
    const char *ring = "4 4 12\n1 1 4\n2 2 4\n3 3 4\n4 4 4\n";
    const char *first = text("%s1 2 0\n2 1 0\n2 3 0\n3 2 0\n3 4 0\n4 3 0\n4 1 0\n1 4 0\n", ring);
    const char *second = text("%s1 2 1\n2 1 1\n2 3 1\n3 2 1\n3 4 1\n4 3 1\n4 1 1\n1 4 1\n", ring);
    const launch *run =
        expect_each("pass", text("--file %s --file %s", matrix_file("zeros.mtx", first),
                                 matrix_file("ring.mtx", second)));
    for (int k = 0; k < count_of(run); k++)
        assert_true(number(record(run, k), "notes.fresh_factorizations") == 0);
}

static void klu_takes_metis_only_for_high_fill(void **state) {
    (void)state;
    const launch *run =
        bench(1, "tm-sparse --engine klu --matrix laplacian3d --n 1000,13824 --steps 0");
    if (strstr(run->err, "no such engine"))
        skip();
    expect_all(run, 2, "pass");
    assert_string_equal(string(record(run, 0), "notes.ordering"), "amd");
    assert_string_equal(string(record(run, 1), "notes.ordering"), "metis");
    assert_true(number(record(run, 1), "notes.factor_entries") < 3.6e6); /* AMD leaves 4.0e6 */
}

static void singular_matrices_never_pass(void **state) {
    (void)state;
    const char *rounded = matrix_file("rounded.mtx", "2 2 4\n1 1 0.1\n2 1 0.3\n1 2 0.7\n2 2 2.1\n");
    const char *inputs[] = {
        "--matrix zero --n 5",
        text("--file %s", matrix_file("arrow.mtx", "3 3 5\n1 1 1\n1 2 1\n1 3 1\n2 1 1\n3 1 1\n")),
        text("--file %s --file %s", two_by_two("good.mtx", 2, 1), two_by_two("ones.mtx", 1, 1)),
        text("--file %s --rhs %s", rounded, matrix_file("b.mtx", "2 1 1\n1 1 1\n")),
        text("--file %s --nrhs 0", rounded),
    };
    for (int input = 0; input < TM_COUNT(inputs); input++) {
        const launch *run = on_every_engine(1, inputs[input]);
        expect_exit(run, 1);
        for (int k = 0; k < tm_max(count_of(run), 1); k++)
            if (!has(record(run, k), "status", "breakdown") &&
                !has(record(run, k), "status", "fail"))
                fail_msg("%s\n%s", run->command, run->out);
        if (strstr(inputs[input], "ones.mtx"))
            assert_true(number(record(run, 0), "notes.lapacke_info") == 2);
    }
    expect_each("pass", text("--file %s --expect breakdown:2",
                             matrix_file("gap.mtx", "3 3 3\n1 1 1\n1 2 1\n3 3 1\n")));
}

static void public_matrices_get_their_verdicts(void **state) {
    (void)state;
    expect_each("pass", text("--file %s --file %s", public_matrix("seq_asym1024_01.mtx"),
                             public_matrix("seq_asym1024_02.mtx")));
    if (on_gpu())
        return; /* whether a vendor's solver passes the hard ones is a result, not a test */
    const char *hard[] = {"west0479.mtx", "rajat19.mtx", "mhd1280b.mtx"};
    for (int k = 0; k < TM_COUNT(hard); k++)
        expect_each("pass", text("--file %s --check probe", public_matrix(hard[k])));
    expect_each("breakdown", text("--file %s", public_matrix("zenios.mtx")));
    const launch *run =
        expect_each("breakdown", text("--file %s --check probe", public_matrix("plsk1919.mtx")));
    assert_true(number(record(run, 0), "info") == 1920);
    assert_true(number(record(run, 0), "notes.forward_error") > 1e-2);
}

static void a_spoiled_solution_fails(void **state) {
    (void)state;
    const launch *run = expect_each("fail", "--n 1,50,5000 --corrupt entry,nan,guard");
    for (int k = 0; k < count_of(run); k++) {
        json_t *one = record(run, k);
        if (has(one, "params.corrupt", "entry"))
            assert_true(
                fabs(number(one, "checks.refactor.error") / number(one, "checks.refactor.bound") -
                     100) < 5);
        else
            expect_text(string(one, "reason"),
                        has(one, "params.corrupt", "nan") ? "not finite" : "guard");
    }
}

static void an_engine_that_ignores_new_values_fails(void **state) {
    (void)state;
    const char *options =
        text("tm-sparse --n 1 --engine %s", built("tests/engines/sparse/stale.so"));
    expect_all(bench(1, "%s --steps 0", options), 1, "pass");
    expect_all(bench(1, "%s --check none", options), 1, "unchecked");
    const launch *run = bench(1, "%s", options);
    expect_all(run, 1, "fail");
    expect_text(string(record(run, 0), "reason"), "in step 1");
    /* x = b / 4, where A is 4.1 */
    assert_true(fabs(number(record(run, 0), "checks.refactor.error") - 0.1 / 8.1) < 1e-14);
}

static void ranks_share_out_the_cases(void **state) {
    (void)state;
    const launch *run =
        bench(2, "tm-sparse --n 1 --steps 0 --matrix laplacian2d,identity,laplacian3d --engine %s",
              built("tests/engines/sparse/stale.so"));
    for (int k = 0; k < 3; k++) {
        assert_true(number(record(run, k), "notes.rank") == k % 2);
        /* Rank 0 has kept the value of its first case. */
        assert_string_equal(string(record(run, k), "status"), k < 2 ? "pass" : "fail");
    }
    assert_int_equal(count_of(run), 3);
}

static void two_ranks_give_each_record_once(void **state) {
    (void)state;
    const launch *run = on_every_engine(2, "--n 9,16");
    int engines = count_of(run) / 2;
    expect_all(run, 2 * (int)tm_max(engines, 1), "pass");
    for (int k = 0; k < 2 * engines; k++)
        assert_true(number(record(run, k), "params.n") == (k < engines ? 9 : 16));
}

static void expect_saved(const char *name, int count, const double *values) {
    tm_sparse a;
    tm_message why;
    assert_true(tm_market_read(scratch_path(name), &a, &why));
    assert_int_equal(a.col_start[a.cols], count);
    for (int k = 0; k < count; k++)
        assert_true(fabs(a.values[k] - values[k]) < 1e-14);
    tm_sparse_free(&a);
}

static void the_last_step_is_saved(void **state) {
    (void)state;
    const char *engine = string(record(on_every_engine(1, "--n 1"), 0), "engine");
    const launch *run =
        bench(1, "tm-sparse --engine %s --file %s --rhs %s --steps 10 --verbose --save %s", engine,
              matrix_file("a.mtx", "2 2 3\n1 1 1\n1 2 3\n2 2 4\n"),
              matrix_file("b.mtx", "2 1 2\n1 1 8\n2 1 10\n"), scratch_path("saved"));
    expect_all(run, 1, "pass");
    expect_text(run->out, "X =");
    expect_saved("saved/A.mtx", 3, (double[]){2, 3, 5});
    expect_saved("saved/B.mtx", 2, (double[]){8, 10});
    expect_saved("saved/X.mtx", 2, (double[]){1, 2});
}

static void bad_input_is_refused_by_name(void **state) {
    (void)state;
    const char *full = text("--file %s", two_by_two("full.mtx", 2, 1));
    const char *cases[][2] = {
        {text("--file %s", matrix_file("wide.mtx", "2 3 1\n1 1 1\n")), "wide.mtx is 2 x 3"},
        {text("%s --file %s", full, scratch_path("wide.mtx")), "wide.mtx is 2 x 3"},
        {text("%s --file %s", full, matrix_file("less.mtx", "2 2 3\n1 1 1\n2 1 1\n2 2 1\n")),
         "less.mtx differs"},
        {text("%s --file %s --type s", full, two_by_two("huge.mtx", 1e300, 1)), "huge.mtx"},
        {text("%s %s --steps 3", full, full), "--steps 3"},
        {"--matrix spd", "spd is dense"},
        {"--n 100000 --check full", "dense copy"},
    };
    for (int k = 0; k < TM_COUNT(cases); k++)
        expect_refusal(bench(1, "tm-sparse --engine %s %s", built("tests/engines/sparse/stale.so"),
                             cases[k][0]),
                       cases[k][1]);
}

/* A = [3 0; 4i -1e300] and x = [1; 0] leave 3 and 4i, so this b leaves a residual of 3. */
static void the_judge_measures_what_it_says(void **state) {
    (void)state;
    const tm_sparse a = {
        2, 2, true, (int64_t[]){0, 2, 3}, (int32_t[]){0, 1, 1}, (double[]){3, 0, 0, 4, -1e300, 0}};
    tm_host_matrix x = tm_host_whole(TILEMARK_Z, 2, 1), b = tm_host_whole(TILEMARK_Z, 2, 1);
    double complex *solution = x.data, *rhs = b.data;
    solution[0] = 1;
    solution[1] = 0;
    tm_sparse_multiply(&a, x, b);
    assert_true(rhs[0] == 3 && rhs[1] == 4 * I);
    assert_true(tm_sparse_solve_error(&a, x, b) == 0);
    rhs[0] = 0;
    assert_true(fabs(tm_sparse_solve_error(&a, x, b) - 3.0 / (5 + 4)) < 1e-16);
    assert_true(tm_forward_error(b, x) == 4);
    solution[1] = 1;
    assert_true(tm_sparse_solve_error(&a, x, b) == 1);
    solution[1] = NAN;
    assert_true(isnan(tm_sparse_solve_error(&a, x, b)) && isnan(tm_forward_error(x, b)));
    free(x.data);
    free(b.data);
}

int main(void) {
    const struct CMUnitTest engines[] = {
        cmocka_unit_test(laplacians_pass_in_the_types_that_an_engine_has),
        cmocka_unit_test(records_give_the_fill_and_the_times),
        cmocka_unit_test(bad_old_pivots_lead_to_a_fresh_factorization),
        cmocka_unit_test(later_values_may_fill_a_zero),
        cmocka_unit_test(singular_matrices_never_pass),
        cmocka_unit_test(public_matrices_get_their_verdicts),
        cmocka_unit_test(a_spoiled_solution_fails),
        cmocka_unit_test(two_ranks_give_each_record_once),
        cmocka_unit_test(the_last_step_is_saved),
    };
    const struct CMUnitTest harness[] = {
        cmocka_unit_test(an_engine_that_ignores_new_values_fails),
        cmocka_unit_test(klu_takes_metis_only_for_high_fill),
        cmocka_unit_test(ranks_share_out_the_cases),
        cmocka_unit_test(bad_input_is_refused_by_name),
        cmocka_unit_test(the_judge_measures_what_it_says),
    };
    return run_on_both(engines) + run_on("cpu", harness);
}
