/* The command line of a benchmark: what it runs, what it refuses, and its exit code. */
#include "tests/support/support.h"

#include <string.h>

static void lists_and_ranges_make_a_product(void **state) {
    (void)state;
    const launch *run = bench(1, "tm-cholesky --n 3,10:30:10,0.0625Ki:0.25Ki:x2,0.3k --type D,s");
    const int sizes[] = {3, 10, 20, 30, 64, 128, 256, 300};
    expect_all(run, 16, "pass");
    for (int k = 0; k < 16; k++) {
        assert_int_equal(number(record(run, k), "params.n"), sizes[k % 8]);
        assert_string_equal(string(record(run, k), "params.type"), k < 8 ? "d" : "s");
    }
}

static void nvidias_sample_flags_carry_over(void **state) {
    (void)state;
    const launch *run =
        bench(2, "tm-cholesky -m 10 -n 10 -nrhs 2 -mbA 2 -nbA 3 -mbB 4 -nbB 5 -mbQ 2 -nbZ 2 "
                 "-ia 3 -ja 4 -ib 5 -jb 6 -iq 1 -p 2 -q 1 -grid_layout R -verbose 1");
    expect_all(run, 1, "pass");
    const char *names[] = {"mb", "nb", "mb_b", "nb_b", "ia", "ja", "ib", "jb"};
    const int values[] = {2, 3, 4, 5, 3, 4, 5, 6};
    for (int k = 0; k < 8; k++)
        assert_int_equal(number(member(record(run, 0), "params"), names[k]), values[k]);
    assert_string_equal(string(record(run, 0), "params.grid"), "2x1");
    assert_string_equal(string(record(run, 0), "params.order"), "row");
    expect_text(run->out, "X =");
}

static void grids_and_spare_ranks(void **state) {
    (void)state;
    const launch *run =
        bench(4, "tm-cholesky --n 20 --nb 4,8 --grid 2x1,all --engine native,lapack");
    expect_all(run, 9, "pass");
    assert_int_equal(number(record(run, 0), "params.ranks"), 2);
    assert_string_equal(string(record(run, 1), "engine"), "lapack");
    assert_string_equal(string(record(run, 8), "params.grid"), "4x1");
    assert_string_equal(string(record(bench(6, "tm-cholesky --n 9"), 0), "params.grid"), "2x3");
}

static void bad_options_are_named(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"--grid 2x2", "needs 4 ranks, and the launch has 2"},
        {"--grid 2", "--grid"},
        {"--n ten", "--n"},
        {"--n -5", "--n"},
        {"--n 2.5", "whole number"},
        {"--n 2,048", "write thousands without"},
        {"--cond 10,000", "write thousands without"},
        {"--n 9:3", "--n"},
        {"--n 1:2000 --nb 1:2000", "4000000 cases"},
        {"--nb 0", "--nb"},
        {"--type q", "--type"},
        {"--matrix magic", "--matrix"},
        {"--matrix svd", "--matrix svd"},
        {"--engine nobody", "--engine nobody"},
        {"--colour", "--colour"},
        {"--trans T", "--trans"},
        {"--nrhs", "--nrhs needs a value"},
        {"64", "\"64\" is not an option"},
        {"--m 5 --n 6", "square"},
        {"--rsrc 1", "--rsrc 1"},
        {"--comm nccl", "--comm nccl"},
        {"--n 5,6 --save /tmp", "--save takes one case"},
        {"--out /nonexistent/file", "--out /nonexistent/file"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof cases[0]; k++)
        expect_refusal(bench(k == 0 ? 2 : 1, "tm-cholesky %s", cases[k][0]), cases[k][1]);
}

static void bad_files_are_named(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"real general\n2 2 3\n1 1 2\n2 2 2\n2 1 1\n", "", "not symmetric"},
        {"real general\n2 3 1\n1 1 2\n", "", "2 x 3"},
        {"real symmetric\n2 2 2\n1 1 2\n2 2 nan\n", "", "bad.mtx:4"},
        {"real symmetric\n1 1 1\n1 1 1e300\n", "--type s", "cannot hold"},
        {"real symmetric\n1 1 1\n1 1 1\n", "--n 2", "--n 2 contradicts"},
        {"complex hermitian\n1 1 1\n1 1 2 0\n", "--type d", "is complex"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof cases[0]; k++) {
        const char *path =
            scratch_file("bad.mtx", text("%%%%MatrixMarket matrix coordinate %s", cases[k][0]));
        expect_refusal(bench(2, "tm-cholesky --file %s %s", path, cases[k][1]), cases[k][2]);
    }
    expect_refusal(bench(2, "tm-cholesky --file no-such.mtx"), "no-such.mtx");
}

