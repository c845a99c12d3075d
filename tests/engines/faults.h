/* The faulty engines go wrong in the way that the variable FAULT names. */
#ifndef TM_TEST_FAULTS_H
#define TM_TEST_FAULTS_H

#include "bench/harness/engine.h"

#include <stdlib.h>

static inline bool has_fault(const char *name) {
    return tm_is(getenv("FAULT"), name);
}

#endif
