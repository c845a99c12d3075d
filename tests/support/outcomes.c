#include "tests/support/outcomes.h"

const char *fresh_results(void) {
    static int count;
    return scratch_path(text("results-%d.jsonl", count++));
}

void expect_outcomes(const char *path, const char *expected) {
    json_t *records = records_in(path);
    const char *found = "";
    for (size_t k = 0; k < json_array_size(records); k++) {
        json_t *one = json_array_get(records, k);
        if (json_object_get(one, "params"))
            found = text("%s%s%.0f=%s", found, *found ? " " : "", number(one, "params.n"),
                         string(one, "status"));
    }
    assert_string_equal(found, expected);
}

const char *reason_for(const char *path, int n) {
    json_t *records = records_in(path);
    for (size_t k = json_array_size(records); k-- > 0;) {
        json_t *one = json_array_get(records, k);
        if (json_object_get(one, "params") && number(one, "params.n") == n)
            return string(one, "reason");
    }
    fail_msg("%s has no case with n = %d", path, n);
    return NULL;
}

const char *unruly(const char *benchmark) {
    return built(text("tests/engines/%s/unruly.so", benchmark));
}

void expect_no_process_with(const char *path) {
    const char *pattern = scratch_file("pattern", path);
    expect_exit(shell("for try in $(seq 100); do grep -qsFf %s /proc/[0-9]*/cmdline || exit 0; "
                      "sleep 0.1; done; exit 1",
                      pattern),
                0);
}
