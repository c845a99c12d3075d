/* tm-report's summary and exports. */
#include "tests/support/made_up.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const launch *report(const char *file, const char *options) {
    return shell("%s %s %s", built("bin/tm-report"), file, options);
}

static const char *exported(const char *file, const char *option) {
    const char *path = scratch_path("exported");
    assert_in_range(report(file, text("%s %s", option, path))->exit_code, 0, 1);
    return content_of(path);
}

static const char *line_with(const char *lines, const char *needle) {
    expect_text(lines, needle);
    const char *start = strstr(lines, needle);
    while (start > lines && start[-1] != '\n')
        start--;
    return text("%.*s", (int)strcspn(start, "\n"), start);
}

static void it_links_no_mpi(void **state) {
    (void)state;
    const launch *run = shell("ldd %s", built("bin/tm-report"));
    expect_text(run->out, "jansson");
    expect_no_text(run->out, "libmpi");
}

/* The command is run, and must give a record of the very same case. */
static void expect_repeatable(int ranks, const char *options) {
    const char *first = scratch_path("first.jsonl");
    const char *again = scratch_path("again.jsonl");
    remove(first);
    remove(again);
    expect_exit(shell("%s %s --device cpu --out %s %s", launcher(ranks), built("bin/tm-cholesky"),
                      first, options),
                1);
    const launch *summary = report(first, "");
    expect_exit(summary, 1);
    assert_int_equal(strncmp(summary->out, "Failures\n", 9), 0);
    expect_exit(shell("%s --out %s", line_with(summary->out, " --engine "), again), 1);
    expect_text(report(again, text("--baseline %s", first))->out,
                "1 compared with the baseline, 0 new");
}

static void a_failures_command_repeats_it(void **state) {
    (void)state;
    expect_repeatable(2, "--n 40 --type c --cond 12.5 --seed 9 --uplo U --grid 2x1 --order row "
                         "--mb 7 --nb 5 --nb-b 3 --rsrc 1 --ia 3 --jb 2 --work-tile same "
                         "--check probe --tolerance 2 --corrupt nan");
    expect_repeatable(1, "--engine lapack --matrix indefinite --n 9 --nrhs 0");
}

static void a_path_stays_text_in_a_command(void **state) {
    (void)state;
    scratch_file("it's $(a) `b`; \"c\"\n*.mtx",
                 "%%MatrixMarket matrix array real general\n1 1\n-1\n");
    expect_repeatable(1, text("--file %s*.mtx", scratch_path("it")));
}

static void a_command_has_the_whole_sequence_and_the_plug_in(void **state) {
    (void)state;
    const char *failed =
        made_up("'bench': 'sparse', 'status': 'fail', 'params': {'file': 'a'},"
                "'env': {'files': ['a', 'b c'], 'plugin': '/x/my.so', 'command': ['bin/tm-x']}");
    const char *command = line_with(report(file_of("in", failed), "")->out, " --engine ");
    expect_text(command, " -n 1 bin/tm-x --engine /x/my.so ");
    expect_text(command, " --file a --file 'b c'");
}

static const char *on_four(const char *grid, int nb, const char *members) {
    return made_up("'params': {'grid': '%s', 'nb': %d, 'ranks': 4}, %s", grid, nb, members);
}

static void the_best_grid_and_tile_is_the_fastest_that_passed(void **state) {
    (void)state;
    const launch *run = report(
        file_of("in", on_four("1x4", 128, taking(0.5)), on_four("2x2", 256, taking(0.25)),
                on_four("4x1", 512, text("'status': 'fail', %s", taking(0.01))),
                made_up("'params': {'grid': '4x1', 'ranks': 4, 'check': 'none'},"
                        "'status': 'unchecked', %s",
                        taking(0.02)),
                made_up("'params': {'n': 10}, 'notes': {'handed_to': 'cusolver'}, %s", taking(1))),
        "");
    const char *table = strstr(run->out, "Best grid and tile");
    assert_non_null(table);
    expect_text(line_with(table, " 2x2 "), "256      -     250.000       4.0");
    expect_no_text(table, "1x4");
    expect_no_text(table, "4x1");
    expect_text(line_with(table, "1000.000"), "[by cusolver]");
    expect_text(run->out, "5 cases: 3 pass, 1 fail, 1 unchecked.");
}

