/* The product of the options. */
#include "bench/harness/cases.h"

#include "bench/harness/footprint.h"
#include "bench/harness/json.h"
#include "validate/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static void replace(tm_options *options, const char *name, json_t *values) {
    json_decref(*tm_values_of(options, name));
    *tm_values_of(options, name) = values;
}

static void add_grid(json_t *grids, int64_t p, int64_t q) {
    char name[48];
    snprintf(name, sizeof name, "%" PRId64 "x%" PRId64, p, q);
    tm_json_add_once(grids, name);
}

int64_t tm_squarest_rows(int64_t ranks) {
    int64_t squarest = 1;
    for (int64_t p = 1; p * p <= ranks; p++)
        squarest = ranks % p == 0 ? p : squarest;
    return squarest;
}

static bool expand_grids(tm_cases *cases, tm_message *why) {
    int64_t ranks = cases->machine->size;
    tm_case given = tm_first_values(cases->options);
    const json_t *asked = *tm_values_of(cases->options, "grid");
    if (!tm_option_applies(tm_option_named("grid"), cases->benchmark->name))
        return true;
    if (asked && (given.p != TM_UNSET || given.q != TM_UNSET))
        return tm_refuse(why, "--grid cannot go with -p or -q");
    json_t *grids = json_array();
    if (given.p != TM_UNSET || given.q != TM_UNSET) {
        add_grid(grids, given.p != TM_UNSET ? given.p : tm_max(1, ranks / given.q),
                 given.q != TM_UNSET ? given.q : tm_max(1, ranks / given.p));
    } else if (!asked) {
        add_grid(grids, tm_squarest_rows(ranks), ranks / tm_squarest_rows(ranks));
    }
    for (size_t k = 0; k < json_array_size(asked); k++) {
        if (!tm_is(tm_json_text_at(asked, k), "all"))
            tm_json_add_once(grids, tm_json_text_at(asked, k));
        for (int64_t p = 1; p <= ranks && tm_is(tm_json_text_at(asked, k), "all"); p++)
            if (ranks % p == 0)
                add_grid(grids, p, ranks / p);
    }
    replace(cases->options, "grid", grids);
    return true;
}

static bool expand_devices(tm_cases *cases, tm_message *why) {
    const json_t *asked = *tm_values_of(cases->options, "device");
    json_t *devices = json_array();
    bool good = true;
    for (size_t k = 0; k < json_array_size(asked) && good; k++) {
        bool cpu = tm_is(tm_json_text_at(asked, k), "cpu");
        if (!cpu && !cases->machine->has_gpu)
            good =
                tm_machine_take_gpu(cases->machine, tm_is(tm_json_text_at(asked, k), "gpu"), why);
        cpu = cpu || !cases->machine->has_gpu;
        cases->any_gpu |= !cpu;
        tm_json_add_once(devices, cpu ? "cpu" : "gpu");
    }
    replace(cases->options, "device", devices);
    return good;
}

static bool can_run(const tm_cases *cases, const char *spelling, tm_message *why) {
    const tm_plugin *plugin = tm_plugin_load(cases->benchmark, spelling);
    if (!plugin->engine)
        return tm_refuse(why, "--engine %s: %s; see --list-engines", spelling, plugin->why.text);
    return plugin->engine->runs_on_cpu || cases->any_gpu ||
           tm_refuse(why, "--engine %s needs a GPU, and this launch uses none", spelling);
}

/* Adds the engines that can run here, up to `most` of them. A native one that cannot is a broken
 * installation, which a peer must not hide by passing in its place. */
static bool add_runnable(const tm_cases *cases, size_t most, json_t *engines, tm_message *why) {
    if (tm_is(cases->benchmark->engines[0], "native") && !can_run(cases, "native", why))
        return false;
    json_t *names = tm_engine_names(cases->benchmark);
    tm_message unused;
    for (size_t k = 0; k < json_array_size(names) && json_array_size(engines) < most; k++)
        if (can_run(cases, tm_json_text_at(names, k), &unused))
            tm_json_add_once(engines, tm_json_text_at(names, k));
    json_decref(names);
    return true;
}

/* The benchmark's own engines go by any letter case. A user's is spelled as its file is. */
static const char *proper_name(const tm_benchmark *benchmark, const char *spelling) {
    for (const char *const *name = benchmark->engines; *name; name++)
        if (strcasecmp(*name, spelling) == 0)
            return *name;
    return spelling;
}

/* Records tell engines apart by name. */
static bool have_distinct_names(const tm_cases *cases, const json_t *engines, tm_message *why) {
    for (size_t k = 0; k < json_array_size(engines); k++)
        for (size_t other = 0; other < k; other++) {
            const tm_plugin *a = tm_plugin_load(cases->benchmark, tm_json_text_at(engines, other));
            const tm_plugin *b = tm_plugin_load(cases->benchmark, tm_json_text_at(engines, k));
            if (tm_is(a->name, b->name))
                return tm_refuse(why, "--engine: %s and %s are both named %s; rename a file",
                                 a->spelling, b->spelling, a->name);
        }
    return true;
}

