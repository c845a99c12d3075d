#include "bench/eig/arrays.h"
#include "bench/engines/lapack/common.h"
#include "validate/eig_lapacke.h"

#include <limits.h>

/* Then syevr's inverse iteration is faster than finding all the vectors. */
static bool wants_few(const tm_case *c) {
    return !c->generalized && c->nev > 0 && 8 * c->nev <= c->n;
}

static tm_eig_space space_of(const tm_case *c) {
    return tm_eig_space_for(c->element, c->n, c->nev > 0 && !wants_few(c));
}

static tm_outcome plan(tm_job *job) {
    tm_eig_space space = space_of(job->c);
    if (tm_max(space.entries, space.reals) > INT_MAX)
        return tm_give_up(job, TM_SKIPPED, "the workspace is beyond LAPACK's 32-bit sizes");
    const char *routine = job->c->generalized ? "sygvd" : wants_few(job->c) ? "syevr" : "syevd";
    tm_note(job, "routine", json_string(routine));
    job->workspace_bytes = tm_eig_space_bytes(job->c->element, space);
    return TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    const tm_argument *a = &job->array[TM_A], *b = &job->array[TM_B], *z = &job->array[TM_Z];
    tm_eig_space space = space_of(c);
    tm_eig_space_attach(c->element, &space, job->state);
    int found = 0;
    if (wants_few(c)) /* only its route to all the vectors would use their supports */
        job->info = TM_LAPACKE_EIG(c->element, syevr, heevr, space, 'V', 'I', c->uplo[0], (int)c->n,
                                   a->first, (int)a->ld, 0, 0, 1, (int)c->nev, 0, &found,
                                   job->array[TM_W].first, z->first, (int)z->ld, NULL);
    else
        job->info = tm_lapacke_eig(c->element, c->uplo[0], (int)c->n, (int)c->nev, a->first,
                                   (int)a->ld, c->generalized ? b->first : NULL, (int)b->ld,
                                   job->array[TM_W].first, z->first, (int)z->ld, space);
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    TM_LAPACK_ENGINE,
    .overwrites_triangle = true,
    .plan = plan,
    .phase = {solve},
};
