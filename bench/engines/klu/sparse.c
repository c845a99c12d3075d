/* KLU with block triangular form, AMD or METIS, and row scaling. It has no refinement, so its
 * default pivot threshold of 0.001 would cost up to three digits on a matrix that is not a
 * circuit. */
#include "bench/sparse/system.h"

#include <cholmod.h>
#include <klu.h>
#include <limits.h>

enum { BY_AMD = 0, BY_OUR_FUNCTION = 3 };

/* CHOLMOD's rule for when METIS is worth its time: both of these are reached with AMD. */
static const double high_flops_per_entry = 500, high_fill = 5;

static struct {
    klu_common common;
    klu_symbolic *symbolic;
    klu_numeric *numeric;
} klu;

#define BY_TYPE(a, name, ...)                                                                      \
    (tm_is_complex((a)->type) ? klu_z_##name(__VA_ARGS__) : klu_##name(__VA_ARGS__))

static tm_outcome outcome_of(tm_job *job) {
    int status = klu.common.status;
    if (status == KLU_SINGULAR)
        job->info = tm_max(klu.common.singular_col + 1, 1);
    if (status == KLU_OUT_OF_MEMORY || status == KLU_TOO_LARGE)
        return tm_give_up(job, TM_SKIPPED, "the factors are too large for KLU or for the memory");
    return status >= KLU_OK ? TM_DONE : tm_give_up(job, TM_ERROR, "KLU gave status %d", status);
}

/* Orders one diagonal block B by nested dissection of B + B'. Returns the entries that L will have
 * if the pivots stay on the diagonal, or 0 on failure. */
static int order_by_metis(int n, int *start, int *index, int *order, klu_common *common) {
    (void)common;
    cholmod_common cholmod;
    cholmod_start(&cholmod);
    cholmod.print = 0;
    cholmod.supernodal = CHOLMOD_SIMPLICIAL;
    cholmod.nmethods = 1;
    cholmod.method[0].ordering = CHOLMOD_METIS;
    cholmod_sparse block = {.nrow = n,
                            .ncol = n,
                            .nzmax = start[n],
                            .p = start,
                            .i = index,
                            .itype = CHOLMOD_INT,
                            .xtype = CHOLMOD_PATTERN,
                            .packed = true};
    cholmod_sparse *transposed = cholmod_transpose(&block, 0, &cholmod);
    cholmod_sparse *sum = cholmod_add(&block, transposed, NULL, NULL, false, false, &cholmod);
    if (sum)
        sum->stype = 1;
    cholmod_factor *l = cholmod_analyze(sum, &cholmod);
    int entries = l && cholmod.lnz <= INT_MAX ? (int)cholmod.lnz : 0;
    if (l)
        memcpy(order, l->Perm, n * sizeof *order);
    cholmod_free_factor(&l, &cholmod);
    cholmod_free_sparse(&sum, &cholmod);
    cholmod_free_sparse(&transposed, &cholmod);
    cholmod_finish(&cholmod);
    return entries;
}

static tm_outcome plan(tm_job *job) {
    tm_note_library(job, "klu", KLU_MAIN_VERSION, KLU_SUB_VERSION, KLU_SUBSUB_VERSION);
    klu_defaults(&klu.common);
    klu.common.tol = TM_PIVOT_THRESHOLD;
    klu.common.user_order = order_by_metis;
    tm_note(job, "settings",
            json_pack("{ss sb ss sf}", "ordering", "amd, then metis if the fill is high", "btf",
                      klu.common.btf, "row_scaling", "max", "pivot_tolerance", klu.common.tol));
    return tm_is_single(job->c->element) ? tm_give_up(job, TM_SKIPPED, "KLU has only d and z")
                                         : TM_DONE;
}

static void drop_factors(const tm_sparse_system *a) {
    if (klu.numeric)
        BY_TYPE(a, free_numeric, &klu.numeric, &klu.common);
}

static void release(tm_job *job) {
    drop_factors(job->problem);
    klu_free_symbolic(&klu.symbolic, &klu.common);
}

static tm_outcome prepare(tm_job *job) {
    release(job);
    return TM_DONE;
}

static klu_symbolic *analysis(const tm_sparse_system *a, int ordering) {
    klu.common.ordering = ordering;
    return klu_analyze(a->n, a->by_column.start, a->by_column.index, &klu.common);
}

static bool has_high_fill(const klu_symbolic *symbolic) {
    double entries = symbolic->lnz + symbolic->unz;
    return symbolic->est_flops >= high_flops_per_entry * entries &&
           entries >= high_fill * symbolic->nz;
}

/* AMD's ordering stands if METIS fails, as it does in a CHOLMOD that was built without it. */
static tm_outcome analyze(tm_job *job) {
    klu.symbolic = analysis(job->problem, BY_AMD);
    if (!klu.symbolic || !has_high_fill(klu.symbolic))
        return outcome_of(job);
    klu_symbolic *other = analysis(job->problem, BY_OUR_FUNCTION);
    bool is_better = other && other->lnz > 0 && other->lnz < klu.symbolic->lnz;
    klu_free_symbolic(is_better ? &klu.symbolic : &other, &klu.common);
    if (is_better)
        klu.symbolic = other;
    return TM_DONE;
}

static tm_outcome factor(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    drop_factors(a);
    klu.numeric = BY_TYPE(a, factor, a->by_column.start, a->by_column.index, a->by_column.values,
                          klu.symbolic, &klu.common);
    return outcome_of(job);
}

static tm_outcome solve(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    memcpy(a->x, a->b, tm_bytes_of_vectors(a));
    BY_TYPE(a, solve, klu.symbolic, klu.numeric, a->n, a->nrhs, a->x, &klu.common);
    return outcome_of(job);
}

static tm_outcome refactor(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    BY_TYPE(a, refactor, a->by_column.start, a->by_column.index, a->by_column.values, klu.symbolic,
            klu.numeric, &klu.common);
    return outcome_of(job);
}

static tm_outcome collect(tm_job *job) {
    const tm_sparse_system *a = job->problem;
    if (job->phase == TM_ANALYZE)
        tm_note(job, "ordering", json_string(klu.symbolic->ordering == BY_AMD ? "amd" : "metis"));
    if (job->phase == TM_FACTOR)
        *a->report = (tm_factor_report){
            .entries = (int64_t)klu.numeric->lnz + klu.numeric->unz + klu.numeric->nzoff - a->n,
            .bytes = (int64_t)klu.common.memusage,
            .analysis_is_reused = true,
        };
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "SuiteSparse's KLU, on one core",
    .runs_on_cpu = true,
    .one_rank = true,
    .plan = plan,
    .prepare = prepare,
    .phase = {analyze, factor, solve, refactor},
    .collect = collect,
    .release = release,
};
