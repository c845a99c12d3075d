/* A launch: read the options, open the outputs, run the plan, and settle the exit code. */
#include "bench/harness/exchange.h"
#include "bench/harness/inputs.h"
#include "bench/harness/journal.h"
#include "bench/harness/json.h"
#include "bench/harness/launch.h"
#include "bench/harness/save.h"
#include "bench/harness/timeline.h"
#include "bench/harness/verdict.h"
#include "bench/harness/watchdog.h"
#include "kernels/dist/mpi_wait.h"

#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

enum { SHUTDOWN_SECONDS = 120 };

/* --help, --version, --list-engines and --list-sections */
static bool inform(tm_launch *launch, const tm_case *given) {
    const tm_benchmark *benchmark = launch->benchmark;
    bool print = tm_is_root(launch);
    if (given->help && print)
        tm_print_help(benchmark->name, benchmark->summary);
    else if (given->version && print)
        printf("tm-%s %s (%s)\n", benchmark->name, TILEMARK_VERSION, tm_commit());
    if (given->help || given->version)
        return true;
    if (given->list_sections)
        return tm_plan_list_sections(&launch->plan, &launch->command_line, print, &launch->why);
    if (!tm_is(given->device, "cpu") &&
        !tm_machine_take_gpu(&launch->machine, tm_is(given->device, "gpu"), &launch->why))
        return false;
    tm_list_engines(benchmark, launch->machine.has_gpu, print);
    return true;
}

static bool open_journal(tm_launch *launch) {
    bool opened = !tm_is_root(launch) || !launch->results.regular ||
                  tm_journal_open(&launch->results, &launch->after_crash, &launch->why);
    tm_bcast(MPI_COMM_WORLD, 0, &launch->after_crash, sizeof launch->after_crash);
    return tm_all_content(MPI_COMM_WORLD, opened, &launch->why);
}

static bool open_results(tm_launch *launch) {
    const tm_case *given = &launch->plan.given;
    bool resumes = given->resume || given->retry;
    /* A dry run makes no file. */
    bool wanted = given->out && (!given->dry_run || (resumes && access(given->out, F_OK) == 0));
    tm_bcast(MPI_COMM_WORLD, 0, &wanted, sizeof wanted);
    if (!wanted)
        return true;
    return tm_results_open(&launch->results, given->out, resumes && !given->dry_run,
                           &launch->why) &&
           (given->sweep == TM_UNSET || given->dry_run || open_journal(launch)) &&
           (!resumes || tm_resume(&launch->earlier, &launch->plan, &launch->machine,
                                  &launch->results, &launch->why));
}

static bool prepare_files(tm_launch *launch) {
    const tm_case *given = &launch->plan.given;
    if (tm_is_same_file(given->trace, given->out))
        return tm_refuse(&launch->why, "--trace would overwrite the records in %s", given->out);
    return tm_spares_inputs(given, "trace", given->trace, &launch->why) &&
           tm_spares_inputs(given, "out", given->out, &launch->why) &&
           (!given->out || tm_results_mend(&launch->results, &launch->why)) &&
           (!given->save || tm_make_folder(given->save, &launch->why));
}

static bool open_outputs(tm_launch *launch) {
    bool opened = !tm_is_root(launch) || prepare_files(launch);
    return tm_all_content(MPI_COMM_WORLD, opened, &launch->why) &&
           tm_timeline_open(launch->plan.given.trace, &launch->why);
}

