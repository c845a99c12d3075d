/* What the machine records show: the rates, and any rank, grid row or grid column that lags. */
#include "bench/harness/json.h"
#include "bench/harness/median.h"
#include "bench/report/describe.h"
#include "bench/report/report.h"

static const double slow_share = 0.9; /* of the median */

/* Of an array of numbers, or with `name`, of objects. */
static double rate_at(const json_t *array, size_t index, const char *name) {
    const json_t *item = json_array_get(array, index);
    return json_number_value(name ? json_object_get(item, name) : item);
}

static double median_of(const json_t *array, const char *name) {
    size_t count = json_array_size(array);
    double *rates = tm_keep(count, sizeof *rates);
    for (size_t k = 0; k < count; k++)
        rates[k] = rate_at(array, k, name);
    return tm_median(rates, count);
}

static const char *text_in(const json_t *object, const char *name) {
    return tm_printable(tm_json_text_in(object, name));
}

static const char *rank_name(const json_t *rank) {
    const char *uuid = text_in(rank, "gpu_uuid");
    return tm_keep_text("rank %lld on %s%s%s", json_integer_value(json_object_get(rank, "rank")),
                        text_in(rank, "host"), *uuid ? ", " : "", uuid);
}

/* `member` picks a rank's rate; without one, the rates are of the grid's lines of that kind. */
static void print_rates(const char *title, const json_t *rates, const char *member,
                        const char *line) {
    const char *unit = member ? "GFLOP/s" : "GB/s";
    double median = median_of(rates, member);
    if (median <= 0)
        return;
    printf("  %s: median %.1f %s\n", title, median, unit);
    for (size_t k = 0; k < json_array_size(rates); k++) {
        double rate = rate_at(rates, k, member);
        if (rate <= slow_share * median)
            printf("    SLOW %s: %.1f %s, %.0f%% under the median\n",
                   member ? rank_name(json_array_get(rates, k)) : tm_keep_text("%s %zu", line, k),
                   rate, unit, 100 * (1 - rate / median));
    }
}

static void print_machine(const json_t *machine) {
    const json_t *ranks = json_object_get(machine, "ranks");
    const json_t *env = json_object_get(machine, "env");
    const json_t *broadcast = json_object_get(machine, "broadcast");
    const char *device = text_in(machine, "device");
    size_t count = json_array_size(ranks);
    bool shared = json_integer_value(json_object_get(env, "ranks_per_gpu")) > 1 ||
                  (tm_is(device, "cpu") && json_is_true(json_object_get(env, "shared_cores")));
    printf("Machine: %zu rank%s on the %s, %s%s\n", count, count == 1 ? "" : "s", device,
           text_in(json_array_get(ranks, 0), device),
           shared ? "  [ranks shared it, so each rate is of a share]" : "");
    print_rates("DGEMM of a rank", ranks, "dgemm_gflops", NULL);
    print_rates("SGEMM of a rank", ranks, "sgemm_gflops", NULL);
    print_rates("broadcast along a row", json_object_get(broadcast, "rows"), NULL, "grid row");
    print_rates("broadcast along a column", json_object_get(broadcast, "columns"), NULL,
                "grid column");
    putchar('\n');
}

void tm_print_machines(json_t *machines) {
    const char *key = NULL;
    json_t *machine = NULL;
    json_object_foreach(machines, key, machine) {
        print_machine(machine);
    }
}
