/* tm-eig on every type, size and layout, on both devices. --work-tile same keeps native from
 * handing a small case on one rank to a library. */
#include "tests/support/layouts.h"

#include <math.h>

static const char *peer(void) {
    return on_gpu() ? "cusolver" : "lapack";
}

static void every_type_job_and_engine_passes(void **state) {
    (void)state;
    const char *cases =
        "tm-eig --n 75 --nb 16 --type s,d,c,z --uplo L,U --nev 0,1,20,75 --generalized=0,1";
    expect_accurate(bench(1, "%s --work-tile auto,same", cases), 128);
    expect_all(bench(1, "%s --engine %s", cases, peer()), 64, "pass");
    expect_all(bench(1,
                     "tm-eig --n 0,1,2 --vectors yes,no --generalized=0,1 --work-tile auto,same "
                     "--engine native,%s",
                     peer()),
               36, "pass");
}

static void sizes_around_the_bands_width_pass(void **state) {
    (void)state;
    expect_accurate(bench(1, "tm-eig --n 3,4,15:18,31:35,63:67,96,97,127:131 --type d,c --vectors "
                             "yes,no --work-tile same"),
                    92);
    expect_accurate(bench(4, "tm-eig --n 31:34,63:66,127:130 --nb 32 --work-tile same"), 12);
}

static void every_grid_and_layout_passes(void **state) {
    (void)state;
    expect_accurate(bench(4, "tm-eig --n 87 --nb 4 --type d,c --grid all --order col,row "
                             "--generalized=0,1 --work-tile same"),
                    24);
    expect_accurate(
        bench(6,
              "tm-eig --n 150 --nb 8 --grid 2x3,6x1 --order row --uplo U --nev 0,3,150 --type z"),
        6);
    expect_accurate(bench(4,
                          "tm-eig --n 90 --mb 5 --nb 8 --ia 3 --ja 6 --ib 4 --nb-b 7 -mbZ 9 -nbZ 3 "
                          "-iz 11 -jz 2 --rsrc 1 --csrc 1 "
                          "--generalized --uplo L,U --type s,z --nev 40 --work-tile auto,same,24"),
                    12);
}

static void ranks_that_own_nothing_take_part(void **state) {
    (void)state;
    expect_accurate(
        bench(4, "tm-eig --n 0,1,2,10 --nb 1,64 --grid all --vectors yes,no --generalized=0,1"),
        96);
}

static const char *random_problem(void) {
    int n = draw(1, 170);
    int nev = draw(0, 1) ? n : draw(0, 1) * draw(1, n);
    const char *lines = text("n = %d\nnev = %d\n", n, nev);
    lines = text("%suplo = %s\n", lines, draw_word("LU"));
    lines = text("%sgeneralized = %d\n", lines, draw(0, 1));
    const char *const of_z[] = {"mb-z", "nb-z", "iz", "jz"};
    for (int k = 0, own = draw(0, 1); k < 4 && own; k++)
        lines = text("%s%s = %d\n", lines, of_z[k], draw(1, 40));
    return lines;
}

static void seeded_layouts_pass(void **state) {
    (void)state;
    const char *config = random_cases("eig", 4, 30, random_problem);
    expect_exit(shell("sed -i /^nrhs/d %s", config), 0);
    expect_accurate(bench(4, "tm-eig --config %s", config), 30);
}

static void host_arrays_pass(void **state) {
    (void)state;
    const char *cases = "tm-eig --n 90 --nb 16 --ia 3 --iz 2 --nev 0,7,90 --generalized=0,1 "
                        "--memory host --repeat 2";
    expect_all(bench(1, "%s --work-tile auto,same --engine native,%s", cases, peer()), 18, "pass");
    expect_accurate(bench(4, "%s --uplo U", cases), 6);
}

static void the_stages_add_up_to_the_total(void **state) {
    (void)state;
    const char *const stages[] = {"prepare", "band",     "tridiagonal", "solve",
                                  "to_band", "to_dense", "finish"};
    const launch *run = bench(2, "tm-eig --n 200 --nb 32 --generalized --warmup 1 --repeat 2");
    expect_all(run, 1, "pass");
    expect_text(run->out, ", to_band ");
    json_t *phases = member(record(run, 0), "phases");
    assert_int_equal(json_object_size(phases), 8);
    for (int turn = 0; turn < 2; turn++) {
        double rest = json_number_value(json_array_get(member(phases, "total.seconds"), turn));
        for (int k = 0; k < 7; k++) {
            double seconds = json_number_value(
                json_array_get(member(phases, text("%s.seconds", stages[k])), turn));
            assert_true(seconds > 0);
            rest -= seconds;
        }
        assert_true(fabs(rest) < 1e-12);
    }
    /* sytrd, ormtr, potrf, sygst and trsm */
    double flops = 1e9 * number(phases, "total.gflops") * number(phases, "total.median");
    assert_true(fabs(flops / pow(200, 3) - (4.0 / 3 + 2 + 1.0 / 3 + 1 + 1)) < 1e-9);
}

static void a_hand_over_is_recorded(void **state) {
    (void)state;
    const launch *run = bench(2, "tm-eig --n 40 --nb 8 --grid 1x1,1x2 --work-tile auto,same");
    expect_all(run, 4, "pass");
    assert_string_equal(string(record(run, 0), "notes.handed_to"), peer());
    expect_text(run->out, text("(by %s)", peer()));
    for (int k = 1; k < 4; k++)
        assert_null(json_object_get(member(record(run, k), "notes"), "handed_to"));
}

static void a_larger_case_passes_the_probe(void **state) {
    (void)state;
    expect_all(bench(1, "tm-eig --n 4301 --type d,c --nev 0,500,4301 --generalized=0,1"), 12,
               "pass");
    expect_all(
        bench(1,
              "tm-eig --n 4200 --type s,z --uplo U --matrix clustered --vectors yes,no --repeat 2"),
        4, "pass");
    expect_all(bench(4, "tm-eig --n 2500 --nb 64 --matrix indefinite --vectors yes,no"), 2, "pass");
}

static void nccl_carries_every_stage(void **state) {
    (void)state;
    const launch *run =
        bench_over_nccl(4, "tm-eig --n 700 --nb 64 --grid 2x2 --nev 0,700 --generalized=0,1");
    expect_accurate(run, 4);
    assert_string_equal(string(record(run, 0), "notes.transport"), "nccl");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_job_and_engine_passes),
        cmocka_unit_test(sizes_around_the_bands_width_pass),
        cmocka_unit_test(every_grid_and_layout_passes),
        cmocka_unit_test(ranks_that_own_nothing_take_part),
        cmocka_unit_test(seeded_layouts_pass),
        cmocka_unit_test(host_arrays_pass),
        cmocka_unit_test(the_stages_add_up_to_the_total),
        cmocka_unit_test(a_hand_over_is_recorded),
    };
    const struct CMUnitTest gpu_tests[] = {
        cmocka_unit_test(a_larger_case_passes_the_probe),
        cmocka_unit_test(nccl_carries_every_stage),
    };
    return run_on_both(tests) + run_on("gpu", gpu_tests);
}