static void each_engine_is_set_against_the_fastest_other(void **state) {
    (void)state;
    const char *sharing = text("'env': {'ranks_per_gpu': 4}, %s", taking(0.5));
    const char *out =
        report(file_of("in", made_up("%s", taking(1)), on_four("2x2", 64, sharing),
                       made_up("'engine': 'cusolver', %s", taking(2)),
                       on_four("2x2", 64, text("'engine': 'cusolvermp', %s", taking(0.8))),
                       made_up("'engine': 'lapack', 'device': 'cpu', %s", taking(1.5))),
               "")
            ->out;
    expect_text(line_with(out, "1000.000"), "2.00x cusolver, factor 2.00, solve 2.00");
    expect_text(line_with(out, "2000.000"), "0.50x native,");
    expect_text(line_with(out, " 500.000"), "1.60x cusolvermp,");
    expect_text(line_with(out, " 500.000"), "[ranks shared a GPU]");
    expect_text(line_with(out, "1500.000"), "0.67x native on the gpu");
}

static const char *peer(const char *engine, double factor, double solve, const char *members) {
    return made_up("'engine': '%s', 'phases': {'factor': {'median': %g, 'gflops': 1}, 'solve': "
                   "{'median': %g, 'gflops': 1}, 'total': {'median': %g, 'gflops': 1}}, %s",
                   engine, factor, solve, factor + solve, members);
}

static void expect_gaps(const char *file, const char *option, const char *lines) {
    const char *out =
        shell("%s --brief %s %s | tr -s ' '", built("bin/tm-report"), option, file)->out;
    expect_text(out, text(" peer case\n%s\n", lines));
}

static void gaps_set_each_layout_against_the_fastest_peer_of_each_phase(void **state) {
    (void)state;
    const char *file = file_of(
        "in", made_up("%s", taking(1)), made_up("'params': {'ia': 3}, %s", taking(4)),
        made_up("'params': {'nb': 8}, 'status': 'fail', %s", taking(9)),
        made_up("'params': {'check': 'none'}, 'status': 'unchecked', %s", taking(9)),
        peer("cusolver", 1.5, 1, "'params': {'nb': 1000}"), peer("cusolvermp", 3, 0.2, "'info': 0"),
        peer("failed", 0.1, 0.1, "'status': 'fail'"), peer("lapack", 0.1, 0.1, "'device': 'cpu'"),
        peer("larger", 0.1, 0.1, "'params': {'ranks': 2}"),
        peer("host", 0.1, 0.1, "'params': {'memory': 'host'}"),
        peer("other", 0.1, 0.1, "'params': {'n': 999}"));
    const char *form =
        "cholesky native gpu matrix=spd type=d n=1000 grid=1x1 nb=64%s check=full ranks=1";
    const char *worst = text(" 0.200 solve 1000.000 200.000 cusolvermp %s\n", text(form, " ia=3"));
    expect_gaps(file, "--gaps",
                text("%s 0.500 factor 3000.000 1500.000 cusolver %s\n"
                     " 0.800 solve 250.000 200.000 cusolvermp %s\n"
                     "4 comparisons, 3 under 1; geometric mean 0.632 of all, 0.431 of those under.",
                     worst, text(form, " ia=3"), text(form, "")));
    expect_gaps(
        file, "--gaps=0.5",
        text("%s4 comparisons, 1 under 0.5; geometric mean 0.632 of all, 0.200 of those under.",
             worst));
    expect_gaps(file_of("in", made_up("%s", taking(1))), "--gaps", "0 comparisons, 0 under 1.");
    expect_refusal(report(file, "--gaps=fast"), "--gaps: \"fast\" is not a number");
}

static void gaps_of_one_call_are_of_its_total(void **state) {
    (void)state;
    const char *format = "'bench': '%s', 'engine': '%s', 'phases': {'solve': {'median': %g}, "
                         "'total': {'median': %g, 'gflops': 1}}";
    const char *file = file_of(
        "in", made_up(format, "eig", "native", 1.0, 2.0),
        made_up(format, "eig", "cusolver", 0.1, 1.0), made_up(format, "lu", "mixed", 0.0, 8.0),
        made_up(format, "lu", "cusolver-irs", 0.0, 3.0), peer("native", 0.5, 0.5, "'bench': 'lu'"),
        peer("cusolver", 1, 1, "'bench': 'lu'"));
    const char *out = report(file, "--brief --gaps=9")->out;
    expect_text(line_with(out, "eig native"), "0.500 total");
    expect_text(line_with(out, "lu mixed"), "0.250 total");
    expect_text(line_with(out, "cusolver-irs"), "3.000 total");
    expect_text(out, "5 comparisons, 5 under 9");
}

