/* tm-qr on every shape, layout and hard matrix, on both devices. */
#include "tests/support/arrays.h"
#include "tests/support/layouts.h"

#include <math.h>

static void every_shape_type_and_engine_passes(void **state) {
    (void)state;
    expect_accurate(bench(1,
                          "tm-qr --m 1,290 --n 1,67,300 --type s,d,c,z --nrhs 2 --engine native,%s",
                          on_gpu() ? "cusolver" : "lapack"),
                    48);
    expect_all(
        bench(1, "tm-qr --m 0,5 --n 0,3 --engine native,%s", on_gpu() ? "cusolver" : "lapack"), 8,
        "pass");
}

static void every_grid_and_layout_passes(void **state) {
    (void)state;
    expect_accurate(
        bench(
            4,
            "tm-qr --m 45 --n 37,50 --nb 4 --type d,c --grid all --order col,row --work-tile same"),
        24);
    expect_accurate(
        bench(4, "tm-qr --m 90 --n 70 --mb 5 --nb 8 --ia 3 --ja 6 --ib 4 --rsrc 1 --csrc 1 "
                 "--grid 2x2 --nrhs 3,70 --type s,z --work-tile auto,same,24"),
        12);
    expect_all(bench(4, "tm-qr --m 0,1,10 --n 0,2,10 --nb 1,64 --grid all --work-tile same"), 54,
               "pass");
    expect_accurate(
        bench(2, "tm-qr --m 600 --n 300 --nb 255,256,257,300 --grid 2x1 --work-tile same"), 4);
    expect_accurate(bench(2, "tm-qr --m 598 --n 299 --nb 255,256,257,300 --grid 2x1"), 4);
    /* More columns than are reflected together, and a column that starts off a 16-byte boundary */
    expect_all(bench(1, "tm-qr --m 24 --n 17000 --work-tile 2 --check probe"), 1, "pass");
    expect_accurate(bench(1, "tm-qr --m 100000 --n 9 --ia 2 --type s,d --check full"), 2);
}

static const char *random_shape(void) {
    int m = draw(1, 120);
    return text("m = %d\nn = %d\n", m, draw(1, 80));
}

static void seeded_layouts_pass(void **state) {
    (void)state;
    expect_accurate(bench(4, "tm-qr --config %s", random_cases("qr", 4, 40, random_shape)), 40);
}

static void hard_matrices_give_an_orthogonal_q(void **state) {
    (void)state;
    const char *hard =
        "tm-qr --nrhs 0 --cond 1e16 --matrix svd,near-dependent,zero,identity,repeated,"
        "rank-one,rank-deficient,graded,near-overflow,near-underflow";
    expect_accurate(bench(1, "%s --m 200 --n 130 --type s,d,c,z --work-tile auto,100", hard), 80);
    /* Some ranks have fewer rows than the panel has columns. */
    expect_accurate(
        bench(4, "%s --m 70 --n 60 --nb 24 --work-tile same --type s,z --grid 4x1,2x2", hard), 40);
    expect_accurate(
        bench(1, "tm-qr --m 150 --n 100 --nrhs 0 --cond 1e2,1e4,1e6,1e7,1e8,1e10,1e13 --type s,d "
                 "--matrix svd,near-dependent --work-tile 100"),
        28);
    expect_accurate(
        bench(2, "tm-qr --m 65539 --n 9 --nrhs 0 --matrix repeated --grid 1x1,2x1 --check full"),
        2);
    expect_accurate(
        bench(1, "tm-qr --m 90 --n 40 --type s,d,c,z --matrix near-overflow,near-underflow,graded"),
        12);
}

static double columns_of_every_size(int i, int j) {
    return noise(i, j) * (double[]){1e300, 1, 1e-160, 1e-300, 1e-320, 1e150}[j % 6];
}

static double graded_rows(int i, int j) {
    return noise(i, j) * pow(10, -3 * i);
}

static double kahan(int i, int j) {
    return pow(0.8, i) * (i == j ? 1 : i < j ? -0.6 : 0);
}

static double much_alike(int i, int j) {
    return 1 + 1.7 * noise(i, j);
}

/* Each panel is unlike the one before, whose passes it starts with. */
static double mixed_panels(int i, int j) {
    int kind = j / 16 % 4;
    return kind == 0 ? noise(i, j - j % 2) : kind == 2 && j % 3 == 0 ? 0 : noise(i, j);
}

