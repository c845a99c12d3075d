#include "bench/harness/run.h"

#include "bench/harness/exchange.h"
#include "bench/harness/timeline.h"
#include "bench/harness/watchdog.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <inttypes.h>
#include <stdlib.h>

void tm_run_open(tm_run *run, const tm_benchmark *benchmark, const tm_case *c,
                 const tm_plugin *plugin, const tm_machine *machine, const tm_team *team) {
    *run = (tm_run){
        .benchmark = benchmark,
        .c = c,
        .plugin = plugin,
        .machine = machine,
        .team = team,
        .problem = benchmark->describe(c),
        .job = {.c = c,
                .comm = team->comm,
                .on_gpu = tm_is(c->device, "gpu"),
                .gpu = machine->gpu.number,
                .tracer = c->trace ? tm_timeline_add : NULL,
                .notes = json_object(),
                .libraries = json_object()},
    };
    while (plugin->engine && plugin->engine->one_call && run->problem.phases > 1)
        run->problem.flops[0] += run->problem.flops[--run->problem.phases];
    for (int phase = 0; phase < TM_MOST_PHASES; phase++)
        run->result.seconds[phase] = tm_allocate(c->repeat, sizeof(double));
}

void tm_run_close(tm_run *run) {
    for (int phase = 0; phase < TM_MOST_PHASES; phase++)
        free(run->result.seconds[phase]);
    json_decref(run->job.notes);
    json_decref(run->job.libraries);
}

void tm_conclude(tm_run *run, tm_status status, const char *format, ...) {
    if (run->result.status != TM_STATUS_PASS)
        return;
    run->result.status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(run->result.reason.text, sizeof run->result.reason.text, format, arguments);
    va_end(arguments);
}

/* --memory host for an engine that cannot take such arrays. Each travels once each way at most: A
 * around the first phase, and the others around the last. */
static void carry(tm_run *run, bool to_gpu) {
    for (int k = 0; k < run->problem.arrays; k++) {
        const tm_array *array = &run->array[k];
        bool is_result = array->spec.output_name && !(k == TM_A && run->job.only_solved);
        if (!array->carried || run->job.phase != (k == TM_A ? 0 : run->problem.phases - 1) ||
            !(to_gpu ? array->spec.input_name != NULL : is_result))
            continue;
        double started = MPI_Wtime();
        (to_gpu ? tm_array_send : tm_array_fetch)(array);
        run->copy_seconds += MPI_Wtime() - started;
        tm_note(&run->job, "copy_seconds", json_real(run->copy_seconds));
    }
}

bool tm_run_step(tm_run *run, const char *name, tm_step *step, double *seconds) {
    tm_job *job = &run->job;
    if (!step && !seconds && !job->on_gpu)
        return true;
    const char *stage = tm_watch_phase(name);
    if (seconds)
        tm_barrier(job->comm);
    double started = MPI_Wtime();
    if (seconds)
        carry(run, true);
    tm_outcome outcome = step ? step(job) : TM_DONE;
    tm_message device_failure;
    if (job->on_gpu && !tm_gpu_finish(&device_failure) && outcome == TM_DONE)
        outcome = tm_give_up(job, TM_ERROR, "%s", device_failure.text);
    if (seconds)
        carry(run, false);
    double ended = MPI_Wtime();
    if (seconds && job->tracer)
        tm_timeline_add(NULL, name, TM_HARNESS_LANE, started, ended);

    tm_roll_call(run->team);
    double worst[] = {ended - started, outcome};
    tm_allreduce(job->comm, worst, TM_COUNT(worst), MPI_DOUBLE, MPI_MAX);
    tm_watch_phase(seconds ? "check" : stage);
    if (seconds)
        *seconds = worst[0];
    if (worst[1] == TM_DONE)
        return true;
    tm_message why = job->why;
    if (outcome == TM_ERROR)
        tm_refuse(&why, "rank %d, %s: %s", run->machine->rank, name, job->why.text);
    tm_all_content(job->comm, outcome != worst[1], &why);
    tm_conclude(run, worst[1] == TM_ERROR ? TM_STATUS_ERROR : TM_STATUS_SKIP, "%s", why.text);
    return false;
}

void tm_apply_expectation(tm_run *run) {
    tm_result *result = &run->result;
    const char *expect = run->c->expect;
    if (expect && result->status == TM_STATUS_PASS)
        tm_conclude(run, TM_STATUS_FAIL, "expected a breakdown, and there was none");
    if (expect && result->status == TM_STATUS_BREAKDOWN) {
        result->status = TM_STATUS_PASS;
        tm_refuse(&result->reason, "broke down as expected, with info %" PRId64, result->info);
        if (strchr(expect, ':') && strtoll(strchr(expect, ':') + 1, NULL, 10) != result->info)
            tm_conclude(run, TM_STATUS_FAIL, "expected %s, and info is %" PRId64, expect,
                        result->info);
    }
    if (!expect && result->status == TM_STATUS_PASS && tm_is(run->c->check, "none"))
        result->status = TM_STATUS_UNCHECKED;
}
