/* One case: a value for every option. options.c says what each means. */
#ifndef TM_CASE_H
#define TM_CASE_H

#include "kernels/core/type.h"
#include "validate/market.h"

#include <string.h>

/* A number that was not given and has no default of its own. */
enum { TM_UNSET = -1 };

/* A choice is one of its option's words, spelled as the registry spells it. Unset text is NULL. */
typedef struct {
    /* The problem */
    const char *type, *matrix, *file, *rhs, *uplo, *trans, *vectors, *file_b;
    int64_t m, n, nrhs, seed, batch, steps, weak, nev, generalized;
    double cond, mem_fraction;
    /* The layout */
    const char *grid, *order;
    int64_t mb, nb, mb_b, nb_b, mb_z, nb_z, rsrc, csrc, ia, ja, ib, jb, iz, jz, p, q;
    /* How it runs */
    const char *engine, *device, *memory, *comm, *work_tile;
    int64_t repeat, warmup, np;
    double timeout;
    /* How it is judged */
    const char *check, *expect, *corrupt;
    double tolerance;
    int64_t allow_skip;
    /* The same in every case of a launch */
    const char *config, *section, *out, *save, *trace;
    int64_t resume, retry, machine, sweep, sweep_plan;
    int64_t dry_run, list_engines, list_sections, verbose, timer, version, help;

    /* Derived from the above */
    tilemark_type element;
    tm_part part;
    const tm_sparse *file_matrix, *rhs_matrix, *b_matrix;
    const tm_sparse *file_eigenvalues; /* from the .eig file beside --file, if there is one */
    int64_t values;           /* the engine returns at least the lowest so many eigenvalues */
    const char *const *files; /* every --file, for a benchmark that takes a sequence */
    int64_t file_count;
} tm_case;

static inline bool tm_is(const char *value, const char *word) {
    return value && strcmp(value, word) == 0;
}

#endif