static void one_slow_gpu_in_64_is_named(void **state) {
    (void)state;
    double gflops[65] = {0};
    for (int k = 0; k < 64; k++)
        gflops[k] = k == 37 ? 44900 : k == 5 ? 45100 : 50000;
    const launch *run = report(file_of("in", made_up_machine(gflops), made_up("'info': 0")), "");
    expect_exit(run, 0);
    expect_text(run->out, "SLOW rank 37 on node4, GPU-37: 44900.0 GFLOP/s, 10% under the median");
    expect_text(run->out, "SLOW grid row 2");
    expect_no_text(run->out, "rank 5 ");
}

static void nothing_run_is_not_a_pass(void **state) {
    (void)state;
    const char *skipped = made_up("'status': 'skip', 'reason': 'too large'");
    const launch *run = report(file_of("in", skipped), "");
    expect_exit(run, 1);
    expect_text(run->out, "1 of cholesky native: too large");
    expect_exit(report(scratch_file("in", ""), ""), 1);
    expect_exit(report(file_of("in", skipped, made_up("'params': {'n': 7}")), ""), 0);
}

static void csv_has_every_column_of_every_benchmark(void **state) {
    (void)state;
    const char *other = "{\"format\": 1, \"bench\": \"batched\", \"engine\": \"e\", \"device\": "
                        "\"cpu\", \"params\": {\"batch\": 5}, \"status\": \"fail\", \"info\": -2,"
                        "\"checks\": {\"solve\": {\"error\": null, \"bound\": 0.5}}}\n";
    const char *timed = made_up(
        "'phases': {'total': {'median': 2, 'seconds': [3, 1, 2]}}, 'notes': {'work_tile': 8}");
    assert_string_equal(
        exported(file_of("in", timed, other), "--csv"),
        "bench,engine,device,matrix,cond,type,n,grid,nb,check,ranks,batch,status,reason,regression,"
        "info,total_seconds,total_fastest,total_slowest,total_gflops,factor_error,factor_bound,"
        "factor_reference,solve_error,solve_bound,solve_reference,note_work_tile,env_cpu,env_gpu,"
        "env_threads\r\n"
        "cholesky,native,gpu,spd,1000.0,d,1000,1x1,64,full,1,,pass,,,0,2,1,3,,2e-16,3e-14,1e-16,"
        "2e-16,3e-14,,8,Some CPU,Some GPU,4\r\n"
        "batched,e,cpu,,,,,,,,,5,fail,,,-2,,,,,,,,,0.5,,,,,\r\n");
}

static void csv_holds_no_formula(void **state) {
    (void)state;
    const char *csv = exported(
        file_of("in", made_up("'engine': '=1+1', 'reason': 'a,\\\"b\\\"\\nc', 'params': {'file': "
                              "'@x', 'rhs': ' -y', '+z': '\\t=t'}")),
        "--csv");
    const char *cells[] = {",\"'=1+1\",", ",\"'@x\",",   ",\"' -y\",",
                           ",\"'+z\",",   ",\"'\t=t\",", ",\"a,\"\"b\"\"\nc\","};
    for (int k = 0; k < 6; k++)
        expect_text(csv, cells[k]);
}

static void junit_has_a_test_case_for_each_case(void **state) {
    (void)state;
    const char *xml = exported(
        file_of("in", made_up("%s", taking(0.5)),
                made_up("'params': {'n': 1}, 'status': 'skip', 'reason': 'large'"),
                made_up("'params': {'n': 2}, 'status': 'timeout', 'reason': 'rank 1'"),
                made_up("'params': {'file': '<a>&\\\"\\u0001\\uffff\\u00e9'}, 'status': 'fail'")),
        "--junit");
    expect_text(xml, "tests=\"4\" failures=\"1\" errors=\"1\" skipped=\"1\"");
    expect_text(xml, "<testcase classname=\"cholesky.native\" name=\"cholesky native gpu matrix=spd"
                     " type=d n=1000 grid=1x1 nb=64 check=full ranks=1\" time=\"0.500000\"/>");
    expect_text(xml, "<skipped message=\"large\">");
    expect_text(xml, "<error type=\"timeout\" message=\"rank 1\">");
    expect_text(xml, "file=&#60;a&#62;&#38;&#34;\\x01&#xfffd;\xc3\xa9 matrix=spd ");
    expect_no_text(xml, "<a>");
    expect_no_text(xml, "\x01");
}

