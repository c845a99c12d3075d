/* What a sparse case's record notes of its steps and factors. */
#ifndef TM_SPARSE_NOTES_H
#define TM_SPARSE_NOTES_H

#include "bench/sparse/step.h"

/* The steps after the first. */
typedef struct {
    json_t *listed;
    int64_t afresh;
    double seconds, fresh_seconds;
} tm_step_log;

void tm_log_step(tm_step_log *log, const tm_case *c, const tm_step_result *step);
/* Takes the log's list. */
void tm_note_steps(tm_job *job, tm_step_log log, int64_t steps);

void tm_note_factors(tm_job *job, const tm_sequence *s);

/* The first time that each phase runs in a case, before any of it is warm. */
void tm_note_cold(tm_run *run, const tm_step_result *step, int end_phase);

#endif
