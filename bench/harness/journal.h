/* Under scripts/sweep, the pending record also lies in a file beside the results. From it the next
 * launch records a case whose ranks were killed outright. For rank 0; unless the journal is open,
 * these do nothing. */
#ifndef TM_JOURNAL_H
#define TM_JOURNAL_H

#include "bench/harness/pending.h"

/* Records the case that the journal holds, if any. `found`: the last launch ended early. */
bool tm_journal_open(const tm_results *results, bool *found, tm_message *why);
bool tm_journal_begin(const tm_pending *pending, tm_message *why);
/* NULL ends the case. */
void tm_journal_phase(const char *phase);
void tm_journal_close(bool remove);

#endif
