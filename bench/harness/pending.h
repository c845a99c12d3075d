/* The record of a case that may never finish. It is made beforehand, since a process that hangs or
 * crashes can do little. */
#ifndef TM_PENDING_H
#define TM_PENDING_H

#include "bench/harness/results.h"

#include <stdint.h>

typedef struct {
    char *head;    /* the record's text, less its status, its reason and the closing brace */
    char mark[17]; /* the same on every rank, so that only the first to end the case records it */
} tm_pending;

/* Takes the record. Free `head` afterwards. */
tm_pending tm_pending_make(json_t *record, uint64_t mark);

/* For a signal handler. `reason` holds nothing that JSON would escape. */
void tm_pending_record(const tm_pending *pending, const tm_results *results, const char *status,
                       const char *reason);

/* For a signal handler: appends texts, up to a NULL, as far as they fit. */
__attribute__((sentinel)) void tm_append(tm_message *message, ...);

#endif
