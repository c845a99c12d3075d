/* Assertions about launches and their records. */
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

json_t *member(json_t *object, const char *path) {
    json_t *found = object;
    for (const char *rest = path; found && *rest;) {
        int length = (int)strcspn(rest, ".");
        found = json_object_get(found, text("%.*s", length, rest));
        rest += length + (rest[length] == '.');
    }
    if (!found)
        fail_msg("no %s in %s", path, json_dumps(object, 0));
    return found;
}

double number(json_t *object, const char *path) {
    if (!json_is_number(member(object, path)))
        fail_msg("%s is not a number in %s", path, json_dumps(object, 0));
    return json_number_value(member(object, path));
}

const char *string(json_t *object, const char *path) {
    if (!json_is_string(member(object, path)))
        fail_msg("%s is not a string in %s", path, json_dumps(object, 0));
    return json_string_value(member(object, path));
}

json_t *record(const launch *run, int index) {
    json_t *found = json_array_get(run->records, index);
    if (!found)
        fail_msg("%s\nwrote no record %d\n%s%s", run->command, index, run->out, run->err);
    return found;
}

void expect_exit(const launch *run, int exit_code) {
    if (run->exit_code != exit_code)
        fail_msg("%s\ngave exit %d, not %d\n%s%s", run->command, run->exit_code, exit_code,
                 run->err, run->out);
}

void expect_text(const char *haystack, const char *needle) {
    if (!strstr(haystack, needle))
        fail_msg("\"%s\" is not in:\n%s", needle, haystack);
}

void expect_no_text(const char *haystack, const char *needle) {
    if (strstr(haystack, needle))
        fail_msg("did not expect \"%s\" in:\n%s", needle, haystack);
}

void expect_all(const launch *run, int count, const char *status) {
    for (int k = 0; k < count; k++)
        if (strcmp(string(record(run, k), "status"), status) != 0)
            fail_msg("%s\ncase %d is not %s: %s", run->command, k, status,
                     json_dumps(record(run, k), 0));
    assert_int_equal(json_array_size(run->records), count);
    expect_exit(run, strcmp(status, "pass") == 0 || strcmp(status, "unchecked") == 0 ? 0 : 1);
}

void expect_all_fail(const launch *run, int count, const char *reason) {
    expect_all(run, count, "fail");
    for (int k = 0; k < count; k++)
        expect_text(string(record(run, k), "reason"), reason);
}

void expect_refusal(const launch *run, const char *cause) {
    expect_exit(run, 2);
    expect_text(run->err, cause);
    const char *first = strstr(run->err, cause);
    const char *next_line = first ? strchr(first, '\n') : NULL;
    if (next_line && strstr(next_line, cause))
        fail_msg("%s\nprinted its message twice:\n%s", run->command, run->err);
    assert_int_equal(json_array_size(run->records), 0);
}

void expect_as_accurate_as_lapacke(const launch *run) {
    int compared = 0;
    for (size_t k = 0; k < json_array_size(run->records); k++) {
        json_t *one = record(run, (int)k);
        double u = strchr("sc", string(one, "params.type")[0]) ? 0x1p-24 : 0x1p-53;
        const char *name = NULL;
        json_t *check = NULL;
        json_object_foreach(member(one, "checks"), name, check) {
            if (!json_is_number(json_object_get(check, "reference")))
                continue;
            compared++;
            if (!(number(check, "error") <= 10 * fmax(number(check, "reference"), u)))
                fail_msg("%s is less accurate than LAPACKE's: %s", name, json_dumps(one, 0));
        }
    }
    assert_true(compared > 0);
}

void expect_accurate(const launch *run, int count) {
    expect_all(run, count, "pass");
    expect_as_accurate_as_lapacke(run);
}
