#include "bench/harness/resume.h"

#include "bench/harness/exchange.h"
#include "bench/harness/json.h"
#include "bench/harness/read_records.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* What the standing record of a case adds up to. */
enum { RAN = 1, SPOILED = 2, TO_RETRY = 4 };

typedef struct {
    tm_earlier *earlier;
    const tm_case *given;
    json_t *own_versions;
    json_t *cases; /* by a digest of the identity, which takes a quarter of the memory */
} reading;

typedef struct {
    char text[17];
} digest;

/* FNV-1a */
static digest digest_of(const json_t *record) {
    char *identity = tm_identity(record);
    uint64_t hash = 0xCBF29CE484222325U;
    for (const char *at = identity; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001B3U;
    free(identity);
    digest result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64, hash);
    return result;
}

static bool is_same_version(const char *name, const json_t *theirs, const json_t *ours,
                            tm_message *why) {
    const char *text = json_string_value(theirs);
    return json_equal(theirs, ours) ||
           tm_refuse(why,
                     "--resume refuses records of another build or library: their %s is %s, and "
                     "this launch's is %s. Use a new file",
                     name, text ? text : "unknown", json_string_value(ours));
}

/* Two engines may bring two releases of one library. */
static tm_message library_key(const json_t *record, const char *library) {
    tm_message key;
    tm_refuse(&key, "%s/%s", tm_json_text_in(record, "engine"), library);
    return key;
}

static bool take_versions(const reading *r, const json_t *record, tm_message *why) {
    const json_t *env = json_object_get(record, "env");
    json_t *libraries = json_object_get(env, "libraries");
    bool on_gpu = json_object_get(env, "gpu") != NULL;
    const char *name = NULL;
    json_t *version = NULL;
    json_object_foreach(r->own_versions, name, version) {
        const json_t *theirs = json_object_get(json_object_get(env, name) ? env : libraries, name);
        if ((on_gpu || !tm_word_in("cuda,driver", name)) &&
            !is_same_version(name, theirs, version, why))
            return false;
    }
    json_object_foreach(libraries, name, version) {
        json_object_set(r->earlier->versions, library_key(record, name).text, version);
    }
    return true;
}

bool tm_matches_earlier(const tm_earlier *earlier, const json_t *record, tm_message *why) {
    const char *name = NULL;
    json_t *version = NULL;
    json_object_foreach(json_object_get(json_object_get(record, "env"), "libraries"), name,
                        version) {
        const json_t *theirs = json_object_get(earlier->versions, library_key(record, name).text);
        if (theirs && !is_same_version(name, theirs, version, why))
            return false;
    }
    return true;
}

static bool take_record(void *user, json_t *record, int64_t line, tm_message *why) {
    const reading *r = user;
    if (!take_versions(r, record, why))
        return false;
    r->earlier->lines = line;
    if (tm_is_machine_record(record)) {
        char *identity = tm_identity(record);
        json_object_set_new(r->earlier->machines, identity, json_true());
        free(identity);
        return true;
    }
    tm_tally one = {0};
    tm_tally_add(&one, record, r->given->allow_skip);
    /* A sweep retries what it found at its start, and not what its own launches have added. */
    bool retried = r->given->retry && (r->given->sweep == TM_UNSET || line <= r->given->sweep) &&
                   tm_word_in("error,timeout", tm_json_text_in(record, "status"));
    json_object_set_new(r->cases, digest_of(record).text,
                        json_integer(RAN * one.ran | SPOILED * one.spoiled | TO_RETRY * retried));
    return true;
}

static void mark_done(const reading *r, tm_part_of_plan *part) {
    for (int64_t index = 0; index < (int64_t)part->cases.combinations; index++) {
        tm_planned planned;
        if (!tm_case_at(&part->cases, index, &planned))
            continue;
        json_t *record = tm_record_start(part->cases.benchmark, &planned.c, planned.plugin);
        digest key = digest_of(record);
        json_decref(record);
        const json_t *known = json_object_get(r->cases, key.text);
        part->done[index] = known && !(json_integer_value(known) & TO_RETRY);
        if (!part->done[index])
            json_object_set_new(r->cases, key.text, json_integer(0));
    }
}

static bool read_earlier(tm_earlier *earlier, tm_plan *plan, const tm_machine *machine,
                         const tm_results *results, tm_message *why) {
    reading r = {earlier, &plan->given, tm_versions(machine), json_object()};
    bool good = !results->regular || tm_read_records(results->path, take_record, &r, NULL, why);
    for (int k = 0; k < plan->parts && good; k++)
        mark_done(&r, &plan->part[k]);
    const char *key = NULL;
    json_t *known = NULL;
    json_object_foreach(r.cases, key, known) {
        earlier->tally.ran += (json_integer_value(known) & RAN) != 0;
        earlier->tally.spoiled += (json_integer_value(known) & SPOILED) != 0;
    }
    json_decref(r.cases);
    json_decref(r.own_versions);
    return good;
}

bool tm_resume(tm_earlier *earlier, tm_plan *plan, const tm_machine *machine,
               const tm_results *results, tm_message *why) {
    *earlier = (tm_earlier){.machines = json_object(), .versions = json_object()};
    for (tm_part_of_plan *part = plan->part; part < plan->part + plan->parts; part++) {
        int64_t count = (int64_t)part->cases.combinations;
        part->done = memset(tm_allocate(count, sizeof(bool)), 0, count * sizeof(bool));
    }
    bool good = machine->rank != 0 || read_earlier(earlier, plan, machine, results, why);
    tm_sleep_until_all_arrive(MPI_COMM_WORLD);
    for (tm_part_of_plan *part = plan->part; part < plan->part + plan->parts; part++)
        tm_bcast(MPI_COMM_WORLD, 0, part->done,
                 (int64_t)part->cases.combinations * (int64_t)sizeof(bool));
    return tm_all_content(MPI_COMM_WORLD, good, why);
}

void tm_earlier_free(tm_earlier *earlier) {
    json_decref(earlier->machines);
    json_decref(earlier->versions);
}
