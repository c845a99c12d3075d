/* Launching commands, and running groups of tests on a device. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LAUNCHES = 4096, LIMIT_SECONDS = 600 };

static const char *current_device = "cpu";

json_t *records_in(const char *path) {
    static json_t *kept;
    kept = kept ? kept : json_array();
    json_t *records = json_array();
    json_array_append_new(kept, records);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length = 0; (length = getline(&line, &capacity, file)) > 0;)
        if (json_array_append_new(records, json_loadb(line, length, 0, NULL)) != 0 ||
            line[length - 1] != '\n')
            fail_msg("%s has a line that is not whole: %s", path, line);
    free(line);
    fclose(file);
    return records;
}

static launch *execute(const char *command) {
    static launch launches[MOST_LAUNCHES];
    static int count;
    assert_true(count < MOST_LAUNCHES);
    const char *out = scratch_path("stdout");
    const char *err = scratch_path("stderr");
    int status = system(text("timeout -k 5 %d bash %s >%s 2>%s </dev/null", LIMIT_SECONDS,
                             scratch_file("command", command), out, err));
    launches[count] =
        (launch){command, WEXITSTATUS(status), content_of(out), content_of(err), json_array()};
    return &launches[count++];
}

const launch *shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = text_of_list(format, arguments);
    va_end(arguments);
    return execute(command);
}

const char *launcher(int ranks) {
    const char *mpiexec = getenv("MPIEXEC");
    return text("%s -n %d", mpiexec ? mpiexec : "mpiexec", ranks);
}

static const launch *launch_benchmark(int ranks, const char *wrapper, const char *line) {
    const char *path = scratch_path("records.jsonl");
    remove(path);
    int name_length = (int)strcspn(line, " ");
    launch *run = execute(text("%s %s %s/%.*s --device %s --repeat 1 --warmup 0 --out %s %s",
                               launcher(ranks), wrapper, built("bin"), name_length, line,
                               current_device, path, line + name_length));
    if (access(path, F_OK) == 0)
        json_array_extend(run->records, records_in(path));
    return run;
}

const launch *bench(int ranks, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = text_of_list(format, arguments);
    va_end(arguments);
    return launch_benchmark(ranks, "", line);
}

const launch *bench_over_nccl(int ranks, const char *options) {
    const char *pose = "sh -c 'NCCL_HOSTID=host$$ NCCL_SOCKET_IFNAME=lo exec \"$@\"' sh";
    return launch_benchmark(ranks, pose, text("%s --comm nccl", options));
}

bool on_gpu(void) {
    return strcmp(current_device, "gpu") == 0;
}

static bool has_gpu(void) {
    static int known = -1;
    if (known < 0)
        known = shell("%s %s --device gpu --list-engines", launcher(1), built("bin/tm-cholesky"))
                    ->exit_code == 0;
    return known;
}

static void no_gpu(void **state) {
    (void)state;
    skip();
}

int run_tests_on(const char *device, const struct CMUnitTest *tests, size_t count) {
    const char *only = getenv("TILEMARK_TEST_DEVICE");
    if (only && strcmp(only, device) != 0)
        return 0;
    const char *filter = getenv("TILEMARK_TEST_FILTER");
    if (filter)
        cmocka_set_test_filter(filter);
    current_device = device;
    struct CMUnitTest named[count];
    for (size_t k = 0; k < count; k++) {
        named[k] = tests[k];
        named[k].name = text("%s (%s)", tests[k].name, device);
        if (on_gpu() && !has_gpu())
            named[k].test_func = no_gpu;
    }
    return _cmocka_run_group_tests(device, named, count, NULL, NULL);
}
