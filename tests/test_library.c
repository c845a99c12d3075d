/* libtilemark as an application meets it, and the index arithmetic under it. */
#include "kernels/dist/layout.h"
#include "tests/support/layouts.h"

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
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_library_keeps_its_contract),
                                       cmocka_unit_test(host_arrays_are_staged)};
    const struct CMUnitTest cpu_tests[] = {cmocka_unit_test(local_and_global_indices_agree)};
    return run_on_both(tests) + run_on("cpu", cpu_tests);
}