static void structured_matrices_give_an_orthogonal_q(void **state) {
    (void)state;
    expect_accurate(bench(2,
                          "tm-qr --nrhs 0 --grid 1x1,2x1 --nb 64 --work-tile same --file %s --file "
                          "%s --file %s --file %s --file %s",
                          array_file("ones.mtx", 150, 90, ones),
                          array_file("sizes.mtx", 150, 90, columns_of_every_size),
                          array_file("rows.mtx", 150, 90, graded_rows),
                          array_file("kahan.mtx", 150, 90, kahan),
                          array_file("alike.mtx", 1500, 64, much_alike)),
                    10);
    expect_accurate(
        bench(
            3,
            "tm-qr --nrhs 0 --grid 1x1,3x1 --nb 16 --work-tile same --type d,z --file %s --file %s",
            array_file("sparse.mtx", 300, 260, sparse_with_zero_columns),
            array_file("mixed.mtx", 150, 140, mixed_panels)),
        8);
}

/* A sparse panel with zero columns goes to Householder's method. That takes so many rows in pieces,
 * the last of them wide; and on 4x1 some ranks have fewer rows than the panel has columns. */
static void sparse_panels_pass_on_any_tree(void **state) {
    (void)state;
    expect_accurate(bench(2, "tm-qr --nrhs 0 --grid 1x1,2x1 --check full --file %s",
                          array_file("tall.mtx", 65539, 6, sparse_with_zero_columns)),
                    2);
    const launch *run =
        bench(4, "tm-qr --nrhs 0 --nb 24 --work-tile same --type s,z --grid 4x1,2x2 --file %s",
              array_file("short.mtx", 80, 60, sparse_with_zero_columns));
    expect_accurate(run, 4);
    assert_true(number(record(run, 0), "notes.fallbacks") > 0);
}

/* Its rounding errors are all alike, and add up. They must not reach Q. */
static void a_matrix_of_ones_gives_as_orthogonal_a_q_as_lapackes(void **state) {
    (void)state;
    const launch *run = bench(1, "tm-qr --nrhs 0 --work-tile 256 --file %s",
                              array_file("ones.mtx", 600, 256, ones));
    expect_all(run, 1, "pass");
    json_t *check = member(record(run, 0), "checks.orthogonality");
    assert_true(number(check, "reference") < 50 * 0x1p-53);
    assert_true(number(check, "error") < 50 * 0x1p-53);
}

static void fallbacks_are_counted(void **state) {
    (void)state;
    const launch *run =
        bench(2, "tm-qr --m 400 --n 96 --nb 32 --grid 2x1 --work-tile same --nrhs 0 "
                 "--matrix random,zero,near-dependent,repeated --cond 1e10");
    expect_all(run, 4, "pass");
    for (int k = 0; k < 4; k++)
        assert_int_equal(number(record(run, k), "notes.fallbacks"), k < 2 ? 0 : 3);
}

static double zero_column_38(int i, int j) {
    return j == 37 ? 0 : noise(i, j);
}

static double triangle_without_entry_38(int i, int j) {
    return i < j ? noise(i, j) : i == j && j != 37 ? 9 : 0;
}

static void a_zero_on_the_diagonal_is_a_breakdown(void **state) {
    (void)state;
    const launch *run = bench(
        4, "tm-qr --file %s --file %s --nb 16 --work-tile same --grid 1x1,2x2 --engine native,%s",
        array_file("column.mtx", 60, 50, zero_column_38),
        array_file("triangle.mtx", 60, 50, triangle_without_entry_38),
        on_gpu() ? "cusolver" : "lapack");
    expect_all(run, 6, "breakdown");
    for (int k = 0; k < 6; k++) {
        assert_int_equal(number(record(run, k), "info"), 38);
        assert_int_equal(number(record(run, k), "notes.lapacke_info"), 38);
    }
}

static void bad_input_is_refused(void **state) {
    (void)state;
    const char *banner = "%%MatrixMarket matrix array real general\n";
    const char *not_finite = scratch_file("nan.mtx", text("%s2 1\n1\nnan\n", banner));
    expect_refusal(bench(2, "tm-qr --file %s", not_finite), "nan.mtx:4");
    const char *rhs = scratch_file("rhs.mtx", text("%s2 1\n1\n2\n", banner));
    expect_refusal(bench(1, "tm-qr --m 2 --n 3 --rhs %s", rhs), "--rhs needs m >= n");
}

