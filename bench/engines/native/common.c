#include "bench/engines/native/common.h"

#include "kernels/dist/mpi_wait.h"

#include <stdlib.h>

/* Contexts last for the launch, as an application's would: making one can take seconds. */
typedef struct kept_context {
    MPI_Comm comm;
    tilemark_setup setup;
    tilemark_context *context;
    tm_message why_not_nccl;
    struct kept_context *next;
} kept_context;

static kept_context *kept;

/* Over the phases of the current repetition so far. */
static struct {
    int64_t bytes_sent, messages_sent, fallbacks, workspace_bytes;
    bool redistributed;
} tally;

static bool same_setup(const tilemark_setup *a, const tilemark_setup *b) {
    return a->grid_rows == b->grid_rows && a->row_major == b->row_major && a->device == b->device &&
           a->transport == b->transport;
}

static tm_outcome use(tm_job *job, const kept_context *k) {
    job->state = k->context;
    if (k->why_not_nccl.text[0])
        tm_note(job, "transport_fell_back", json_string(k->why_not_nccl.text));
    return TM_DONE;
}

static tm_outcome find_context(tm_job *job) {
    const tm_case *c = job->c;
    tilemark_setup setup = {
        .grid_rows = (int)c->p,
        .grid_cols = (int)c->q,
        .row_major = tm_is(c->order, "row"),
        .device = job->on_gpu ? TILEMARK_GPU : TILEMARK_CPU,
        .gpu = job->gpu,
        .transport = tm_is(c->comm, "nccl")  ? TILEMARK_COMM_NCCL
                     : tm_is(c->comm, "mpi") ? TILEMARK_COMM_MPI
                                             : TILEMARK_COMM_AUTO,
    };
    for (const kept_context *k = kept; k; k = k->next)
        if (k->comm == job->comm && same_setup(&k->setup, &setup))
            return use(job, k);
    tilemark_context *context = NULL;
    kept_context *added =
        tilemark_create(job->comm, &setup, &context) == TILEMARK_OK ? malloc(sizeof *added) : NULL;
    if (!added) {
        tm_refuse(&job->why, "%s", tilemark_message(context));
        tilemark_destroy(context);
        return TM_ERROR;
    }
    *added = (kept_context){job->comm, setup, context, .next = kept};
    tm_refuse(&added->why_not_nccl, "%s", tilemark_message(context));
    kept = added;
    return use(job, added);
}

static void configure(tm_job *job, bool dry_run) {
    const char *tile = job->c->work_tile;
    tilemark_settings settings = {
        .work_tile = tm_is(tile, "same")   ? TILEMARK_TILE_SAME
                     : tm_is(tile, "auto") ? TILEMARK_TILE_AUTO
                                           : strtoll(tile, NULL, 10),
        .dry_run = dry_run,
        .tracer = job->tracer,
        .tracer_user = job->tracer_user,
    };
    tilemark_configure(job->state, &settings);
}

tm_outcome tm_native_plan(tm_job *job, tm_step *const *phases, int count) {
    tm_outcome outcome = find_context(job);
    if (outcome != TM_DONE)
        return outcome;
    configure(job, true);
    for (int k = 0; k < count && outcome == TM_DONE; k++) {
        outcome = phases[k](job);
        tilemark_report report = tilemark_last_report(job->state);
        job->workspace_bytes = tm_max(job->workspace_bytes, report.workspace_bytes);
        if (k == 0) {
            tm_note(job, "work_tile", json_integer(report.work_tile));
            tm_note(job, "transport", json_string(report.transport));
        }
    }
    configure(job, false);
    int64_t most = job->workspace_bytes;
    tm_allreduce(job->comm, &most, 1, MPI_INT64_T, MPI_MAX);
    tm_note(job, "workspace_bytes", json_integer(most));
    return outcome;
}

tm_outcome tm_native_outcome(tm_job *job, tilemark_status status) {
    if (status == TILEMARK_OK)
        return TM_DONE;
    return tm_give_up(job, status == TILEMARK_OUT_OF_MEMORY ? TM_SKIPPED : TM_ERROR, "%s",
                      tilemark_message(job->state));
}

tm_outcome tm_native_collect(tm_job *job) {
    tilemark_report report = tilemark_last_report(job->state);
    if (job->phase == 0)
        memset(&tally, 0, sizeof tally);
    tally.bytes_sent += report.bytes_sent;
    tally.messages_sent += report.messages_sent;
    tally.fallbacks += report.fallbacks;
    tally.redistributed |= report.redistributed;
    /* A plan also counts the fallback of a mixed solve, which may not have been needed. */
    tally.workspace_bytes = tm_max(tally.workspace_bytes, report.workspace_bytes);
    int64_t most[] = {tally.bytes_sent, tally.messages_sent, tally.fallbacks,
                      tally.workspace_bytes};
    tm_allreduce(job->comm, most, TM_COUNT(most), MPI_INT64_T, MPI_MAX);
    tm_note(job, "bytes_sent", json_integer(most[0]));
    tm_note(job, "messages_sent", json_integer(most[1]));
    tm_note(job, "fallbacks", json_integer(most[2]));
    tm_note(job, "workspace_bytes", json_integer(most[3]));
    tm_note(job, "redistributed", json_boolean(tally.redistributed));
    return TM_DONE;
}

void tm_native_release(tm_job *job) {
    if (job->state)
        tilemark_release_workspace(job->state);
}

void tm_native_unload(void) {
    while (kept) {
        kept_context *first = kept;
        kept = first->next;
        tilemark_destroy(first->context);
        free(first);
    }
}
