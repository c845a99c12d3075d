#include "bench/harness/table.h"

#include "validate/vectors.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

enum { ENGINE_WIDTH = 13, NUMBER_WIDTH = 10 };

static bool has_work_tile(const tm_cases *cases) {
    return *tm_values_of(cases->options, "work-tile") != NULL;
}

static bool is_dry_run(const tm_cases *cases) {
    return tm_first_values(cases->options).dry_run;
}

static bool is_column(const tm_cases *cases, const tm_option *o) {
    size_t values = json_array_size(cases->options->values[o - tm_option_table]);
    if (!tm_option_applies(o, cases->benchmark->name) || !tm_option_is_recorded(o) ||
        tm_is(o->name, "work-tile"))
        return false;
    if (tm_is(o->name, "generalized") && tm_first_values(cases->options).generalized)
        return true;
    return o->traits & TM_SHOWN || values > 1 || (tm_is(o->name, "m") && !cases->benchmark->square);
}

static int width_of(const tm_option *o) {
    if (tm_is(o->name, "file") || tm_is(o->name, "matrix"))
        return 18;
    return (int)tm_max((int64_t)strlen(o->name), o->kind == TM_CHOICE ? 3 : 6);
}

static void print_cell(int width, const json_t *value) {
    const char *text = json_string_value(value);
    if (text)
        printf(" %*s", width, strrchr(text, '/') ? strrchr(text, '/') + 1 : text);
    else if (json_is_integer(value))
        printf(" %*lld", width, json_integer_value(value));
    else if (json_is_real(value))
        printf(" %*.0e", width, json_real_value(value));
    else
        printf(" %*s", width, "-");
}

static void print_number(const json_t *value, double scale, int decimals) {
    if (json_is_number(value))
        printf(" %*.*f", NUMBER_WIDTH, decimals, json_number_value(value) * scale);
    else
        printf(" %*s", NUMBER_WIDTH, "-");
}

void tm_table_heading(const tm_part_of_plan *part, const tm_team *everyone) {
    const tm_cases *cases = &part->cases;
    const char *label = part->section ? part->section->label : "";
    const tm_machine *machine = cases->machine;
    printf("tm-%s%s%s: %" PRId64 " case%s, %d rank%s of %d thread%s, on %s", cases->benchmark->name,
           *label ? ", " : "", label, cases->count, cases->count == 1 ? "" : "s", everyone->size,
           everyone->size == 1 ? "" : "s", everyone->threads, everyone->threads == 1 ? "" : "s",
           cases->any_gpu ? "the GPU " : "the CPU");
    printf("%s\n", cases->any_gpu ? machine->gpu.name : "");
    tm_work work = tm_work_left_in(part);
    int64_t left = work.cases;
    if (left < cases->count)
        printf("%" PRId64 " recorded already, %" PRId64 " to run.\n", cases->count - left, left);
    if (left == 0)
        return;
    if (cases->any_gpu && everyone->ranks_per_gpu > 1)
        printf("%d ranks share a GPU, so the times say nothing about scaling.\n",
               everyone->ranks_per_gpu);
    else if (everyone->share_cores)
        printf("Ranks share cores, so the times say nothing about scaling.\n");
    double minutes = work.seconds / everyone->threads / 60;
    if (!cases->any_gpu && minutes >= 2)
        printf("On the CPU this may take %.0f minutes. A smaller --n is much quicker.\n", minutes);

    printf("%-*s %6s", ENGINE_WIDTH, "engine", "device");
    for (const tm_option *o = tm_option_table; o < tm_option_table + tm_option_count; o++)
        if (is_column(cases, o))
            printf(" %*s", width_of(o), o->name);
    if (has_work_tile(cases))
        printf(" %6s", "work");
    if (is_dry_run(cases)) {
        printf(" %*s %*s\n", NUMBER_WIDTH, "host MiB", NUMBER_WIDTH, "GPU MiB");
        return;
    }
    for (const char *const *phase = cases->benchmark->phases; *phase; phase++)
        printf(" %*s ms", NUMBER_WIDTH - 3, *phase);
    const char *figure = cases->benchmark->figure;
    printf(" %*s %8s %8s %s\n", NUMBER_WIDTH, figure ? figure : "GFLOP/s", "error", "bound",
           "status");
    fflush(stdout);
}

