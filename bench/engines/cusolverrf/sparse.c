/* cusolverRf, which can only refactor. UMFPACK orders the matrix and finds the pivots with a first
 * LU on the host; every solve and refactorization then runs on the GPU. */
#define DISABLE_CUSOLVER_DEPRECATED
#include "bench/engines/cusolver/terms.h"
#include "bench/engines/cusolverrf/pattern.h"
#include "bench/engines/sparse_gpu/shared.h"
#include "bench/engines/umfpack/common.h"

#include <cusolverRf.h>
#include <stdlib.h>

/* A step with these is up to six times faster than with the defaults. */
static const cusolverRfFactorization_t refactor_algorithm = CUSOLVERRF_FACTORIZATION_ALG1;
static const cusolverRfTriangularSolve_t solve_algorithm = CUSOLVERRF_TRIANGULAR_SOLVE_ALG2;

static tm_umfpack *host;

static struct {
    cusolverRfHandle_t rf; /* lasts from one analysis to the next */
    tm_gpu_system on_gpu;  /* its b is workspace */
    int32_t *p, *q, *gpu_p, *gpu_q;
} s;

#define CUSOLVER(job, call) succeeded(job, call, #call)

static bool succeeded(tm_job *job, cusolverStatus_t status, const char *call) {
    if (status == CUSOLVER_STATUS_ZERO_PIVOT) { /* it does not say which */
        job->info = job->c->n;
        return false;
    }
    return tm_chain_step(tm_cusolver_outcome(job, status, call));
}

static bool was_allocated(tm_job *job, bool allocated) {
    return allocated || tm_chain_stop(job, true, "the host", 0);
}

/* Nested dissection of A + A' gives the GPU many rows to work on at once. A singleton is a pivot
 * that no threshold has tested, and later values may make it a bad one. */
static void choose_host_settings(double *control) {
    control[UMFPACK_STRATEGY] = UMFPACK_STRATEGY_SYMMETRIC;
    control[UMFPACK_ORDERING] = UMFPACK_ORDERING_METIS;
    control[UMFPACK_SINGLETONS] = false;
    control[UMFPACK_SCALE] = UMFPACK_SCALE_MAX;
    control[UMFPACK_PIVOT_TOLERANCE] = control[UMFPACK_SYM_PIVOT_TOLERANCE] = TM_PIVOT_THRESHOLD;
    control[UMFPACK_BLOCK_SIZE] = 128; /* so that threads gain on a large front */
}

static tm_outcome plan(tm_job *job) {
    tm_note_cusolver(job);
    host = tm_umfpack_open(job);
    choose_host_settings(host->control);
    tm_note(job, "settings",
            json_pack("{ss ss sf sb sb si si}", "first_lu", "umfpack", "ordering",
                      "nested dissection", "pivot_tolerance", TM_PIVOT_THRESHOLD, "fast_reset",
                      true, "pivot_boost", false, "refactor_algorithm", refactor_algorithm,
                      "solve_algorithm", solve_algorithm));
    return job->c->element == TILEMARK_D ? TM_DONE
                                         : tm_give_up(job, TM_SKIPPED, "cusolverRf has only d");
}

static void drop_factors(void) {
    if (s.rf)
        cusolverRfDestroy(s.rf);
    s.rf = NULL;
}

static bool open_case(tm_job *job) {
    size_t bytes = job->c->n * sizeof *s.p;
    s.p = malloc(bytes);
    s.q = malloc(bytes);
    return was_allocated(job, s.p && s.q) && tm_gpu_system_allocate(job, &s.on_gpu) &&
           tm_cuda(job, cudaMalloc((void **)&s.gpu_p, bytes)) &&
           tm_cuda(job, cudaMalloc((void **)&s.gpu_q, bytes));
}

static tm_outcome prepare(tm_job *job) {
    drop_factors();
    return tm_chain_outcome(
        tm_chain_step(tm_umfpack_prepare(job)) && (s.p || open_case(job)) &&
        CUSOLVER(job, cusolverRfCreate(&s.rf)) &&
        CUSOLVER(job, cusolverRfSetAlgs(s.rf, refactor_algorithm, solve_algorithm)) &&
        CUSOLVER(job, cusolverRfSetMatrixFormat(s.rf, CUSOLVERRF_MATRIX_FORMAT_CSR,
                                                CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L)) &&
        CUSOLVER(job,
                 cusolverRfSetResetValuesFastMode(s.rf, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON)));
}

static tm_outcome analyze(tm_job *job) {
    return tm_chain_outcome(tm_chain_step(tm_umfpack_analyze(job)) &&
                            tm_send_pattern(job, &s.on_gpu));
}

