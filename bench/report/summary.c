/* The first and last parts of the summary: what went wrong, and the verdict. */
#include "bench/report/describe.h"
#include "bench/report/report.h"

#include <inttypes.h>
#include <math.h>

const char *tm_explanation(const tm_entry *entry) {
    if (*entry->reason && entry->regression)
        return tm_keep_text("%s; %s", entry->reason, entry->regression);
    return entry->regression ? entry->regression : entry->reason;
}

static void count_in(json_t *counts, const char *name) {
    json_int_t so_far = json_integer_value(json_object_get(counts, name));
    json_object_set_new(counts, name, json_integer(so_far + 1));
}

static bool regressed(const tm_entry *entry) {
    return entry->regression && !tm_failed(entry);
}

static void print_cases(const char *heading, const tm_entries *run,
                        bool (*wanted)(const tm_entry *)) {
    int64_t printed = 0;
    for (int64_t k = 0; k < run->count; k++) {
        const tm_entry *entry = run->at[k];
        if (!wanted(entry))
            continue;
        if (printed++ == 0)
            puts(heading);
        printf("  %s\n", tm_printable(tm_case_name(entry)));
        printf("    %s: %s\n", tm_succeeded(entry) ? "worse" : tm_printable(entry->status),
               tm_printable(tm_explanation(entry)));
        printf("    %s\n", tm_repeat_command(entry));
    }
    if (printed > 0)
        putchar('\n');
}

static void print_skips(const tm_entries *run) {
    json_t *counts = json_object();
    for (int64_t k = 0; k < run->count; k++) {
        const tm_entry *e = run->at[k];
        if (tm_is(e->status, "skip") && !e->regression)
            count_in(counts, tm_keep_text("%s %s: %s", e->bench, e->engine, e->reason));
    }
    if (json_object_size(counts) > 0) {
        puts("Skipped");
        const char *cause = NULL;
        json_t *count = NULL;
        json_object_foreach(counts, cause, count) {
            printf("  %lld of %s\n", json_integer_value(count), tm_printable(cause));
        }
        putchar('\n');
    }
    json_decref(counts);
}

void tm_print_failures(const tm_entries *run) {
    print_cases("Failures", run, tm_failed);
    print_cases("Regressions", run, regressed);
    print_skips(run);
}

void tm_print_slower(const tm_comparison *comparison) {
    size_t count = json_array_size(comparison->slower);
    if (count == 0)
        return;
    puts("Slower than the baseline in every repetition");
    for (size_t k = 0; k < count; k++)
        printf("  %s\n", tm_printable(json_string_value(json_array_get(comparison->slower, k))));
    putchar('\n');
}

static void print_counts(const tm_entries *run) {
    json_t *counts = json_object();
    for (int64_t k = 0; k < run->count; k++)
        count_in(counts, run->at[k]->status);
    printf("%" PRId64 " case%s", run->count, run->count == 1 ? "" : "s");
    const char *status = NULL;
    const char *separator = ": ";
    json_t *count = NULL;
    json_object_foreach(counts, status, count) {
        printf("%s%lld %s", separator, json_integer_value(count), tm_printable(status));
        separator = ", ";
    }
    puts(".");
    json_decref(counts);
}

bool tm_print_verdict(const tm_entries *run, const tm_comparison *comparison, tm_limits limits) {
    int64_t failures = 0;
    int64_t regressions = 0;
    int64_t successes = 0;
    for (int64_t k = 0; k < run->count; k++) {
        failures += tm_failed(run->at[k]);
        regressions += regressed(run->at[k]);
        successes += tm_succeeded(run->at[k]);
    }
    bool good = failures == 0 && regressions == 0 && successes > 0;
    print_counts(run);
    if (failures + successes == 0)
        puts("Nothing ran.");
    if (!comparison)
        return good;
    printf("%" PRId64 " compared with the baseline, %" PRId64 " new", comparison->compared,
           comparison->added);
    if (isfinite(limits.time_margin))
        printf("; %" PRId64 " timed on the same hardware in both, and so held to the margin",
               comparison->timed);
    if (good)
        puts(".\nGate passed.");
    else
        printf(".\nGate FAILED: %" PRId64 " failed, %" PRId64 " regressed.\n", failures,
               regressions);
    return good;
}
