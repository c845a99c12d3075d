/* Files of records that several launches add to, for the tests of resuming and of sweeps. */
#ifndef TM_TEST_OUTCOMES_H
#define TM_TEST_OUTCOMES_H

#include "tests/support/support.h"

/* The path of a file that does not exist yet. */
const char *fresh_results(void);

/* The cases of the file, in order, must read as "5=pass 6=timeout", by their n and status. */
void expect_outcomes(const char *path, const char *expected);

/* The reason in the last record of the case with this n. */
const char *reason_for(const char *path, int n);

/* The plug-in of a benchmark that meets the mishaps of tests/engines/mishaps.h. */
const char *unruly(const char *benchmark);

/* Waits a little for every process whose arguments hold this path to end. */
void expect_no_process_with(const char *path);

#endif