static bool expand_engines(tm_cases *cases, tm_message *why) {
    const json_t *asked = *tm_values_of(cases->options, "engine");
    json_t *engines = json_array();
    bool good = asked || add_runnable(cases, 1, engines, why);
    for (size_t k = 0; k < json_array_size(asked) && good; k++) {
        const char *spelling = proper_name(cases->benchmark, tm_json_text_at(asked, k));
        if (strcasecmp(spelling, "all") == 0) {
            good = add_runnable(cases, SIZE_MAX, engines, why);
            continue;
        }
        good = can_run(cases, spelling, why);
        tm_json_add_once(engines, spelling);
        json_object_set_new(cases->named_engines, spelling, json_true());
    }
    replace(cases->options, "engine", engines);
    /* With none at all, say what the first lacks. */
    return good && have_distinct_names(cases, engines, why) &&
           (json_array_size(engines) > 0 || can_run(cases, cases->benchmark->engines[0], why));
}

static int64_t choices(const tm_cases *cases, int option) {
    unsigned traits = tm_option_table[option].traits;
    if (traits & TM_ASIDE || (cases->benchmark->takes_sequence && traits & TM_REPEATS))
        return 1;
    return tm_max(1, (int64_t)json_array_size(cases->options->values[option]));
}

/* Fills in the options' values. False if the combination repeats another case, or has none. */
static bool combination(const tm_cases *cases, int64_t index, tm_planned *planned) {
    tm_case *c = &planned->c;
    *planned = (tm_planned){0};
    unsigned varied = 0; /* the traits of options that are past their first value */
    bool varied_cond = false, varied_nev = false;
    for (int k = tm_option_count - 1; k >= 0; k--) {
        int64_t choice = index % choices(cases, k);
        index /= choices(cases, k);
        tm_case_set(c, &tm_option_table[k], json_array_get(cases->options->values[k], choice));
        varied |= choice > 0 ? tm_option_table[k].traits : 0;
        varied_cond |= choice > 0 && tm_option_table[k].field == offsetof(tm_case, cond);
        varied_nev |= choice > 0 && tm_option_table[k].field == offsetof(tm_case, nev);
    }
    planned->plugin = tm_plugin_load(cases->benchmark, c->engine);
    const tm_engine *engine = planned->plugin->engine;
    planned->must_run = engine->ours || json_object_get(cases->named_engines, c->engine);
    bool gpu = tm_is(c->device, "gpu");
    if (gpu ? !engine->runs_on_gpu : !engine->runs_on_cpu) {
        if (!gpu || json_array_size(*tm_values_of(cases->options, "device")) > 1)
            return false;
        c->device = "cpu";
    }
    return !(engine->one_rank && varied & TM_LAYOUT) && !(!engine->ours && varied & TM_OURS) &&
           !(varied_cond && !tm_uses_cond(cases->benchmark, c)) &&
           !(varied_nev && tm_is(c->vectors, "no"));
}

/* At a GPU's sizes, a dense problem takes a CPU hours. */
static bool is_too_slow(const tm_cases *cases, const tm_planned *planned) {
    bool gpu_only = cases->any_gpu && json_array_size(*tm_values_of(cases->options, "device")) == 1;
    return gpu_only && !planned->plugin->engine->runs_on_gpu &&
           cases->benchmark->describe(&planned->c).arrays > 0;
}

static bool is_wanted(const tm_cases *cases, const tm_planned *planned) {
    return planned->must_run || tm_fits_full_check(&planned->c) ||
           !(planned->plugin->engine->small_only || is_too_slow(cases, planned));
}

bool tm_case_at(const tm_cases *cases, int64_t index, tm_planned *planned) {
    tm_message unused;
    return combination(cases, index, planned) && tm_case_resolve(cases, planned, &unused) &&
           is_wanted(cases, planned);
}

bool tm_cases_check(tm_cases *cases, tm_message *why) {
    for (int64_t index = 0; index < (int64_t)cases->combinations; index++) {
        tm_planned planned;
        if (!combination(cases, index, &planned))
            continue;
        if (!tm_case_resolve(cases, &planned, why))
            return false;
        cases->count += is_wanted(cases, &planned);
    }
    return true;
}

bool tm_cases_expand(tm_cases *cases, const tm_benchmark *benchmark, tm_options *options,
                     tm_machine *machine, tm_message *why) {
    *cases = (tm_cases){.benchmark = benchmark,
                        .options = options,
                        .machine = machine,
                        .named_engines = json_object()};
    const json_t *files = *tm_values_of(options, "file");
    cases->files = tm_allocate((int64_t)json_array_size(files), sizeof *cases->files);
    for (size_t k = 0; k < json_array_size(files); k++)
        cases->files[k] = tm_json_text_at(files, k);
    if (!expand_grids(cases, why) || !expand_devices(cases, why) || !expand_engines(cases, why))
        return false;
    if (*tm_values_of(options, "mem-fraction"))
        cases->memory = tm_total_memory(machine, cases->any_gpu);
    cases->combinations = 1;
    for (int k = 0; k < tm_option_count; k++)
        cases->combinations *= (double)choices(cases, k);
    return true;
}

void tm_cases_free(tm_cases *cases) {
    json_decref(cases->named_engines);
    free(cases->files);
}
