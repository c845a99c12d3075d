/* One case as it runs, and its result. Only the ranks of its team have one. */
#ifndef TM_RUN_H
#define TM_RUN_H

#include "bench/harness/arrays.h"
#include "bench/harness/engines.h"
#include "bench/harness/machine.h"

typedef enum {
    TM_STATUS_PASS,
    TM_STATUS_FAIL,
    TM_STATUS_BREAKDOWN,
    TM_STATUS_SKIP,
    TM_STATUS_ERROR,
    TM_STATUS_TIMEOUT,
    TM_STATUS_UNCHECKED,
} tm_status;

typedef struct {
    tm_status status; /* pass, until something says otherwise */
    tm_message reason;
    int64_t info;
    int timed;                       /* repetitions that `seconds` holds; none after a breakdown */
    double *seconds[TM_MOST_PHASES]; /* each has room for c->repeat */
    double setup_seconds, scatter_seconds, gather_seconds, check_seconds;
    tm_checks checks, reference; /* the reference has none unless LAPACKE solved it too */
} tm_result;

struct tm_run {
    const tm_benchmark *benchmark;
    const tm_case *c;
    const tm_plugin *plugin;
    const tm_machine *machine;
    const tm_team *team;
    tm_problem problem;
    tm_array array[TM_MOST_ARRAYS];
    tm_job job;
    double copy_seconds; /* of carried arrays, in this repetition */
    tm_result result;
};

void tm_run_open(tm_run *run, const tm_benchmark *benchmark, const tm_case *c,
                 const tm_plugin *plugin, const tm_machine *machine, const tm_team *team);
void tm_run_close(tm_run *run);

/* Sets the status and its reason, unless the case has one already. */
__attribute__((format(printf, 3, 4))) void tm_conclude(tm_run *run, tm_status status,
                                                       const char *format, ...);

/* Collective. Calls a step of the engine, if it has that step, and waits for the device. False,
 * with the case concluded, if any rank did not finish it. `seconds`, if not NULL, receives the
 * slowest rank's time from a barrier. */
bool tm_run_step(tm_run *run, const char *name, tm_step *step, double *seconds);

/* Collective. Sets up, times and judges a case of dense arrays. */
void tm_measure(tm_run *run);

/* Applies --expect and --check none to a finished case. */
void tm_apply_expectation(tm_run *run);

#endif
