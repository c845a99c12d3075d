/* The life of a case of dense arrays: plan, set up, repeat, judge, and clean up. */
#include "bench/harness/exchange.h"
#include "bench/harness/footprint.h"
#include "bench/harness/save.h"
#include "bench/harness/verdict.h"
#include "bench/harness/watchdog.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/vectors.h"

#include <inttypes.h>

/* Whole copies on rank 0 (input, output, LAPACKE's), and blocks of vectors alive in a check. */
enum { WHOLE_COPIES = 3, CHECK_BLOCKS = 4 };

static bool is_gathered(const tm_run *run) {
    return tm_is(run->c->check, "full") || tm_wants_matrices(run->c);
}

static tm_footprint footprint(const tm_run *run, bool keep_pristine) {
    tm_footprint need = {0, 0};
    *(run->job.on_gpu ? &need.gpu : &need.host) = (double)run->job.workspace_bytes;
    bool full = tm_is(run->c->check, "full");
    for (const tm_array *a = run->array; a < run->array + run->problem.arrays; a++) {
        double bytes = (double)a->guarded.bytes;
        need.host += bytes;
        *(a->on_gpu ? &need.gpu : &need.host) += (a->on_gpu + keep_pristine) * bytes;
        double entries = (double)a->spec.rows * (double)a->spec.cols;
        double wide_size = tm_is_complex(a->spec.type) ? 16 : 8;
        if (is_gathered(run) && run->team->rank == 0)
            need.host += entries * (WHOLE_COPIES * (double)tm_type_size(a->spec.type) +
                                    full * CHECK_BLOCKS * wide_size);
        if (!full && run->c->batch == TM_UNSET) /* a batch is checked a system at a time */
            need.host += (double)tm_max(a->spec.rows, a->spec.cols) * TM_PROBE_VECTORS *
                         CHECK_BLOCKS * wide_size;
    }
    return need;
}

static void hand_over_arrays(tm_run *run) {
    for (int k = 0; k < run->problem.arrays; k++)
        run->job.array[k] = tm_array_argument(&run->array[k], run->c);
}

static bool create_arrays(tm_run *run, bool keep_pristine) {
    tm_message why;
    bool made = true;
    for (int k = 0; k < run->problem.arrays && made; k++)
        made = tm_array_create(&run->array[k], is_gathered(run), keep_pristine, &why);
    if (!tm_all_content(run->team->comm, made, &why)) {
        tm_conclude(run, TM_STATUS_SKIP, "%s", why.text);
        return false;
    }
    hand_over_arrays(run);
    return true;
}

static bool set_up(tm_run *run) {
    const tm_case *c = run->c;
    const tm_engine *engine = run->plugin->engine;
    double started = MPI_Wtime();
    for (int k = 0; k < run->problem.arrays; k++)
        run->array[k] = tm_array_layout(&run->problem.array[k], c, engine, run->team);
    hand_over_arrays(run);
    /* The arrays alone are weighed first, so that an engine never plans an absurd size. */
    bool fits = tm_has_room(run, footprint(run, false), true) &&
                tm_run_step(run, "plan", engine->plan, NULL) &&
                tm_has_room(run, footprint(run, false), true);
    tm_footprint roomy = footprint(run, true);
    bool keep_pristine = fits && c->warmup + c->repeat > 1 &&
                         tm_has_room(run, (tm_footprint){1.1 * roomy.host, 1.1 * roomy.gpu}, false);
    tm_note_footprint(run, footprint(run, keep_pristine && !c->dry_run));
    if (!fits || c->dry_run || !create_arrays(run, keep_pristine) ||
        !tm_run_step(run, "prepare", engine->prepare, NULL))
        return false;
    double created = MPI_Wtime();
    tm_watch_phase("scatter");
    for (int k = 0; k < run->problem.arrays; k++)
        tm_array_load(&run->array[k]);
    run->result.setup_seconds = created - started;
    run->result.scatter_seconds = MPI_Wtime() - created;
    return true;
}

