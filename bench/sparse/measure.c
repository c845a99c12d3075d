#include "bench/sparse/measure.h"

#include "bench/harness/footprint.h"
#include "bench/harness/json.h"
#include "bench/harness/save.h"
#include "bench/harness/verdict.h"
#include "bench/sparse/notes.h"
#include "bench/sparse/step.h"
#include "validate/residuals.h"
#include "validate/sparse.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { FIRST_CHECK = 0, LATER_CHECK = 1 };

/* With a larger forward error, a solve with a small residual has shown a singular matrix. */
static const double singular_forward_error = 1e-2;
static const double corrupt_excess = 100;

typedef struct {
    tm_run *run;
    tm_sequence sequence;
    int64_t step;          /* the current one */
    int64_t worst_step[2]; /* of each check */
    int64_t afresh;        /* steps of the last repetition that gave up the old pivots */
    double forward_error;
} measurement;

/* Keeps the worst error of the first solve, and of those after a refactorization. */
static void enforce_error(measurement *m, double error) {
    tm_checks *all = &m->run->result.checks;
    int which = m->step == 0 ? FIRST_CHECK : LATER_CHECK;
    tm_check check = {m->step == 0 ? "solve" : "refactor", error, tm_sparse_bound(m->run->c)};
    if (all->count <= which || error > all->check[which].error || isnan(error)) {
        all->check[which] = check;
        all->count = (int)tm_max(all->count, which + 1);
        m->worst_step[which] = m->step;
    }
    char context[48];
    snprintf(context, sizeof context, "in step %" PRId64 ", ", m->step);
    tm_enforce(m->run, &(tm_checks){{check}, 1}, m->step == 0 ? "" : context);
}

/* False after a breakdown, which ends the case. */
static bool judge_step(measurement *m, const tm_step_result *step) {
    tm_run *run = m->run;
    if (step->info != 0) {
        run->result.info = step->info;
        tm_conclude(run, TM_STATUS_BREAKDOWN,
                    "in step %" PRId64 ", %s broke down with info %" PRId64, m->step,
                    run->benchmark->phases[run->job.phase], step->info);
        return false;
    }
    if (tm_is(run->c->check, "none"))
        return true;
    enforce_error(m, step->error);
    m->forward_error = tm_worse(m->forward_error, step->forward_error);
    tm_note(&run->job, "forward_error", tm_json_number(m->forward_error));
    if (run->result.status != TM_STATUS_PASS || step->forward_error <= singular_forward_error)
        return true;
    run->result.info = run->c->n + 1; /* as LAPACK's expert drivers say it */
    tm_conclude(run, TM_STATUS_BREAKDOWN,
                "in step %" PRId64 ", the forward error is %.1e: the matrix is singular to working "
                "precision",
                m->step, step->forward_error);
    return false;
}

/* Gives each phase's time for one call: the mean, for those that every step has. */
static bool run_sequence(measurement *m, double *seconds) {
    tm_run *run = m->run;
    const int64_t steps = run->c->steps;
    const int64_t calls[] = {1, 1, steps + 1, tm_max(steps, 1)};
    tm_step_log log = {json_array()};
    bool going = true;
    for (int64_t index = 0; index <= steps && going; index++) {
        tm_step_result step;
        m->step = index;
        going = tm_take_step(run, &m->sequence, index, &step);
        if (going && index > 0)
            tm_log_step(&log, run->c, &step);
        if (going && index == 0 && step.info == 0)
            tm_note_factors(&run->job, &m->sequence);
        going = going && judge_step(m, &step);
        if (going)
            tm_note_cold(run, &step, index == 0 ? TM_REFACTOR : TM_MOST_PHASES);
        for (int phase = 0; phase < TM_MOST_PHASES; phase++)
            seconds[phase] += step.seconds[phase] / (double)calls[phase];
    }
    tm_note_steps(&run->job, log, going ? steps : 0);
    m->afresh = log.afresh;
    return going;
}

static bool repeat(measurement *m) {
    tm_result *result = &m->run->result;
    for (int64_t turn = -m->run->c->warmup; turn < m->run->c->repeat; turn++) {
        double seconds[TM_MOST_PHASES] = {0};
        if (!run_sequence(m, seconds))
            return false;
        for (int phase = 0; phase < TM_MOST_PHASES && turn >= 0; phase++)
            result->seconds[phase][turn] = seconds[phase];
    }
    result->timed = (int)m->run->c->repeat;
    if (m->afresh > 0 && result->status == TM_STATUS_PASS)
        tm_refuse(&result->reason, "factored afresh in %" PRId64 " of %" PRId64 " steps", m->afresh,
                  m->run->c->steps);
    return true;
}