static void a_terminal_gets_no_control_characters(void **state) {
    (void)state;
    const char *failed = made_up("'engine': 'a\\u001b', 'status': 'fail', 'reason': 'b\\u001b'");
    const launch *run = report(file_of("in", failed), "");
    expect_text(run->out, "fail: b\\x1b");
    expect_no_text(run->out, "\x1b");
}

static void damaged_files_read_as_clean_ones_or_are_refused(void **state) {
    (void)state;
    const char *line = made_up("%s", taking(1));
    const char *clean = report(file_of("in", line), "")->out;
    const char *crlf = text("%.*s\r\n\r\n", (int)strlen(line) - 1, line);
    assert_string_equal(report(file_of("in", "\xef\xbb\xbf", crlf), "")->out, clean);
    const launch *torn = report(file_of("in", line, text("%.90s", line)), "");
    assert_string_equal(torn->out, clean);
    expect_text(torn->err, "in:2: left out");
    expect_refusal(report(file_of("in", line, "n,time\n"), ""), "in:2: this is not a record");
    const char *cr = text("%.*s\r", (int)strlen(line) - 1, line);
    expect_refusal(report(file_of("in", cr, cr), ""), "in:1: more follows the record");
    expect_refusal(report(file_of("in", made_up("'format': '1'")), ""), "is no integer");
    expect_refusal(report("absent.jsonl", ""), "absent.jsonl: No such file");
    expect_refusal(report("tests", ""), "tests: Is a directory");
    expect_refusal(report("", ""), "name a file");
}

static void the_order_of_a_records_members_does_not_matter(void **state) {
    (void)state;
    const char *other = made_up("'engine': 'cusolver', %s", taking(2));
    const char *clean = report(file_of("in", made_up("%s", taking(1)), other), "--gaps")->out;
    json_t *parsed = json_loads(other, 0, NULL);
    char *sorted = json_dumps(parsed, JSON_SORT_KEYS);
    const char *file = file_of("in", made_up("%s", taking(1)), sorted);
    free(sorted);
    json_decref(parsed);
    assert_string_equal(report(file, "--gaps")->out, clean);
}

static void an_export_never_overwrites_records_nor_fails_quietly(void **state) {
    (void)state;
    const char *line = made_up("'info': 0");
    const char *file = file_of("in", line);
    const char *other = file_of("other", line);
    expect_refusal(report(file, text("--csv %s", other)), "holds records");
    expect_refusal(report(file, text("--compact %s", file)), "holds records");
    assert_string_equal(content_of(other), line);
    const launch *full = report(file, "--junit /dev/full");
    expect_exit(full, 2);
    expect_text(full->err, "No space left");
}

/* Long enough for the reader's threads. */
static void a_long_file_is_read_whole_and_in_order(void **state) {
    (void)state;
    const char *path = scratch_path("long");
    FILE *file = fopen(path, "w");
    for (int k = 0; k < 6000; k++)
        fputs(made_up("'params': {'n': %d}, 'status': '%s'", k / 2, k % 2 ? "pass" : "error"),
              file);
    fflush(file);
    assert_string_equal(report(path, "")->out, "3000 cases: 3000 pass.\n");
    fputs("oops\n", file);
    fclose(file);
    expect_refusal(report(path, ""), "long:6001:");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_links_no_mpi),
        cmocka_unit_test(a_failures_command_repeats_it),
        cmocka_unit_test(a_path_stays_text_in_a_command),
        cmocka_unit_test(a_command_has_the_whole_sequence_and_the_plug_in),
        cmocka_unit_test(the_best_grid_and_tile_is_the_fastest_that_passed),
        cmocka_unit_test(each_engine_is_set_against_the_fastest_other),
        cmocka_unit_test(gaps_set_each_layout_against_the_fastest_peer_of_each_phase),
        cmocka_unit_test(gaps_of_one_call_are_of_its_total),
        cmocka_unit_test(one_slow_gpu_in_64_is_named),
        cmocka_unit_test(nothing_run_is_not_a_pass),
        cmocka_unit_test(csv_has_every_column_of_every_benchmark),
        cmocka_unit_test(csv_holds_no_formula),
        cmocka_unit_test(junit_has_a_test_case_for_each_case),
        cmocka_unit_test(a_terminal_gets_no_control_characters),
        cmocka_unit_test(damaged_files_read_as_clean_ones_or_are_refused),
        cmocka_unit_test(the_order_of_a_records_members_does_not_matter),
        cmocka_unit_test(an_export_never_overwrites_records_nor_fails_quietly),
        cmocka_unit_test(a_long_file_is_read_whole_and_in_order),
    };
    return run_on("cpu", tests);
}
