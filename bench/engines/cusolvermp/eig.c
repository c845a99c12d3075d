#include "bench/eig/arrays.h"
#include "bench/engines/cusolvermp/common.h"

static tm_outcome standard(tm_job *job) {
    tm_mp *s = job->state;
    char vectors[] = {s->library.version < 900 ? 'Z' : 'V', '\0'}; /* 0.9 took LAPACK's letter */
    return TM_MP_CALL(job, cusolverMpSyevd, vectors, tm_cusolver_triangle(job), job->c->n,
                      TM_MP_OPERAND(TM_A), s->vector, TM_MP_OPERAND(TM_Z));
}

static tm_outcome sygvd(tm_job *job) {
    tm_mp *s = job->state;
#define PROBLEM                                                                                    \
    s->library.handle, CUSOLVER_EIG_TYPE_1, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER,      \
        job->c->n
    return TM_MP_EITHER(
        job, cusolverMpSygvd,
        (PROBLEM, TM_MP_PLACE(TM_A), TM_MP_PLACE(TM_B), TM_MP_PLACE(TM_Z), TM_MP_SIZES),
        (PROBLEM, TM_MP_OPERAND(TM_A), TM_MP_OPERAND(TM_B), s->vector, TM_MP_OPERAND(TM_Z),
         TM_MP_WORK));
#undef PROBLEM
}

/* sygvd's results are wrong unless the columns have no padding, so it works on copies without. */
static const int copied[] = {TM_A, TM_B, TM_Z};

static int64_t bytes_of_copy(const tm_job *job) {
    enum { ALIGNMENT = 256 };
    tm_cyclic a = tm_cyclic_of(job);
    int64_t entries = tm_local_size(a.rows) * tm_local_size(a.cols);
    return tm_round_up(entries * tm_type_size(job->c->element), ALIGNMENT);
}

static tm_outcome describe_copies(tm_job *job) {
    tm_outcome outcome = TM_DONE;
    tm_mp_of(job)->own_bytes = TM_COUNT(copied) * bytes_of_copy(job);
    for (int k = 0; k < TM_COUNT(copied) && outcome == TM_DONE; k++) {
        tilemark_matrix copy = job->array[copied[k]].matrix;
        copy.desc[TM_DESC_LD] = (int)tm_max(tm_local_size(tm_cyclic_of(job).rows), 1);
        outcome = tm_mp_describe(job, copied[k], copy);
    }
    return outcome;
}

static tm_outcome generalized(tm_job *job) {
    tm_mp *s = job->state;
    if (s->planning)
        return sygvd(job);
    for (int k = 0; k < TM_COUNT(copied); k++)
        s->matrix[copied[k]].data = (char *)s->matrix[TM_MP_OWN].data + k * bytes_of_copy(job);
    tm_outcome outcome = TM_DONE;
    for (int k = TM_A; k <= TM_B && outcome == TM_DONE; k++)
        outcome = tm_mp_copy(job, &s->matrix[k], &job->array[k].matrix, job->c->n);
    if (outcome == TM_DONE)
        outcome = sygvd(job);
    return outcome == TM_DONE
               ? tm_mp_copy(job, &job->array[TM_Z].matrix, &s->matrix[TM_Z], job->c->n)
               : outcome;
}

static tm_outcome solve(tm_job *job) {
    const tm_mp *s = job->state;
    tm_outcome outcome = job->c->generalized ? generalized(job) : standard(job);
    if (outcome != TM_DONE || s->planning)
        return outcome;
    return TM_CUDA_CALL(job, cudaMemcpyAsync(job->array[TM_W].first, s->vector, s->vector_bytes,
                                             cudaMemcpyDefault, s->library.stream));
}

static tm_outcome plan(tm_job *job) {
    const tm_argument *w = &job->array[TM_W];
    tm_outcome outcome = tm_mp_open(job, tm_mp_takes_eig, w->rows * tm_type_size(w->matrix.type));
    if (outcome == TM_DONE)
        outcome = job->c->generalized ? describe_copies(job)
                                      : tm_mp_describe(job, TM_Z, job->array[TM_Z].matrix);
    return outcome == TM_DONE ? tm_mp_query(job, solve, NULL) : outcome;
}

/* sygvd passes on the info of B's factorization, to which LAPACK adds n. */
static tm_outcome collect(tm_job *job) {
    tm_outcome outcome = tm_mp_collect(job);
    if (job->c->generalized && job->info > 0 && job->info <= job->c->n)
        job->info += job->c->n;
    return outcome;
}

const tm_engine tilemark_engine = {
    TM_MP_ENGINE, .overwrites_triangle = true, .plan = plan, .phase = {solve}, .collect = collect,
};
