/* Running a plan's cases under the watchdog, and publishing their records. */
#include "bench/harness/exchange.h"
#include "bench/harness/journal.h"
#include "bench/harness/launch.h"
#include "bench/harness/table.h"
#include "bench/harness/timeline.h"
#include "bench/harness/watchdog.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <math.h>
#include <stdlib.h>

/* The default timeout is this, and so many times the time that the case is expected to take. */
enum { LEAST_TIMEOUT_SECONDS = 300, TIMEOUT_FACTOR = 100 };

/* Cases that run at the same time: one, unless the benchmark shares them out. */
typedef struct {
    int count;
    int *leader;     /* of each, the rank that has its record */
    int64_t *index;  /* of each, in its part of the plan */
    bool *busy;      /* for each rank */
    bool *leads_gpu; /* for each rank: it is the first on its GPU */
    double seconds;  /* expected of them all */
} round_of_cases;

void tm_agree_on_stop(tm_launch *launch) {
    int gravest = (int)launch->stop;
    tm_allreduce(MPI_COMM_WORLD, &gravest, 1, MPI_INT, MPI_MAX);
    if (gravest != TM_GOING)
        tm_all_content(MPI_COMM_WORLD, (int)launch->stop != gravest, &launch->why);
    launch->stop = (tm_stop)gravest;
}

void tm_keep_record(tm_launch *launch, const json_t *record) {
    if (!launch->results.path || launch->plan.given.dry_run || launch->stop > TM_GPU_BROKEN)
        return;
    if (!tm_matches_earlier(&launch->earlier, record, &launch->why))
        launch->stop = TM_REFUSED;
    else if (!tm_results_append(&launch->results, record, &launch->why))
        launch->stop = TM_CANNOT_WRITE;
}

/* "the case --engine native --type d --n 100 ..." */
static tm_message subject_of(const tm_run *run) {
    tm_message subject = {"the case"};
    for (const tm_option *o = tm_option_table; o < tm_option_table + tm_option_count; o++) {
        bool wanted = o->traits & TM_SHOWN || tm_word_in("engine,device,matrix,file", o->name);
        json_t *value =
            wanted && tm_option_applies(o, run->benchmark->name) ? tm_case_get(run->c, o) : NULL;
        char number[24];
        snprintf(number, sizeof number, "%lld", json_integer_value(value));
        if (value && !tm_is(json_string_value(value), "file"))
            tm_append(&subject, " --", o->name, " ",
                      json_is_string(value) ? json_string_value(value) : number, NULL);
        json_decref(value);
    }
    return subject;
}

static double timeout_of(const tm_run *run) {
    if (run->c->timeout != TM_UNSET)
        return run->c->timeout;
    return rint(LEAST_TIMEOUT_SECONDS +
                TIMEOUT_FACTOR * tm_expected_seconds(run->benchmark, run->c));
}

/* Returns the record on the team's first rank. */
static json_t *run_to_record(tm_launch *launch, tm_run *run, bool must_run) {
    (run->benchmark->run ? run->benchmark->run : tm_measure)(run);
    tm_watch_phase("release");
    /* After a bad access, say, every later CUDA call of the process fails. */
    tm_message cause;
    if (run->result.status == TM_STATUS_ERROR && run->job.on_gpu && !tm_gpu_finish(&cause) &&
        launch->stop == TM_GOING) {
        launch->stop = TM_GPU_BROKEN;
        tm_refuse(&launch->why, "rank %d's GPU is unusable until a new launch: %s",
                  launch->machine.rank, cause.text);
    }
    if (!run->c->dry_run)
        tm_apply_expectation(run);
    if (run->result.status == TM_STATUS_SKIP && must_run && !run->c->allow_skip)
        tm_note(&run->job, "required", json_true());
    return run->team->rank == 0 ? tm_record(run, launch->command) : NULL;
}

/* The same, under the watchdog. A case that runs `alone` goes into the journal. */
static json_t *run_case(tm_launch *launch, const tm_planned *planned, const tm_team *team,
                        int64_t number, bool alone) {
    tm_run run;
    tm_run_open(&run, launch->benchmark, &planned->c, planned->plugin, &launch->machine, team);
    tm_pending pending = {0};
    if (launch->results.path && !planned->c.dry_run)
        pending = tm_pending_make(tm_record(&run, launch->command), launch->id + (uint64_t)number);
    if (alone && !tm_journal_begin(&pending, &launch->why))
        launch->stop = TM_CANNOT_WRITE;
    tm_message subject = subject_of(&run);
    /* The clocks start together, however long the screen or the disk has held rank 0 up. */
    tm_barrier(team->comm);
    tm_watch(subject.text, &pending, timeout_of(&run), team->rank == 0);
    json_t *record = run_to_record(launch, &run, planned->must_run);
    tm_run_close(&run);
    /* No rank can crash in this case once its record is out. */
    tm_roll_call(team);
    tm_barrier(team->comm);
    tm_watch_end();
    free(pending.head);
    return record;
}

