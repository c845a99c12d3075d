/* The cases of some records files, in a form small enough to hold a million. */
#ifndef TM_REPORT_ENTRIES_H
#define TM_REPORT_ENTRIES_H

#include "bench/report/fields.h"

/* A number that a record lacks, or has as null, is NaN. */
typedef struct {
    const char *name;
    double median, fastest, slowest, gflops;
} tm_timing;

typedef struct {
    const char *name;
    double error, bound, reference;
} tm_accuracy;

typedef struct {
    const char *key;                                       /* its identity */
    const char *bench, *engine, *device, *status, *reason; /* interned */
    int64_t info, ranks, repetitions;
    tm_fields params, notes, env;
    tm_timing *phases;
    tm_accuracy *checks;
    int phase_count, check_count;
    const char *regression; /* what the gate holds against it, or NULL */
} tm_entry;

typedef struct {
    tm_entry **at; /* in the order in which they first appear */
    int64_t count, capacity;
    json_t *places;   /* key -> index */
    json_t *machines; /* key -> a machine record */
} tm_entries;

/* Adds a file's records. Of two that are the same case, the later stands. */
bool tm_entries_read(tm_entries *entries, const char *path, tm_message *why);
void tm_entries_add(tm_entries *entries, tm_entry *entry);
void tm_entries_free(tm_entries *entries);

/* Each is NULL if there is none. */
tm_entry *tm_entry_with_key(const tm_entries *entries, const char *key);
const tm_timing *tm_phase_named(const tm_entry *entry, const char *name);
const tm_accuracy *tm_check_named(const tm_entry *entry, const char *name);

/* A part of one timed call, with no flop count of its own. */
bool tm_is_stage(const tm_entry *entry, const tm_timing *phase);

/* Pass or unchecked. */
bool tm_succeeded(const tm_entry *entry);
/* It ran, and is neither of those. */
bool tm_failed(const tm_entry *entry);

#endif
