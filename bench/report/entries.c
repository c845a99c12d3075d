#include "bench/report/entries.h"

#include "bench/harness/json.h"
#include "bench/harness/read_records.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const char *text_in(const json_t *object, const char *name) {
    return tm_intern(tm_json_text_in(object, name));
}

static double number_in(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void take_phases(tm_entry *entry, json_t *phases) {
    entry->phases = tm_keep(json_object_size(phases), sizeof *entry->phases);
    const char *name = NULL;
    json_t *phase = NULL;
    json_object_foreach(phases, name, phase) {
        double median = number_in(phase, "median");
        tm_timing timing = {tm_intern(name), median, median, median, number_in(phase, "gflops")};
        const json_t *seconds = json_object_get(phase, "seconds");
        for (size_t k = 0; k < json_array_size(seconds); k++) {
            timing.fastest = fmin(timing.fastest, json_number_value(json_array_get(seconds, k)));
            timing.slowest = fmax(timing.slowest, json_number_value(json_array_get(seconds, k)));
        }
        entry->repetitions = (int64_t)json_array_size(seconds);
        entry->phases[entry->phase_count++] = timing;
    }
}

static void take_checks(tm_entry *entry, json_t *checks) {
    entry->checks = tm_keep(json_object_size(checks), sizeof *entry->checks);
    const char *name = NULL;
    json_t *check = NULL;
    json_object_foreach(checks, name, check) {
        entry->checks[entry->check_count++] =
            (tm_accuracy){tm_intern(name), number_in(check, "error"), number_in(check, "bound"),
                          number_in(check, "reference")};
    }
}

/* Of the command line, only the program is of use. */
static tm_fields take_env(json_t *env, tm_fields likely) {
    json_object_set(env, "program", json_array_get(json_object_get(env, "command"), 0));
    json_object_del(env, "command");
    return tm_fields_of(env, likely);
}

static tm_entry *entry_of(json_t *record, const char *key, const tm_entry *before) {
    json_t *params = json_object_get(record, "params");
    tm_entry *entry = tm_keep(1, sizeof *entry);
    *entry = (tm_entry){
        .key = tm_keep_text("%s", key),
        .bench = text_in(record, "bench"),
        .engine = text_in(record, "engine"),
        .device = text_in(record, "device"),
        .status = text_in(record, "status"),
        .reason = text_in(record, "reason"),
        .info = (int64_t)json_number_value(json_object_get(record, "info")),
        .ranks = tm_max(1, (int64_t)json_number_value(json_object_get(params, "ranks"))),
        .params = tm_fields_of(params, before->params),
        .notes = tm_fields_of(json_object_get(record, "notes"), before->notes),
        .env = take_env(json_object_get(record, "env"), before->env),
    };
    tm_explain_params(entry->params);
    take_phases(entry, json_object_get(record, "phases"));
    take_checks(entry, json_object_get(record, "checks"));
    return entry;
}

void tm_entries_add(tm_entries *entries, tm_entry *entry) {
    const json_t *place = json_object_get(entries->places, entry->key);
    if (place) {
        entries->at[json_integer_value(place)] = entry;
        return;
    }
    if (entries->count == entries->capacity) {
        entries->capacity = 2 * entries->capacity + 1;
        tm_entry **grown = tm_keep(entries->capacity, sizeof(void *));
        for (int64_t k = 0; k < entries->count; k++)
            grown[k] = entries->at[k];
        entries->at = grown;
    }
    json_object_set_new_nocheck(entries->places, entry->key, json_integer(entries->count));
    entries->at[entries->count++] = entry;
}

static bool take_record(void *user, json_t *record, int64_t line, tm_message *why) {
    (void)line, (void)why;
    static const tm_entry none;
    tm_entries *entries = user;
    char *key = tm_identity(record);
    const tm_entry *last = entries->count > 0 ? entries->at[entries->count - 1] : &none;
    if (tm_is_machine_record(record))
        json_object_set(entries->machines, key, record);
    else
        tm_entries_add(entries, entry_of(record, key, last));
    free(key);
    return true;
}

bool tm_entries_read(tm_entries *entries, const char *path, tm_message *why) {
    if (!entries->places)
        *entries = (tm_entries){.places = json_object(), .machines = json_object()};
    int64_t torn_line = 0;
    bool good = tm_read_records(path, take_record, entries, &torn_line, why);
    if (torn_line > 0)
        fprintf(stderr, "tm-report: %s:%" PRId64 ": left out a record that was cut short\n", path,
                torn_line);
    return good;
}

void tm_entries_free(tm_entries *entries) {
    json_decref(entries->places);
    json_decref(entries->machines);
}

tm_entry *tm_entry_with_key(const tm_entries *entries, const char *key) {
    const json_t *place = json_object_get(entries->places, key);
    return place ? entries->at[json_integer_value(place)] : NULL;
}

const tm_timing *tm_phase_named(const tm_entry *entry, const char *name) {
    for (int k = 0; k < entry->phase_count; k++)
        if (tm_is(entry->phases[k].name, name))
            return &entry->phases[k];
    return NULL;
}

const tm_accuracy *tm_check_named(const tm_entry *entry, const char *name) {
    for (int k = 0; k < entry->check_count; k++)
        if (tm_is(entry->checks[k].name, name))
            return &entry->checks[k];
    return NULL;
}

bool tm_is_stage(const tm_entry *entry, const tm_timing *phase) {
    const tm_timing *total = tm_phase_named(entry, "total");
    return isnan(phase->gflops) && total && !isnan(total->gflops);
}

bool tm_succeeded(const tm_entry *entry) {
    return tm_is(entry->status, "pass") || tm_is(entry->status, "unchecked");
}

bool tm_failed(const tm_entry *entry) {
    return !tm_succeeded(entry) && !tm_is(entry->status, "skip") &&
           !tm_is(entry->status, "missing");
}
