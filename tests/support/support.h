/* What the test programs share: scratch files, and launching the executables as a user does. */
#ifndef TM_TEST_SUPPORT_H
#define TM_TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

/* What these functions return lasts until the program ends. */

__attribute__((format(printf, 1, 2))) const char *text(const char *format, ...);
const char *text_of_list(const char *format, va_list arguments);

/* A path in a folder that is removed at exit, and a file written there. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *content);

/* A file's text, up to any zero byte. */
const char *content_of(const char *path);

/* An array of a file's lines, which must be whole and JSON. */
json_t *records_in(const char *path);

/* The path of a public matrix. Skips the test, saying so, where their folder is absent. */
const char *public_matrix(const char *name);

/* A path below the build folder. */
const char *built(const char *name);

typedef struct {
    const char *command;
    int exit_code;
    const char *out, *err;
    json_t *records; /* an array; empty unless the command was a benchmark's */
} launch;

/* Runs a shell command, under a time limit. */
__attribute__((format(printf, 1, 2))) const launch *shell(const char *format, ...);

/* Runs "tm-NAME options..." on so many ranks, on the current group's device, and reads its records.
 * Each case runs once, unless the options ask for more. */
__attribute__((format(printf, 2, 3))) const launch *bench(int ranks, const char *format, ...);

/* The launcher's command up to the program. With `nccl`, ranks on one GPU pose as separate hosts,
 * which is the only way that NCCL lets them share it. */
const char *launcher(int ranks);
const launch *bench_over_nccl(int ranks, const char *options);

/* A member by its dotted path, such as "checks.factor.error"; the test fails if it is missing. */
json_t *member(json_t *object, const char *path);
double number(json_t *object, const char *path);
const char *string(json_t *object, const char *path);
json_t *record(const launch *run, int index);

void expect_exit(const launch *run, int exit_code);
void expect_text(const char *haystack, const char *needle);
void expect_no_text(const char *haystack, const char *needle);
/* So many records, all with this status, and the exit code that goes with it. */
void expect_all(const launch *run, int count, const char *status);
/* So many records, all failed, and each with this in its reason. */
void expect_all_fail(const launch *run, int count, const char *reason);
/* Exit 2, and one message on stderr that holds `cause`. */
void expect_refusal(const launch *run, const char *cause);
/* Every error that has LAPACKE's beside it is within 10 times that, or 10 u. */
void expect_as_accurate_as_lapacke(const launch *run);
/* So many records, all passed and that accurate. */
void expect_accurate(const launch *run, int count);

/* Run a group of tests, and return how many failed. Without a GPU, its tests count as skipped. */
#define run_on(device, tests) run_tests_on(device, tests, sizeof(tests) / sizeof((tests)[0]))
#define run_on_both(tests) (run_on("cpu", tests) + run_on("gpu", tests))
int run_tests_on(const char *device, const struct CMUnitTest *tests, size_t count);
bool on_gpu(void);

#endif
