/* scripts/plot. An SVG file keeps its text, and tests/plotted.py lists the points of a picture. */
#include "tests/support/made_up.h"

#include <stdio.h>
#include <string.h>

/* A version manager's Python can hide the system's, for which `make test` installs matplotlib. */
static const char *python(void) {
    static const char *found;
    const char *candidates[] = {"python3", "/usr/bin/python3"};
    for (int k = 0; k < 2 && !found; k++)
        if (shell("%s -c 'import matplotlib'", candidates[k])->exit_code == 0)
            found = text("%s -B", candidates[k]);
    if (!found) {
        printf("# skipped: the plots need matplotlib\n");
        skip();
    }
    return found;
}

static const launch *plot(const char *file, const char *folder) {
    python(); /* skips the test if there is no matplotlib */
    return shell("scripts/plot %s --out %s", file, scratch_path(folder));
}

static const char *content(const char *name) {
    return content_of(scratch_path(name));
}

static const char *sized(const char *engine, int n, const char *grid, int ranks, const char *more) {
    return made_up("'engine': '%s', 'params': {'n': %d, 'grid': '%s', 'ranks': %d}, %s", engine, n,
                   grid, ranks, more);
}

/* Every made-up case has the same flops, so only its time sets its rate. */
static const char *campaign(void) {
    return file_of(
        "campaign", made_up_machine((double[]){57, 58, 59, 0}),
        sized("native", 1000, "1x1", 1, taking(9)), sized("native", 1000, "1x1", 1, taking(0.1)),
        made_up("'params': {'nb': 128}, %s", taking(0.2)),
        sized("native", 2000, "1x1", 1, taking(0.05)),
        sized("native", 4000, "1x1", 1,
              text("'status': 'fail', 'checks': {'factor': {'error': 3e-12}}, %s", taking(0.001))),
        sized("cusolver", 1000, "1x1", 1, taking(0.2)),
        sized("cusolver", 2000, "1x1", 1, taking(0.2)),
        sized("cusolver", 4000, "1x1", 1, taking(0.2)),
        sized("native", 1000, "1x2", 2, taking(0.0625)),
        sized("native", 1000, "2x1", 2, "'status': 'timeout'"),
        sized("native", 1408, "1x2", 2, taking(0.1)),
        sized("native", 1000, "2x2", 4, text("'env': {'ranks_per_gpu': 4}, %s", taking(0.025))));
}

static const char *plotted(const char *file) {
    const launch *run = shell("PYTHONPATH=scripts %s tests/plotted.py %s", python(), file);
    expect_exit(run, 0);
    return run->out;
}

/* The lines of the first picture whose title starts so. */
static const char *picture(const char *title) {
    static const char *all;
    all = all ? all : plotted(campaign());
    expect_text(all, title);
    const char *start = strstr(all, title);
    return text("%.*s", (int)(strstr(start, "\n\n") + 1 - start), start);
}

static void a_rate_is_the_best_tiles_with_its_spread(void **state) {
    (void)state;
    const char *rate = picture("Rate against n");
    expect_text(rate, "native: 1000 10 (9.8 to 10.2), 2000 20 (19.6 to 20.4)\n");
    expect_text(rate, "measured DGEMM on 1 GPU: 58\n");
}

static void a_share_of_a_gpu_is_not_drawn_as_the_cards_rate(void **state) {
    (void)state;
    const char *file = file_of("shares",
                               made_up("'bench': 'machine', 'ranks': [{'dgemm_gflops': 14}],"
                                       "'env': {'ranks_per_gpu': 4}"),
                               sized("native", 1000, "1x1", 1, taking(0.1)),
                               sized("native", 2000, "1x1", 1, taking(0.1)));
    const char *pictures = plotted(file);
    expect_text(pictures, "Rate against n");
    expect_no_text(pictures, "GEMM");
}

static void a_failure_is_marked_and_is_no_result(void **state) {
    (void)state;
    expect_text(picture("Rate against n"), "native: fail: 4000 0\n");
    expect_text(picture("Speed-up"), "native: fail: 4000 0\n");
    expect_text(picture("Speed-up"),
                "native over cusolver: 1000 2 (1.92 to 2.08), 2000 4 (3.84 to 4.16)\n");
    expect_text(picture("Grid by tile"), "timeout\n");
    expect_text(picture("Time by phase"), "fail\n");
    expect_no_text(picture("Time by phase"), "\n1 ms");
}

static void scaling_has_the_ideal_line_and_efficiency(void **state) {
    (void)state;
    expect_text(picture("Strong"), "ideal: 1 1, 4 4\n");
    expect_text(picture("Strong"), "native: 1 1 (0.98 to 1.02), 2 1.6 (1.54 to 1.67)\n");
    expect_text(picture("Weak scaling from n 1000"),
                "native: 1 100 (98 to 102), 2 50 (48 to 52)\n");
}

static void ranks_on_one_gpu_are_labelled_and_get_no_efficiency(void **state) {
    (void)state;
    expect_text(picture("Strong"), "native, sharing a GPU: not scaling: 4 4 ");
    expect_text(picture("Strong"), "native: 1 100 (98 to 102), 2 80 (76.9 to 83.3)\n");
    expect_text(picture("Grid by tile"), "2x2, sharing a GPU\n");
    expect_text(picture("Time by phase"), "native (4 ranks sharing a GPU)\n");
}

static void errors_are_drawn_as_shares_of_their_bounds(void **state) {
    (void)state;
    expect_text(picture("Error"), "cusolver: 1000 0.00667, 2000 0.00667, 4000 0.00667\n");
    expect_text(picture("Error"), " 4000 100\n");
}

