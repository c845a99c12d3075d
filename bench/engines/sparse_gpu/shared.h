/* What the GPU engines of tm-sparse share: a system in GPU memory, and chains of calls. */
#ifndef TM_SPARSE_GPU_H
#define TM_SPARSE_GPU_H

#include "bench/sparse/system.h"

#include <cuda_runtime_api.h>

/* A step is a chain `call && call && ...` of functions that return false once one has failed or
 * broken down; tm_chain_outcome then gives the step's outcome. */
bool tm_chain_stop(tm_job *job, bool out_of_memory, const char *call, int status);
bool tm_chain_step(tm_outcome outcome);
tm_outcome tm_chain_outcome(bool finished);

bool tm_cuda(tm_job *job, cudaError_t error);

typedef struct {
    tm_compressed a; /* by rows */
    void *b, *x;
} tm_gpu_system;

/* Does nothing the second time. */
bool tm_gpu_system_allocate(tm_job *job, tm_gpu_system *on_gpu);
void tm_gpu_system_free(tm_gpu_system *on_gpu);

bool tm_copy(tm_job *job, void *to, const void *from, size_t bytes);
bool tm_send_pattern(tm_job *job, const tm_gpu_system *on_gpu);
bool tm_send_values(tm_job *job, const tm_gpu_system *on_gpu);

#endif
