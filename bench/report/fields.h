/* Named values. Records repeat most of theirs, so each is kept once. */
#ifndef TM_REPORT_FIELDS_H
#define TM_REPORT_FIELDS_H

#include "bench/harness/options.h"

typedef struct {
    const char *name;
    json_t *value;
    const char *text; /* a string as it is, and anything else as JSON */
    /* Of a param; tm_explain_params fills them in. */
    const tm_option *option; /* the one of that name, if there is any */
    bool is_explained, is_preset, is_part_of_problem;
} tm_field;

typedef struct {
    tm_field **at;
    int count;
} tm_fields;

/* What these return lasts until the program ends. Running out of memory ends it. */

void *tm_keep(size_t count, size_t size);
__attribute__((format(printf, 1, 2))) const char *tm_keep_text(const char *format, ...);

/* Equal texts get one address. NULL counts as "". */
const char *tm_intern(const char *text);

/* The members of an object. `likely`, those of the record before, only saves time. */
tm_fields tm_fields_of(json_t *object, tm_fields likely);

/* Also puts them in one order, so that names do not depend on how a tool wrote the record. */
void tm_explain_params(tm_fields params);

/* NULL, or "", if there is none of that name. */
const tm_field *tm_field_named(tm_fields fields, const char *name);
const char *tm_field_text(tm_fields fields, const char *name);

#endif
