/* Small additions to jansson. */
#ifndef TM_JSON_H
#define TM_JSON_H

#include <jansson.h>

/* null for a NaN or an infinity, which JSON lacks. */
json_t *tm_json_number(double value);

/* Any bytes as a string: those that are not UTF-8, as in a cut message, become question marks. */
json_t *tm_json_text(const char *text);

void tm_json_add_once(json_t *array, const char *text);

static inline const char *tm_json_text_at(const json_t *array, size_t index) {
    return json_string_value(json_array_get(array, index));
}

/* "" if the member is missing, or is no string. */
static inline const char *tm_json_text_in(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

#endif
