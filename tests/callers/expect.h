/* The programs here print each promise that is broken, and exit with whether there was any. */
#ifndef TM_TEST_CALLERS_EXPECT_H
#define TM_TEST_CALLERS_EXPECT_H

#include <stdbool.h>
#include <stdio.h>

static int rank; /* in MPI_COMM_WORLD */
static int broken;

#define EXPECT(condition) expect(condition, __LINE__, #condition)

static inline void expect(bool holds, int line, const char *condition) {
    broken += !holds;
    if (!holds)
        printf("rank %d, line %d: %s\n", rank, line, condition);
}

#endif
