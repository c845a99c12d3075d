/* The timed cases that succeeded, grouped by problem. */
#ifndef TM_REPORT_GROUPS_H
#define TM_REPORT_GROUPS_H

#include "bench/report/entries.h"

typedef struct {
    const tm_entry *entry;
    const tm_timing *total;
} tm_timed;

typedef struct {
    const char *name;
    tm_timed *at;
    int64_t count;
} tm_group;

typedef struct {
    tm_group *at;
    int64_t count;
} tm_groups;

/* A group for each name. Groups, and the cases of each, are in the order of the files. */
tm_groups tm_group_by(const tm_entries *run, const char *(*name_of)(const tm_entry *));

#endif
