/* tm-report: summarises, converts and compares records. */
#include "bench/report/recycle.h"
#include "bench/report/report.h"

#include <argp.h>
#include <errno.h>
#include <error.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { EXIT_PASSED, EXIT_FAILED, EXIT_BAD_INPUT };
enum { BASELINE = 256, ERROR_GROWTH, TIME_MARGIN, GAPS, BRIEF, CSV, JUNIT, COMPACT };
enum { EXPORTS = COMPACT - CSV + 1 };

typedef struct {
    char **files;
    int file_count;
    const char *baseline, *exports[EXPORTS];
    tm_limits limits;
    double gap_ratio;
    bool gaps, brief, has_limits;
} request;

const char *argp_program_version = "tm-report " TILEMARK_VERSION;

static const struct argp_option options[] = {
    {"baseline", BASELINE, "OLD", 0, "compare with these records, and fail on a regression", 1},
    {"error-growth", ERROR_GROWTH, "FACTOR", 0,
     "how many times an error may grow, once it is above 10 u (10)", 1},
    {"time-margin", TIME_MARGIN, "PERCENT", 0,
     "fail if a median time grew by more, beyond the spread and on the same hardware", 1},
    {"csv", CSV, "FILE", 0, "write a row for each case", 2},
    {"junit", JUNIT, "FILE", 0, "write a JUnit test case for each case", 2},
    {"compact", COMPACT, "FILE", 0, "write a baseline without times or machine details", 2},
    {"gaps", GAPS, "RATIO", OPTION_ARG_OPTIONAL,
     "list where native or mixed has less than RATIO (1) times the fastest peer's speed", 2},
    {"brief", BRIEF, NULL, 0, "leave out the table of best grids and tiles", 2},
    {0},
};

static double number_from(const char *option, const char *text, const char *unit, double least) {
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || (*end && !tm_is(end, unit)) || !isfinite(value) || value < least)
        error(EXIT_BAD_INPUT, 0, "%s: \"%s\" is not a number of %g or more", option, text, least);
    return value;
}

static error_t take_option(int key, char *text, struct argp_state *state) {
    request *r = state->input;
    r->has_limits |= key == ERROR_GROWTH || key == TIME_MARGIN;
    r->gaps |= key == GAPS;
    if (key == BASELINE && r->baseline)
        error(EXIT_BAD_INPUT, 0, "--baseline takes one file; join several with cat");
    if (key == BASELINE)
        r->baseline = text;
    else if (key == ERROR_GROWTH)
        r->limits.error_growth = number_from("--error-growth", text, "x", 1);
    else if (key == TIME_MARGIN)
        r->limits.time_margin = number_from("--time-margin", text, "%", 0);
    else if (key == GAPS)
        r->gap_ratio = text ? number_from("--gaps", text, "x", 0) : 1;
    else if (key == BRIEF)
        r->brief = true;
    else if (key >= CSV && key <= COMPACT)
        r->exports[key - CSV] = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static request parse_command_line(int argc, char **argv) {
    static const struct argp parser = {
        options, take_option, "FILE...",
        "Summarises records, exports them, and compares them with a baseline.\v"
        "Exit 0: every case that ran passed. 1: a case failed or regressed, or none ran. "
        "2: bad options or input."};
    request r = {.limits = {.error_growth = 10, .time_margin = INFINITY}};
    int first = 0;
    argp_err_exit_status = EXIT_BAD_INPUT;
    argp_parse(&parser, argc, argv, 0, &first, &r);
    r.files = argv + first;
    r.file_count = argc - first;
    if (r.file_count == 0)
        error(EXIT_BAD_INPUT, 0, "name a file of records; see --help");
    if (r.has_limits && !r.baseline)
        error(EXIT_BAD_INPUT, 0, "--error-growth and --time-margin need --baseline");
    return r;
}

/* As in `tm-report --csv one.jsonl two.jsonl`, which would destroy a run. */
static bool holds_records(const char *path) {
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file)
        return false;
    char first = '\0';
    bool found = fscanf(file, " %*[\xef\xbb\xbf]") != EOF && fscanf(file, " %c", &first) == 1;
    fclose(file);
    return found && first == '{';
}

static bool export(const char *path, tm_exporter *write, const tm_entries *run, tm_message *why) {
    FILE *out = fopen(path, "w");
    if (!out)
        return tm_refuse(why, "%s: %s", path, strerror(errno));
    write(out, run);
    bool written = !ferror(out);
    return (fclose(out) == 0 && written) || tm_refuse(why, "%s: %s", path, strerror(errno));
}

static bool read_input(const request *r, tm_entries *run, tm_entries *baseline, tm_message *why) {
    for (int k = 0; k < EXPORTS; k++)
        if (r->exports[k] && holds_records(r->exports[k]))
            return tm_refuse(why, "%s holds records, and is not overwritten", r->exports[k]);
    for (int k = 0; k < r->file_count; k++)
        if (!tm_entries_read(run, r->files[k], why))
            return false;
    if (!r->baseline)
        return true;
    return tm_entries_read(baseline, r->baseline, why) &&
           (baseline->count > 0 || tm_refuse(why, "--baseline %s holds no case", r->baseline));
}

static int report(const request *r, tm_entries *run, const tm_entries *baseline, tm_message *why) {
    static tm_exporter *const writers[EXPORTS] = {tm_write_csv, tm_write_junit, tm_write_compact};
    tm_comparison comparison = {0};
    if (r->baseline)
        comparison = tm_compare(run, baseline, r->limits);
    /* Before the summary, whose reader may close the pipe. */
    bool written = true;
    for (int k = 0; k < EXPORTS && written; k++)
        written = !r->exports[k] || export(r->exports[k], writers[k], run, why);
    tm_print_failures(run);
    tm_print_slower(&comparison);
    tm_print_machines(run->machines);
    if (!r->brief)
        tm_print_best(run);
    if (r->gaps)
        tm_print_gaps(run, r->gap_ratio);
    bool passed = tm_print_verdict(run, r->baseline ? &comparison : NULL, r->limits);
    json_decref(comparison.slower);
    if (fflush(stdout) != 0)
        written = tm_refuse(why, "standard output: %s", strerror(errno));
    return !written ? EXIT_BAD_INPUT : passed ? EXIT_PASSED : EXIT_FAILED;
}

int main(int argc, char **argv) {
    request r = parse_command_line(argc, argv);
    tm_recycle_json();
    tm_entries run = {0};
    tm_entries baseline = {0};
    tm_message why;
    int code =
        read_input(&r, &run, &baseline, &why) ? report(&r, &run, &baseline, &why) : EXIT_BAD_INPUT;
    if (code == EXIT_BAD_INPUT)
        fprintf(stderr, "tm-report: %s\n", why.text);
    tm_entries_free(&run);
    tm_entries_free(&baseline);
    return code;
}
