#include "bench/harness/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *tm_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *tm_json_text(const char *text) {
    json_t *value = json_string(text);
    char *copy = value ? NULL : strdup(text);
    for (char *byte = copy; byte && *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    value = value ? value : json_string(copy);
    free(copy);
    return value;
}

void tm_json_add_once(json_t *array, const char *text) {
    for (size_t k = 0; k < json_array_size(array); k++)
        if (strcmp(tm_json_text_at(array, k), text) == 0)
            return;
    json_array_append_new(array, json_string(text));
}
