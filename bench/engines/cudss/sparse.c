/* cuDSS as a general LU. It pivots only within supernodes and replaces small pivots, so hard
 * matrices need its matching, with scaling, and its refinement. */
#include "bench/engines/sparse_gpu/shared.h"
#include "kernels/cuda/solver.h"

#include <cudss.h>
#include <math.h>
#include <stdlib.h>

#if CUDSS_VERSION_MAJOR != 1
#error "The cudss engine needs cuDSS 1.x: run make vendor, or point CUDSS_HOME at such a release"
#endif

enum { MOST_REFINEMENT_STEPS = 10, MEMORY_ESTIMATES = 16, LASTING_DEVICE_BYTES = 0 };

static struct {
    cudssHandle_t handle;
    cudssConfig_t config;
    cudssData_t data;
    cudssMatrix_t a, b, x;
    tm_gpu_system on_gpu;
    bool refinement_fell_short;
} s;

#define CUDSS(job, call) succeeded(job, call, #call)

static bool succeeded(tm_job *job, cudssStatus_t status, const char *call) {
    return status == CUDSS_STATUS_SUCCESS ||
           tm_chain_stop(job, status == CUDSS_STATUS_ALLOC_FAILED, call, (int)status);
}

#define SET(job, name, value) CUDSS(job, cudssConfigSet(s.config, name, &(value), sizeof(value)))
#define GET(job, name, value)                                                                      \
    CUDSS(job, cudssDataGet(s.handle, s.data, name, &(value), sizeof(value), &(size_t){0}))

static tm_outcome plan(tm_job *job) {
    int version[3] = {0};
    cudssGetProperty(MAJOR_VERSION, &version[0]);
    cudssGetProperty(MINOR_VERSION, &version[1]);
    cudssGetProperty(PATCH_LEVEL, &version[2]);
    tm_note_library(job, "cudss", version[0], version[1], version[2]);
    return TM_DONE;
}

static bool configure(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    int steps = MOST_REFINEMENT_STEPS;
    /* Of norm(r) / norm(b), which is never less than the error that is checked. */
    double tolerance = 5 * sqrt(a->n) * tm_unit_roundoff(a->type);
    /* cuDSS finds this beside itself. Without it, the ordering runs on one core. */
    bool threads =
        cudssSetThreadingLayer(s.handle, "libcudss_mtlayer_gomp.so.1") == CUDSS_STATUS_SUCCESS;
    tm_note(job, "settings",
            json_pack("{ss ss ss si sf sb}", "matrix_type", "general", "ordering",
                      "nested dissection", "matching", "largest diagonal product, with scaling",
                      "most_refinement_steps", steps, "refinement_tolerance", tolerance,
                      "host_threads", threads));
    return CUDSS(job, cudssConfigCreate(&s.config)) && SET(job, CUDSS_CONFIG_IR_N_STEPS, steps) &&
           SET(job, CUDSS_CONFIG_IR_TOL, tolerance);
}

static bool describe_system(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    const tm_compressed *rows = &s.on_gpu.a;
    cudaDataType_t type = tm_cuda_type(a->type);
    return CUDSS(job,
                 cudssMatrixCreateCsr(&s.a, a->n, a->n, a->entries, rows->start, NULL, rows->index,
                                      rows->values, CUDA_R_32I, CUDA_R_32I, type,
                                      CUDSS_MTYPE_GENERAL, CUDSS_MVIEW_FULL, CUDSS_BASE_ZERO)) &&
           CUDSS(job, cudssMatrixCreateDn(&s.b, a->n, a->nrhs, a->n, s.on_gpu.b, type,
                                          CUDSS_LAYOUT_COL_MAJOR)) &&
           CUDSS(job, cudssMatrixCreateDn(&s.x, a->n, a->nrhs, a->n, s.on_gpu.x, type,
                                          CUDSS_LAYOUT_COL_MAJOR));
}

static void drop_factors(void) {
    if (s.data)
        cudssDataDestroy(s.handle, s.data);
    s.data = NULL;
}

static bool start_afresh(tm_job *job, cudssMatchingAlg_t matching) {
    drop_factors();
    return SET(job, CUDSS_CONFIG_MATCHING_ALG, matching) &&
           CUDSS(job, cudssDataCreate(s.handle, &s.data));
}