static const char *eig(const char *engine, int n, const char *phases) {
    return made_up("'bench': 'eig', 'engine': '%s', 'params': {'n': %d, 'nev': %d, 'vectors': "
                   "'yes', 'generalized': 1}, %s",
                   engine, n, n, phases);
}

static void eigenproblems_with_all_their_vectors_make_one_sweep(void **state) {
    (void)state;
    const char *whole = "'phases': {'total': {'median': 0.3, 'gflops': 1}}";
    const char *pictures =
        plotted(file_of("eig", eig("native", 1000, taking(0.1)), eig("native", 2000, taking(0.15)),
                        eig("cusolver", 1000, whole), eig("cusolver", 2000, whole)));
    expect_text(pictures, "Speed-up over peers: tm-eig, matrix spd, type d, generalized\n");
    expect_text(pictures, "native over cusolver: 1000 3 (2.94 to 3.06), 2000 2 (1.96 to 2.04)\n");
}

static void every_kind_is_written_twice_and_is_on_the_page(void **state) {
    (void)state;
    const launch *run = plot(campaign(), "all");
    expect_exit(run, 0);
    assert_string_equal(run->err, "");
    const char *page = content("all/index.html");
    const char *kinds[] = {"rate", "speedup", "tiles", "strong", "weak", "phases", "errors"};
    for (int k = 0; k < 7; k++) {
        expect_text(page, text("<img src=\"%s-cholesky-1.svg\"", kinds[k]));
        expect_text(content(text("all/%s-cholesky-1.svg", kinds[k])), "On Some GPU.");
        expect_text(content(text("all/%s-cholesky-1.png", kinds[k])), "PNG");
    }
    expect_text(page, "<td>timeout</td>");

    scratch_file("all/mine.png", "kept");
    expect_exit(plot(file_of("few", made_up("'info': 0")), "all"), 0);
    assert_string_equal(shell("cd %s; LC_ALL=C ls", scratch_path("all"))->out,
                        "errors-cholesky-1.png\nerrors-cholesky-1.svg\nindex.html\nmine.png\n");
    expect_exit(plot(text("%s --format png", file_of("few", made_up("'info': 0"))), "all"), 0);
    assert_string_equal(shell("cd %s; LC_ALL=C ls", scratch_path("all"))->out,
                        "errors-cholesky-1.png\nindex.html\nmine.png\n");
    expect_text(content("all/index.html"), "<img src=\"errors-cholesky-1.png\"");
}

static void no_benchmark_crowds_out_another(void **state) {
    (void)state;
    const char *lines[6];
    for (int k = 0; k < 6; k++)
        lines[k] =
            made_up("'bench': '%s', 'params': {'n': %d, 'type': '%s'}, %s",
                    k < 4 ? "cholesky" : "lu", 1000 << k % 2, k < 2 ? "s" : "d", taking(0.1));
    const char *file = file_of("crowd", lines[0], lines[1], lines[2], lines[3], lines[4], lines[5]);
    expect_exit(plot(text("%s --most 2 --format svg", file), "crowd.d"), 0);
    expect_text(content("crowd.d/index.html"), "rate-lu-2.svg");
}

static void names_stay_text(void **state) {
    (void)state;
    const char *name = "<script>$\\\\x{$&\\\"\\u0001";
    const char *odd = made_up("'bench': '../%s', 'engine': '%s', 'status': 'fail', 'reason': '%s'",
                              name, name, name);
    const char *passed = made_up("'bench': '../%s', 'engine': '_%s'", name, name);
    expect_exit(plot(file_of("in", "\xef\xbb\xbf", odd, "\r\n", passed, "{\"format\": 1,"), "odd"),
                0);
    const char *page = content("odd/index.html");
    const char *svg = shell("cat %s/*.svg", scratch_path("odd"))->out;
    expect_text(page, "&lt;script&gt;$\\x{$&amp;&quot;");
    expect_text(svg, "_&lt;script&gt;$\\x{$&amp;");
    expect_no_text(page, "<script");
    expect_no_text(svg, "<script");
    expect_no_text(svg, "\x01");
}

static void bad_input_is_refused(void **state) {
    (void)state;
    const char *line = made_up("'info': 0");
    expect_refusal(plot(file_of("in", line, "n,time\n"), "bad"), "in:2: this is not a record");
    expect_refusal(plot(file_of("in", made_up("'params': {'n': 'x'}")), "bad"), "in:1:");
    const char *cr = text("%.*s\r", (int)strlen(line) - 1, line);
    expect_refusal(plot(file_of("in", cr, cr), "bad"), "in:1: more follows the record");
    expect_refusal(plot(scratch_file("in", ""), "bad"), "no case");
    scratch_file("index.html", "mine");
    expect_refusal(plot(file_of("in", line), "."), "not overwritten");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rate_is_the_best_tiles_with_its_spread),
        cmocka_unit_test(a_share_of_a_gpu_is_not_drawn_as_the_cards_rate),
        cmocka_unit_test(a_failure_is_marked_and_is_no_result),
        cmocka_unit_test(scaling_has_the_ideal_line_and_efficiency),
        cmocka_unit_test(ranks_on_one_gpu_are_labelled_and_get_no_efficiency),
        cmocka_unit_test(errors_are_drawn_as_shares_of_their_bounds),
        cmocka_unit_test(eigenproblems_with_all_their_vectors_make_one_sweep),
        cmocka_unit_test(every_kind_is_written_twice_and_is_on_the_page),
        cmocka_unit_test(no_benchmark_crowds_out_another),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(bad_input_is_refused),
    };
    return run_on("cpu", tests);
}
