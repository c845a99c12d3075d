/* What tm-report prints, and the files that it writes. */
#ifndef TM_REPORT_H
#define TM_REPORT_H

#include "bench/report/gate.h"

/* The cases that failed or regressed, each with its command, and then the skips by reason. */
void tm_print_failures(const tm_entries *run);
void tm_print_slower(const tm_comparison *comparison);
void tm_print_machines(json_t *machines);
/* For each problem, each engine's best grid and tile, and its ratio to the fastest other. */
void tm_print_best(const tm_entries *run);
/* Each phase in which native or mixed has less than `ratio` times the fastest peer's speed. */
void tm_print_gaps(const tm_entries *run, double ratio);
/* The counts and the verdict, which it returns. `comparison` is NULL without a baseline. */
bool tm_print_verdict(const tm_entries *run, const tm_comparison *comparison, tm_limits limits);

/* Why a case failed, regressed or was skipped. */
const char *tm_explanation(const tm_entry *entry);

typedef void tm_exporter(FILE *out, const tm_entries *run);
tm_exporter tm_write_csv, tm_write_junit, tm_write_compact;

#endif
