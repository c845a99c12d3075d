/* Judging what an engine left in the arrays. All are collective, and conclude a case that fails. */
#ifndef TM_VERDICT_H
#define TM_VERDICT_H

#include "bench/harness/run.h"

/* The first timed repetition: the guards, the check that was asked for, --corrupt and --save. */
void tm_judge(tm_run *run);
/* A later one whose result differs: the guards and the probe. */
void tm_judge_repetition(tm_run *run, int64_t turn);
/* The guards, and with the full check LAPACKE's info as a note. */
void tm_judge_breakdown(tm_run *run);

/* The errors of the outputs in host memory, with bounds that include --tolerance. */
tm_checks tm_run_checks(tm_run *run, bool full);

/* The largest error over its bound; NaN if any error is. */
double tm_worst_excess(const tm_checks *checks);

/* Fails the case unless every error is within its bound. `context` starts the reason. */
void tm_enforce(tm_run *run, const tm_checks *checks, const char *context);

/* Does what --corrupt asks to the problem's result. */
void tm_corrupt(tm_run *run, bool full);

/* Forgets LAPACKE's errors on the last problem, which are kept for the next case. */
void tm_forget_reference(void);

#endif
