#include "bench/engines/sparse_gpu/shared.h"

#include "bench/engines/cusolver/terms.h"

/* TM_DONE, unless a call of the current chain has failed. */
static tm_outcome pending;

bool tm_chain_stop(tm_job *job, bool out_of_memory, const char *call, int status) {
    int length = (int)strcspn(call, "(");
    cudaGetLastError();
    pending = out_of_memory
                  ? tm_give_up(job, TM_SKIPPED, "%.*s ran out of memory", length, call)
                  : tm_give_up(job, TM_ERROR, "%.*s returned status %d", length, call, status);
    return false;
}

bool tm_chain_step(tm_outcome outcome) {
    pending = outcome;
    return outcome == TM_DONE;
}

tm_outcome tm_chain_outcome(bool finished) {
    tm_outcome outcome = finished ? TM_DONE : pending;
    pending = TM_DONE;
    return outcome;
}

bool tm_cuda(tm_job *job, cudaError_t error) {
    return error == cudaSuccess || tm_chain_step(tm_cuda_outcome(job, error, "CUDA"));
}

bool tm_gpu_system_allocate(tm_job *job, tm_gpu_system *on_gpu) {
    const tm_sparse_system *a = job->problem;
    return on_gpu->x ||
           (tm_cuda(job, cudaMalloc((void **)&on_gpu->a.start, (a->n + 1) * sizeof(int32_t))) &&
            tm_cuda(job, cudaMalloc((void **)&on_gpu->a.index, a->entries * sizeof(int32_t))) &&
            tm_cuda(job, cudaMalloc(&on_gpu->a.values, tm_bytes_of_values(a))) &&
            tm_cuda(job, cudaMalloc(&on_gpu->b, tm_bytes_of_vectors(a))) &&
            tm_cuda(job, cudaMalloc(&on_gpu->x, tm_bytes_of_vectors(a))));
}

void tm_gpu_system_free(tm_gpu_system *on_gpu) {
    void *blocks[] = {on_gpu->a.start, on_gpu->a.index, on_gpu->a.values, on_gpu->b, on_gpu->x};
    for (int k = 0; k < TM_COUNT(blocks); k++)
        cudaFree(blocks[k]);
    *on_gpu = (tm_gpu_system){0};
}

bool tm_copy(tm_job *job, void *to, const void *from, size_t bytes) {
    return tm_cuda(job, cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

bool tm_send_pattern(tm_job *job, const tm_gpu_system *on_gpu) {
    const tm_sparse_system *a = job->problem;
    return tm_copy(job, on_gpu->a.start, a->by_row.start, (a->n + 1) * sizeof(int32_t)) &&
           tm_copy(job, on_gpu->a.index, a->by_row.index, a->entries * sizeof(int32_t));
}

bool tm_send_values(tm_job *job, const tm_gpu_system *on_gpu) {
    const tm_sparse_system *a = job->problem;
    return tm_copy(job, on_gpu->a.values, a->by_row.values, tm_bytes_of_values(a));
}
