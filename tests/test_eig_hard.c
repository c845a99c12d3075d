/* The eigensolver on hard matrices and bad input, on both devices. */
#include "tests/support/arrays.h"
#include "tests/support/support.h"
#include "validate/lapacke.h"
#include "validate/market.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const public_names[] = {"Fann06",   "Julien_30",  "Moler_200", "T_Godunov_169",
                                           "T_bug056", "T_bug126_U", "Z_297"};
static const char *const glued = "T_W21_g_1e-14";

static void hard_kinds_pass(void **state) {
    (void)state;
    const char *hard =
        "tm-eig --work-tile same --cond 1e6 --matrix "
        "zero,identity,rank-one,rank-deficient,block-diagonal,repeated,clustered,"
        "glued-wilkinson,graded,indefinite,kernel,laplacian2d,near-overflow,near-underflow";
    expect_accurate(bench(1, "%s --n 144 --type s,d,c,z --vectors yes,no", hard), 112);
    expect_accurate(bench(4, "%s --n 100 --nb 16 --type s,z --uplo U", hard), 28);
    /* Its rounding errors add up alike, in the solver and in the judge's reference. */
    expect_all(
        bench(1,
              "tm-eig --matrix repeated --n 600 --type s,z --uplo U --vectors no --work-tile same"),
        2, "pass");
    expect_accurate(bench(2, "%s --n 80 --nb 16 --type d,c --generalized", hard), 28);
}

/* cuSOLVER's own eigenvalues do not ascend on these. */
static void clusters_ascend_after_a_hand_over(void **state) {
    (void)state;
    const launch *run = bench(1, "tm-eig --n 301 --type d,c --nev 0,40,301 --check probe "
                                 "--matrix clustered,glued-wilkinson,repeated");
    expect_all(run, 18, "pass");
    member(record(run, 0), "notes.handed_to");
}

/* Saves a symmetric matrix, and frees it. */
static const char *saved(const char *name, int n, double *a) {
    const char *path = scratch_path(text("%s.mtx", name));
    for (int j = 0; j < n; j++)
        for (int i = 0; i < j; i++)
            a[i + j * n] = a[j + i * n];
    tm_message why;
    assert_true(tm_market_write(path, TILEMARK_D, n, n, a, n, &why));
    free(a);
    return path;
}

static double *zeros(int n) {
    double *a = calloc((size_t)n * n, sizeof *a);
    assert_non_null(a);
    return a;
}

/* A = Q A Q', for a random orthogonal Q. */
static void rotate(int n, double *a) {
    double *q = zeros(n + 1), *tau = q + (size_t)n * n;
    assert_int_equal(LAPACKE_dlarnv(3, (int[]){1, 2, 3, 5}, n * n, q), 0);
    assert_int_equal(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, n, n, q, n, tau), 0);
    assert_int_equal(LAPACKE_dormqr(LAPACK_COL_MAJOR, 'L', 'N', n, n, n, q, n, tau, a, n), 0);
    assert_int_equal(LAPACKE_dormqr(LAPACK_COL_MAJOR, 'R', 'T', n, n, n, q, n, tau, a, n), 0);
    free(q);
}

static const char *as_it_is(const char *name) {
    return public_matrix(text("eig/%s.mtx", name));
}

/* With a copy of its eigenvalues beside it. */
static const char *rotated(const char *name) {
    tm_sparse file;
    tm_message why;
    assert_true(tm_market_read(as_it_is(name), &file, &why));
    int n = (int)file.rows;
    double *a = zeros(n);
    for (int j = 0; j < n; j++)
        for (int64_t k = file.col_start[j]; k < file.col_start[j + 1]; k++)
            a[file.row[k] + j * n] = file.values[k];
    tm_sparse_free(&file);
    rotate(n, a);
    expect_exit(shell("cat %s >%s", public_matrix(text("eig/%s.eig", name)),
                      scratch_path(text("%s.eig", name))),
                0);
    return saved(name, n, a);
}

static void expect_agreement_with_files(const launch *run, int count) {
    expect_all(run, count, "pass");
    for (int k = 0; k < count; k++) {
        member(record(run, k), "params.eig_hash");
        member(record(run, k), "checks.eigenvalues");
    }
}

static void try_public_matrices(const char *form(const char *name)) {
    const char *files = "";
    for (int k = 0; k < TM_COUNT(public_names); k++)
        files = text("%s --file %s", files, form(public_names[k]));
    const launch *run =
        bench(2, "tm-eig %s --nb 32 --grid 1x1,1x2 --work-tile same --vectors yes,no", files);
    expect_agreement_with_files(run, 4 * TM_COUNT(public_names));
    expect_as_accurate_as_lapacke(run);
}

static void public_matrices_agree_with_their_eigenvalues(void **state) {
    (void)state;
    try_public_matrices(as_it_is);
    expect_agreement_with_files(bench(2, "tm-eig --file %s --nb 64", as_it_is(glued)), 1);
}

static void public_matrices_agree_after_a_similarity(void **state) {
    (void)state;
    try_public_matrices(rotated);
}

static void the_largest_agrees_after_a_similarity(void **state) {
    (void)state;
    expect_agreement_with_files(
        bench(4, "tm-eig --file %s --nb 64 --grid 1x1,2x2 --work-tile same --vectors yes,no",
              rotated(glued)),
        4);
}

enum { N = 100 };

