#include "bench/engines/scalapack/common.h"

#include <limits.h>

TM_SCALAPACK_DECLARE(geqrf, geqrf, const int *m, const int *n, TM_OPERAND_TYPES, void *tau,
                     void *work, const int *lwork, int *info);
TM_SCALAPACK_DECLARE(ormqr, unmqr, const char *side, const char *trans, const int *m, const int *n,
                     const int *k, TM_OPERAND_TYPES, void *tau, TM_OPERAND_TYPES, void *work,
                     const int *lwork, int *info, size_t, size_t);

typedef union {
    float single[2];
    double wide[2];
} scalar;

/* The workspace holds ScaLAPACK's tau, an entry for each local column, and then its work array. */
static int64_t tau_bytes(const tm_job *job) {
    return tm_local_size(tm_cyclic_of(job).cols) * tm_type_size(job->c->element);
}

static void *work_array(const tm_job *job) {
    return (char *)tm_scalapack_of(job)->work + tau_bytes(job);
}

static int work_entries(const tm_job *job) {
    return (int)((job->workspace_bytes - tau_bytes(job)) / tm_type_size(job->c->element));
}

static void geqrf(tm_job *job, void *work, int entries) {
    tm_scalapack *s = job->state;
    TM_SCALAPACK(job, geqrf, geqrf)
    (&s->m, &s->n, TM_OPERAND(job, TM_A), s->work, work, &entries, &s->info);
}

/* B = Q' B */
static void ormqr(tm_job *job, void *work, int entries) {
    tm_scalapack *s = job->state;
    TM_SCALAPACK(job, ormqr, unmqr)
    ("L", tm_is_complex(job->c->element) ? "C" : "T", &s->m, &s->nrhs, &s->n, TM_OPERAND(job, TM_A),
     s->work, TM_OPERAND(job, TM_B), work, &entries, &s->info, 1, 1);
}

static int64_t query(tm_job *job, void (*routine)(tm_job *, void *, int)) {
    scalar answer = {0};
    routine(job, &answer, -1);
    /* A float may have rounded it down. */
    return (int64_t)(tm_is_single(job->c->element) ? answer.single[0] * (1 + 0x1p-23)
                                                   : answer.wide[0]);
}

static tm_outcome plan(tm_job *job) {
    const tm_case *c = job->c;
    /* The queries count in 32 bits, and this bounds what they add up. */
    double longest = (double)c->m / (double)c->p + (double)tm_max(c->n, c->nrhs) / (double)c->q;
    if ((double)c->nb * (longest + 2.0 * (double)(c->mb + c->nb + c->nb_b)) > INT_MAX)
        return tm_give_up(job, TM_SKIPPED, "the workspace is beyond ScaLAPACK's 32-bit indices");
    tm_outcome outcome = tm_scalapack_open(job);
    if (outcome != TM_DONE)
        return outcome;
    int64_t entries = query(job, geqrf);
    if (c->nrhs > 0)
        entries = tm_max(entries, query(job, ormqr));
    job->workspace_bytes = tau_bytes(job) + entries * tm_type_size(c->element);
    return TM_DONE;
}

static tm_outcome factor(tm_job *job) {
    geqrf(job, work_array(job), work_entries(job));
    return TM_DONE;
}

/* As p?gels does. */
static tm_outcome solve(tm_job *job) {
    tm_scalapack *s = job->state;
    ormqr(job, work_array(job), work_entries(job));
    TM_SCALAPACK(job, trsm, trsm)
    ("L", "U", "N", "N", &s->n, &s->nrhs, tm_one(job->c->element), TM_OPERAND(job, TM_A),
     TM_OPERAND(job, TM_B));
    return TM_DONE;
}

static bool is_zero(tilemark_type type, const void *entry) {
    scalar value = {0};
    memcpy(&value, entry, tm_type_size(type));
    return tm_is_single(type) ? value.single[0] == 0 && value.single[1] == 0
                              : value.wide[0] == 0 && value.wide[1] == 0;
}

/* p?trsm does not look for a zero on R's diagonal, which LAPACK reports as the info. */
static int first_zero_of_r(const tm_job *job) {
    const tm_argument *a = &job->array[TM_A];
    int first = 0;
    for (int k = 0; k < a->cols && first == 0; k++) {
        tm_place place = tm_place_on_diagonal(job, k);
        int64_t offset = (place.row + place.col * a->ld) * tm_type_size(a->matrix.type);
        if (place.mine && is_zero(a->matrix.type, (const char *)a->matrix.data + offset))
            first = k + 1;
    }
    return (int)tm_first_info(job, first);
}

static tm_outcome collect(tm_job *job) {
    tm_scalapack *s = job->state;
    if (job->phase == 0)
        tm_gather_tau(job, s->work);
    else if (s->info == 0)
        s->info = first_zero_of_r(job);
    return tm_scalapack_collect(job);
}

const tm_engine tilemark_engine = {
    TM_SCALAPACK_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
