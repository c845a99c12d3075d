/* cuSOLVER's iterative refinement solver, which factors a copy of A and writes X apart from B. */
#include "bench/engines/cusolver/common.h"
#include "bench/harness/stages.h"

#include <limits.h>

/* From this size on, half precision gains more in the factorization than its steps cost. */
enum { HALF_FROM = 12000, COMPLEX_HALF_FROM = 9000 };

static cusolverDnIRSParams_t settings;
static cusolverDnIRSInfos_t details;
static int steps;

/* X lies ahead of the workspace. */
static size_t x_bytes(const tm_case *c) {
    return (size_t)tm_round_up(c->n * c->nrhs * tm_type_size(c->element), TM_WORK_ALIGNMENT);
}

/* One of these is good for only one solve. */
static tm_outcome renew_details(tm_job *job) {
    if (details)
        cusolverDnIRSInfosDestroy(details);
    details = NULL;
    return TM_CUSOLVER(job, cusolverDnIRSInfosCreate(&details));
}

static tm_outcome choose_settings(tm_job *job) {
    static const cusolverPrecType_t precisions[2][3] = {
        {CUSOLVER_R_16F, CUSOLVER_R_32F, CUSOLVER_R_64F},
        {CUSOLVER_C_16F, CUSOLVER_C_32F, CUSOLVER_C_64F}};
    const tm_case *c = job->c;
    const cusolverPrecType_t *of_field = precisions[tm_is_complex(c->element)];
    /* Its GMRES takes one right-hand side. */
    bool half = c->n >= (tm_is_complex(c->element) ? COMPLEX_HALF_FROM : HALF_FROM) && c->nrhs == 1;
    tm_note(job, "precision", json_string(half ? "half" : "single"));
    tm_note(job, "refinement", json_string(half ? "gmres" : "classical"));
    tm_outcome outcome = TM_CUSOLVER(job, cusolverDnIRSParamsCreate(&settings));
    if (outcome == TM_DONE)
        outcome = renew_details(job);
    if (outcome == TM_DONE)
        outcome = TM_CUSOLVER(
            job, cusolverDnIRSParamsSetSolverPrecisions(settings, of_field[2], of_field[!half]));
    if (outcome != TM_DONE)
        return outcome;
    return TM_CUSOLVER(
        job, cusolverDnIRSParamsSetRefinementSolver(
                 settings, half ? CUSOLVER_IRS_REFINE_GMRES : CUSOLVER_IRS_REFINE_CLASSICAL));
}

static tm_outcome plan(tm_job *job) {
    const tm_case *c = job->c;
    if (tm_is_single(c->element))
        return tm_give_up(job, TM_SKIPPED, "it refines to double precision: d or z");
    if (c->n == 0 || c->nrhs == 0 || !tm_is(c->trans, "N"))
        return tm_give_up(job, TM_SKIPPED, "it solves A X = B alone, for a square A and some B");
    if (job->array[TM_A].ld * c->n > INT_MAX)
        return tm_give_up(job, TM_SKIPPED, "its sizes are 32-bit, and A has more entries");
    tm_outcome outcome = tm_cusolver_open(job);
    if (outcome == TM_DONE)
        outcome = choose_settings(job);
    if (outcome != TM_DONE)
        return outcome;
    tm_cusolver *s = job->state;
    outcome = TM_CUSOLVER(job, cusolverDnIRSXgesv_bufferSize(s->handle, settings, (int)c->n,
                                                             (int)c->nrhs, &s->device_bytes));
    s->device_bytes += x_bytes(c);
    job->workspace_bytes = (int64_t)s->device_bytes;
    job->only_solved = true; /* it gives no pivots, even when it falls back */
    return outcome;
}

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    const tm_cusolver *s = job->state;
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    size_t size = (size_t)tm_type_size(c->element);
    tm_outcome outcome = TM_CUSOLVER(
        job, cusolverDnIRSXgesv(s->handle, settings, details, (int)c->n, (int)c->nrhs, a->first,
                                (int)a->ld, b->first, (int)b->ld, s->device_work, (int)c->n,
                                (char *)s->device_work + x_bytes(c), s->device_bytes - x_bytes(c),
                                &steps, s->info));
    if (outcome != TM_DONE)
        return outcome;
    return TM_CUDA_CALL(job, cudaMemcpy2DAsync(b->first, b->ld * size, s->device_work, c->n * size,
                                               c->n * size, c->nrhs, cudaMemcpyDefault, NULL));
}

/* A negative count of steps says why it fell back. */
static tm_outcome collect(tm_job *job) {
    tm_note_stage(job, "solve", 0); /* the first stage gets all the time */
    tm_note(job, "steps", steps >= 0 ? json_integer(steps) : json_null());
    tm_note(job, "fell_back", steps >= 0 ? json_null() : json_sprintf("niters is %d", steps));
    tm_outcome outcome = tm_cusolver_collect(job);
    return outcome == TM_DONE ? renew_details(job) : outcome;
}

static void release(tm_job *job) {
    if (details)
        cusolverDnIRSInfosDestroy(details);
    if (settings)
        cusolverDnIRSParamsDestroy(settings);
    details = NULL;
    settings = NULL;
    tm_cusolver_release(job);
}

const tm_engine tilemark_engine = {
    TM_CUSOLVER_ENGINE, .summary = "cuSOLVER's own iterative refinement, on one GPU",
    .one_rank = true,   .one_call = true,
    .plan = plan,       .prepare = tm_cusolver_prepare,
    .phase = {solve},   .collect = collect,
    .release = release,
};