static int run_everything(tm_launch *launch) {
    const tm_case *given = &launch->plan.given;
    launch->tally = launch->earlier.tally;
    if (getrandom(&launch->id, sizeof launch->id, 0) < 0)
        launch->id = (uint64_t)time(NULL) << 20;
    tm_bcast(MPI_COMM_WORLD, 0, &launch->id, sizeof launch->id);
    /* After a crash the machine has its record already, or else measuring it was the crash. */
    if (given->machine && !given->dry_run && launch->left.cases > 0 && !launch->after_crash)
        tm_survey_machine(launch);
    tm_run_plan(launch);
    if (!tm_timeline_close(&launch->why) || !tm_results_close(&launch->results, &launch->why))
        launch->stop = TM_CANNOT_WRITE;
    tm_agree_on_stop(launch);
    bool passed = given->dry_run || (launch->tally.ran > 0 && launch->tally.spoiled == 0);
    int code = launch->stop == TM_REFUSED           ? TM_EXIT_BAD_INPUT
               : launch->stop == TM_GOING && passed ? TM_EXIT_PASSED
                                                    : TM_EXIT_FAILED;
    tm_bcast(MPI_COMM_WORLD, 0, &code, sizeof code);
    if (launch->earlier.tally.spoiled > 0 && given->sweep == TM_UNSET && launch->stop == TM_GOING)
        printf("Earlier records in %s that did not pass: %" PRId64 "\n", given->out,
               launch->earlier.tally.spoiled);
    return code;
}

static int refuse(tm_launch *launch) {
    launch->stop = TM_REFUSED;
    return TM_EXIT_BAD_INPUT;
}

static int launch_benchmark(tm_launch *launch, int argc, char **argv) {
    tm_plan *plan = &launch->plan;
    if (!tm_options_parse(&launch->command_line, argc, argv, &launch->why))
        return refuse(launch);
    tm_case asked = tm_first_values(&launch->command_line);
    if (asked.sweep != TM_UNSET)
        tm_watch_launcher();
    if (asked.help || asked.version || asked.list_engines || asked.list_sections)
        return inform(launch, &asked) ? TM_EXIT_PASSED : refuse(launch);
    if (!tm_plan_make(plan, launch->benchmark, &launch->command_line, &launch->machine,
                      &launch->why) ||
        !open_results(launch))
        return refuse(launch);
    launch->left = tm_work_left(plan);
    if (asked.sweep_plan && tm_is_root(launch))
        printf("@sweep plan %" PRId64 " %.0f %" PRId64 " %" PRId64 "\n", launch->left.cases,
               1e6 * launch->left.seconds, plan->count, launch->earlier.lines);
    if (asked.sweep_plan)
        return TM_EXIT_PASSED;
    return plan->given.dry_run || open_outputs(launch) ? run_everything(launch) : refuse(launch);
}

/* scripts/sweep launches again unless it is told that this launch ended, or that all must stop. */
static void say_farewell(const tm_launch *launch, int code) {
    if (launch->stop != TM_GOING)
        fprintf(stderr, "tm-%s: %s\n", launch->benchmark->name, launch->why.text);
    tm_journal_close(launch->stop != TM_GPU_BROKEN);
    if (tm_first_values(&launch->command_line).sweep != TM_UNSET && launch->stop != TM_GPU_BROKEN)
        printf("@sweep %s %d\n", launch->stop == TM_GOING ? "end" : "stop", code);
    fflush(stdout);
}

static void shut_down(tm_launch *launch) {
    tm_sleep_until_all_arrive(MPI_COMM_WORLD);
    tm_watch("the end of the launch", NULL, SHUTDOWN_SECONDS, true);
    tm_watch_phase("unload");
    tm_results_close(&launch->results, &launch->why);
    json_decref(launch->command);
    tm_forget_reference();
    tm_earlier_free(&launch->earlier);
    tm_plan_free(&launch->plan);
    tm_options_free(&launch->command_line);
    tm_inputs_free();
    tm_plugins_unload();
    tm_machine_stop(&launch->machine);
    tm_watch_end();
}

int tm_main(const tm_benchmark *benchmark, int argc, char **argv) {
    tm_launch launch = {.benchmark = benchmark, .command_line = {.benchmark = benchmark->name}};
    if (!tm_machine_start(&launch.machine, &argc, &argv, &launch.why)) {
        if (launch.why.text[0])
            fprintf(stderr, "tm-%s: %s\n", benchmark->name, launch.why.text);
        return TM_EXIT_BAD_INPUT;
    }
    tm_watchdog_start(benchmark->name, &launch.results);
    launch.command = json_array();
    for (int k = 0; k < argc; k++)
        json_array_append_new(launch.command, tm_json_text(argv[k]));
    int code = launch_benchmark(&launch, argc, argv);
    if (tm_is_root(&launch))
        say_farewell(&launch, code);
    shut_down(&launch);
    return code;
}
