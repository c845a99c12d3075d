#include "bench/eig/arrays.h"
#include "bench/engines/native/common.h"
#include "bench/harness/stages.h"
#include "kernels/dist/mpi_wait.h"

static const char *const stage_names[TILEMARK_STAGES] = {
    [TILEMARK_STAGE_PREPARE] = "prepare",         [TILEMARK_STAGE_BAND] = "band",
    [TILEMARK_STAGE_TRIDIAGONAL] = "tridiagonal", [TILEMARK_STAGE_SOLVE] = "solve",
    [TILEMARK_STAGE_TO_BAND] = "to_band",         [TILEMARK_STAGE_TO_DENSE] = "to_dense",
    [TILEMARK_STAGE_FINISH] = "finish",
};

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    const tilemark_matrix *a = &job->array[TM_A].matrix;
    const tilemark_matrix *z = c->nev > 0 ? &job->array[TM_Z].matrix : NULL;
    void *w = job->array[TM_W].first;
    return tm_native_outcome(
        job, c->generalized
                 ? tilemark_sygvd(job->state, c->uplo[0], c->n, c->nev, a, &job->array[TM_B].matrix,
                                  w, z, &job->info)
                 : tilemark_syevd(job->state, c->uplo[0], c->n, c->nev, a, w, z, &job->info));
}

static tm_outcome plan(tm_job *job) {
    return tm_native_plan(job, (tm_step *[]){solve}, 1);
}

/* The stages are those of the rank that took longest, as the total is. */
static tm_outcome collect(tm_job *job) {
    tilemark_report report = tilemark_last_report(job->state);
    struct {
        double seconds;
        int rank;
    } slowest = {0};
    MPI_Comm_rank(job->comm, &slowest.rank);
    for (int stage = 0; stage < TILEMARK_STAGES; stage++)
        slowest.seconds += report.stage_seconds[stage];
    tm_allreduce(job->comm, &slowest, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
    tm_bcast(job->comm, slowest.rank, report.stage_seconds, sizeof report.stage_seconds);
    for (int stage = 0; stage < TILEMARK_STAGES; stage++)
        tm_note_stage(job, stage_names[stage], report.stage_seconds[stage]);
    if (report.handed_to)
        tm_note(job, "handed_to", json_string(report.handed_to));
    return tm_native_collect(job);
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "Tilemark's own solver, on any grid of CPUs or GPUs",
    .runs_on_cpu = true,
    .runs_on_gpu = true,
    .ours = true,
    .plan = plan,
    .phase = {solve},
    .collect = collect,
    .release = tm_native_release,
    .unload = tm_native_unload,
};