static const char *dense(const char *name, double scale, double entry(int i, int j)) {
    double *a = zeros(N);
    for (int k = 0; k < N * N; k++)
        a[k] = scale * entry(k % N, k / N);
    return saved(name, N, a);
}

static double arrow(int i, int j) {
    return j == 0 || i == j;
}

static double falling_diagonal(int i, int j) {
    return i == j ? (N - i) % 7 : 0;
}

/* Its panels have zero columns, and are not triangles. */
static double nearly_diagonal(int i, int j) {
    return i == j ? 1.5 + noise(i, j) / 2 : i == j + 70 && j % 4 == 0 ? noise(i, j) : 0;
}

static double entries_of_every_size(int i, int j) {
    return noise(i, j) * pow(10, 100 - 2 * (i + j));
}

static void structured_and_scaled_matrices_pass(void **state) {
    (void)state;
    const char *const files[] = {dense("ones", 1, ones),
                                 dense("arrow", 1, arrow),
                                 dense("diagonal", 1, falling_diagonal),
                                 dense("sparse", 1, nearly_diagonal),
                                 dense("sizes", 1, entries_of_every_size),
                                 dense("huge", 1e306, noise),
                                 dense("tiny", 1e-305, noise)};
    const char *options = "";
    for (int k = 0; k < TM_COUNT(files); k++)
        options = text("%s --file %s", options, files[k]);
    expect_accurate(
        bench(2, "tm-eig %s --nb 16 --grid 1x1,2x1 --work-tile same --uplo L,U", options), 28);
}

static int bad_pivot;

static double identity_with_a_minus(int i, int j) {
    return i != j ? 0 : i + 1 == bad_pivot ? -1 : 1;
}

static void an_indefinite_b_is_a_breakdown_with_lapacks_info(void **state) {
    (void)state;
    const int pivots[] = {1, 18, N};
    for (int k = 0; k < TM_COUNT(pivots); k++) {
        bad_pivot = pivots[k];
        const launch *run = bench(2,
                                  "tm-eig --file-b %s --nb 16 --grid 1x1,2x1 --work-tile auto,same "
                                  "--vectors yes,no --engine native,%s --expect breakdown:%d",
                                  dense("minus", 1, identity_with_a_minus),
                                  on_gpu() ? "cusolver" : "lapack", N + bad_pivot);
        expect_all(run, 10, "pass");
        assert_int_equal(number(record(run, 0), "notes.lapacke_info"), N + bad_pivot);
        assert_int_equal(json_object_size(member(record(run, 0), "phases")), 0);
    }
}

static double hilbert_and_a_little(int i, int j) {
    return 1.0 / (i + j + 1) + (i == j ? 1e-10 : 0);
}

static void a_b_from_a_file_passes_however_it_is_scaled(void **state) {
    (void)state;
    const double scales[] = {1, 1e-200, 1e200};
    for (int k = 0; k < TM_COUNT(scales); k++)
        expect_accurate(
            bench(2, "tm-eig --file-b %s --nb 16 --grid 1x1,1x2 --work-tile same --nev 0,10,100",
                  dense("b", scales[k], hilbert_and_a_little)),
            6);
}

static double number_after(const launch *run, const char *label) {
    expect_text(run->out, label);
    const char *line = strstr(run->out, label);
    return line ? strtod(line + strlen(label), NULL) : NAN;
}

static void bad_input_gives_a_status_and_the_workspace_is_shared_out(void **state) {
    (void)state;
    const char *outcomes = "NaN on the diagonal: refused\n"
                           "imaginary NaN, values only: refused\n"
                           "Inf: refused\n"
                           "NaN in A with a B: refused\n"
                           "NaN in B: refused\n"
                           "Inf in B: refused\n"
                           "nev above n: refused\n"
                           "no Z: refused\n"
                           "no w: refused\n"
                           "standard: solved\n"
                           "generalized: solved\n";
    const int grids[][2] = {{1, 1}, {2, 2}, {2, 3}};
    for (int k = 0; k < TM_COUNT(grids); k++) {
        const launch *run =
            shell("OMP_NUM_THREADS=1 %s %s %s %d", launcher(grids[k][0] * grids[k][1]),
                  built("tests/callers/eig"), on_gpu() ? "gpu" : "cpu", grids[k][0]);
        expect_exit(run, 0);
        expect_text(run->out, text("%s%s", outcomes, outcomes));
        if (!(number_after(run, "standard workspace: ") <= 5 &&
              number_after(run, "generalized workspace: ") <= 5))
            fail_msg("%s\nneeds more than about 5 n^2 / ranks:\n%s", run->command, run->out);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_kinds_pass),
        cmocka_unit_test(clusters_ascend_after_a_hand_over),
        cmocka_unit_test(public_matrices_agree_with_their_eigenvalues),
        cmocka_unit_test(public_matrices_agree_after_a_similarity),
        cmocka_unit_test(structured_and_scaled_matrices_pass),
        cmocka_unit_test(an_indefinite_b_is_a_breakdown_with_lapacks_info),
        cmocka_unit_test(a_b_from_a_file_passes_however_it_is_scaled),
        cmocka_unit_test(bad_input_gives_a_status_and_the_workspace_is_shared_out),
    };
    const struct CMUnitTest gpu_tests[] = {cmocka_unit_test(the_largest_agrees_after_a_similarity)};
    return run_on_both(tests) + run_on("gpu", gpu_tests);
}
