#include "bench/harness/verdict.h"

#include "bench/harness/exchange.h"
#include "bench/harness/record.h"
#include "bench/harness/save.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/vectors.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* LAPACKE's result on the last problem, on rank 0. Grids, tiles and engines vary fastest. */
static struct {
    json_t *problem;
    tm_checks checks;
    int64_t info;
} reference;

void tm_forget_reference(void) {
    json_decref(reference.problem);
    reference.problem = NULL;
}

static void solve_by_lapacke(const tm_run *run) {
    json_t *problem = tm_params(run->benchmark, run->c, TM_PROBLEM);
    bool known = json_equal(problem, reference.problem);
    tm_forget_reference();
    reference.problem = problem;
    if (known)
        return;
    tm_evidence e = {.full = true};
    for (int k = 0; k < run->problem.arrays; k++) {
        const tm_array *a = &run->array[k];
        e.input[k] = a->whole;
        e.output[k] = a->gathered ? tm_host_duplicate(a->whole)
                                  : tm_host_whole(a->spec.type, a->spec.rows, a->spec.cols);
        e.output[k].part = a->spec.part;
    }
    reference.info = run->benchmark->reference(run->c, e.output);
    reference.checks = reference.info == 0 ? run->benchmark->check(run->c, &e) : (tm_checks){0};
    for (int k = 0; k < run->problem.arrays; k++)
        free(e.output[k].data);
}

static void compare_with_lapacke(tm_run *run) {
    if (!tm_is(run->c->check, "full") || !run->benchmark->reference || run->team->rank != 0)
        return;
    solve_by_lapacke(run);
    run->result.reference = reference.checks;
    if (reference.info != 0 || run->result.info != 0)
        tm_note(&run->job, "lapacke_info", json_integer(reference.info));
}

static tm_checks check_gathered(tm_run *run) {
    double started = MPI_Wtime();
    tm_evidence e = {.full = true, .only_solved = run->job.only_solved};
    for (int k = 0; k < run->problem.arrays; k++) {
        e.input[k] = run->array[k].whole;
        e.output[k] = tm_array_gather(&run->array[k]);
    }
    run->result.gather_seconds += MPI_Wtime() - started;
    tm_checks checks = run->team->rank == 0 ? run->benchmark->check(run->c, &e) : (tm_checks){0};
    for (int k = 0; k < run->problem.arrays; k++)
        free(e.output[k].data);
    return checks;
}

static tm_checks check_in_place(const tm_run *run) {
    tm_evidence e = {.full = false, .only_solved = run->job.only_solved};
    for (int k = 0; k < run->problem.arrays; k++) {
        e.output[k] = run->array[k].guarded.operand;
        e.input[k] = tm_host_part(e.output[k], TM_ALL, false);
        e.input[k].source = run->array[k].source;
    }
    return run->benchmark->check(run->c, &e);
}

tm_checks tm_run_checks(tm_run *run, bool full) {
    tm_checks checks = full ? check_gathered(run) : check_in_place(run);
    /* Rank 0's figures stand. Its names are no use elsewhere: they are addresses. */
    tm_checks shared = checks;
    tm_bcast(run->team->comm, 0, &shared, sizeof shared);
    for (int k = 0; k < shared.count; k++) {
        shared.check[k].name = run->team->rank == 0 ? checks.check[k].name : "";
        shared.check[k].bound *= run->c->tolerance;
    }
    return shared;
}

double tm_worst_excess(const tm_checks *checks) {
    double worst = 0;
    for (const tm_check *check = checks->check; check < checks->check + checks->count; check++)
        worst = tm_worse(worst, tm_ratio(check->error, check->bound));
    return worst;
}

void tm_enforce(tm_run *run, const tm_checks *checks, const char *context) {
    for (const tm_check *check = checks->check; check < checks->check + checks->count; check++) {
        if (!isfinite(check->error) || !isfinite(check->bound))
            tm_conclude(run, TM_STATUS_FAIL, "%sthe %s error is not finite", context, check->name);
        else if (check->error > check->bound)
            tm_conclude(run, TM_STATUS_FAIL, "%sthe %s error %.2e is above its bound %.2e", context,
                        check->name, check->error, check->bound);
    }
    if (checks->flaw[0])
        tm_conclude(run, TM_STATUS_FAIL, "%s%s", context, checks->flaw);
}

static void fetch(tm_run *run) {
    double started = MPI_Wtime();
    for (int k = 0; k < run->problem.arrays; k++)
        tm_array_fetch(&run->array[k]);
    run->result.gather_seconds += MPI_Wtime() - started;
    tm_run_step(run, "gather", NULL, NULL);
}

static bool is_same_everywhere(const tm_run *run, const tm_array *array) {
    uint64_t mine = tm_array_fingerprint(array);
    uint64_t first = mine;
    tm_bcast(run->team->comm, 0, &first, sizeof first);
    return mine == first;
}

static bool arrays_are_sound(tm_run *run, tm_message *why) {
    bool sound = true;
    bool lenient = run->plugin->engine->overwrites_triangle;
    for (const tm_array *a = run->array; a < run->array + run->problem.arrays; a++) {
        const char *name = a->spec.input_name ? a->spec.input_name : a->spec.output_name;
        int64_t broken = tm_guards_broken(&a->guarded, lenient ? TM_ALL : a->spec.part);
        if (broken > 0)
            sound = tm_refuse(why, "rank %d changed %" PRId64 " guard values around %s",
                              run->team->rank, broken, name);
        if (a->spec.kept && run->plugin->engine->ours &&
            !tm_host_matches(a->guarded.operand, a->source))
            sound = tm_refuse(why, "rank %d changed %s, which is only read", run->team->rank, name);
        if (a->spec.replicated && !is_same_everywhere(run, a) && sound)
            sound = tm_refuse(why, "%s differs between ranks 0 and %d", name, run->team->rank);
    }
    if (lenient)
        tm_note(&run->job, "may_overwrite_other_triangle", json_true());
    return tm_all_content(run->team->comm, sound, why);
}

void tm_judge(tm_run *run) {
    bool full = tm_is(run->c->check, "full");
    double started = MPI_Wtime();
    fetch(run);
    if (run->c->corrupt)
        tm_corrupt(run, full);
    tm_message why;
    if (!arrays_are_sound(run, &why))
        tm_conclude(run, TM_STATUS_FAIL, "%s", why.text);
    if (!tm_is(run->c->check, "none"))
        run->result.checks = tm_run_checks(run, full);
    tm_enforce(run, &run->result.checks, "");
    compare_with_lapacke(run);
    run->result.check_seconds = MPI_Wtime() - started - run->result.gather_seconds;
    tm_show_matrices(run);
}

void tm_judge_repetition(tm_run *run, int64_t turn) {
    char context[48];
    snprintf(context, sizeof context, "in repetition %" PRId64 ", ", turn + 1);
    fetch(run);
    tm_message why;
    if (!arrays_are_sound(run, &why))
        tm_conclude(run, TM_STATUS_FAIL, "%s%s", context, why.text);
    if (tm_is(run->c->check, "none"))
        return;
    tm_checks checks = tm_run_checks(run, false);
    tm_enforce(run, &checks, context);
}

void tm_judge_breakdown(tm_run *run) {
    fetch(run);
    tm_message why;
    if (!arrays_are_sound(run, &why)) {
        run->result.status = TM_STATUS_FAIL;
        run->result.reason = why;
    }
    compare_with_lapacke(run);
    tm_show_matrices(run);
}