static void no_output_replaces_an_input(void **state) {
    (void)state;
    const char *matrix = "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 0.1\n";
    const char *file = scratch_file("A.mtx", matrix);
    const char *config = scratch_file("mine.ini", "[cholesky]\nn = 3\n");
    expect_refusal(bench(1, "tm-cholesky --file %s --trace %s", file, file), "is an input");
    expect_refusal(bench(1, "tm-cholesky --config %s --out %s", config, config), "is an input");
    const char *savers[] = {"tm-cholesky --type s", text("tm-sparse --steps 0 --engine %s",
                                                         built("tests/engines/sparse/stale.so"))};
    for (int k = 0; k < 2; k++) {
        const launch *run = bench(1, "%s --file %s --save %s", savers[k], file, scratch_path("."));
        expect_all(run, 1, "error");
        expect_text(string(record(run, 0), "reason"), "A.mtx, which is an input");
    }
    assert_string_equal(content_of(file), matrix);
    assert_string_equal(content_of(config), "[cholesky]\nn = 3\n");
}

static void records_that_share_a_last_line_are_not_taken_for_a_torn_one(void **state) {
    (void)state;
    const char *joined = "{\"format\": 1}\r{\"format\": 1}\r";
    const char *out = scratch_file("joined.jsonl", joined);
    expect_exit(bench(1, "tm-cholesky --n 3 --out %s", out), 0);
    expect_text(content_of(out), text("%s\n{\"format\"", joined));
}

static void a_missing_gpu_is_refused_or_reported(void **state) {
    (void)state;
    const char *hidden =
        text("CUDA_VISIBLE_DEVICES= %s %s --n 9", launcher(2), built("bin/tm-cholesky"));
    expect_refusal(shell("%s --device gpu", hidden), "--device gpu");
    expect_refusal(shell("%s --engine cusolver", hidden), "--engine cusolver");
    const launch *run = shell("%s", hidden);
    expect_exit(run, 0);
    expect_text(run->out, "on the CPU");
}

static void a_peer_does_not_stand_in_for_a_broken_native(void **state) {
    (void)state;
    const char *folder = scratch_path("engines");
    expect_exit(shell("mkdir -p %s/cholesky && touch %s/cholesky/native.so", folder, folder), 0);
    const char *start = text("TILEMARK_ENGINE_PATH=%s %s %s --device cpu --n 9", folder,
                             launcher(1), built("bin/tm-cholesky"));
    expect_refusal(shell("%s", start), "--engine native");
    expect_refusal(shell("%s --engine all", start), "--engine native");
}

static void another_mpis_launcher_is_refused(void **state) {
    (void)state;
    const char *start =
        text("OMPI_COMM_WORLD_SIZE=2 %s --device cpu --n 9", built("bin/tm-cholesky"));
    expect_refusal(shell("OMPI_COMM_WORLD_RANK=1 %s; OMPI_COMM_WORLD_RANK=0 %s", start, start),
                   "each is alone");
}

static void a_launch_over_tcp_ends(void **state) {
    (void)state;
    for (int ranks = 2; ranks <= 4; ranks++)
        expect_exit(
            shell("UCX_TLS=tcp,self UCX_NET_DEVICES=lo timeout 60 %s %s --device cpu --n 6,40 "
                  "--batch 9 --matrix indefinite --expect breakdown",
                  launcher(ranks), built("bin/tm-batched")),
            0);
}

static void expectations_decide_the_exit_code(void **state) {
    (void)state;
    expect_all(bench(1, "tm-cholesky --n 9 --matrix zero --expect breakdown:1"), 1, "pass");
    expect_all(bench(1, "tm-cholesky --n 9 --matrix zero --expect breakdown:2"), 1, "fail");
    expect_all(bench(1, "tm-cholesky --n 9 --expect breakdown"), 1, "fail");
    expect_all(bench(1, "tm-cholesky --n 9 --check none"), 1, "unchecked");
}

