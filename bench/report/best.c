/* The table of each problem's best grids and tiles. */
#include "bench/harness/median.h"
#include "bench/report/describe.h"
#include "bench/report/groups.h"
#include "bench/report/report.h"

#include <inttypes.h>
#include <stdlib.h>

/* Zero for cases that compete for one row. */
static int by_row(const tm_timed *a, const tm_timed *b) {
    int sign = strcmp(a->entry->device, b->entry->device);
    sign = sign ? sign : strcmp(a->entry->engine, b->entry->engine);
    return sign ? sign : tm_order((double)a->entry->ranks, (double)b->entry->ranks);
}

static int by_time(const void *a, const void *b) {
    return tm_order(((const tm_timed *)a)->total->median, ((const tm_timed *)b)->total->median);
}

static bool is_unchecked(const tm_timed *r) {
    return tm_is(r->entry->status, "unchecked");
}

static int by_row_then_merit(const void *a, const void *b) {
    int sign = by_row(a, b);
    sign = sign ? sign : is_unchecked(a) - is_unchecked(b);
    return sign ? sign : by_time(a, b);
}

/* Moves the best case of each row to the front, the fastest first, and returns how many they are.
 */
static int64_t keep_best(tm_timed *cases, int64_t count) {
    qsort(cases, count, sizeof *cases, by_row_then_merit);
    int64_t rows = 1;
    for (int64_t k = 1; k < count; k++)
        if (by_row(&cases[k], &cases[rows - 1]) != 0)
            cases[rows++] = cases[k];
    qsort(cases, rows, sizeof *cases, by_time);
    return rows;
}

/* The fastest other engine of those that match best: on the same device, and with no more ranks.
 * The rows are sorted by time. */
static const tm_timed *rival_of(const tm_timed *mine, const tm_timed *rows, int64_t count) {
    const tm_timed *rival = NULL;
    int best_match = -1;
    for (const tm_timed *r = rows; r < rows + count; r++) {
        int match =
            2 * (r->entry->device == mine->entry->device) + (r->entry->ranks <= mine->entry->ranks);
        if (r->entry->engine != mine->entry->engine && match > best_match) {
            rival = r;
            best_match = match;
        }
    }
    return rival;
}

static void print_ratios(const tm_timed *mine, const tm_timed *rival) {
    const tm_entry *me = mine->entry;
    const tm_entry *other = rival->entry;
    printf("  %.2fx %s", rival->total->median / mine->total->median, tm_printable(other->engine));
    if (other->device != me->device)
        printf(" on the %s", tm_printable(other->device));
    if (other->ranks != me->ranks)
        printf(" with %" PRId64 " rank%s", other->ranks, other->ranks == 1 ? "" : "s");
    /* A lone phase is the total. */
    for (int k = 0; k < me->phase_count && me->phase_count > 2; k++) {
        const tm_timing *theirs = tm_phase_named(other, me->phases[k].name);
        if (theirs && theirs != rival->total && me->phases[k].median > 0)
            printf(", %s %.2f", tm_printable(theirs->name), theirs->median / me->phases[k].median);
    }
}

static void print_caveats(const tm_timed *r) {
    const char *handed_to = tm_field_text(r->entry->notes, "handed_to");
    if (*handed_to)
        printf("  [by %s]", tm_printable(handed_to));
    if (is_unchecked(r))
        printf("  [unchecked]");
    if (strtoll(tm_field_text(r->entry->env, "ranks_per_gpu"), NULL, 10) > 1)
        printf("  [ranks shared a GPU]");
    else if (tm_is(tm_field_text(r->entry->env, "shared_cores"), "true"))
        printf("  [ranks shared cores]");
}

static const char *cell(tm_fields fields, const char *name) {
    return *tm_field_text(fields, name) ? tm_printable(tm_field_text(fields, name)) : "-";
}

static void print_rows(const tm_timed *rows, int64_t count) {
    for (const tm_timed *r = rows; r < rows + count; r++) {
        const tm_entry *e = r->entry;
        printf("  %-13s %6s %5" PRId64 " %7s %6s %6s %11.3f", tm_printable(e->engine),
               tm_printable(e->device), e->ranks, cell(e->params, "grid"), cell(e->params, "nb"),
               cell(e->notes, "work_tile"), 1e3 * r->total->median);
        printf(r->total->gflops > 0 ? " %9.1f" : "         -", r->total->gflops);
        const tm_timed *rival = rival_of(r, rows, count);
        if (rival)
            print_ratios(r, rival);
        print_caveats(r);
        putchar('\n');
    }
}

void tm_print_best(const tm_entries *run) {
    tm_groups problems = tm_group_by(run, tm_problem_name);
    if (problems.count == 0)
        return;
    printf("Best grid and tile\n  %-13s %6s %5s %7s %6s %6s %11s %9s  %s\n", "engine", "device",
           "ranks", "grid", "nb", "work", "total ms", "GFLOP/s", "speed over the fastest other");
    for (tm_group *problem = problems.at; problem < problems.at + problems.count; problem++) {
        printf("%s\n", tm_printable(problem->name));
        print_rows(problem->at, keep_best(problem->at, problem->count));
    }
    putchar('\n');
}
