/* What the scalapack engines share: a BLACS grid like the case's, and ScaLAPACK's restrictions. */
#ifndef TM_SCALAPACK_COMMON_H
#define TM_SCALAPACK_COMMON_H

#include "bench/engines/cyclic.h"

/* ScaLAPACK has no C header. These declare p?NAME in all four types, and pick one at run time.
 * The length of each character argument follows the others. */
#define TM_SCALAPACK_DECLARE(real, cplx, ...)                                                      \
    void ps##real##_(__VA_ARGS__), pd##real##_(__VA_ARGS__), pc##cplx##_(__VA_ARGS__),             \
        pz##cplx##_(__VA_ARGS__)
#define TM_SCALAPACK(job, real, cplx)                                                              \
    ((job)->c->element == TILEMARK_S   ? ps##real##_                                               \
     : (job)->c->element == TILEMARK_D ? pd##real##_                                               \
     : (job)->c->element == TILEMARK_C ? pc##cplx##_                                               \
                                       : pz##cplx##_)

/* The four arguments that stand for an operand: their types, and those of array k. */
#define TM_OPERAND_TYPES void *, const int *, const int *, const int *
#define TM_OPERAND(job, k)                                                                         \
    (job)->array[k].matrix.data, &tm_scalapack_of(job)->operand[k].i,                              \
        &tm_scalapack_of(job)->operand[k].j, tm_scalapack_of(job)->operand[k].desc

TM_SCALAPACK_DECLARE(potrf, potrf, const char *uplo, const int *n, TM_OPERAND_TYPES, int *info,
                     size_t);
TM_SCALAPACK_DECLARE(trsm, trsm, const char *side, const char *uplo, const char *trans,
                     const char *diagonal, const int *m, const int *n, const void *alpha,
                     TM_OPERAND_TYPES, TM_OPERAND_TYPES);

typedef struct {
    int system_handle, context;
    int m, n, nrhs;
    struct {
        int i, j, desc[9];
    } operand[2]; /* A and B */
    int info;
    void *work; /* job->workspace_bytes of it */
} tm_scalapack;

static inline tm_scalapack *tm_scalapack_of(const tm_job *job) {
    return job->state;
}

/* First in `plan`: makes job->state. Skips a case that 32-bit indices cannot reach, or in which B's
 * rows are not dealt out like A's. */
tm_outcome tm_scalapack_open(tm_job *job);

/* The same, for routines that also need A to start on a whole, square tile. */
tm_outcome tm_scalapack_open_aligned(tm_job *job);

tm_outcome tm_scalapack_prepare(tm_job *job);
/* Hands over the info. */
tm_outcome tm_scalapack_collect(tm_job *job);
void tm_scalapack_release(tm_job *job);
void tm_scalapack_unload(void);

#define TM_SCALAPACK_ENGINE                                                                        \
    .abi = TM_ENGINE_ABI, .summary = "ScaLAPACK, on any grid of CPUs", .runs_on_cpu = true,        \
    .prepare = tm_scalapack_prepare, .release = tm_scalapack_release,                              \
    .unload = tm_scalapack_unload

#endif