/* Spoils the last step's solution, once nothing can answer that by factoring afresh. */
static void corrupt(measurement *m) {
    const tm_case *c = m->run->c;
    tm_sequence *s = &m->sequence;
    const tm_host_matrix x = s->x.operand;
    if (tm_is(c->corrupt, "guard"))
        tm_guards_spoil(&s->x);
    else if (tm_is(c->corrupt, "nan") && c->n > 0)
        tm_narrow(x.type, &(double complex){NAN}, 1, tm_host_at(x, c->n - 1, x.cols.size - 1));
    else if (c->n > 0)
        tm_sparse_spoil(&s->a, x, s->b, corrupt_excess * tm_error_bound(c->element, c->n, c->n));
    tm_check_solution_guards(m->run, s);
    enforce_error(m, tm_sparse_solve_error(&s->a, x, s->b));
}

static void show_last_step(measurement *m, bool solved) {
    const tm_case *c = m->run->c;
    const tm_sequence *s = &m->sequence;
    tm_message why;
    if (tm_is_printed(c)) {
        tm_host_matrix dense = tm_sparse_to_dense(&s->a, c->element);
        tm_show_matrix(&(tm_case){.verbose = true}, "A", dense, false, &why);
        free(dense.data);
    }
    char path[PATH_MAX];
    if ((c->save &&
         !(tm_saved_path(c, "A", path, &why) && tm_market_write_sparse(path, &s->a, &why))) ||
        (c->nrhs > 0 && !(tm_show_matrix(c, "B", s->b, false, &why) &&
                          (!solved || tm_show_matrix(c, "X", s->x.operand, false, &why)))))
        tm_conclude(m->run, TM_STATUS_ERROR, "rank 0, save: %s", why.text);
}

/* Solves a step as a dense system, and returns the error. */
static double solve_by_lapacke(measurement *m, int64_t step) {
    tm_sequence *s = &m->sequence;
    tm_sequence_set_step(s, step);
    tm_sequence_pose(s, tm_has_given_rhs(s->c));
    tm_host_matrix x = tm_host_duplicate(s->b);
    int64_t info = tm_sparse_reference(&s->a, x);
    if (info != 0 || m->run->result.info != 0)
        tm_note(&m->run->job, "lapacke_info", json_integer(info));
    double error = info == 0 ? tm_sparse_solve_error(&s->a, x, s->b) : NAN;
    free(x.data);
    return error;
}

/* On the step of each check's worst error, and last on the one that broke down. */
static void compare_with_lapacke(measurement *m) {
    tm_result *result = &m->run->result;
    for (int which = 0; which < result->checks.count; which++)
        tm_add_check(&result->reference, result->checks.check[which].name,
                     solve_by_lapacke(m, m->worst_step[which]), 0);
    if (result->info != 0)
        solve_by_lapacke(m, m->step);
}

static bool set_up(measurement *m) {
    tm_run *run = m->run;
    const tm_case *c = run->c;
    double started = MPI_Wtime();
    tm_footprint need = {.host = tm_sequence_bytes(c)};
    tm_note_footprint(run, need);
    if (tm_sequence_entries(c) > INT32_MAX)
        tm_conclude(run, TM_STATUS_SKIP, "the engines take at most %d entries", INT32_MAX);
    if (run->result.status != TM_STATUS_PASS || !tm_has_room(run, need, true) ||
        !tm_run_step(run, "plan", run->plugin->engine->plan, NULL) || c->dry_run)
        return false;
    if (!tm_sequence_open(&m->sequence, c)) {
        tm_conclude(run, TM_STATUS_SKIP, "there is not enough host memory for the matrix");
        return false;
    }
    run->job.problem = &m->sequence.system;
    tm_note(&run->job, "entries", json_integer(m->sequence.system.entries));
    run->result.setup_seconds = MPI_Wtime() - started;
    return true;
}

/* Such a matrix is singular whatever its values, and not every library survives one. */
static bool has_gap(measurement *m) {
    int64_t gap = m->run->result.info = tm_sparse_first_gap(m->sequence.first);
    if (gap == 0)
        return false;
    tm_sequence_set_step(&m->sequence, 0);
    tm_sequence_pose(&m->sequence, tm_has_given_rhs(m->run->c));
    tm_conclude(m->run, TM_STATUS_BREAKDOWN, "row or column %" PRId64 " has no entries", gap);
    return true;
}

void tm_measure_sparse(tm_run *run) {
    measurement m = {.run = run};
    if (set_up(&m)) {
        bool solved = !has_gap(&m) && repeat(&m);
        if (solved && run->c->corrupt)
            corrupt(&m);
        if (solved || run->result.status == TM_STATUS_BREAKDOWN) {
            show_last_step(&m, solved);
            if (tm_is(run->c->check, "full"))
                compare_with_lapacke(&m);
        }
    }
    if (run->plugin->engine->release)
        run->plugin->engine->release(&run->job);
    tm_sequence_close(&m.sequence);
}
