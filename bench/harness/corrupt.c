/* --corrupt: spoils a correct result, on the last rank that has any of it. */
#include "bench/harness/verdict.h"
#include "kernels/dist/mpi_wait.h"

#include <math.h>

enum { MOST_TRIES = 12 };
static const double wanted_excess = 100;

/* The entry that this rank would spoil: the largest, since some hardly matter; or the last. */
static void *choose_entry(tm_host_matrix a, bool last) {
    void *chosen = NULL;
    double largest = -1;
    for (int64_t j = 0; j < tm_local_size(a.cols); j++) {
        int64_t i = 0;
        int64_t end = 0;
        for (tm_host_rows_in_part(a, j, &i, &end); i < end; i++) {
            double size = cabs(tm_entry(a.type, tm_host_at(a, i, j)));
            if (last || !chosen || size > largest) {
                chosen = tm_host_at(a, i, j);
                largest = size;
            }
        }
    }
    return chosen;
}

/* Searches for the change that lifts the worst error to about 100 times its bound. */
static void nudge(tm_run *run, void *entry, bool full) {
    tilemark_type type = run->array[run->problem.result].spec.type;
    double complex original = entry ? tm_entry(type, entry) : 0;
    double change = 1024 * tm_unit_roundoff(type) * (cabs(original) > 0 ? cabs(original) : 1);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        double complex spoiled = original + change;
        if (entry)
            tm_narrow(type, &spoiled, 1, entry);
        tm_checks checks = tm_run_checks(run, full);
        double excess = tm_worst_excess(&checks) * run->c->tolerance;
        if (!isfinite(excess) || fabs(excess / wanted_excess - 1) < 0.1)
            return;
        change *= fmin(wanted_excess / excess, 1e4);
    }
}

void tm_corrupt(tm_run *run, bool full) {
    const tm_array *array = &run->array[run->job.only_solved ? TM_B : run->problem.result];
    void *entry = choose_entry(array->guarded.operand, tm_is(run->c->corrupt, "nan"));
    int last = entry ? run->team->rank : 0;
    tm_allreduce(run->team->comm, &last, 1, MPI_INT, MPI_MAX);
    /* Copies that differ would fail before any error was looked at. */
    entry = last == run->team->rank || array->spec.replicated ? entry : NULL;
    double complex not_a_number = NAN;
    if (tm_is(run->c->corrupt, "entry"))
        nudge(run, entry, full);
    else if (tm_is(run->c->corrupt, "nan") && entry)
        tm_narrow(array->spec.type, &not_a_number, 1, entry);
    else if (tm_is(run->c->corrupt, "guard") && last == run->team->rank)
        tm_guards_spoil(&array->guarded);
}
