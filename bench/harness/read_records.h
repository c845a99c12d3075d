/* Reading files of records. Needs no MPI. */
#ifndef TM_READ_RECORDS_H
#define TM_READ_RECORDS_H

#include "bench/harness/identity.h"
#include "kernels/core/message.h"

#include <stdint.h>

/* Borrows the record; json_incref keeps it. False, with a message, stops the reading. */
typedef bool tm_record_visitor(void *user, json_t *record, int64_t line, tm_message *why);

/* Visits each record in turn. A case's has the strings bench, engine, device and status, and the
 * object params. A torn last line is left out, and `torn_line`, unless NULL, receives its number or
 * 0. Any other line that is not a record is refused, as "PATH:LINE: cause". */
bool tm_read_records(const char *path, tm_record_visitor *visit, void *user, int64_t *torn_line,
                     tm_message *why);

/* Whether a last line is what a cut write leaves: a record's start, and perhaps zero bytes. */
bool tm_is_cut_short(const char *line, size_t length);

#endif
