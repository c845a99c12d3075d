/* Where our own engines are slower than another library's. */
#include "bench/harness/median.h"
#include "bench/report/describe.h"
#include "bench/report/groups.h"
#include "bench/report/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const char *const phases[] = {"factor", "solve", "total"};

typedef struct {
    const tm_entry *ours, *peer; /* no peer, no comparison */
    const char *phase;
    double seconds, peer_seconds;
} gap;

static double speed(const gap *g) {
    return g->peer_seconds / g->seconds;
}

static int by_speed(const void *a, const void *b) {
    return tm_order(speed(a), speed(b));
}

static bool is_ours(const tm_entry *entry) {
    return tm_is(entry->engine, "native") || tm_is(entry->engine, "mixed");
}

static bool is_peer(const tm_entry *other, const tm_entry *ours) {
    return !is_ours(other) && tm_is(other->status, "pass") && other->device == ours->device &&
           other->ranks <= ours->ranks;
}

/* NaN if it has no such phase. A stage of one call is none, whatever its name. */
static double seconds_of(const tm_entry *entry, const char *name) {
    const tm_timing *phase = tm_phase_named(entry, name);
    return phase && !tm_is_stage(entry, phase) && phase->median > 0 ? phase->median : NAN;
}

static bool is_one_call(const tm_entry *entry) {
    return isnan(seconds_of(entry, "factor"));
}

/* Totals count only where the two cannot be compared phase by phase. */
static gap to_fastest_peer(const tm_entry *ours, const char *phase, const tm_group *problem) {
    gap g = {ours, NULL, phase, seconds_of(ours, phase), INFINITY};
    for (int64_t k = 0; k < problem->count && !isnan(g.seconds); k++) {
        const tm_entry *other = problem->at[k].entry;
        if (is_peer(other, ours) && seconds_of(other, phase) < g.peer_seconds &&
            tm_is(phase, "total") == (is_one_call(ours) || is_one_call(other))) {
            g.peer = other;
            g.peer_seconds = seconds_of(other, phase);
        }
    }
    return g;
}

static int64_t compare(const tm_group *problem, gap *gaps) {
    int64_t count = 0;
    for (int64_t k = 0; k < problem->count; k++) {
        const tm_entry *entry = problem->at[k].entry;
        if (!is_ours(entry) || !tm_is(entry->status, "pass"))
            continue;
        for (int p = 0; p < TM_COUNT(phases); p++) {
            gap g = to_fastest_peer(entry, phases[p], problem);
            if (g.peer)
                gaps[count++] = g;
        }
    }
    return count;
}

static double geometric_mean(const gap *gaps, int64_t count) {
    double sum = 0;
    for (int64_t k = 0; k < count; k++)
        sum += log(speed(&gaps[k]));
    return exp(sum / (double)count);
}

void tm_print_gaps(const tm_entries *run, double ratio) {
    tm_groups problems = tm_group_by(run, tm_problem_name_without_offsets);
    gap *gaps = tm_keep(run->count * TM_COUNT(phases), sizeof *gaps);
    int64_t count = 0;
    for (int64_t k = 0; k < problems.count; k++)
        count += compare(&problems.at[k], gaps + count);
    qsort(gaps, count, sizeof *gaps, by_speed);

    printf("Gaps: speed over the fastest peer under %g\n  %6s %-6s %11s %11s %-13s %s\n", ratio,
           "speed", "phase", "ms", "peer ms", "peer", "case");
    int64_t under = 0;
    for (const gap *g = gaps; g < gaps + count && speed(g) < ratio; g++, under++)
        printf("  %6.3f %-6s %11.3f %11.3f %-13s %s\n", speed(g), g->phase, 1e3 * g->seconds,
               1e3 * g->peer_seconds, tm_printable(g->peer->engine),
               tm_printable(tm_case_name(g->ours)));
    printf("%" PRId64 " comparison%s, %" PRId64 " under %g", count, count == 1 ? "" : "s", under,
           ratio);
    if (count > 0)
        printf("; geometric mean %.3f of all", geometric_mean(gaps, count));
    if (under > 0)
        printf(", %.3f of those under", geometric_mean(gaps, under));
    puts(".\n");
}
