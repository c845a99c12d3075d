#include "bench/report/gate.h"

#include "bench/report/describe.h"

#include <inttypes.h>
#include <math.h>

/* Errors under so many unit roundoffs are noise, however they grew. */
enum { HARMLESS_ROUNDOFFS = 10 };

static void add_clause(const char **list, const char *clause) {
    *list = *list ? tm_keep_text("%s; %s", *list, clause) : clause;
}

static void compare_errors(tm_entry *now, const tm_entry *old, double growth) {
    bool single = tm_word_in("s,c", tm_field_text(now->params, "type"));
    double harmless = HARMLESS_ROUNDOFFS * tm_unit_roundoff(single ? TILEMARK_S : TILEMARK_D);
    for (const tm_accuracy *was = old->checks; was < old->checks + old->check_count; was++) {
        const tm_accuracy *is = tm_check_named(now, was->name);
        if (isnan(was->error))
            continue;
        if (!is || isnan(is->error))
            add_clause(&now->regression, tm_keep_text("the %s error is gone", was->name));
        else if (is->error > growth * was->error && is->error > harmless)
            add_clause(&now->regression, tm_keep_text("the %s error grew from %.2e to %.2e",
                                                      was->name, was->error, is->error));
    }
}

static bool ran_on_same_hardware(const tm_entry *a, const tm_entry *b) {
    static const char *const names[] = {"cpu", "threads", "shared_cores", "gpu", "ranks_per_gpu"};
    for (int k = 0; k < TM_COUNT(names); k++)
        if (!tm_is(tm_field_text(a->env, names[k]), tm_field_text(b->env, names[k])))
            return false;
    return *tm_field_text(a->env, "cpu") || *tm_field_text(a->env, "threads");
}

static void compare_times(tm_entry *now, const tm_entry *old, double margin, tm_comparison *all) {
    if (now->phase_count == 0 || old->phase_count == 0)
        return;
    bool comparable = ran_on_same_hardware(now, old);
    all->timed += comparable;
    const char *slower = NULL;
    bool past_margin = false;
    for (const tm_timing *was = old->phases; was < old->phases + old->phase_count; was++) {
        const tm_timing *is = tm_phase_named(now, was->name);
        if (!is || !(is->fastest > was->slowest))
            continue;
        double percent = 100 * (is->median / was->median - 1);
        /* A stage explains a slower total, and some are far too short to be held to the margin. */
        past_margin |= percent > margin && !tm_is_stage(now, is);
        add_clause(&slower, tm_keep_text("%s slowed from %.4g to %.4g ms (+%.1f%%)", was->name,
                                         1e3 * was->median, 1e3 * is->median, percent));
    }
    if (past_margin && comparable)
        add_clause(&now->regression, slower);
    else if (slower)
        json_array_append_new(all->slower, json_sprintf("%s: %s%s", tm_case_name(now), slower,
                                                        comparable ? "" : ", on other hardware"));
}

static bool has_info(const tm_entry *entry) {
    return !tm_word_in("skip,error,timeout", entry->status);
}

static tm_entry *missing(const tm_entry *old) {
    tm_entry *lost = tm_keep(1, sizeof *lost);
    *lost = *old;
    lost->status = "missing";
    lost->reason = "";
    lost->phase_count = lost->check_count = lost->notes.count = 0;
    lost->regression = "it passed in the baseline";
    return lost;
}

tm_comparison tm_compare(tm_entries *run, const tm_entries *baseline, tm_limits limits) {
    tm_comparison all = {.added = run->count, .slower = json_array()};
    for (int64_t k = 0; k < baseline->count; k++) {
        const tm_entry *old = baseline->at[k];
        tm_entry *now = tm_entry_with_key(run, old->key);
        if (!now) {
            if (tm_succeeded(old))
                tm_entries_add(run, missing(old));
            continue;
        }
        all.compared++;
        all.added--;
        if (tm_succeeded(old) && tm_is(now->status, "skip"))
            now->regression = "it passed in the baseline";
        if (has_info(old) && has_info(now) && now->info != old->info)
            now->regression =
                tm_keep_text("info changed from %" PRId64 " to %" PRId64, old->info, now->info);
        if (tm_succeeded(old) && tm_succeeded(now)) {
            compare_errors(now, old, limits.error_growth);
            compare_times(now, old, limits.time_margin, &all);
        }
    }
    return all;
}
