/* libtilemark_scalapack, preloaded into ScaLAPACK's own test programs and into one of ours. */
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const library = "lib/libtilemark_scalapack.so";

static const char *needed(const char *name) {
    char *found = realpath(built(name), NULL);
    if (!found) {
        print_message("# skipped: this build has no %s; it needs Debian's ScaLAPACK\n", name);
        skip();
    }
    const char *path = text("%s", found);
    free(found);
    return path;
}

/* AddressSanitizer's library has to be the first. */
static const char *sanitizer(void) {
    return shell("ldd %s | awk '/libasan/ { printf \"%%s\", $3 }'", built(library))->out;
}

/* On 4 ranks, in the scratch folder. ScaLAPACK and its programs leak. */
static const launch *preloaded(const char *preload, bool forced, const char *command) {
    const launch *run = shell(
        "cd %s; %s env OMP_NUM_THREADS=1 TILEMARK_VERBOSE=1 TILEMARK_FORCE=%d %s "
        "ASAN_OPTIONS=detect_leaks=0:verify_asan_link_order=0 LD_PRELOAD='%s %s %s' "
        "LD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} %s",
        scratch_path(""), launcher(4), forced, on_gpu() ? "" : "CUDA_VISIBLE_DEVICES=", sanitizer(),
        needed("tests/preload/yield.so"), needed(preload), needed("lib/tilemark"), command);
    expect_exit(run, 0);
    return run;
}

/* That the routine was called, and served on the device of the group every time. */
static void expect_served(const launch *run, const char *routine) {
    const char *start = text("tilemark: %s: ", routine);
    expect_text(run->err, start);
    char *rest = NULL;
    long calls = strtol(strstr(run->err, start) + strlen(start), &rest, 10);
    assert_true(calls > 0);
    assert_int_equal(strtol(strchr(rest, ',') + 1, NULL, 10), on_gpu() ? calls : 0);
}

static void a_forced_application_gets_scalapacks_answers(void **state) {
    (void)state;
    const launch *run =
        preloaded(library, true, text("%s forced", needed("tests/scalapack/application")));
    expect_served(run, "pzheevd");
    expect_text(run->err,
                text("tilemark: pspotrs: 2 calls, %d on the GPU (rank 0)\n", 2 * on_gpu()));
}

static void small_calls_go_on_to_scalapack(void **state) {
    (void)state;
    const launch *run =
        preloaded(library, false, text("%s unforced", needed("tests/scalapack/application")));
    assert_null(strstr(run->err, "tilemark:"));
}

static void without_the_real_routines_it_answers_for_them(void **state) {
    (void)state;
    expect_served(
        preloaded("tests/alone.so", false, text("%s alone", needed("tests/scalapack/application"))),
        "psgeqrf");
}

/* The harness loads its ScaLAPACK privately, as an interpreter does, and judges the results. */
static void a_large_call_goes_to_a_gpu_if_there_is_one(void **state) {
    (void)state;
    needed("lib/tilemark/cholesky/scalapack.so");
    const launch *run = preloaded(library, false,
                                  text("%s --engine scalapack --device cpu --grid 1x1 --n 1024 "
                                       "--nb 64 --nrhs 1 --check probe --repeat 1 --warmup 0",
                                       needed("bin/tm-cholesky")));
    assert_null(strstr(run->err, "pdpotrs"));
    if (on_gpu())
        expect_served(run, "pdpotrf");
    else
        assert_null(strstr(run->err, "tilemark:"));
}

/* The number that starts the line of the summary which holds `words`. */
static long count_of(const launch *run, const char *words) {
    expect_text(run->out, words);
    const char *line = strstr(run->out, words);
    while (line > run->out && line[-1] != '\n')
        line--;
    return strtol(line, NULL, 10);
}

/* Runs x?NAME in each type, on its input file as `edit`, a sed script, leaves it. They exit with 0
 * whatever happens. `routines` has a ? for the type. */
static void expect_passes(const char *name, const char *input, const char *edit,
                          const char *const *routines) {
    /* Ranks that share a GPU take milliseconds for each call, so there each matrix has one solve.
     */
    const char *fewer = on_gpu() ? "/umber of NB?RHS/s/^3/1/; /values of NB?RHS/s/^1 3 //" : "";
    expect_exit(shell("sed -E -e \"%s\" -e '%s' %s >%s", edit, fewer,
                      needed(text("tests/scalapack/%s", input)), scratch_path(input)),
                0);
    for (const char *type = "sdcz"; *type; type++) {
        const launch *run =
            preloaded(library, true, needed(text("tests/scalapack/x%c%s", *type, name)));
        print_message("# x%c%s: %ld passed\n", *type, name, count_of(run, "completed and passed"));
        assert_true(count_of(run, "completed and passed") > 0);
        if (count_of(run, "completed and failed") != 0 || strstr(run->out, "FAILED") ||
            strstr(run->out, "overwrite"))
            fail_msg("%s\n%s", run->command, run->out);
        for (const char *const *routine = routines; *routine; routine++) {
            bool hermitian = strcmp(*routine, "syevd") == 0 && strchr("cz", *type);
            expect_served(run, text("p%c%s", *type, hermitian ? "heevd" : *routine));
        }
    }
}

/* With the last line T, which adds the condition estimate, ScaLAPACK itself often hangs. */
static void scalapacks_cholesky_tests_pass(void **state) {
    (void)state;
    for (const char *uplo = "UL"; *uplo; uplo++)
        expect_passes("llt", "LLT.dat", text("s/^'U'/'%c'/; s/^T /F /", *uplo),
                      (const char *[]){"potrf", "potrs", NULL});
}

/* Here that line adds thousands of solves, too many for ranks that share a GPU. */
static void scalapacks_lu_tests_pass(void **state) {
    (void)state;
    expect_passes("lu", "LU.dat", on_gpu() ? "s/^T\\s/F /" : "",
                  (const char *[]){"getrf", "getrs", NULL});
}

/* Of the six factorizations that the program knows, only QR is ours. */
static void scalapacks_qr_tests_pass(void **state) {
    (void)state;
    expect_passes("qr", "QR.dat", "/number of factorizations/s/^6/1/",
                  (const char *[]){"geqrf", NULL});
}

static void scalapacks_eigensolver_tests_pass(void **state) {
    (void)state;
    expect_passes("sep", "SEP.dat", "", (const char *[]){"syevd", NULL});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forced_application_gets_scalapacks_answers),
        cmocka_unit_test(small_calls_go_on_to_scalapack),
        cmocka_unit_test(a_large_call_goes_to_a_gpu_if_there_is_one),
        cmocka_unit_test(without_the_real_routines_it_answers_for_them),
        cmocka_unit_test(scalapacks_cholesky_tests_pass),
        cmocka_unit_test(scalapacks_lu_tests_pass),
        cmocka_unit_test(scalapacks_qr_tests_pass),
        cmocka_unit_test(scalapacks_eigensolver_tests_pass),
    };
    return run_on_both(tests);
}
