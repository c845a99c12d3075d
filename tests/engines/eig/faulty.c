/* LAPACKE in double on one rank, with the fault that the variable FAULT names. It poses as one of
 * our engines, which must leave A and B alone and return every eigenvalue. */
#include "bench/eig/arrays.h"
#include "tests/engines/faults.h"
#include "validate/lapacke.h"

#include <math.h>
#include <stdlib.h>

/* The lower triangle, tightly packed. */
static double *copy_of(const tm_argument *a) {
    int n = (int)a->rows;
    double *copy = calloc((size_t)n * n + 1, sizeof *copy);
    if (!copy)
        abort();
    if (n > 0)
        LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'L', n, n, a->first, (int)a->ld, copy, n);
    return copy;
}

/* Two values, with the trace and the norm of the true ones. */
static void collapse(double *w, int n) {
    double mean = 0, variance = 0;
    for (int k = 0; k < n; k++)
        mean += w[k] / n;
    for (int k = 0; k < n; k++)
        variance += (w[k] - mean) * (w[k] - mean) / n;
    for (int k = 0; k < n; k++)
        w[k] = mean + (2 * k < n ? -1 : 1) * sqrt(variance);
}

static void swap_first_pairs(double *w, double *z, int n) {
    cblas_dswap(1, w, 1, w + 1, 1);
    cblas_dswap(n, z, 1, z + n, 1);
}

static void spoil(double *w, double *z, int n) {
    static int calls;
    for (int k = 0; k < n * n && has_fault("single"); k++) {
        z[k] = (float)z[k];
        w[k % n] = (float)w[k % n];
    }
    if (has_fault("copied-vector"))
        memcpy(z + n, z, n * sizeof *z);
    if (has_fault("unsorted"))
        swap_first_pairs(w, z, n);
    if (has_fault("lost-pair")) { /* the lowest is missed, and the highest comes twice */
        memmove(w, w + 1, (n - 1) * sizeof *w);
        memmove(z, z + n, (size_t)(n - 1) * n * sizeof *z);
    }
    if (has_fault("same-trace")) {
        w[0] -= 1e-9;
        w[n - 1] += 1e-9;
    }
    if (has_fault("same-norm"))
        collapse(w, n);
    if (has_fault("third-run") && ++calls == 3)
        w[n - 1] *= 1 + 1e-6;
}

static tm_outcome solve(tm_job *job) {
    const tm_argument *z = &job->array[TM_Z];
    int n = (int)job->c->n;
    double *a = copy_of(&job->array[TM_A]), *b = copy_of(&job->array[TM_B]);
    double *w = job->array[TM_W].first;
    job->info = job->c->generalized
                    ? LAPACKE_dsygvd(LAPACK_COL_MAJOR, 1, 'V', 'L', n, a, n, b, n, w)
                    : LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, a, n, w);
    spoil(w, a, n);
    LAPACKE_dlacpy_work(LAPACK_COL_MAJOR, 'A', n, (int)z->cols, a, n, z->first, (int)z->ld);
    if (has_fault("changed-a") || has_fault("changed-b")) {
        double *entry = job->array[has_fault("changed-a") ? TM_A : TM_B].first;
        *entry = nextafter(*entry, 0);
    }
    free(a);
    free(b);
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "goes wrong on request",
    .runs_on_cpu = true,
    .one_rank = true,
    .ours = true,
    .phase = {solve},
};
