/* What tm-eig's checks pass and catch, and its options and files. */
#include "tests/support/support.h"
#include "validate/market.h"

#include <math.h>
#include <stdlib.h>

static void lapacke_passes_on_every_kind(void **state) {
    (void)state;
    const char *cases = "tm-eig --engine lapack --n 1,3,27,64 --type s,z --cond 1e6 "
                        "--generalized=0,1 --vectors yes,no --matrix "
                        "spd,dominant,laplacian,laplacian2d,laplacian3d,flipped-laplacian,random,"
                        "kernel,zero,identity,rank-deficient,indefinite,clustered,glued-wilkinson,"
                        "graded,near-overflow,near-underflow,rank-one,repeated,block-diagonal";
    expect_all(bench(1, "%s --check full", cases), 640, "pass");
    expect_all(bench(1, "%s --check probe", cases), 640, "pass");
}

static const launch *with_fault(const char *fault, const char *options) {
    setenv("FAULT", fault, 1);
    return bench(1, "tm-eig --engine %s --n 200 %s", built("tests/engines/eig/faulty.so"), options);
}

static void expect_caught(const char *fault, const char *options, int count, const char *reason) {
    expect_all_fail(with_fault(fault, options), count, reason);
}

static void a_result_in_single_precision_fails(void **state) {
    (void)state;
    for (int probe = 0; probe < 2; probe++) {
        const char *options =
            text("--n 2,200 --nev 0,1,2 --generalized=0,1 --check %s", probe ? "probe" : "full");
        expect_all(with_fault("none", options), 12, "pass");
        expect_caught("single", options, 12, "above its bound");
    }
}

static void a_copied_vector_fails_on_orthogonality(void **state) {
    (void)state;
    /* Here the copy is as good an eigenvector as the one that it replaces. */
    expect_caught("copied-vector", "--matrix rank-deficient --generalized=0,1 --check full", 2,
                  "orthogonality");
    expect_caught("copied-vector", "--matrix rank-deficient --nev 2,200 --check probe", 2,
                  "orthogonality");
}

static void wrong_eigenvalues_fail_without_their_vectors(void **state) {
    (void)state;
    expect_caught("unsorted", "--check probe --nev 0,200", 2, "1 and 2 do not ascend");
    expect_caught("lost-pair", "--check full --nev 0,9 --generalized=0,1", 4,
                  "the eigenvalues error");
    expect_caught("lost-pair", "--check probe --nev 0,9 --generalized=0,1", 4, "the trace error");
    expect_caught("same-trace", "--check probe --vectors no", 1, "the norm error");
    expect_caught("same-norm", "--check probe --vectors no", 1, "density");
    expect_caught("same-trace", "--check probe --vectors no --matrix spd,laplacian", 2,
                  "the eigenvalues error");
    expect_caught("third-run", "--vectors no --repeat 3", 1,
                  "in repetition 3, the eigenvalues error");
}

static void our_engines_must_leave_a_and_b_alone(void **state) {
    (void)state;
    expect_caught("changed-a", "--check none", 1, "changed A");
    expect_caught("changed-b", "--generalized", 1, "changed B");
}

static void a_spoiled_result_fails(void **state) {
    (void)state;
    const char *cases = "tm-eig --n 50 --nb 8 --type s,z --nev 0,50 --generalized=0,1";
    expect_all(bench(2, "%s --check probe", cases), 8, "pass");
    for (int probe = 0; probe < 2; probe++) {
        const launch *run =
            bench(2, "%s --check %s --corrupt entry,nan,guard", cases, probe ? "probe" : "full");
        expect_all(run, 24, "fail");
        for (int k = 0; k < 24; k++)
            expect_text(string(record(run, k), "reason"),
                        (const char *[]){"above its bound", "not finite", "guard"}[k % 3]);
    }
}