static void the_checks_bite(void **state) {
    (void)state;
    const char *cases = "tm-qr --m 120 --n 80,150 --nb 16 --type s,z";
    expect_all(bench(4, "%s --check probe", cases), 4, "pass");
    expect_all(bench(4, "%s --check probe --corrupt entry", cases), 4, "fail");
    expect_all(bench(4, "%s --check full --corrupt entry", cases), 4, "fail");
    expect_all(bench(4, "%s --check probe --corrupt nan", cases), 4, "fail");
}

static void public_matrices_pass(void **state) {
    (void)state;
    expect_accurate(bench(4, "tm-qr --file %s --file %s --file %s --nb 96",
                          public_matrix("west0479.mtx"), public_matrix("young1c.mtx"),
                          public_matrix("lp_e226.mtx")),
                    3);
    expect_accurate(bench(4, "tm-qr --file %s --rhs %s --nb 96 --grid 1x1,4x1",
                          public_matrix("illc1033.mtx"), public_matrix("illc1033_rhs1.mtx")),
                    2);
}

static void wide_panels_and_look_ahead_pass(void **state) {
    (void)state;
    expect_all(bench(1, "tm-qr --m 4301 --n 4100 --type d,c --check probe"), 2, "pass");
    expect_all(
        bench(1, "tm-qr --m 2300 --n 2100 --nrhs 2100 --work-tile 1024 --type s,z --check probe"),
        2, "pass");
    expect_all(bench(1, "tm-qr --m 17000 --n 900 --work-tile 100,300 --cond 1e12 --matrix "
                        "near-dependent --check probe"),
               2, "pass");
    expect_all(bench(1, "tm-qr --m 300 --n 9000 --work-tile 300 --check probe"), 1, "pass");
}

/* Around each height that takes another kernel, and the width of a block. */
static void small_matrices_pass_in_one_launch(void **state) {
    (void)state;
    expect_accurate(bench(1, "tm-qr --m 7,32,33,65,128,257,512,513 --n 8,41,530 --type s,d,c,z "
                             "--ia 2 --nrhs 0"),
                    96);
    const launch *run =
        bench(1, "tm-qr --nrhs 0 --type d,z --file %s --file %s --file %s --file %s --file %s",
              array_file("ones.mtx", 150, 90, ones),
              array_file("sizes.mtx", 150, 90, columns_of_every_size),
              array_file("rows.mtx", 150, 90, graded_rows), array_file("kahan.mtx", 150, 90, kahan),
              array_file("sparse.mtx", 300, 260, sparse_with_zero_columns));
    expect_accurate(run, 10);
    for (int k = 0; k < 10; k++)
        assert_int_equal(number(record(run, k), "notes.fallbacks"), 0);
}

static void nccl_carries_the_panels(void **state) {
    (void)state;
    const launch *run = bench_over_nccl(4, "tm-qr --m 1200 --n 1100 --nb 128 --work-tile same "
                                           "--grid 2x2 --nrhs 0 --matrix random,repeated");
    expect_accurate(run, 2);
    const char *sparse = array_file("tree.mtx", 300, 100, sparse_with_zero_columns);
    expect_accurate(
        bench_over_nccl(
            2, text("tm-qr --nb 32 --work-tile same --grid 2x1 --nrhs 0 --file %s", sparse)),
        1);
    assert_string_equal(string(record(run, 0), "notes.transport"), "nccl");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_type_and_engine_passes),
        cmocka_unit_test(every_grid_and_layout_passes),
        cmocka_unit_test(seeded_layouts_pass),
        cmocka_unit_test(hard_matrices_give_an_orthogonal_q),
        cmocka_unit_test(structured_matrices_give_an_orthogonal_q),
        cmocka_unit_test(sparse_panels_pass_on_any_tree),
        cmocka_unit_test(a_matrix_of_ones_gives_as_orthogonal_a_q_as_lapackes),
        cmocka_unit_test(fallbacks_are_counted),
        cmocka_unit_test(a_zero_on_the_diagonal_is_a_breakdown),
        cmocka_unit_test(public_matrices_pass),
    };
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(bad_input_is_refused),
        cmocka_unit_test(the_checks_bite),
    };
    const struct CMUnitTest gpu_tests[] = {
        cmocka_unit_test(wide_panels_and_look_ahead_pass),
        cmocka_unit_test(small_matrices_pass_in_one_launch),
        cmocka_unit_test(nccl_carries_the_panels),
    };
    return run_on_both(tests) + run_on("cpu", cpu_tests) + run_on("gpu", gpu_tests);
}
