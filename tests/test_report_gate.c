/* tm-report --baseline */
#include "tests/support/made_up.h"

static const launch *gate(const char *old, const char *now, const char *options) {
    return shell("%s %s --baseline %s %s", built("bin/tm-report"), scratch_file("now", now),
                 scratch_file("old", old), options);
}

static void expect_green(const launch *run) {
    expect_exit(run, 0);
    expect_text(run->out, "Gate passed.");
}

static void expect_red(const launch *run, const char *cause) {
    expect_exit(run, 1);
    expect_text(run->out, cause);
    expect_text(run->out, "Gate FAILED");
}

static const char *plain(void) {
    return made_up("'info': 0");
}

static const char *with_error(const char *type, double error) {
    return made_up("'params': {'type': '%s'}, 'checks': {'solve': {'error': %g}}", type, error);
}

static void the_same_run_and_new_cases_pass(void **state) {
    (void)state;
    const launch *run = gate(plain(), text("%s%s", plain(), made_up("'params': {'n': 7}")), "");
    expect_green(run);
    expect_text(run->out, "1 compared with the baseline, 1 new");
}

static void any_failure_is_red_even_an_old_one(void **state) {
    (void)state;
    const char *statuses[] = {"fail", "breakdown", "error", "timeout"};
    for (int k = 0; k < 4; k++) {
        const char *bad =
            made_up("'params': {'n': 7}, 'status': '%s', 'reason': 'why'", statuses[k]);
        const char *both = text("%s%s", plain(), bad);
        expect_red(gate(plain(), both, ""), text("%s: why", statuses[k]));
        expect_red(gate(both, both, ""), text("%s: why", statuses[k]));
    }
}

static void a_lost_case_is_red_only_if_it_had_passed(void **state) {
    (void)state;
    const char *passed = text("%s%s", plain(), made_up("'params': {'n': 7}"));
    const char *skipped =
        text("%s%s", plain(), made_up("'params': {'n': 7}, 'status': 'skip', 'reason': 'big'"));
    const launch *run = gate(passed, plain(), "");
    expect_red(run, "missing: it passed in the baseline");
    expect_text(run->out, "--n 7 ");
    expect_red(gate(passed, skipped, ""), "skip: big; it passed in the baseline");
    expect_red(gate(passed, "", ""), "2 regressed");
    expect_green(gate(skipped, plain(), ""));
    expect_green(gate(skipped, skipped, ""));
}

static void a_changed_info_is_red(void **state) {
    (void)state;
    expect_red(gate(made_up("'info': 3"), made_up("'info': 4"), ""), "info changed from 3 to 4");
    expect_red(gate(made_up("'status': 'breakdown', 'info': 3"), plain(), ""), "from 3 to 0");
    expect_green(gate(made_up("'status': 'timeout'"), made_up("'info': 3"), ""));
    expect_green(gate(made_up("'info': 3"), made_up("'info': 3"), ""));
}

static void an_error_must_grow_tenfold_and_pass_ten_roundoffs(void **state) {
    (void)state;
    expect_red(gate(with_error("d", 2e-16), with_error("d", 2.1e-15), ""),
               "the solve error grew from 2.00e-16 to 2.10e-15");
    expect_green(gate(with_error("d", 2e-16), with_error("d", 1.9e-15), ""));
    expect_green(gate(with_error("z", 0), with_error("z", 1.1e-15), ""));
    expect_red(gate(with_error("z", 0), with_error("z", 1.2e-15), ""), "grew");
    expect_green(gate(with_error("s", 1e-9), with_error("s", 5.9e-7), ""));
    expect_green(gate(with_error("c", 1e-9), with_error("c", 5.9e-7), ""));
    expect_red(gate(with_error("c", 1e-9), with_error("c", 6.1e-7), ""), "grew");
    expect_red(gate(with_error("d", 1e-15), with_error("d", 4e-15), "--error-growth 3"), "grew");
    expect_green(gate(with_error("d", 1e-16), with_error("d", 4e-15), "--error-growth 50"));
}

static void a_check_that_vanished_is_red(void **state) {
    (void)state;
    const char *more = made_up("'checks': {'orthogonality': {'error': 1e-16}}");
    expect_red(gate(more, plain(), ""), "the orthogonality error is gone");
    expect_green(gate(plain(), more, ""));
}

static void slower_times_are_listed_and_fail_only_past_the_margin(void **state) {
    (void)state;
    const char *old = made_up("%s", taking(1));
    const char *slow = made_up("%s", taking(1.3));
    const char *listing = "total slowed from 1000 to 1300 ms (+30.0%)";
    const launch *run = gate(old, slow, "");
    expect_green(run);
    expect_text(run->out, listing);
    expect_green(gate(old, slow, "--time-margin 31"));
    expect_red(gate(old, slow, "--time-margin 29%"), listing);
    expect_green(gate(slow, old, "--time-margin 0"));
}

static void a_slower_stage_is_listed_and_only_the_total_fails(void **state) {
    (void)state;
    const char *form = "'phases': {'finish': {'median': %g}, 'total': {'median': %g, 'gflops': 1}}";
    const launch *run = gate(made_up(form, 1e-6, 1.0), made_up(form, 3e-6, 1.0), "--time-margin 5");
    expect_green(run);
    expect_text(run->out, "finish slowed");
    expect_red(gate(made_up(form, 1e-6, 1.0), made_up(form, 0.5, 1.5), "--time-margin 5"),
               "finish slowed");
}