/* They are all that is kept of the first LU. */
static bool take_pivots(tm_job *job) {
    int64_t n = job->c->n;
    SuiteSparse_long *wide = calloc(2 * n, sizeof *wide);
    SuiteSparse_long status =
        wide ? umfpack_dl_get_numeric(NULL, NULL, NULL, NULL, NULL, NULL, wide, wide + n, NULL,
                                      NULL, NULL, host->numeric)
             : UMFPACK_ERROR_out_of_memory;
    for (int64_t k = 0; wide && k < n; k++) {
        s.p[k] = (int32_t)wide[k];
        s.q[k] = (int32_t)wide[n + k];
    }
    free(wide);
    umfpack_dl_free_numeric(&host->numeric);
    return tm_chain_step(tm_umfpack_outcome(job, status)) &&
           tm_copy(job, s.gpu_p, s.p, n * sizeof *s.p) &&
           tm_copy(job, s.gpu_q, s.q, n * sizeof *s.q);
}

/* The first pass on the GPU replaces the factors' values, so any will do. */
static bool hand_over(tm_job *job, const tm_lu_pattern *f) {
    const tm_sparse_system *a = job->problem;
    int32_t in_l = f->l.start[a->n], in_u = f->u.start[a->n];
    a->report->entries = (int64_t)in_l + in_u;
    a->report->bytes = a->report->entries * (int64_t)(sizeof(double) + sizeof(int32_t));
    int64_t most = tm_max(in_l, in_u);
    double *ones = malloc(most * sizeof *ones);
    for (int64_t k = 0; ones && k < most; k++)
        ones[k] = 1;
    bool done =
        was_allocated(job, ones) &&
        CUSOLVER(job, cusolverRfSetupHost(a->n, a->entries, a->by_row.start, a->by_row.index,
                                          a->by_row.values, in_l, f->l.start, f->l.index, ones,
                                          in_u, f->u.start, f->u.index, ones, s.p, s.q, s.rf));
    free(ones);
    return done;
}

/* UMFPACK's own factors lack the entries that are zero now, which later values may fill. */
static bool set_up(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    tm_lu_pattern pattern;
    bool done =
        tm_lu_pattern_find(a->n, a->by_column, s.p, s.q, &pattern)
            ? hand_over(job, &pattern)
            : tm_chain_step(tm_give_up(
                  job, TM_SKIPPED, "the factors are too large for cusolverRf or for the memory"));
    tm_lu_pattern_free(&pattern);
    return done && CUSOLVER(job, cusolverRfAnalyze(s.rf));
}

static bool refactor_on_gpu(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    const tm_compressed *rows = &s.on_gpu.a;
    return tm_send_values(job, &s.on_gpu) &&
           CUSOLVER(job, cusolverRfResetValues(a->n, a->entries, rows->start, rows->index,
                                               rows->values, s.gpu_p, s.gpu_q, s.rf)) &&
           CUSOLVER(job, cusolverRfRefactor(s.rf));
}

/* cusolverRf solves only after a refactorization of its own. */
static tm_outcome factor(tm_job *job) {
    return tm_chain_outcome(tm_chain_step(tm_umfpack_factor(job)) && job->info == 0 &&
                            take_pivots(job) && set_up(job) && refactor_on_gpu(job));
}

/* This algorithm's refactorization does not report a zero pivot; the solve after it fails instead.
 * A fault of the GPU still shows, when the harness waits for it. */
static bool solve_column(tm_job *job, double *x) {
    const tm_sparse_system *a = job->problem;
    cusolverStatus_t status = cusolverRfSolve(s.rf, s.gpu_p, s.gpu_q, 1, s.on_gpu.b, a->n, x, a->n);
    if (status == CUSOLVER_STATUS_EXECUTION_FAILED)
        status = CUSOLVER_STATUS_ZERO_PIVOT;
    return succeeded(job, status, "cusolverRfSolve");
}

static tm_outcome solve(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    bool going = tm_copy(job, s.on_gpu.x, a->b, tm_bytes_of_vectors(a));
    for (int64_t j = 0; j < a->nrhs && going; j++)
        going = solve_column(job, (double *)s.on_gpu.x + j * a->n);
    return tm_chain_outcome(going && tm_copy(job, a->x, s.on_gpu.x, tm_bytes_of_vectors(a)));
}

static tm_outcome refactor(tm_job *job) {
    return tm_chain_outcome(refactor_on_gpu(job));
}

static void release(tm_job *job) {
    drop_factors();
    tm_umfpack_release(job);
    free(s.p);
    free(s.q);
    tm_gpu_system_free(&s.on_gpu);
    cudaFree(s.gpu_p);
    cudaFree(s.gpu_q);
    memset(&s, 0, sizeof s);
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "NVIDIA's deprecated cusolverRf, on one GPU after a first LU on the host",
    .runs_on_gpu = true,
    .one_rank = true,
    .plan = plan,
    .prepare = prepare,
    .phase = {analyze, factor, solve, refactor},
    .release = release,
};