/* False, with the case concluded, unless every rank reports info 0. */
static bool accept_info(tm_run *run, const char *phase) {
    int64_t info = run->job.info;
    bool unwritten = info == TM_INFO_UNWRITTEN;
    int64_t most[] = {unwritten ? run->team->rank : -1, unwritten ? 0 : info,
                      unwritten ? 0 : -info};
    tm_allreduce(run->team->comm, most, TM_COUNT(most), MPI_INT64_T, MPI_MAX);
    run->result.info = most[1];
    if (most[0] >= 0)
        tm_conclude(run, TM_STATUS_ERROR, "rank %" PRId64 ", %s: the engine wrote no info", most[0],
                    phase);
    else if (most[1] != -most[2])
        tm_conclude(run, TM_STATUS_ERROR,
                    "%s: info is %" PRId64 " on one rank and %" PRId64 " on another", phase,
                    most[1], -most[2]);
    else if (info < 0)
        tm_conclude(run, TM_STATUS_ERROR, "%s: the library refused argument %" PRId64, phase,
                    -info);
    else if (info > 0)
        tm_conclude(run, TM_STATUS_BREAKDOWN, "%s broke down with info %" PRId64, phase, info);
    return most[0] < 0 && most[1] == 0 && most[2] == 0;
}

static bool run_phases(tm_run *run, double *seconds) {
    const tm_engine *engine = run->plugin->engine;
    run->job.info = TM_INFO_UNWRITTEN;
    run->copy_seconds = 0;
    /* The copies that made the input end outside the timed region. */
    if (!tm_run_step(run, "scatter", NULL, NULL))
        return false;
    for (int phase = 0; phase < run->problem.phases; phase++) {
        const char *name = run->benchmark->phases[phase];
        run->job.phase = phase;
        if (!tm_run_step(run, name, engine->phase[phase], &seconds[phase]) ||
            (engine->collect && !tm_run_step(run, name, engine->collect, NULL)))
            return false;
        if (run->benchmark->find_info)
            run->benchmark->find_info(run);
        if (!accept_info(run, name))
            return false;
    }
    return true;
}

static uint64_t fingerprint(const tm_run *run) {
    uint64_t sum = 0;
    for (int k = 0; k < run->problem.arrays; k++)
        sum += tm_fingerprint_term(tm_array_fingerprint(&run->array[k]),
                                   run->team->rank * TM_MOST_ARRAYS + k);
    tm_allreduce(run->team->comm, &sum, 1, MPI_UINT64_T, MPI_SUM);
    return sum;
}

static void repeat(tm_run *run) {
    const tm_case *c = run->c;
    tm_result *result = &run->result;
    uint64_t checked = 0;
    int64_t probed = 0;
    for (int64_t turn = -c->warmup; turn < c->repeat; turn++) {
        tm_watch_phase("scatter");
        for (int k = 0; k < run->problem.arrays && turn > -c->warmup; k++)
            tm_array_refresh(&run->array[k]);
        double seconds[TM_MOST_PHASES];
        if (!run_phases(run, seconds)) {
            result->timed = 0;
            if (result->status == TM_STATUS_BREAKDOWN)
                tm_judge_breakdown(run);
            return;
        }
        if (turn < 0)
            continue;
        for (int phase = 0; phase < run->problem.phases; phase++)
            result->seconds[phase][turn] = seconds[phase];
        result->timed++;
        uint64_t current = c->repeat > 1 ? fingerprint(run) : 0;
        if (turn == 0) {
            checked = current;
            tm_judge(run);
        } else if (current != checked && result->status == TM_STATUS_PASS) {
            tm_note(&run->job, "repetitions_that_differed", json_integer(++probed));
            tm_judge_repetition(run, turn);
        }
    }
}

void tm_measure(tm_run *run) {
    if (set_up(run))
        repeat(run);
    tm_watch_phase("release");
    if (run->plugin->engine->release)
        run->plugin->engine->release(&run->job);
    for (int k = 0; k < run->problem.arrays; k++)
        tm_array_free(&run->array[k]);
}