static void times_within_the_spread_never_fail(void **state) {
    (void)state;
    const launch *run =
        gate(made_up("%s", taking(1)), made_up("%s", taking(1.03)), "--time-margin 0");
    expect_green(run);
    expect_no_text(run->out, "slowed");
}

static void times_on_other_hardware_never_fail(void **state) {
    (void)state;
    const char *changes[] = {"'gpu': 'Other'", "'cpu': 'Other'", "'threads': 2",
                             "'ranks_per_gpu': 2", "'shared_cores': true"};
    const char *old = made_up("%s", taking(1));
    for (int k = 0; k < 5; k++) {
        const launch *run =
            gate(old, made_up("%s, 'env': {%s}", taking(2), changes[k]), "--time-margin 5");
        expect_green(run);
        expect_text(run->out, "on other hardware");
        expect_text(run->out, "0 timed on the same hardware");
    }
    expect_red(gate(old, made_up("%s, 'env': {'host': 'b'}", taking(2)), "--time-margin 5"),
               "slowed");
}

static void the_later_record_stands_on_both_sides(void **state) {
    (void)state;
    const char *failed = made_up("'status': 'timeout'");
    expect_green(gate(plain(), text("%s%s", failed, plain()), ""));
    expect_red(gate(plain(), text("%s%s", plain(), failed), ""), "timeout");
    expect_green(gate(text("%s%s", made_up("'info': 3"), plain()), plain(), ""));
}

static void a_compact_baseline_gates_and_names_no_folder(void **state) {
    (void)state;
    const char *form = "'params': {'file': '%s/a.mtx', 'file_hash': 'ab', 'cond': 1234.5678}, %s,"
                       "'checks': {'solve': {'error': %g}}";
    const char *compact = scratch_path("compact");
    expect_exit(shell("%s %s --compact %s", built("bin/tm-report"),
                      file_of("full", made_up(form, "/home/me", taking(1), 2.0001e-16),
                              made_up_machine((double[]){1, 0})),
                      compact),
                0);
    const char *old = content_of(compact);
    expect_text(old, "{\"error\":2e-16}");
    const char *absent[] = {"/home", "Some", "median", "machine"};
    for (int k = 0; k < 4; k++)
        expect_no_text(old, absent[k]);
    expect_green(gate(old, made_up(form, "/moved", taking(9), 3e-16), "--time-margin 1"));
    expect_red(gate(old, made_up(form, "/moved", taking(1), 3e-15), ""), "grew");
}

static void a_compact_baseline_keeps_text_that_looks_like_a_number(void **state) {
    (void)state;
    const char *both = text("%s%s", made_up("'notes': {'work_tile': 32}"),
                            made_up("'params': {'work_tile': '32'}"));
    const char *compact = scratch_path("numbers");
    shell("%s %s --compact %s", built("bin/tm-report"), file_of("full", both), compact);
    expect_green(gate(content_of(compact), both, ""));
}

static void junit_shows_regressions_and_lost_cases(void **state) {
    (void)state;
    const char *xml = scratch_path("junit.xml");
    gate(text("%s%s", plain(), made_up("'params': {'n': 7}")), with_error("d", 1e-14),
         text("--junit %s", xml));
    const char *written = content_of(xml);
    expect_text(written, "tests=\"2\" failures=\"2\"");
    expect_text(written, "<failure type=\"regression\" message=\"the solve error grew");
    expect_text(written, "<failure type=\"missing\"");
}

static void a_gate_that_could_not_fail_is_refused(void **state) {
    (void)state;
    expect_refusal(gate("", plain(), ""), "holds no case");
    expect_refusal(gate(plain(), plain(), "--error-growth nan"), "--error-growth");
    expect_refusal(gate(plain(), plain(), "--time-margin -1"), "--time-margin");
    expect_refusal(gate(plain(), plain(), "--time-margin 5,5"), "--time-margin");
    expect_refusal(shell("%s %s --time-margin 5", built("bin/tm-report"), scratch_path("now")),
                   "need --baseline");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_run_and_new_cases_pass),
        cmocka_unit_test(any_failure_is_red_even_an_old_one),
        cmocka_unit_test(a_lost_case_is_red_only_if_it_had_passed),
        cmocka_unit_test(a_changed_info_is_red),
        cmocka_unit_test(an_error_must_grow_tenfold_and_pass_ten_roundoffs),
        cmocka_unit_test(a_check_that_vanished_is_red),
        cmocka_unit_test(slower_times_are_listed_and_fail_only_past_the_margin),
        cmocka_unit_test(a_slower_stage_is_listed_and_only_the_total_fails),
        cmocka_unit_test(times_within_the_spread_never_fail),
        cmocka_unit_test(times_on_other_hardware_never_fail),
        cmocka_unit_test(the_later_record_stands_on_both_sides),
        cmocka_unit_test(a_compact_baseline_gates_and_names_no_folder),
        cmocka_unit_test(a_compact_baseline_keeps_text_that_looks_like_a_number),
        cmocka_unit_test(junit_shows_regressions_and_lost_cases),
        cmocka_unit_test(a_gate_that_could_not_fail_is_refused),
    };
    return run_on("cpu", tests);
}
