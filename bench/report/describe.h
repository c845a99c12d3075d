/* A case in words, and as the command that repeats it. The texts last until the program ends. */
#ifndef TM_REPORT_DESCRIBE_H
#define TM_REPORT_DESCRIBE_H

#include "bench/report/entries.h"

/* "cholesky matrix=spd type=d n=100": all that is not a choice of how to solve it. */
const char *tm_problem_name(const tm_entry *entry);
const char *tm_problem_name_without_offsets(const tm_entry *entry);

/* "cholesky native cpu matrix=spd type=d n=100 grid=1x2 nb=32 check=full ranks=2" */
const char *tm_case_name(const tm_entry *entry);

const char *tm_repeat_command(const tm_entry *entry);

/* Text from a record, with its control characters spelled out for a terminal. */
const char *tm_printable(const char *text);

#endif
