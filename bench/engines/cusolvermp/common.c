#include "bench/engines/cusolvermp/common.h"

#include <stdlib.h>

/* The eigensolver pins the host workspace itself, and fails if that is empty or pinned already. */
enum { LEAST_BYTES = 4096 };

static tm_mp state;

static tm_outcome fetch_info(tm_job *job, int *info) {
    return TM_CUDA_CALL(job, cudaMemcpy(info, state.library.info, sizeof *info, cudaMemcpyDefault));
}

tm_outcome tm_mp_outcome(tm_job *job, cusolverStatus_t status, const char *name) {
    for (int k = 0; k < TM_COUNT(state.bytes); k++)
        if (state.asked[k] > state.bytes[k])
            state.bytes[k] = state.asked[k];
    /* A matrix that is not positive definite gets this status beside its info. */
    int info = 0;
    if (status == CUSOLVER_STATUS_INTERNAL_ERROR && !state.planning &&
        fetch_info(job, &info) == TM_DONE && info > 0)
        return TM_DONE;
    return tm_cusolver_outcome(job, status, name);
}

static void forget(int k) {
    if (state.descriptor[k])
        cusolverMpDestroyMatrixDesc(state.descriptor[k]);
    state.descriptor[k] = NULL;
}

/* Some queries refuse a null pointer, so the info stands in for arrays that do not exist yet. */
tm_outcome tm_mp_describe(tm_job *job, int k, tilemark_matrix matrix) {
    const int *desc = matrix.desc;
    forget(k);
    state.matrix[k] = matrix;
    state.matrix[k].data = state.library.info;
    if (desc[TM_DESC_M] < matrix.i || desc[TM_DESC_N] < matrix.j)
        return TM_DONE;
    return TM_CUSOLVER(job, cusolverMpCreateMatrixDesc(&state.descriptor[k], state.grid, state.type,
                                                       desc[TM_DESC_M], desc[TM_DESC_N],
                                                       desc[TM_DESC_MB], desc[TM_DESC_NB], 0, 0,
                                                       desc[TM_DESC_LD]));
}

tm_outcome tm_mp_open(tm_job *job, tm_mp_restriction *takes, size_t vector_bytes) {
    if (!takes(job->c, &job->why))
        return TM_SKIPPED;
    state = (tm_mp){.type = tm_cuda_type(job->c->element),
                    .planning = true,
                    .bytes = {LEAST_BYTES, LEAST_BYTES},
                    .vector_bytes = vector_bytes};
    job->state = &state;
    tm_outcome outcome = tm_mp_find_grid(job, &state.library, &state.grid);
    state.vector = state.library.info;
    for (int k = TM_A; k <= TM_B && outcome == TM_DONE; k++)
        outcome = tm_mp_describe(job, k, job->array[k].matrix);
    return outcome;
}

tm_outcome tm_mp_query(tm_job *job, tm_step *first, tm_step *second) {
    tm_outcome outcome = first(job);
    if (outcome == TM_DONE && job->c->nrhs > 0)
        outcome = second(job);
    job->workspace_bytes = (int64_t)(state.bytes[0] + state.vector_bytes + state.own_bytes);
    tm_note(job, "workspace_bytes", json_integer(job->workspace_bytes));
    return outcome;
}

/* A routine that succeeds need not write it. */
static tm_outcome clear_info(tm_job *job) {
    return TM_CUDA_CALL(job, cudaMemset(state.library.info, 0, sizeof *state.library.info));
}

/* A byte more keeps an empty array from being a null pointer. */
tm_outcome tm_mp_prepare(tm_job *job) {
    state.planning = false;
    state.vector = state.matrix[TM_MP_OWN].data = NULL;
    for (int k = 0; k < TM_MP_OWN; k++)
        state.matrix[k].data = job->array[k].matrix.data;
    state.work[1] = malloc(state.bytes[1]);
    state.host_vector = calloc(state.vector_bytes + 1, 1);
    if (!state.work[1] || !state.host_vector)
        return tm_give_up(job, TM_SKIPPED, "no host memory for the workspace");
    tm_outcome outcome = TM_CUDA_CALL(job, cudaMalloc(&state.work[0], state.bytes[0]));
    if (outcome == TM_DONE)
        outcome = TM_CUDA_CALL(job, cudaMalloc(&state.matrix[TM_MP_OWN].data, state.own_bytes + 1));
    if (outcome == TM_DONE)
        outcome = TM_CUDA_CALL(job, cudaMalloc(&state.vector, state.vector_bytes + 1));
    return outcome == TM_DONE ? clear_info(job) : outcome;
}

tm_outcome tm_mp_copy(tm_job *job, const tilemark_matrix *to, const tilemark_matrix *from,
                      int64_t rows) {
    tm_cyclic a = tm_cyclic_of(job);
    int64_t size = tm_type_size(to->type);
    return TM_CUDA_CALL(job, cudaMemcpy2DAsync(to->data, to->desc[TM_DESC_LD] * size, from->data,
                                               from->desc[TM_DESC_LD] * size,
                                               tm_local(a.rows, rows) * size, tm_local_size(a.cols),
                                               cudaMemcpyDefault, state.library.stream));
}

tm_outcome tm_mp_collect(tm_job *job) {
    int info = 0;
    tm_outcome outcome = fetch_info(job, &info);
    job->info = tm_first_info(job, info);
    return outcome == TM_DONE ? clear_info(job) : outcome;
}

tm_outcome tm_mp_fetch_vector(tm_job *job) {
    return TM_CUDA_CALL(
        job, cudaMemcpy(state.host_vector, state.vector, state.vector_bytes, cudaMemcpyDefault));
}

void tm_mp_release(tm_job *job) {
    if (!job->state)
        return;
    for (int k = 0; k < TM_COUNT(state.descriptor); k++)
        forget(k);
    if (state.planning)
        return;
    cudaFree(state.work[0]);
    free(state.work[1]);
    cudaFree(state.matrix[TM_MP_OWN].data);
    cudaFree(state.vector);
    free(state.host_vector);
}
