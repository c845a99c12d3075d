/* What an engine is: a plug-in that exports one `const tm_engine tilemark_engine`. */
#ifndef TM_ENGINE_H
#define TM_ENGINE_H

#include "bench/harness/case.h"
#include "kernels/core/message.h"

#include <jansson.h>

/* Changes whenever a struct that engines see does. */
#define TM_ENGINE_ABI ((int)(sizeof(tm_engine) << 20 | sizeof(tm_job) << 10 | sizeof(tm_case)))

enum { TM_MOST_ARRAYS = 4, TM_MOST_PHASES = 4 };

/* Every dense benchmark's first two arrays. Its header names any others. */
enum { TM_A, TM_B };

/* job->info before an engine writes it. */
#define TM_INFO_UNWRITTEN INT64_MIN

typedef struct {
    tilemark_matrix matrix; /* the local array, the operand's corner and the descriptor */
    void *first;            /* this rank's first entry of the operand */
    int64_t rows, cols, ld;
} tm_argument;

typedef struct {
    const tm_case *c;
    MPI_Comm comm; /* the grid's ranks; the same handle whenever the same ranks run */
    bool on_gpu;   /* the case runs on GPU `gpu`, which is current, and has the arrays */
    int gpu;
    tm_argument array[TM_MOST_ARRAYS]; /* their data is NULL during `plan` */
    const void *problem;               /* of a benchmark that has no dense arrays */
    tilemark_tracer *tracer;           /* NULL without --trace */
    void *tracer_user;
    int phase; /* the one that runs, or has just run */

    /* The engine's to write */
    int64_t info;            /* as in LAPACK; the same on every rank */
    int64_t workspace_bytes; /* in the memory of the device */
    bool only_solved;        /* A is no factor, so B alone is a result; the same on every rank */
    json_t *notes;           /* what it really did; rank 0's are recorded */
    json_t *libraries;       /* name: version */
    tm_message why;          /* for any outcome but TM_DONE */
    void *state;
} tm_job;

typedef enum { TM_DONE, TM_SKIPPED, TM_ERROR } tm_outcome;

typedef tm_outcome tm_step(tm_job *job);

/* Every rank of the grid calls each step, and any of them may be NULL but the phases. */
typedef struct {
    int abi; /* TM_ENGINE_ABI */
    const char *summary;
    bool runs_on_cpu, runs_on_gpu;
    bool one_rank;   /* it runs once per problem, on rank 0 */
    bool small_only; /* --engine all leaves it out above the full check's size */
    bool ours;       /* it has --work-tile and --comm, takes host arrays, and must not skip */
    bool one_call;   /* its first phase does the work of all; it may name stages (stages.h) */
    bool overwrites_triangle; /* its library is documented to use the triangle that is not read */

    tm_step *plan;                  /* skips the case, or sets workspace_bytes; allocates little */
    tm_step *prepare;               /* once the arrays exist; not timed */
    tm_step *phase[TM_MOST_PHASES]; /* timed, up to a finished device */
    tm_step *collect;               /* after each phase, not timed: fetches info and the like */
    void (*release)(tm_job *job);   /* after any `plan` */
    void (*unload)(void);           /* before MPI ends, on every rank */
} tm_engine;

/* For `return tm_give_up(job, TM_SKIPPED, ...)`. */
#define tm_give_up(job, outcome, ...) (tm_refuse(&(job)->why, __VA_ARGS__), (outcome))

static inline void tm_note(tm_job *job, const char *name, json_t *value) {
    json_object_set_new(job->notes, name, value);
}

#endif
