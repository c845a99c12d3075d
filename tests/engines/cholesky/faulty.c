/* LAPACKE in double on one rank, with the fault that the variable FAULT names. */
#include "tests/engines/faults.h"
#include "validate/lapacke.h"

static double *entry(const tm_argument *a, int64_t i, int64_t j) {
    return (double *)a->first + i + j * a->ld;
}

static tm_outcome factor(tm_job *job) {
    static int calls;
    const tm_argument *a = &job->array[TM_A];
    int64_t n = a->rows;
    int64_t info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (int)n, a->first, (int)a->ld);
    if (!has_fault("no-info"))
        job->info = info;
    for (int64_t j = 0; j < n && has_fault("single"); j++)
        for (int64_t i = j; i < n; i++)
            *entry(a, i, j) = (float)*entry(a, i, j);
    volatile double zero = 0; /* a stray update that would leave any number as it was */
    if (has_fault("triangle"))
        *entry(a, 0, n - 1) += zero;
    if (has_fault("padding"))
        *entry(a, n, 0) += zero;
    if (has_fault("third-run") && ++calls == 3)
        *entry(a, n - 1, n - 1) *= 1 + 1e-6;
    return TM_DONE;
}

static tm_outcome solve(tm_job *job) {
    const tm_argument *a = &job->array[TM_A];
    const tm_argument *b = &job->array[TM_B];
    LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, 'L', (int)a->rows, (int)b->cols, a->first, (int)a->ld,
                        b->first, (int)b->ld);
    double *last = entry(b, b->rows - 1, b->cols - 1);
    if (has_fault("last-vector"))
        *last += 1e-8;
    if (has_fault("infinity"))
        *last = 1 / 0.0;
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    .abi = TM_ENGINE_ABI,
    .summary = "goes wrong on request",
    .runs_on_cpu = true,
    .one_rank = true,
    .phase = {factor, solve},
};
