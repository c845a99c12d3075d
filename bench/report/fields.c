#include "bench/report/fields.h"

#include <error.h>
#include <search.h>
#include <stdlib.h>

enum { EXIT_NO_MEMORY = 2, BLOCK_WORDS = 1 << 17 };

static void *present(void *allocated) {
    if (!allocated) {
        error(0, 0, "out of memory");
        exit(EXIT_NO_MEMORY);
    }
    return allocated;
}

/* Cut from large blocks, apart from the parser's short-lived objects. The blocks are chained, so
 * that a leak checker sees that they are kept on purpose. */
void *tm_keep(size_t count, size_t size) {
    static void **block;
    static size_t used, room;
    size_t words = (count * size + sizeof *block - 1) / sizeof *block;
    if (used + words >= room) {
        room = 1 + (words > BLOCK_WORDS ? words : BLOCK_WORDS);
        void **fresh = present(calloc(room, sizeof *fresh));
        *fresh = block;
        block = fresh;
        used = 1;
    }
    used += words;
    return block + used - words;
}

const char *tm_keep_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    present(length < 0 ? NULL : text);
    const char *kept = memcpy(tm_keep(length + 1, 1), text, length);
    free(text);
    return kept;
}

const char *tm_intern(const char *text) {
    static json_t *known;
    known = known ? known : json_object();
    text = text ? text : "";
    if (!json_object_get(known, text))
        json_object_set_nocheck(known, text, json_null());
    return json_object_iter_key(json_object_iter_at(known, text));
}

/* The caller frees it. */
static char *text_of(const json_t *value) {
    if (json_is_string(value))
        return strdup(json_string_value(value));
    return json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
}

static int by_content(const void *first, const void *second) {
    const tm_field *a = first;
    const tm_field *b = second;
    int sign = strcmp(a->text, b->text);
    sign = sign ? sign : strcmp(a->name, b->name);
    return sign ? sign : (int)json_typeof(a->value) - (int)json_typeof(b->value);
}

static tm_field *field_for(const char *name, json_t *value) {
    static void *known;
    char *text = present(text_of(value));
    tm_field **found = tfind(&(tm_field){name, value, text}, &known, by_content);
    if (!found) {
        tm_field *field = tm_keep(1, sizeof *field);
        *field = (tm_field){tm_intern(name), json_incref(value), tm_keep_text("%s", text)};
        found = present(tsearch(field, &known, by_content));
    }
    free(text);
    return *found;
}

tm_fields tm_fields_of(json_t *object, tm_fields likely) {
    tm_fields fields = {tm_keep(json_object_size(object), sizeof(void *))};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        tm_field *guess = fields.count < likely.count ? likely.at[fields.count] : NULL;
        bool right = guess && tm_is(guess->name, name) && json_equal(guess->value, value);
        fields.at[fields.count++] = right ? guess : field_for(name, value);
    }
    return fields;
}

static void explain(tm_field *param) {
    const tm_option *option = param->option = tm_option_of_key(param->name);
    if (option && option->preset)
        param->is_preset = json_is_number(param->value)
                               ? json_number_value(param->value) == strtod(option->preset, NULL)
                               : tm_is(param->text, option->preset);
    param->is_part_of_problem = !(option && option->traits & (TM_LAYOUT | TM_OURS)) &&
                                !tm_word_in("ranks,check,tolerance", param->name);
    param->is_explained = true;
}

/* Options as the registry has them, and then the rest by name. */
static bool comes_before(const tm_field *a, const tm_field *b) {
    if (a->option && b->option)
        return a->option < b->option;
    return a->option || (!b->option && strcmp(a->name, b->name) < 0);
}

void tm_explain_params(tm_fields params) {
    for (int k = 0; k < params.count; k++) {
        tm_field *param = params.at[k];
        if (!param->is_explained)
            explain(param);
        int to = k;
        for (; to > 0 && comes_before(param, params.at[to - 1]); to--)
            params.at[to] = params.at[to - 1];
        params.at[to] = param;
    }
}

const tm_field *tm_field_named(tm_fields fields, const char *name) {
    for (int k = 0; k < fields.count; k++)
        if (tm_is(fields.at[k]->name, name))
            return fields.at[k];
    return NULL;
}

const char *tm_field_text(tm_fields fields, const char *name) {
    const tm_field *field = tm_field_named(fields, name);
    return field && !json_is_null(field->value) ? field->text : "";
}
