/* An installed tree, used from outside the checkout as docs/building.md and docs/engines.md say,
 * and the source archive. `make test` installs the tree. */
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

/* Moves a copy of the tree elsewhere, and returns the start of a command that works there. */
static const char *outside(void) {
    if (!getenv("LINK") || access(built("staged"), R_OK) != 0) {
        print_message("# skipped: it needs the tree that make test installs\n");
        skip();
    }
    const char *prefix = scratch_path("prefix");
    if (access(prefix, R_OK) != 0)
        expect_exit(shell("cp -a %s %s", built("staged"), prefix), 0);
    return text("set -e; cd %s; export PATH=%s/bin:$PATH PKG_CONFIG_PATH=%s/lib/pkgconfig;",
                scratch_path(""), prefix, prefix);
}

static void tools_run_on_the_installed_library(void **state) {
    (void)state;
    const launch *run =
        shell("%s %s tm-cholesky --device cpu --n 50 --nb 8 --repeat 1", outside(), launcher(2));
    expect_exit(run, 0);
    expect_text(run->out, "native");
    expect_text(run->out, "pass");
    /* cuSOLVERMp needs the driver's library, which a machine without a GPU lacks. */
    run = shell("%s ldd prefix/lib/tilemark/*/*.so prefix/bin/* | grep -E 'libtilemark|not found' |"
                "grep -v -e '=> %s/' -e libcuda.so",
                outside(), scratch_path("prefix"));
    assert_string_equal(run->out, "");
}

static void scripts_find_what_they_need(void **state) {
    (void)state;
    scratch_file("tiny.ini", "[cholesky]\nn = 20\ndevice = cpu\n");
    const launch *run =
        shell("%s unset BUILD MPIEXEC; prefix/share/tilemark/scripts/sweep tiny.ini "
              "--out tiny.jsonl; tm-report tiny.jsonl",
              outside());
    expect_exit(run, 0);
    const char *shared = scratch_path("prefix/share/tilemark");
    expect_exit(shell("diff -r configs %s/configs && diff -rx __pycache__ scripts/plotting "
                      "%s/scripts/plotting",
                      shared, shared),
                0);
}

static void the_libraries_are_versioned_and_export_only_their_api(void **state) {
    (void)state;
    const launch *run = shell("%s readelf -d prefix/lib/libtilemark.so | grep SONAME", outside());
    expect_text(run->out, "[libtilemark.so.");
    run = shell("%s nm -D --defined-only prefix/lib/libtilemark.so | cut -d' ' -f3 | cut -d_ -f1 |"
                "sort -u",
                outside());
    assert_string_equal(run->out, "tilemark\n");

    const char *entry_points = "prefix/lib/libtilemark_scalapack.so";
    run = shell("%s readelf -d %s", outside(), entry_points);
    expect_text(run->out, "[libtilemark_scalapack.so.");
    expect_text(run->out, "[libtilemark.so.");
    run = shell(
        "%s diff <(nm -D --defined-only %s | cut -d' ' -f3 | sort) "
        "<(printf '%%s_\\n' p{s,d,c,z}{potr{f,s},getr{f,s},geqrf} p{s,d}syevd p{c,z}heevd | sort)",
        outside(), entry_points);
    expect_exit(run, 0);
}

/* Builds them as their first lines say. `there` starts a command beside an installed prefix/. */
static void expect_examples_run(const char *there) {
    const char *const builds[] = {
        "$LINK $examples/diagonalize.c $(pkg-config --cflags --libs tilemark) -lm",
        "$WORKING_MPIFORT $examples/{tilemark,diagonalize}.f90 $(pkg-config --libs tilemark)"};
    const char *fortran = getenv("WORKING_MPIFORT");
    for (int k = 0; k < (fortran && *fortran ? 2 : 1); k++) {
        const launch *run = shell("%s examples=prefix/share/doc/tilemark/docs/examples; %s -o "
                                  "diagonalize; %s ./diagonalize",
                                  there, builds[k], launcher(2));
        expect_exit(run, 0);
        expect_text(run->out, "-0.663246216, right");
    }
}

static void the_examples_build_with_pkg_config(void **state) {
    (void)state;
    expect_examples_run(outside());
}

/* nvcc knows fewer options than a C compiler does. */
static void the_cuda_example_builds_by_its_own_command(void **state) {
    (void)state;
    const char *there = outside();
    if (shell("%s command -v nvcc; ls prefix/lib/tilemark/*/cusolver.so", there)->exit_code != 0) {
        print_message("# skipped: it needs a build with CUDA, and nvcc on the PATH\n");
        skip();
    }
    expect_exit(shell("%s cp prefix/share/doc/tilemark/docs/examples/gauss_newton.c .;"
                      "eval \"$(grep -o 'nvcc .*)' gauss_newton.c)\"; test -x a.out",
                      there),
                0);
}

