#include "bench/eig/judge.h"

#include "bench/eig/arrays.h"
#include "bench/harness/median.h"
#include "validate/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    double *w; /* ascending, or NULL if they are not known */
    double cond_b;
} spectrum;

/* LAPACKE's spectrum of the last problem, on rank 0. Layouts and engines vary fastest. */
static struct {
    tm_message problem;
    spectrum spectrum;
} computed;

tm_recipe tm_eig_recipe_of_b(const tm_case *c) {
    /* The other half of the seeds, so that B is unrelated to any A. */
    return (tm_recipe){"spd", c->n, c->n, c->element, true, fmax(c->cond, 1), ~(uint64_t)c->seed};
}

static double *widened(tilemark_type type, const void *from, int64_t count) {
    double *w = tm_allocate(count, sizeof *w);
    for (int64_t k = 0; k < count; k++)
        w[k] = creal(tm_entry(type, (const char *)from + k * tm_type_size(type)));
    return w;
}

/* A later repetition is only probed, and gets the spectrum that the first one's full check left. */
static spectrum spectrum_by_lapacke(const tm_case *c, const tm_evidence *e) {
    tm_message problem;
    tm_refuse(&problem, "%s %p %p %s %s %" PRId64 " %" PRId64 " %a %" PRId64, c->matrix,
              (const void *)c->file_matrix, (const void *)c->b_matrix, c->type, c->uplo, c->n,
              c->seed, c->cond, c->generalized);
    if (!tm_is(problem.text, computed.problem.text)) {
        if (!e->full)
            return (spectrum){NULL, 1};
        tm_host_matrix a = tm_host_part(e->input[TM_A], c->part, false);
        tm_host_matrix b = tm_host_part(e->input[TM_B], c->part, false);
        free(computed.spectrum.w);
        computed.problem = problem;
        computed.spectrum.w = tm_accurate_eigenvalues(a, c->generalized ? &b : NULL);
        computed.spectrum.cond_b = c->file_b ? tm_condition(b) : c->generalized ? c->cond : 1;
    }
    return (spectrum){widened(TILEMARK_D, computed.spectrum.w, c->n), computed.spectrum.cond_b};
}

static spectrum true_spectrum(const tm_case *c, const tm_evidence *e) {
    if (tm_is(c->check, "full") && !c->file_eigenvalues)
        return spectrum_by_lapacke(c, e);
    const double *known = c->generalized        ? NULL
                          : c->file_eigenvalues ? c->file_eigenvalues->values
                                                : tm_source_eigenvalues(e->input[TM_A].source);
    if (!known)
        return (spectrum){NULL, c->generalized ? c->cond : 1};
    double *w = widened(TILEMARK_D, known, c->n);
    qsort(w, c->n, sizeof *w, tm_ascending);
    return (spectrum){w, 1};
}

static void check_vectors(const tm_case *c, const tm_evidence *e, const double *w, spectrum truth,
                          tm_checks *checks) {
    double bound = tm_error_bound(c->element, c->n, c->n);
    tm_pencil pencil = {e->input[TM_A], c->generalized ? &e->input[TM_B] : NULL};
    if (truth.w || c->values == c->n)
        pencil.largest = tm_largest_size(truth.w ? truth.w : w, c->n);
    else
        pencil.norm_of_inverse = truth.cond_b; /* a generated B has the norm 1 */
    tm_add_check(checks, "eigenpairs", tm_eigenpairs_error(pencil, w, e->output[TM_Z], e->full),
                 bound);
    tm_add_check(checks, "orthogonality",
                 tm_eigenvectors_orthogonality(pencil.b, e->output[TM_Z], e->full), bound);
}

/* For eigenvalues that have neither vectors nor known values to answer for them. */
static void check_moments(const tm_case *c, const tm_evidence *e, const double *w,
                          tm_checks *checks) {
    double bound = tm_error_bound(c->element, c->n, c->n);
    tm_recipe b = tm_eig_recipe_of_b(c);
    tm_moment_errors errors = tm_moment_errors_of(tm_host_part(e->input[TM_A], c->part, false),
                                                  c->generalized ? &b : NULL, w);
    tm_add_check(checks, "trace", errors.trace, bound);
    if (c->generalized)
        return;
    tm_add_check(checks, "norm", errors.norm, bound);
    /* This is no rounding error, so it is not recorded among them. */
    double density = tm_density_error(e->input[TM_A], w);
    if (!(density <= tm_density_bound(c->n)))
        snprintf(checks->flaw, sizeof checks->flaw,
                 "the eigenvalues' density is off by %.2e, and chance explains %.2e", density,
                 tm_density_bound(c->n));
}

tm_checks tm_eig_check(const tm_case *c, const tm_evidence *e) {
    tm_checks checks = {0};
    double *w = widened(e->output[TM_W].type, e->output[TM_W].data, c->values);
    spectrum truth = true_spectrum(c, e);
    if (c->nev > 0)
        check_vectors(c, e, w, truth, &checks);
    if (truth.w)
        tm_add_check(&checks, "eigenvalues",
                     tm_eigenvalues_error(w, c->values, truth.w, c->n) / truth.cond_b,
                     tm_error_bound(c->element, c->n, c->n));
    else if (tm_is(c->check, "probe") && c->values == c->n && c->nev < c->n)
        check_moments(c, e, w, &checks);
    for (int64_t k = 1; k < c->values && !checks.flaw[0]; k++)
        if (!(w[k] >= w[k - 1]))
            snprintf(checks.flaw, sizeof checks.flaw,
                     "eigenvalues %" PRId64 " and %" PRId64 " do not ascend", k, k + 1);
    free(w);
    free(truth.w);
    return checks;
}
