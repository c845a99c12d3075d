/* For an engine that times stages within a benchmark's only phase. They become the record's phases.
 */
#ifndef TM_STAGES_H
#define TM_STAGES_H

#include "bench/harness/engine.h"

/* Holds each stage's seconds in each repetition, until the record is made. */
#define TM_STAGES_NOTE "stages"

/* In `collect`, once for each stage and in their order. Rank 0's figures stand. */
static inline void tm_note_stage(tm_job *job, const char *name, double seconds) {
    if (!json_object_get(job->notes, TM_STAGES_NOTE))
        tm_note(job, TM_STAGES_NOTE, json_object());
    json_t *stages = json_object_get(job->notes, TM_STAGES_NOTE);
    if (!json_object_get(stages, name))
        json_object_set_new(stages, name, json_array());
    json_array_append_new(json_object_get(stages, name), json_real(seconds));
}

#endif