static void a_scalapack_application_links_the_entry_points_first(void **state) {
    (void)state;
    const char *there = outside();
    const char *scalapack = getenv("LINKED_SCALAPACK");
    if (!scalapack || !*scalapack) {
        print_message("# skipped: this build has no ScaLAPACK\n");
        skip();
    }
    scratch_file(
        "application.c",
        "#include <stdio.h>\n"
        "void Cblacs_get(int, int, int *), Cblacs_gridinit(int *, char *, int, int),\n"
        "    Cblacs_exit(int), pdpotrf_(char *, int *, double *, int *, int *, int *, int *);\n"
        "int main(void) {\n"
        "    int desc[] = {1, 0, 2, 2, 2, 2, 0, 0, 2}, info;\n"
        "    Cblacs_get(0, 0, &desc[1]);\n"
        "    Cblacs_gridinit(&desc[1], \"R\", 1, 1);\n"
        "    double a[] = {4, 6, 6, 25};\n"
        "    pdpotrf_(\"L\", &desc[2], a, desc, desc, desc, &info);\n"
        "    printf(\"%g %g %g\\n\", a[0], a[1], a[3]);\n"
        "    Cblacs_exit(0);\n"
        "}\n");
    const launch *run = shell(
        "%s here=$PWD; (cd -; $LINK $here/application.c $(pkg-config --libs tilemark-scalapack) "
        "$LINKED_SCALAPACK -Wl,-rpath,$here/prefix/lib/tilemark -o $here/application) >&2;"
        "for force in 0 1; do TILEMARK_VERBOSE=1 TILEMARK_FORCE=$force %s ./application; done",
        there, launcher(1));
    expect_exit(run, 0);
    assert_string_equal(run->out, "2 3 4\n2 3 4\n");
    expect_text(run->err, "tilemark: pdpotrf: 1 call,");
}

/* An archive stands in for ScaLAPACK. Its BLACS has no grids, and its PXERBLA prints. */
static void a_static_link_keeps_the_tools_that_the_entry_points_need(void **state) {
    (void)state;
    const char *there = outside();
    scratch_file("tools.c", "#include <stdio.h>\n"
                            "void Cblacs_gridinfo(void) {}\n"
                            "void Cblacs_get(void) {}\n"
                            "void Cblacs2sys_handle(void) {}\n"
                            "void chk1mat_(void) {}\n"
                            "void pxerbla_(int *grid, char *name, int *place) {\n"
                            "    printf(\"%s %d\", name, *place);\n"
                            "}\n");
    scratch_file("static.c", "void pdpotrf_(char *, int *, void *, int *, int *, int *, int *);\n"
                             "int main(void) {\n"
                             "    int desc[9] = {1};\n"
                             "    pdpotrf_(\"L\", desc, 0, desc, desc, desc, desc);\n"
                             "}\n");
    const launch *run =
        shell("%s $LINK -c tools.c; ar rcs libtools.a tools.o; $LINK static.c "
              "$(pkg-config --libs tilemark-scalapack) libtools.a -o static; ./static",
              there);
    expect_exit(run, 0);
    assert_string_equal(run->out, "PDPOTRF 602");
}

static void the_example_engine_is_timed_and_judged(void **state) {
    (void)state;
    expect_exit(shell("%s mkdir -p engines/cholesky; $LINK -O2 -fPIC -shared "
                      "prefix/share/doc/tilemark/docs/examples/textbook.c "
                      "$(pkg-config --cflags --libs tilemark-engine) -lm "
                      "-o engines/cholesky/textbook.so",
                      outside()),
                0);
    const char *engine = text("--engine %s", scratch_path("engines/cholesky/textbook.so"));
    const launch *run = bench(1, "tm-cholesky %s --n 1,70 --nrhs 3", engine);
    expect_all(run, 2, "pass");
    assert_string_equal(string(record(run, 0), "notes.variant"), "left-looking");
    expect_all(bench(1, "tm-cholesky %s --n 70 --matrix indefinite", engine), 1, "breakdown");
    expect_all(bench(1, "tm-cholesky %s --n 70 --type z", engine), 1, "skip");

    run = shell("%s TILEMARK_ENGINE_PATH=engines %s tm-cholesky --device cpu --n 20 --engine all",
                outside(), launcher(1));
    expect_exit(run, 0);
    expect_text(run->out, "\ntextbook ");
}

static void the_source_archive_installs_and_knows_its_commit(void **state) {
    (void)state;
    if (shell("test -e .git && git cat-file -e HEAD:scripts/make/commit")->exit_code != 0) {
        print_message("# skipped: it needs a git clone\n");
        skip();
    }
    outside();
    const char *folder = scratch_path("dist");
    expect_exit(shell("set -e; unset MAKEFLAGS; make -s dist BUILD=%s; cd %s; tar xf *.tar.gz;"
                      "make -j2 -C tilemark-*/ install BUILD=build CUDA_HOME= CFLAGS=-O0 "
                      "DEPS=$OLDPWD/build/deps DESTDIR=$PWD PREFIX=/prefix;"
                      "rm -r tilemark-*",
                      folder, folder),
                0);
    const char *there =
        text("set -e; cd %s; export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig;", folder);
    const launch *run = shell("%s for name in cholesky lu qr eig; do %s prefix/bin/tm-$name --n 40 "
                              "--nb 8 --out run.jsonl; done;"
                              "prefix/bin/tm-report run.jsonl; cat run.jsonl",
                              there, launcher(2));
    expect_exit(run, 0);
    expect_text(run->out, shell("git log -1 --format=%%h | tr -d '\\n'")->out);
    expect_examples_run(there);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tools_run_on_the_installed_library),
        cmocka_unit_test(scripts_find_what_they_need),
        cmocka_unit_test(the_libraries_are_versioned_and_export_only_their_api),
        cmocka_unit_test(the_examples_build_with_pkg_config),
        cmocka_unit_test(the_cuda_example_builds_by_its_own_command),
        cmocka_unit_test(a_scalapack_application_links_the_entry_points_first),
        cmocka_unit_test(a_static_link_keeps_the_tools_that_the_entry_points_need),
        cmocka_unit_test(the_example_engine_is_timed_and_judged),
        cmocka_unit_test(the_source_archive_installs_and_knows_its_commit),
    };
    return run_on("cpu", tests);
}
