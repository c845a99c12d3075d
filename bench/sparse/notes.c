#include "bench/sparse/notes.h"

#include "bench/harness/json.h"

#include <math.h>

enum { MOST_LISTED_STEPS = 100 };

void tm_log_step(tm_step_log *log, const tm_case *c, const tm_step_result *step) {
    log->seconds += step->seconds[TM_REFACTOR] + step->seconds[TM_SOLVE];
    log->afresh += step->afresh;
    log->fresh_seconds += step->fresh_seconds;
    if (json_array_size(log->listed) == MOST_LISTED_STEPS)
        return;
    bool checked = !tm_is(c->check, "none") && step->info == 0;
    json_t *entry =
        json_pack("{sf sf so}", "refactor", step->seconds[TM_REFACTOR], "solve",
                  step->seconds[TM_SOLVE], "error", tm_json_number(checked ? step->error : NAN));
    if (step->afresh)
        json_object_set_new(
            entry, "afresh",
            json_pack("{sf sI so}", "seconds", step->fresh_seconds, "rejected_info",
                      (json_int_t)step->rejected_info, "rejected_error",
                      tm_json_number(step->rejected_info ? NAN : step->rejected_error)));
    json_array_append_new(log->listed, entry);
}

void tm_note_steps(tm_job *job, tm_step_log log, int64_t steps) {
    tm_note(job, "steps", log.listed);
    tm_note(job, "step_seconds", steps > 0 ? json_real(log.seconds / (double)steps) : json_null());
    tm_note(job, "fresh_factorizations", json_integer(log.afresh));
    tm_note(job, "fresh_seconds", json_real(log.fresh_seconds));
}

void tm_note_factors(tm_job *job, const tm_sequence *s) {
    tm_note(job, "factor_entries", json_integer(s->report.entries));
    tm_note(job, "factor_bytes", json_integer(s->report.bytes));
    tm_note(job, "fill", tm_json_number((double)s->report.entries / s->system.entries));
}

void tm_note_cold(tm_run *run, const tm_step_result *step, int end_phase) {
    json_t *cold = json_object_get(run->job.notes, "cold_seconds");
    if (!cold)
        tm_note(&run->job, "cold_seconds", cold = json_object());
    for (int phase = 0; phase < end_phase; phase++)
        if (!json_object_get(cold, run->benchmark->phases[phase]))
            json_object_set_new(cold, run->benchmark->phases[phase],
                                json_real(step->seconds[phase]));
}