void tm_table_progress(const tm_case *given, int64_t done, tm_work left) {
    if (given->sweep != TM_UNSET)
        printf("@sweep left %" PRId64 " %.0f\n", left.cases, 1e6 * fmax(left.seconds, 0));
    /* Open MPI makes a rank's stdout a terminal, wherever its output then goes. */
    else if (isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))
        printf("case %" PRId64 " of %" PRId64 "\r", done + 1, done + left.cases);
    fflush(stdout);
}

/* The check that is nearest to its bound, or furthest past it. */
static void print_worst_check(const json_t *record) {
    const json_t *worst = NULL;
    double worst_excess = -1;
    const char *name = NULL;
    json_t *check = NULL;
    json_object_foreach(json_object_get(record, "checks"), name, check) {
        const json_t *error = json_object_get(check, "error");
        double excess = json_is_null(error)
                            ? INFINITY
                            : tm_ratio(json_number_value(error),
                                       json_number_value(json_object_get(check, "bound")));
        if (excess > worst_excess) {
            worst = check;
            worst_excess = excess;
        }
    }
    const json_t *error = json_object_get(worst, "error");
    if (worst)
        printf(" %8.1e %8.1e", json_is_null(error) ? NAN : json_number_value(error),
               json_number_value(json_object_get(worst, "bound")));
    else
        printf(" %8s %8s", "-", "-");
}

static void print_results(const tm_cases *cases, const json_t *record) {
    const json_t *phases = json_object_get(record, "phases");
    for (const char *const *phase = cases->benchmark->phases; *phase; phase++)
        print_number(json_object_get(json_object_get(phases, *phase), "median"), 1e3, 3);
    const char *figure = cases->benchmark->figure;
    print_number(figure ? json_object_get(json_object_get(record, "notes"), figure)
                        : json_object_get(json_object_get(phases, "total"), "gflops"),
                 1, 1);
    print_worst_check(record);
    printf(" %s", json_string_value(json_object_get(record, "status")));
}

/* A line of the phases that have no column. */
static void print_stages(const tm_cases *cases, const json_t *record) {
    bool any = false;
    const char *name = NULL;
    json_t *phase = NULL;
    json_object_foreach(json_object_get(record, "phases"), name, phase) {
        bool shown = tm_is(name, "total");
        for (const char *const *column = cases->benchmark->phases; *column; column++)
            shown |= tm_is(name, *column);
        if (!shown)
            printf("%s %s %.3f", any ? "," : "    in ms:", name,
                   1e3 * json_number_value(json_object_get(phase, "median")));
        any |= !shown;
    }
    if (any)
        putchar('\n');
}

void tm_table_row(const tm_cases *cases, const json_t *record) {
    const json_t *notes = json_object_get(record, "notes");
    printf("%-*s", ENGINE_WIDTH, json_string_value(json_object_get(record, "engine")));
    print_cell(6, json_object_get(record, "device"));
    for (const tm_option *o = tm_option_table; o < tm_option_table + tm_option_count; o++)
        if (is_column(cases, o))
            print_cell(width_of(o), json_object_get(json_object_get(record, "params"), o->name));
    if (has_work_tile(cases))
        print_cell(6, json_object_get(notes, "work_tile"));
    if (is_dry_run(cases)) {
        print_number(json_object_get(notes, "peak_host_bytes"), 0x1p-20, 1);
        print_number(json_object_get(notes, "peak_gpu_bytes"), 0x1p-20, 1);
    } else {
        print_results(cases, record);
    }
    const char *reason = json_string_value(json_object_get(record, "reason"));
    const char *handed_to = json_string_value(json_object_get(notes, "handed_to"));
    if (handed_to)
        printf(" (by %s)", handed_to);
    const char *fell_back = json_string_value(json_object_get(notes, "fell_back"));
    if (fell_back)
        printf(" (fell back: %s)", fell_back);
    printf("%s%s\n", reason ? ": " : "", reason ? reason : "");
    if (!handed_to)
        print_stages(cases, record);
    fflush(stdout);
}
