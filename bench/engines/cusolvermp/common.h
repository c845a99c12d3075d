/* What the cusolvermp engines share: a case's descriptors and workspace. `plan` runs the phases as
 * queries, so that each routine's arguments are written once. */
#ifndef TM_CUSOLVERMP_COMMON_H
#define TM_CUSOLVERMP_COMMON_H

#include "bench/engines/cusolvermp/grids.h"
#include "bench/engines/cusolvermp/restrictions.h"
#include "bench/engines/cyclic.h"

/* Beside the case's arrays, an engine may have one of its own, of `own_bytes`. */
enum { TM_MP_OWN = TM_MOST_ARRAYS };

typedef struct {
    tm_mp_library library;
    cusolverMpGrid_t grid;
    cudaDataType type;
    tilemark_matrix matrix[TM_MP_OWN + 1];
    cusolverMpMatrixDescriptor_t descriptor[TM_MP_OWN + 1]; /* NULL for an empty matrix */
    bool planning;
    size_t asked[2]; /* on the GPU and on the host, by the last query */
    size_t bytes[2]; /* the most of all queries */
    void *work[2];
    void *vector;      /* in GPU memory: ipiv, tau or the eigenvalues */
    void *host_vector; /* its copy, after tm_mp_fetch_vector */
    size_t vector_bytes, own_bytes;
} tm_mp;

static inline tm_mp *tm_mp_of(const tm_job *job) {
    return job->state;
}

/* A routine's arguments, from `tm_mp *s`: array k without and with its data, and the last ones. */
#define TM_MP_PLACE(k) s->matrix[k].i, s->matrix[k].j, s->descriptor[k]
#define TM_MP_OPERAND(k) s->matrix[k].data, TM_MP_PLACE(k)
#define TM_MP_SIZES s->type, &s->asked[0], &s->asked[1]
#define TM_MP_WORK s->type, s->work[0], s->bytes[0], s->work[1], s->bytes[1], s->library.info

/* Calls a routine, or in `plan` its query, unless A is empty. The first is for the routines whose
 * query takes the same arguments. */
#define TM_MP_CALL(job, name, ...)                                                                 \
    TM_MP_EITHER(job, name, (s->library.handle, __VA_ARGS__, TM_MP_SIZES),                         \
                 (s->library.handle, __VA_ARGS__, TM_MP_WORK))
#define TM_MP_EITHER(job, name, query, call)                                                       \
    tm_mp_outcome(job,                                                                             \
                  !s->descriptor[TM_A] ? CUSOLVER_STATUS_SUCCESS                                   \
                  : s->planning        ? name##_bufferSize query                                   \
                                       : name call,                                                       \
                  #name)
tm_outcome tm_mp_outcome(tm_job *job, cusolverStatus_t status, const char *name);

/* First in `plan`: makes job->state, and describes A, and B unless it is empty. */
tm_outcome tm_mp_open(tm_job *job, tm_mp_restriction *takes, size_t vector_bytes);
tm_outcome tm_mp_describe(tm_job *job, int k, tilemark_matrix matrix);
/* Last in `plan`. The second phase is left out where there is no right-hand side. */
tm_outcome tm_mp_query(tm_job *job, tm_step *first, tm_step *second);

tm_outcome tm_mp_prepare(tm_job *job);
/* The first so many global rows of an array that is dealt out as A's is. */
tm_outcome tm_mp_copy(tm_job *job, const tilemark_matrix *to, const tilemark_matrix *from,
                      int64_t rows);
/* Collective. Fetches the info. */
tm_outcome tm_mp_collect(tm_job *job);
tm_outcome tm_mp_fetch_vector(tm_job *job);
void tm_mp_release(tm_job *job);

#define TM_MP_ENGINE                                                                               \
    .abi = TM_ENGINE_ABI, .summary = "NVIDIA's cuSOLVERMp, on any grid with a GPU for each rank",  \
    .runs_on_gpu = true, .prepare = tm_mp_prepare, .release = tm_mp_release,                       \
    .unload = tm_mp_unload

#endif
