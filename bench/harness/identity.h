/* Telling when two records are the same case. Needs no MPI. */
#ifndef TM_IDENTITY_H
#define TM_IDENTITY_H

#include <jansson.h>
#include <stdbool.h>

enum { TM_RECORD_FORMAT = 1 };

/* A record is a case's or the machine's. */
bool tm_is_machine_record(const json_t *record);

/* Text, for free(), that two records share just when they are the same case, or describe the same
 * ranks on the same hosts and GPUs. A file counts by its hash, and not by its path. */
char *tm_identity(const json_t *record);

#endif
