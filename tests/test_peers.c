/* The cusolvermp engine, and how peers share a launch on a GPU. */
#include "bench/engines/cusolvermp/restrictions.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

static const launch *cusolvermp(int ranks, const char *name, const char *options) {
    if (access(built(text("lib/tilemark/%s/cusolvermp.so", name)), R_OK) != 0) {
        print_message("# skipped: this build has no cuSOLVERMp\n");
        skip();
    }
    return bench(ranks, "tm-%s --engine cusolvermp %s", name, options);
}

/* Every type, sizes around a tile, and operands that start inside larger arrays. */
#define VARIED "--type s,d,c,z --nb 32 --ia 33 --ja 65 --ib 33 --warmup 1 --repeat 2"

static void cholesky_passes(void **state) {
    (void)state;
    const launch *run = cusolvermp(1, "cholesky", VARIED " --n 0,1,150 --uplo L,U --nrhs 0,1");
    expect_all(run, 48, "pass");
    expect_text(string(record(run, 0), "env.libraries.cusolvermp"), "0.");
}

static void lu_passes(void **state) {
    (void)state;
    expect_all(cusolvermp(1, "lu", VARIED " --m 0,1,70,150 --n 1,150"), 32, "pass");
}

static void qr_passes(void **state) {
    (void)state;
    expect_all(cusolvermp(1, "qr", VARIED " --m 0,70,150 --n 1,70,150"), 36, "pass");
}

static void eigenproblems_pass(void **state) {
    (void)state;
    const char *options = "--type s,d,c,z --n 0,1,150 --nb 32 --warmup 1 --repeat 2";
    expect_all(cusolvermp(1, "eig", text("%s --uplo L,U", options)), 24, "pass");
    expect_all(cusolvermp(1, "eig", text("%s --generalized", options)), 12, "pass");
}

static void host_arrays_pass(void **state) {
    (void)state;
    const char *const names[] = {"qr", "eig"};
    for (int k = 0; k < TM_COUNT(names); k++)
        expect_all(cusolvermp(1, names[k], "--n 150 --nb 32 --memory host --repeat 2"), 1, "pass");
}

static void breakdowns_give_their_info(void **state) {
    (void)state;
    const char *file = scratch_file("zero.mtx", "%%MatrixMarket matrix coordinate real symmetric\n"
                                                "5 5 4\n1 1 1\n2 2 1\n3 3 1\n5 5 1\n");
    const char *options = text("--file %s --nb 2 --type d,c --expect breakdown:4", file);
    const char *const names[] = {"cholesky", "qr"}; /* its LU reports no zero pivot */
    for (int k = 0; k < TM_COUNT(names); k++)
        expect_all(cusolvermp(1, names[k], options), 2, "pass");
    expect_all(cusolvermp(1, "eig", text("--file-b %s --nb 2 --expect breakdown:9", file)), 1,
               "pass");
}

/* Each rank sees only the first GPU. */
static void skips_give_their_reasons_and_the_launch_goes_on(void **state) {
    (void)state;
    setenv("CUDA_VISIBLE_DEVICES", "0", 1);
    const launch *run = cusolvermp(2, "cholesky", "--n 50 --nb 8 --mb 4,8 --grid 2x1,1x1");
    unsetenv("CUDA_VISIBLE_DEVICES");
    expect_exit(run, 1);
    expect_text(run->out, "square tiles");
    expect_text(run->out, "a GPU for each rank");
    assert_string_equal(string(record(run, 3), "status"), "pass");
}

static void all_leaves_out_the_cpu_for_a_large_dense_case(void **state) {
    (void)state;
    const launch *large = bench(1, "tm-lu --engine all --n 4096 --dry-run");
    expect_exit(large, 0);
    expect_text(large->out, "cusolver");
    assert_null(strstr(large->out, "scalapack"));
    if (access(built("lib/tilemark/lu/scalapack.so"), R_OK) == 0)
        expect_text(bench(1, "tm-lu --engine all --n 512 --dry-run")->out, "scalapack");
}

