/* UMFPACK has no refactorization, so each step chooses new pivots. */
#include "bench/engines/umfpack/common.h"

static tm_umfpack *u;

static tm_outcome plan(tm_job *job) {
    u = tm_umfpack_open(job);
    u->control[UMFPACK_ORDERING] = UMFPACK_ORDERING_CHOLMOD;
    tm_note(job, "settings",
            json_pack("{ss ss sf si}", "ordering", "amd or colamd, then metis if the fill is high",
                      "row_scaling", "sum", "pivot_tolerance", u->control[UMFPACK_PIVOT_TOLERANCE],
                      "most_refinement_steps", (int)u->control[UMFPACK_IRSTEP]));
    return tm_is_single(job->c->element) ? tm_give_up(job, TM_SKIPPED, "UMFPACK has only d and z")
                                         : TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    const double *values = a->by_column.values;
    int64_t column_length = (int64_t)a->n * (tm_is_complex(a->type) ? 2 : 1);
    SuiteSparse_long status = UMFPACK_OK;
    for (int64_t j = 0; j < a->nrhs && status == UMFPACK_OK; j++) {
        const double *b = (const double *)a->b + j * column_length;
        double *x = (double *)a->x + j * column_length;
        status = tm_is_complex(a->type)
                     ? umfpack_zl_solve(UMFPACK_A, u->start, u->index, values, NULL, x, NULL, b,
                                        NULL, u->numeric, u->control, u->info)
                     : umfpack_dl_solve(UMFPACK_A, u->start, u->index, values, x, b, u->numeric,
                                        u->control, u->info);
    }
    return tm_umfpack_outcome(job, status);
}

static tm_outcome collect(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    if (job->phase == TM_FACTOR)
        *a->report = (tm_factor_report){
            .entries = (int64_t)(u->info[UMFPACK_LNZ] + u->info[UMFPACK_UNZ]) - a->n,
            .bytes = (int64_t)(u->info[UMFPACK_NUMERIC_SIZE] * u->info[UMFPACK_SIZE_OF_UNIT]),
        };
    if (job->phase == TM_SOLVE)
        tm_note_most(job, "refinement_steps", (int64_t)u->info[UMFPACK_IR_TAKEN]);
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "SuiteSparse's UMFPACK, on the cores of one rank",
    .runs_on_cpu = true,
    .one_rank = true,
    .plan = plan,
    .prepare = tm_umfpack_prepare,
    .phase = {tm_umfpack_analyze, tm_umfpack_factor, solve, tm_umfpack_factor},
    .collect = collect,
    .release = tm_umfpack_release,
};
