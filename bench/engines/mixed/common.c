#include "bench/engines/mixed/common.h"

#include "bench/harness/stages.h"

tm_outcome tm_mixed_collect(tm_job *job) {
    tilemark_report report = tilemark_last_report(job->state);
    job->only_solved = report.precision && !report.fell_back;
    tm_note_stage(job, "factor", 0); /* the first stage gets all that the others leave */
    if (job->c->nrhs > 0)
        tm_note_stage(job, "solve", report.solve_seconds);
    tm_note(job, "work_tile", json_integer(report.work_tile));
    tm_note(job, "steps", json_integer(report.steps));
    if (report.precision)
        tm_note(job, "precision", json_string(report.precision));
    tm_note(job, "fell_back", report.fell_back ? json_string(report.fell_back) : json_null());
    return tm_native_collect(job);
}
