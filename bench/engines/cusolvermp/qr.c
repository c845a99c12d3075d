/* cuSOLVERMp's gels keeps tau to itself, and its header has no triangular solve. So least squares
 * is ormqr, and then getrs without pivots on a copy of R, whose L is the identity. */
#include "bench/engines/cusolver/diagonal.h"
#include "bench/engines/cusolvermp/common.h"

enum { R = TM_MP_OWN };

static tm_outcome factor(tm_job *job) {
    tm_mp *s = job->state;
    const tm_case *c = job->c;
    return TM_MP_EITHER(
        job, cusolverMpGeqrf, (s->library.handle, c->m, c->n, TM_MP_OPERAND(TM_A), TM_MP_SIZES),
        (s->library.handle, c->m, c->n, TM_MP_OPERAND(TM_A), s->vector, TM_MP_WORK));
}

/* R's array is the top of A's, down to row n of A. */
static tm_outcome describe_r(tm_job *job) {
    tilemark_matrix r = job->array[TM_A].matrix;
    r.desc[TM_DESC_M] = (int)(r.i - 1 + job->c->n);
    r.desc[TM_DESC_LD] = (int)tm_max(tm_local(tm_cyclic_of(job).rows, r.desc[TM_DESC_M]), 1);
    tm_mp_of(job)->own_bytes =
        r.desc[TM_DESC_LD] * tm_local_size(tm_cyclic_of(job).cols) * tm_type_size(r.type);
    return tm_mp_describe(job, R, r);
}

static tm_outcome copy_r(tm_job *job) {
    static const cuDoubleComplex zero = {0, 0};
    const tm_mp *s = job->state;
    const tilemark_matrix *r = &s->matrix[R];
    int64_t below = job->c->n - 1;
    tm_outcome outcome = tm_mp_copy(job, r, &s->matrix[TM_A], r->desc[TM_DESC_M]);
    if (outcome != TM_DONE || below <= 0)
        return outcome;
    return TM_CUSOLVER(job, cusolverMpLaset(s->library.handle, CUBLAS_FILL_MODE_LOWER, below, below,
                                            &zero, &zero, r->data, r->i + 1, r->j, s->descriptor[R],
                                            s->library.info));
}

static tm_outcome solve(tm_job *job) {
    tm_mp *s = job->state;
    const tm_case *c = job->c;
    tm_outcome outcome = s->planning ? describe_r(job) : copy_r(job);
    if (outcome == TM_DONE)
        outcome = TM_MP_CALL(job, cusolverMpOrmqr, CUBLAS_SIDE_LEFT, tm_cusolver_adjoint(job), c->m,
                             c->nrhs, c->n, TM_MP_OPERAND(TM_A), s->vector, TM_MP_OPERAND(TM_B));
    if (outcome == TM_DONE)
        outcome = TM_MP_CALL(job, cusolverMpGetrs, CUBLAS_OP_N, c->n, c->nrhs, TM_MP_OPERAND(R),
                             NULL, TM_MP_OPERAND(TM_B));
    return outcome;
}

static tm_outcome plan(tm_job *job) {
    int64_t tau_bytes = tm_local_size(tm_cyclic_of(job).cols) * tm_type_size(job->c->element);
    tm_outcome outcome = tm_mp_open(job, tm_mp_takes_qr, tau_bytes);
    return outcome == TM_DONE ? tm_mp_query(job, factor, solve) : outcome;
}

static tm_outcome collect(tm_job *job) {
    tm_outcome outcome = tm_mp_collect(job);
    if (job->phase == 0) {
        outcome = outcome == TM_DONE ? tm_mp_fetch_vector(job) : outcome;
        tm_gather_tau(job, tm_mp_of(job)->host_vector);
    } else {
        outcome = outcome == TM_DONE ? tm_find_zero_on_gpu(job, &job->info) : outcome;
        job->info = tm_first_info(job, job->info);
    }
    return outcome;
}

const tm_engine tilemark_engine = {
    TM_MP_ENGINE,
    .plan = plan,
    .phase = {factor, solve},
    .collect = collect,
};