static tm_outcome prepare(tm_job *job) {
    bool ready = s.handle || (CUDSS(job, cudssCreate(&s.handle)) && configure(job) &&
                              tm_gpu_system_allocate(job, &s.on_gpu) && describe_system(job));
    return tm_chain_outcome(ready && start_afresh(job, CUDSS_MATCHING_ALG_MAX_DIAG_PRODUCT));
}

/* The residual judges a refinement that fell short. */
static bool execute(tm_job *job, cudssPhase_t phase) {
    cudssStatus_t status = cudssExecute(s.handle, phase, s.config, s.data, s.a, s.x, s.b);
    s.refinement_fell_short = status == CUDSS_STATUS_IR_FAILED;
    return s.refinement_fell_short || succeeded(job, status, "cudssExecute");
}

/* The matching reads the values, and fails if it finds no diagonal without zeros. The checks then
 * show whether the matrix is singular. */
static tm_outcome analyze(tm_job *job) {
    if (!tm_send_pattern(job, &s.on_gpu) || !tm_send_values(job, &s.on_gpu))
        return tm_chain_outcome(false);
    tm_outcome outcome = tm_chain_outcome(execute(job, CUDSS_PHASE_ANALYSIS));
    if (outcome != TM_ERROR)
        return outcome;
    tm_note(job, "matching_failed", json_string(job->why.text));
    return tm_chain_outcome(start_afresh(job, CUDSS_MATCHING_ALG_NONE) &&
                            execute(job, CUDSS_PHASE_ANALYSIS));
}

static tm_outcome factor(tm_job *job) {
    return tm_chain_outcome(execute(job, CUDSS_PHASE_FACTORIZATION));
}

static tm_outcome solve(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    return tm_chain_outcome(tm_copy(job, s.on_gpu.b, a->b, tm_bytes_of_vectors(a)) &&
                            execute(job, CUDSS_PHASE_SOLVE) &&
                            tm_copy(job, a->x, s.on_gpu.x, tm_bytes_of_vectors(a)));
}

static tm_outcome refactor(tm_job *job) {
    return tm_chain_outcome(tm_send_values(job, &s.on_gpu) &&
                            execute(job, CUDSS_PHASE_REFACTORIZATION));
}

static bool collect_factors(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    int64_t estimates[MEMORY_ESTIMATES] = {0};
    int info = 0, replaced = 0;
    if (!GET(job, CUDSS_DATA_INFO, info))
        return false;
    job->info = llabs(info);
    if (info != 0 || !GET(job, CUDSS_DATA_NPIVOTS, replaced) ||
        !GET(job, CUDSS_DATA_LU_NNZ, a->report->entries) ||
        !GET(job, CUDSS_DATA_MEMORY_ESTIMATES, estimates))
        return false;
    a->report->bytes = estimates[LASTING_DEVICE_BYTES];
    tm_note_most(job, "replaced_pivots", replaced);
    return true;
}

static bool collect_solve(tm_job *job) {
    int steps = 0;
    if (!GET(job, CUDSS_DATA_IR_N_STEPS, steps))
        return false;
    tm_note_most(job, "refinement_steps", steps);
    if (s.refinement_fell_short)
        tm_note(job, "refinement_fell_short", json_true());
    return true;
}

static tm_outcome collect(tm_job *job) {
    return tm_chain_outcome(job->phase == TM_ANALYZE ||
                            (job->phase == TM_SOLVE ? collect_solve(job) : collect_factors(job)));
}

static void release(tm_job *job) {
    (void)job;
    drop_factors();
    cudssMatrix_t matrices[] = {s.a, s.b, s.x};
    for (int k = 0; k < TM_COUNT(matrices); k++)
        if (matrices[k])
            cudssMatrixDestroy(matrices[k]);
    if (s.config)
        cudssConfigDestroy(s.config);
    if (s.handle)
        cudssDestroy(s.handle);
    tm_gpu_system_free(&s.on_gpu);
    memset(&s, 0, sizeof s);
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "NVIDIA's cuDSS, on one GPU",
    .runs_on_gpu = true,
    .one_rank = true,
    .plan = plan,
    .prepare = prepare,
    .phase = {analyze, factor, solve, refactor},
    .collect = collect,
    .release = release,
};