static void expect_reason(tm_mp_restriction *takes, const tm_case *c, const char *reason) {
    tm_message why = {""};
    assert_int_equal(takes(c, &why), reason == NULL);
    expect_text(why.text, reason ? reason : "");
}

static void restrictions_are_each_routines_own(void **state) {
    (void)state;
    tm_mp_restriction *const takes[] = {tm_mp_takes_cholesky, tm_mp_takes_lu, tm_mp_takes_qr,
                                        tm_mp_takes_eig};
    const tm_case plain = {.trans = "N",
                           .part = TM_LOWER,
                           .p = 1,
                           .q = 1,
                           .n = 20,
                           .nrhs = 1,
                           .nev = 20,
                           .mb = 4,
                           .nb = 4,
                           .mb_b = 4,
                           .nb_b = 4,
                           .mb_z = 4,
                           .nb_z = 4,
                           .ia = 1,
                           .ja = 1,
                           .ib = 1,
                           .jb = 1,
                           .iz = 1,
                           .jz = 1};
    const struct {
        size_t field;
        int64_t value;
        const char *reason[TM_COUNT(takes)];
    } changes[] = {
        {offsetof(tm_case, generalized), 1},
        {offsetof(tm_case, nrhs), 0},
        {offsetof(tm_case, nrhs), 2, {"one right", "one right", "one right"}},
        {offsetof(tm_case, nb), 8, {"square", NULL, "square", "square"}},
        {offsetof(tm_case, ja), 2, {"A to start", NULL, "A to start", "offsets"}},
        {offsetof(tm_case, ia), 5, {"same row", "same row", "same row", "offsets"}},
        {offsetof(tm_case, mb_b), 2, {"as tall", "as tall", "as tall"}},
        {offsetof(tm_case, jb), 2, {NULL, NULL, "B to start on"}},
        {offsetof(tm_case, q), 2, {NULL, NULL, "one rank"}},
        {offsetof(tm_case, nev), 0, {NULL, NULL, NULL, "all the eigenvectors"}},
        {offsetof(tm_case, nev), 19, {NULL, NULL, NULL, "all the eigenvectors"}},
        {offsetof(tm_case, nb_z), 8, {NULL, NULL, NULL, "same square"}},
    };
    for (int k = 0; k < TM_COUNT(changes); k++)
        for (int routine = 0; routine < TM_COUNT(takes); routine++) {
            tm_case c = plain;
            memcpy((char *)&c + changes[k].field, &changes[k].value, sizeof(int64_t));
            expect_reason(takes[routine], &c, changes[k].reason[routine]);
        }

    tm_case c = plain;
    c.trans = "T";
    expect_reason(tm_mp_takes_lu, &c, "not transposed");
    c.generalized = true;
    c.jb = 5;
    expect_reason(tm_mp_takes_eig, &c, "offsets");
    c.part = TM_UPPER;
    expect_reason(tm_mp_takes_eig, &c, "--uplo L");
    c.mb = c.nb = 6;
    expect_reason(tm_mp_takes_eig, &c, "power of two");
}

static void the_cpu_is_refused(void **state) {
    (void)state;
    expect_refusal(bench(1, "tm-lu --engine cusolvermp"), "--engine cusolvermp");
}

int main(void) {
    const struct CMUnitTest anywhere[] = {
        cmocka_unit_test(restrictions_are_each_routines_own),
        cmocka_unit_test(the_cpu_is_refused),
    };
    const struct CMUnitTest with_gpu[] = {
        cmocka_unit_test(cholesky_passes),
        cmocka_unit_test(lu_passes),
        cmocka_unit_test(qr_passes),
        cmocka_unit_test(eigenproblems_pass),
        cmocka_unit_test(host_arrays_pass),
        cmocka_unit_test(breakdowns_give_their_info),
        cmocka_unit_test(skips_give_their_reasons_and_the_launch_goes_on),
        cmocka_unit_test(all_leaves_out_the_cpu_for_a_large_dense_case),
    };
    return run_on("cpu", anywhere) + run_on("gpu", with_gpu);
}
