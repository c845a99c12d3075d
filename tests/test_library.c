/* libtilemark as an application meets it, and the index arithmetic under it. */
#include "kernels/dist/layout.h"
#include "tests/support/layouts.h"

#include <string.h>
#include <unistd.h>

static void the_library_keeps_its_contract(void **state) {
    (void)state;
    expect_exit(
        shell("%s %s %s", launcher(4), built("tests/callers/contract"), on_gpu() ? "gpu" : "cpu"),
        0);
}

static void host_arrays_are_staged(void **state) {
    (void)state;
    const char *program = text("%s %s", built("tests/callers/host"), on_gpu() ? "gpu" : "cpu");
    expect_exit(shell("%s %s 1", launcher(1), program), 0);
    expect_exit(shell("OMP_NUM_THREADS=1 %s %s 2", launcher(4), program), 0);
}

static void the_harness_times_host_arrays(void **state) {
    (void)state;
    static const char *const benchmarks[] = {"cholesky --uplo U", "lu", "qr", "eig --generalized"};
    for (int k = 0; k < 4; k++) {
        const launch *run = bench(
            2, "tm-%s --n 150 --nb 32 --ia 3 --memory device,host --repeat 2 --engine native,%s",
            benchmarks[k], on_gpu() ? "cusolver" : "lapack");
        expect_all(run, 4, "pass");
        assert_string_equal(string(record(run, 1), "params.memory"), "host");
        if (on_gpu())
            assert_true(number(record(run, 3), "notes.copy_seconds") > 0);
    }
}

static void expect_large(const char *arguments) {
    const launch *run = shell("%s %s %s", launcher(1), built("tests/callers/large"), arguments);
    if (run->exit_code == 77) {
        print_message("# skipped: the GPU has too little memory\n");
        skip();
    }
    expect_exit(run, 0);
}

static void large_offsets_pass_32_bits(void **state) {
    (void)state;
    expect_large("strides s");
    expect_large("strides d");
}

static void large_heights_reach_the_limit(void **state) {
    (void)state;
    expect_large("tall s");
}

static const char *example(const char *name) {
    const char *program = built(text("tests/examples/%s", name));
    if (access(program, X_OK) != 0 && strstr(name, "fortran")) {
        print_message("# skipped: it needs a Fortran compiler\n");
        skip();
    }
    return text("env OMP_NUM_THREADS=1 %s %s", on_gpu() ? "" : "CUDA_VISIBLE_DEVICES=", program);
}

/* With one tile, three of the ranks own nothing. */
static void expect_diagonalizes(const char *name) {
    const char *const sizes[][2] = {{"", "-0.663246216"}, {"70", "-0.666014151"}};
    for (int k = 0; k < 2; k++) {
        const launch *run = shell("%s %s %s", launcher(4), example(name), sizes[k][0]);
        expect_exit(run, 0);
        expect_text(run->out, text("step 3 on the %s: lowest energy %s, right",
                                   on_gpu() ? "GPU" : "CPU", sizes[k][1]));
    }
}

static void the_c_example_diagonalizes(void **state) {
    (void)state;
    expect_diagonalizes("diagonalize_c");
}

static void the_fortran_example_diagonalizes(void **state) {
    (void)state;
    expect_diagonalizes("diagonalize_fortran");
}

static void the_fortran_module_matches_the_header(void **state) {
    (void)state;
    const launch *run = shell("%s %s", launcher(1), example("interfaces_fortran"));
    expect_exit(run, 0);
    assert_string_equal(run->out, "rank 0: uplo must be one of the letters LU\n");
}

/* Against dealing the indices out one at a time. */
static void local_and_global_indices_agree(void **state) {
    (void)state;
    for (int trial = 0; trial < 500; trial++) {
        tm_axis whole = {.procs = draw(1, 5)};
        int source = draw(0, whole.procs - 1);
        int first = draw(0, 30);
        whole.me = draw(0, whole.procs - 1);
        whole = tm_axis_tiled(whole, 100, draw(1, 12), source);
        tm_axis axis = tm_axis_range(whole, first, 100 - first);
        int64_t mine = 0;
        for (int64_t global = 0; global < axis.size; global++) {
            int owner = (int)((source + (first + global) / axis.tile) % axis.procs);
            assert_int_equal(tm_owner(axis, global), owner);
            assert_int_equal(tm_local(axis, global), mine);
            if (owner == axis.me)
                assert_int_equal(tm_global(axis, mine++), global);
        }
        assert_int_equal(tm_local_size(axis), mine);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_keeps_its_contract),
        cmocka_unit_test(host_arrays_are_staged),
        cmocka_unit_test(the_harness_times_host_arrays),
        cmocka_unit_test(the_c_example_diagonalizes),
        cmocka_unit_test(the_fortran_example_diagonalizes),
    };
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(the_fortran_module_matches_the_header),
        cmocka_unit_test(local_and_global_indices_agree),
    };
    const struct CMUnitTest gpu_tests[] = {
        cmocka_unit_test(large_offsets_pass_32_bits),
        cmocka_unit_test(large_heights_reach_the_limit),
    };
    return run_on_both(tests) + run_on("cpu", cpu_tests) + run_on("gpu", gpu_tests);
}
