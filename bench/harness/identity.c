#include "bench/harness/identity.h"

#include "bench/harness/json.h"

#include <stdlib.h>
#include <string.h>

bool tm_is_machine_record(const json_t *record) {
    return strcmp(tm_json_text_in(record, "bench"), "machine") == 0;
}

/* Records from before an option existed lack it, and ran as its default does. Each option that
 * joins the params gets a line here, so that old baselines still match. */
static bool is_implied(const char *key, const json_t *params) {
    static const char *const defaults[][2] = {{"memory", "device"}};
    for (size_t k = 0; k < sizeof defaults / sizeof *defaults; k++)
        if (strcmp(key, defaults[k][0]) == 0)
            return strcmp(tm_json_text_in(params, key), defaults[k][1]) == 0;
    return false;
}

static bool is_path(const char *key, const json_t *params) {
    char hash_key[64];
    if (!json_is_string(json_object_get(params, key)))
        return false;
    snprintf(hash_key, sizeof hash_key, "%s_hash", key);
    return json_object_get(params, hash_key) != NULL;
}

/* Tools that rewrite JSON turn 1000.0 into 1000, and a record's reals have 15 digits. */
static void print_value(FILE *to, const json_t *value) {
    double number = json_number_value(value);
    if (json_is_real(value) || number > 0x1p53)
        fprintf(to, "%.15g", number);
    else if (json_is_integer(value))
        fprintf(to, "%lld", json_integer_value(value));
    else if (value)
        json_dumpf(value, to, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
    fputc(' ', to);
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void print_params(FILE *to, json_t *params) {
    const char **keys = calloc(json_object_size(params) + 1, sizeof *keys);
    if (!keys)
        abort();
    size_t count = 0;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(params, key, value) {
        if (!json_is_null(value) && !is_path(key, params) && !is_implied(key, params))
            keys[count++] = key;
    }
    qsort(keys, count, sizeof *keys, by_name);
    for (size_t k = 0; k < count; k++) {
        fputs(keys[k], to);
        fputc('=', to);
        print_value(to, json_object_get(params, keys[k]));
    }
    free(keys);
}

char *tm_identity(const json_t *record) {
    char *text = NULL;
    size_t length = 0;
    FILE *to = open_memstream(&text, &length);
    if (!to)
        abort();
    print_value(to, json_object_get(record, "bench"));
    print_value(to, json_object_get(record, "engine"));
    print_value(to, json_object_get(record, "device"));
    print_params(to, json_object_get(record, "params"));
    const json_t *ranks = json_object_get(record, "ranks");
    for (size_t k = 0; k < json_array_size(ranks); k++) {
        print_value(to, json_object_get(json_array_get(ranks, k), "host"));
        print_value(to, json_object_get(json_array_get(ranks, k), "gpu_uuid"));
    }
    fclose(to);
    return text;
}