static void a_case_too_large_is_skipped(void **state) {
    (void)state;
    const launch *run = bench(2, "tm-cholesky --n 9,3M,1000M");
    expect_exit(run, 1);
    for (int k = 1; k < 3; k++) {
        assert_string_equal(string(record(run, k), "status"), "skip");
        expect_text(string(record(run, k), "reason"), "are free");
    }
    expect_exit(bench(1, "tm-cholesky --n 9,3M --allow-skip"), 0);
    expect_exit(bench(1, "tm-cholesky --n 3M --allow-skip"), 1);
}

static void a_dry_run_lists_memory_and_runs_nothing(void **state) {
    (void)state;
    const launch *run = bench(1, "tm-cholesky --n 8Ki --dry-run");
    expect_exit(run, 0);
    expect_text(run->out, "host MiB");
    assert_null(strstr(run->out, "minutes"));
    expect_text(bench(1, "tm-cholesky --n 1Mi --dry-run")->out, "On the CPU this may take ");
    assert_int_equal(json_array_size(run->records), 0);
    run = bench(1, "tm-cholesky --mem-fraction 1e-6 --type s,z --check none");
    assert_in_range(number(record(run, 0), "params.n") - 2 * number(record(run, 1), "params.n"), 0,
                    1);
}

static void a_record_has_lapacks_flops_and_every_time(void **state) {
    (void)state;
    json_t *one = record(bench(1, "tm-cholesky --n 100 --nrhs 2 --repeat 3 --warmup 1"), 0);
    assert_int_equal(json_array_size(member(one, "phases.factor.seconds")), 3);
    const char *phases[] = {"phases.factor", "phases.solve", "phases.total"};
    const int flops[] = {338350, 40000, 378350};
    for (int k = 0; k < 3; k++) {
        json_t *phase = member(one, phases[k]);
        assert_int_equal(number(phase, "gflops") * 1e9 * number(phase, "median") + 0.5, flops[k]);
    }
}

static void a_trace_has_every_rank_and_queue(void **state) {
    (void)state;
    const char *path = scratch_path("trace.json");
    expect_all(bench(2, "tm-cholesky --n 300 --nb 32 --work-tile same --trace %s", path), 1,
               "pass");
    json_t *trace = json_load_file(path, 0, NULL);
    json_t *events = member(trace, "traceEvents");
    int spans[2][3] = {{0}};
    for (size_t k = 0; k < json_array_size(events); k++) {
        json_t *event = json_array_get(events, k);
        if (strcmp(string(event, "ph"), "X") != 0)
            continue;
        assert_true(number(event, "ts") >= 0 && number(event, "dur") >= 0);
        spans[(int)number(event, "pid")][(int)number(event, "tid")]++;
    }
    json_decref(trace);
    for (int k = 0; k < 6; k++)
        assert_true(spans[k / 3][k % 3] > 0);
}

int main(void) {
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(lists_and_ranges_make_a_product),
        cmocka_unit_test(nvidias_sample_flags_carry_over),
        cmocka_unit_test(grids_and_spare_ranks),
        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(bad_files_are_named),
        cmocka_unit_test(no_output_replaces_an_input),
        cmocka_unit_test(records_that_share_a_last_line_are_not_taken_for_a_torn_one),
        cmocka_unit_test(a_missing_gpu_is_refused_or_reported),
        cmocka_unit_test(a_peer_does_not_stand_in_for_a_broken_native),
        cmocka_unit_test(another_mpis_launcher_is_refused),
        cmocka_unit_test(a_launch_over_tcp_ends),
        cmocka_unit_test(expectations_decide_the_exit_code),
        cmocka_unit_test(a_case_too_large_is_skipped),
        cmocka_unit_test(a_dry_run_lists_memory_and_runs_nothing),
        cmocka_unit_test(a_record_has_lapacks_flops_and_every_time),
    };
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_trace_has_every_rank_and_queue)};
    return run_on("cpu", cpu_tests) + run_on_both(tests);
}
