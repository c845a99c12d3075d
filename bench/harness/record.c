#include "bench/harness/record.h"

#include "bench/harness/inputs.h"
#include "bench/harness/json.h"
#include "bench/harness/median.h"
#include "bench/harness/stages.h"
#include "validate/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const status_names[] = {
    [TM_STATUS_PASS] = "pass",           [TM_STATUS_FAIL] = "fail",
    [TM_STATUS_BREAKDOWN] = "breakdown", [TM_STATUS_SKIP] = "skip",
    [TM_STATUS_ERROR] = "error",         [TM_STATUS_TIMEOUT] = "timeout",
    [TM_STATUS_UNCHECKED] = "unchecked",
};

static json_t *hash_of_files(const tm_benchmark *benchmark, const tm_case *c) {
    uint64_t hash = c->file_matrix->hash;
    tm_message unused;
    for (int64_t k = 1; k < c->file_count && benchmark->takes_sequence; k++)
        hash = tm_fingerprint_term(hash, k) + tm_input(c->files[k], &unused)->hash;
    return json_sprintf("%016" PRIx64, hash);
}

static void add_hash(json_t *params, const char *key, const tm_sparse *file) {
    if (file)
        json_object_set_new(params, key, json_sprintf("%016" PRIx64, file->hash));
}

json_t *tm_params(const tm_benchmark *benchmark, const tm_case *c, unsigned traits) {
    json_t *params = json_object();
    for (const tm_option *o = tm_option_table; o < tm_option_table + tm_option_count; o++) {
        if (!(o->traits & traits) || !tm_option_applies(o, benchmark->name))
            continue;
        char key[32];
        snprintf(key, sizeof key, "%s", o->name);
        for (char *dash = strchr(key, '-'); dash; dash = strchr(dash, '-'))
            *dash = '_';
        json_t *value = tm_case_get(c, o);
        if (value)
            json_object_set_new(params, key, value);
    }
    if (c->file_matrix)
        json_object_set_new(params, "file_hash", hash_of_files(benchmark, c));
    add_hash(params, "rhs_hash", c->rhs_matrix);
    add_hash(params, "file_b_hash", c->b_matrix);
    add_hash(params, "eig_hash", c->file_eigenvalues);
    return params;
}

/* Sorts `seconds`. */
static json_t *phase_record(double *seconds, int count, double flops) {
    json_t *all = json_array();
    for (int k = 0; k < count; k++)
        json_array_append_new(all, json_real(seconds[k]));
    double median = tm_median(seconds, count);
    json_t *phase = json_pack("{sf so}", "median", median, "seconds", all);
    if (flops >= 0)
        json_object_set_new(phase, "gflops", tm_json_number(flops / median / 1e9));
    return phase;
}

static double sum_of_stages(json_t *stages, size_t turn) {
    double sum = 0;
    const char *name = NULL;
    json_t *seconds = NULL;
    json_object_foreach(stages, name, seconds) {
        sum += json_number_value(json_array_get(seconds, turn));
    }
    return sum;
}

/* The stages that an engine timed within the one phase (stages.h). The first gets what they leave
 * of it; if they overlap, they shrink to fit. */
static void add_stages(json_t *phases, const tm_run *run, double *seconds) {
    json_t *stages = json_object_get(run->job.notes, TM_STAGES_NOTE);
    const char *name = NULL;
    json_t *own = NULL;
    json_object_foreach(stages, name, own) {
        for (int k = 0; k < run->result.timed; k++) {
            size_t turn = (size_t)(run->c->warmup + k);
            double whole = run->result.seconds[0][k];
            double sum = sum_of_stages(stages, turn);
            seconds[k] = json_number_value(json_array_get(own, turn));
            if (sum > whole)
                seconds[k] *= whole / sum;
            else if (json_object_size(phases) == 0)
                seconds[k] += whole - sum;
        }
        json_object_set_new(phases, name, phase_record(seconds, run->result.timed, -1));
    }
}

static json_t *phases_record(const tm_run *run) {
    json_t *phases = json_object();
    int count = run->result.timed;
    if (count == 0)
        return phases;
    double *one = tm_allocate(2 * (int64_t)count, sizeof *one);
    double *total = memset(one + count, 0, count * sizeof *total);
    add_stages(phases, run, one);
    double flops = 0;
    for (int phase = 0; phase < run->problem.phases; phase++) {
        for (int k = 0; k < count; k++) {
            one[k] = run->result.seconds[phase][k];
            total[k] += one[k];
        }
        flops += run->problem.flops[phase];
        if (!run->plugin->engine->one_call)
            json_object_set_new(phases, run->benchmark->phases[phase],
                                phase_record(one, count, run->problem.flops[phase]));
    }
    json_object_set_new(phases, "total", phase_record(total, count, flops));
    free(one);
    return phases;
}

static json_t *checks_record(const tm_result *result) {
    json_t *checks = json_object();
    for (int k = 0; k < result->checks.count; k++) {
        const tm_check *check = &result->checks.check[k];
        json_t *one = json_pack("{so so}", "error", tm_json_number(check->error), "bound",
                                tm_json_number(check->bound));
        const tm_checks *reference = &result->reference;
        for (const tm_check *r = reference->check; r < reference->check + reference->count; r++)
            if (tm_is(r->name, check->name))
                json_object_set_new(one, "reference", tm_json_number(r->error));
        json_object_set_new(checks, check->name, one);
    }
    return checks;
}

json_t *tm_record_start(const tm_benchmark *benchmark, const tm_case *c, const tm_plugin *plugin) {
    json_t *params = tm_params(benchmark, c, TM_PROBLEM | TM_LAYOUT | TM_OURS | TM_RECORDED);
    json_object_set_new(params, "ranks", json_integer(c->p * c->q));
    return json_pack("{si ss ss ss so}", "format", TM_RECORD_FORMAT, "bench", benchmark->name,
                     "engine", plugin->name, "device", c->device, "params", params);
}

json_t *tm_record(const tm_run *run, const json_t *command) {
    const tm_result *result = &run->result;
    json_t *record = tm_record_start(run->benchmark, run->c, run->plugin);
    json_object_set_new(record, "status", json_string(status_names[result->status]));
    json_object_set_new(record, "reason",
                        result->reason.text[0] ? tm_json_text(result->reason.text) : json_null());
    json_object_set_new(record, "info", json_integer(result->info));
    json_object_set_new(record, "phases", phases_record(run));
    json_object_set_new(record, "untimed",
                        json_pack("{sf sf sf sf}", "setup", result->setup_seconds, "scatter",
                                  result->scatter_seconds, "gather", result->gather_seconds,
                                  "check", result->check_seconds));
    json_object_set_new(record, "checks", checks_record(result));
    json_t *notes = json_copy(run->job.notes);
    json_object_del(notes, TM_STAGES_NOTE);
    json_object_set_new(record, "notes", notes);
    json_object_set_new(record, "env", tm_environment(run, command));
    return record;
}

void tm_tally_add(tm_tally *tally, const json_t *record, bool allow_skip) {
    const char *status = json_string_value(json_object_get(record, "status"));
    bool required = json_is_true(json_object_get(json_object_get(record, "notes"), "required"));
    tally->ran += !tm_is(status, "skip");
    tally->spoiled +=
        tm_is(status, "skip") ? required && !allow_skip : !tm_word_in("pass,unchecked", status);
}