/* A rank that is free to run the case, or -1. After a crash the first few run one by one, so that a
 * rank that is killed without a word still shows which case it was. */
static int free_rank(const tm_launch *launch, const round_of_cases *round, const tm_case *c) {
    int size = launch->machine.size;
    bool shared = launch->benchmark->shares_cases && !(launch->after_crash && launch->done < size);
    for (int rank = 0; rank < (shared ? size : 1); rank++)
        if (!round->busy[rank] && (!tm_is(c->device, "gpu") || round->leads_gpu[rank]))
            return rank;
    return -1;
}

/* Takes cases from `index` on, and returns the index after them. */
static int64_t fill_round(const tm_launch *launch, const tm_part_of_plan *part, int64_t index,
                          round_of_cases *round) {
    memset(round->busy, 0, launch->machine.size * sizeof *round->busy);
    round->count = 0;
    round->seconds = 0;
    for (tm_planned planned; tm_next_case(part, &index, &planned); index++) {
        int rank = free_rank(launch, round, &planned.c);
        if (rank < 0)
            break;
        round->busy[rank] = true;
        round->leader[round->count] = rank;
        round->index[round->count++] = index;
        round->seconds += tm_expected_seconds(launch->benchmark, &planned.c);
    }
    return index;
}

static void publish(tm_launch *launch, const tm_cases *cases, json_t *record) {
    tm_keep_record(launch, record);
    tm_tally_add(&launch->tally, record, false);
    tm_table_row(cases, record);
    json_decref(record);
}

static void run_round(tm_launch *launch, const tm_cases *cases, const round_of_cases *round) {
    tm_machine *machine = &launch->machine;
    bool shared = launch->benchmark->shares_cases;
    bool all_took_part = false;
    int64_t number = 0;
    json_t *own = NULL;
    for (int k = 0; k < round->count; k++) {
        tm_planned planned;
        if (shared && round->leader[k] != machine->rank)
            continue;
        tm_case_at(cases, round->index[k], &planned);
        const tm_team *team = shared ? tm_machine_solo(machine)
                                     : tm_machine_team(machine, (int)(planned.c.p * planned.c.q));
        all_took_part = team->size == machine->size;
        number = launch->done + k + 1;
        if (team->comm != MPI_COMM_NULL)
            own = run_case(launch, &planned, team, number, round->count == 1);
    }
    for (int k = 0; k < round->count; k++) {
        bool leads = round->leader[k] == machine->rank;
        json_t *record = leads || tm_is_root(launch)
                             ? tm_json_pass(MPI_COMM_WORLD, round->leader[k], 0, leads ? own : NULL)
                             : NULL;
        if (record)
            publish(launch, cases, record);
    }
    if (!all_took_part)
        tm_sleep_until_all_arrive(MPI_COMM_WORLD);
    tm_agree_on_stop(launch);
    tm_timeline_flush(number);
    launch->done += round->count;
    launch->left.cases -= round->count;
    launch->left.seconds -= round->seconds;
}

static void run_part(tm_launch *launch, const tm_part_of_plan *part, round_of_cases *round) {
    const tm_team *everyone = tm_machine_team(&launch->machine, launch->machine.size);
    if (tm_is_root(launch))
        tm_table_heading(part, everyone);
    for (int64_t index = 0; launch->stop == TM_GOING;) {
        index = fill_round(launch, part, index, round);
        if (round->count == 0)
            return;
        if (tm_is_root(launch))
            tm_table_progress(&launch->plan.given, launch->done, launch->left);
        run_round(launch, &part->cases, round);
    }
}

void tm_run_plan(tm_launch *launch) {
    int size = launch->machine.size;
    round_of_cases round = {.leader = tm_allocate(size, sizeof *round.leader),
                            .index = tm_allocate(size, sizeof *round.index),
                            .busy = tm_allocate(size, sizeof *round.busy),
                            .leads_gpu = tm_first_on_each_gpu(&launch->machine)};
    for (int k = 0; k < launch->plan.parts && launch->stop == TM_GOING; k++)
        run_part(launch, &launch->plan.part[k], &round);
    free(round.leader);
    free(round.index);
    free(round.busy);
    free(round.leads_gpu);
}