static const char *diagonal_with(const char *eigenvalues) {
    scratch_file("diagonal.eig", eigenvalues);
    return scratch_file(
        "diagonal.mtx",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 3\n2 2 -1\n3 3 2\n");
}

static void a_file_of_eigenvalues_is_the_reference(void **state) {
    (void)state;
    const char *run = "tm-eig --vectors no --check probe --file";
    expect_all(
        bench(2, "%s %s", run, diagonal_with("\xEF\xBB\xBF% as saved\r\n3.0D+00\r\n\r\n -1\r\n2")),
        1, "pass");
    expect_all(bench(2, "%s %s", run, diagonal_with("-1\n2\n3.0000000001\n")), 1, "fail");
    expect_refusal(bench(2, "%s %s", run, diagonal_with("-1\n2\n")),
                   "diagonal.eig:2: the file ends");
    expect_refusal(bench(1, "%s %s", run, diagonal_with("-1\n2\n3\n4\n")), "diagonal.eig:4");
    expect_refusal(bench(1, "%s %s", run, diagonal_with("-1\n2,5\n3\n")),
                   "diagonal.eig:2: expected");
}

static void bad_options_are_refused(void **state) {
    (void)state;
    const char *file = diagonal_with("-1\n2\n3\n");
    const char *skew =
        scratch_file("skew.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n");
    expect_refusal(bench(2, "tm-eig --n 10 --nev 11"), "--nev 11 is more than n");
    expect_refusal(bench(1, "tm-eig --n 10 --file-b %s", file), "--n 10 contradicts");
    expect_refusal(bench(2, "tm-eig --file-b %s", skew), "skew.mtx is not symmetric");
    expect_refusal(bench(1, "tm-eig --file %s --file-b %s", file, skew), "has 2 rows");
    expect_refusal(bench(1, "tm-eig --file-b %s --vectors no --check probe", file),
                   "--check probe");
    expect_refusal(bench(1, "tm-cholesky --nev 3"), "no such option");
}

static void options_make_each_case_once(void **state) {
    (void)state;
    const launch *run = bench(2, "tm-eig -m 9 -mbA 2 -nbA 2 -mbQ 3 -nbQ 4 -iq 5 -jq 6 -p 2 -q 1 "
                                 "--vectors yes,no --nev 2,9 --generalized no,yes --cond 10,100");
    expect_all(run, 9, "pass");
    json_t *params = member(record(run, 0), "params");
    assert_true(number(params, "mb_z") == 3 && number(params, "nb_z") == 4);
    assert_true(number(params, "iz") == 5 && number(params, "jz") == 6);
    assert_null(json_object_get(params, "cond"));
    assert_true(number(record(run, 8), "params.cond") == 100 &&
                number(record(run, 8), "params.nev") == 0);
    run = bench(2, "tm-eig --n 1000 --dry-run --engine native,lapack");
    expect_exit(run, 0);
    expect_text(run->out, "host MiB");
}

static tm_sparse saved(const char *name, int rows, int cols) {
    tm_sparse file;
    tm_message why;
    assert_true(tm_market_read(scratch_path(text("saved/%s.mtx", name)), &file, &why));
    assert_true(file.rows == rows && file.cols == cols &&
                file.col_start[cols] == (int64_t)rows * cols);
    return file;
}

static void the_saved_matrices_solve_the_problem(void **state) {
    (void)state;
    enum { N = 40, NEV = 7 };
    expect_all(
        bench(4, "tm-eig --n %d --nev %d --nb 8 -nbZ 3 --type z --uplo U --generalized --save %s",
              N, NEV, scratch_path("saved")),
        1, "pass");
    tm_sparse a = saved("A", N, N), b = saved("B", N, N), w = saved("W", N, 1),
              z = saved("Z", N, NEV);
    for (int j = 0; j < NEV; j++) {
        double complex length = 0;
        for (int i = 0; i < N; i++) {
            double complex az = 0, bz = 0;
            for (int k = 0; k < N; k++) {
                az += tm_sparse_value(&a, i + k * N) * tm_sparse_value(&z, k + j * N);
                bz += tm_sparse_value(&b, i + k * N) * tm_sparse_value(&z, k + j * N);
            }
            assert_true(cabs(az - w.values[j] * bz) < 1e-9);
            length += conj(tm_sparse_value(&z, i + j * N)) * bz;
        }
        assert_true(cabs(length - 1) < 1e-12);
    }
    tm_sparse_free(&a), tm_sparse_free(&b), tm_sparse_free(&w), tm_sparse_free(&z);
}

static void the_report_compares_engines_and_repeats_a_failure(void **state) {
    (void)state;
    const char *out = scratch_path("report.jsonl");
    const char *cases = text("tm-eig --n 30 --nb 8 --generalized --nev 3 --out %s", out);
    expect_exit(bench(2, "%s --engine native,lapack", cases), 0);
    expect_exit(bench(2, "%s -nbZ 5 --corrupt entry", cases), 1);
    const launch *report = shell("%s %s", built("bin/tm-report"), out);
    expect_text(report->out, "x lapack");
    expect_text(
        report->out,
        "--generalized=1 --nev 3 --grid 1x2 --nb 8 --nb-z 5 --check full --corrupt entry\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lapacke_passes_on_every_kind),
        cmocka_unit_test(a_result_in_single_precision_fails),
        cmocka_unit_test(a_copied_vector_fails_on_orthogonality),
        cmocka_unit_test(wrong_eigenvalues_fail_without_their_vectors),
        cmocka_unit_test(our_engines_must_leave_a_and_b_alone),
        cmocka_unit_test(a_spoiled_result_fails),
        cmocka_unit_test(a_file_of_eigenvalues_is_the_reference),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(options_make_each_case_once),
        cmocka_unit_test(the_saved_matrices_solve_the_problem),
        cmocka_unit_test(the_report_compares_engines_and_repeats_a_failure),
    };
    return run_on("cpu", tests);
}
