/* From an option's text to its values, and from a value to its field of a case. */
#include "bench/harness/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

char *tm_trimmed(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

static bool parse_number(const char *text, double *value) {
    static const struct {
        const char *suffix;
        double scale;
    } units[] = {{"", 1}, {"k", 1e3}, {"Ki", 0x1p10}, {"M", 1e6}, {"Mi", 0x1p20}};
    char *end = NULL;
    double number = strtod(text, &end);
    for (int k = 0; k < TM_COUNT(units) && end != text && !strpbrk(text, "xX"); k++)
        if (strcasecmp(end, units[k].suffix) == 0) {
            *value = number * units[k].scale;
            return isfinite(*value);
        }
    return false;
}

static bool add_number(json_t *values, const tm_option *option, double value, tm_message *why) {
    if (value < option->least || value > option->most)
        return tm_refuse(why, "%.15g is %s than %.15g", value,
                         value < option->least ? "less" : "more",
                         value < option->least ? option->least : option->most);
    if (option->kind == TM_INTEGER && value != rint(value))
        return tm_refuse(why, "%.15g is not a whole number", value);
    if (json_array_size(values) >= TM_MOST_CASES)
        return tm_refuse(why, "it has more than %d values", TM_MOST_CASES);
    json_array_append_new(values, option->kind == TM_INTEGER ? json_integer((json_int_t)value)
                                                             : json_real(value));
    return true;
}

/* N, FIRST:LAST, FIRST:LAST:STEP or FIRST:LAST:xFACTOR */
static bool add_numbers(json_t *values, const tm_option *option, char *item, tm_message *why) {
    tm_refuse(why, "\"%s\" is not a number%s", item,
              option->traits & TM_LIST ? ", or a rising range such as 1000:5000:1000 or 1Ki:8Ki:x2"
                                       : "");
    double first = 0;
    if (!parse_number(tm_trimmed(strsep(&item, ":")), &first))
        return false;
    if (!item)
        return add_number(values, option, first, why);
    double last = 0;
    double step = 1;
    if (!(option->traits & TM_LIST) || !parse_number(tm_trimmed(strsep(&item, ":")), &last))
        return false;
    item = item ? tm_trimmed(item) : NULL;
    bool geometric = item && tolower((unsigned char)*item) == 'x';
    if ((item && !parse_number(item + geometric, &step)) || last < first ||
        (geometric ? step <= 1 || first <= 0 : step <= 0))
        return false;
    double previous = NAN;
    for (int k = 0; k <= TM_MOST_CASES; k++) {
        double value = geometric ? first * pow(step, k) : first + step * k;
        if (value > last + fabs(last) * 1e-12)
            return true;
        value = geometric && option->kind == TM_INTEGER ? rint(value) : value;
        if (value != previous && !add_number(values, option, value, why))
            return false;
        previous = value;
    }
    return tm_refuse(why, "it has more than %d values", TM_MOST_CASES);
}

static bool add_choice(json_t *values, const tm_option *option, const char *item, tm_message *why) {
    /* -grid_layout C or R */
    if (tm_is(option->name, "order") && tm_word_in("c,r", item))
        item = tm_word_in("c", item) ? "col" : "row";
    const char *word = tm_word_in(option->form, item);
    if (!word)
        return tm_refuse(why, "\"%s\" is not one of %s", item, option->form);
    json_array_append_new(values, json_stringn(word, strlen(item)));
    return true;
}

static bool add_text(json_t *values, const tm_option *option, char *item, tm_message *why) {
    for (char *letter = item; option->valid && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    if (!*item || (option->valid && !option->valid(item)))
        return tm_refuse(why, "\"%s\" is not a valid %s; see --help", item, option->form);
    if (json_array_append_new(values, json_string(item)) != 0)
        return tm_refuse(why, "the text is not UTF-8");
    return true;
}

static bool add_item(json_t *values, const tm_option *option, char *item, tm_message *why) {
    switch (option->kind) {
    case TM_FLAG:
        json_array_append_new(values, json_integer(tm_word_in("1,yes,true,on", item) != NULL));
        return tm_word_in("1,yes,true,on,0,no,false,off", item) ||
               tm_refuse(why, "\"%s\" is neither yes nor no", item);
    case TM_CHOICE:
        return add_choice(values, option, item, why);
    case TM_TEXT:
        return add_text(values, option, item, why);
    default:
        return add_numbers(values, option, item, why);
    }
}

/* 16,384 cannot be told from a list, but 2,048 and 10,000 can. */
static bool has_thousands_comma(const char *text) {
    for (const char *comma = strstr(text, ",0"); comma; comma = strstr(comma + 1, ",0"))
        if (strspn(comma + 1, "0123456789") == 3)
            return true;
    return false;
}

bool tm_options_set(tm_options *options, const tm_option *option, const char *text,
                    tm_message *why) {
    if (!tm_option_applies(option, options->benchmark))
        return tm_refuse(why, "tm-%s has no such option", options->benchmark);
    if ((option->kind == TM_INTEGER || option->kind == TM_REAL) && has_thousands_comma(text))
        return tm_refuse(why, "\"%s\": a comma separates values; write thousands without one",
                         text);
    json_t **values = &options->values[option - tm_option_table];
    if (!*values)
        *values = json_array();
    if (!(option->traits & TM_REPEATS))
        json_array_clear(*values);
    char *copy = strdup(text);
    bool good = copy != NULL;
    if (good && !(option->traits & TM_LIST))
        good = add_item(*values, option, copy, why);
    else
        for (char *rest = copy; good && rest;)
            good = add_item(*values, option, tm_trimmed(strsep(&rest, ",")), why);
    free(copy);
    return good;
}

/* Whether `options` settles by other means what this option would. */
static bool is_overruled(const tm_options *options, const tm_option *option) {
    static const char *const rivals[][2] = {
        {"file", "matrix,m,n,mem-fraction,weak"},
        {"matrix", "file"},
        {"mem-fraction", "file,m,n,weak"},
        {"m", "mem-fraction"},
        {"n", "mem-fraction"},
        {"grid", "p,q"},
        {"p", "grid"},
        {"q", "grid"},
    };
    for (int k = 0; k < TM_COUNT(rivals); k++)
        if (tm_word_in(rivals[k][1], option->name) &&
            options->values[tm_option_named(rivals[k][0]) - tm_option_table])
            return true;
    return false;
}

void tm_options_inherit(tm_options *options, const tm_options *weaker) {
    const tm_options own = *options;
    for (int k = 0; k < tm_option_count; k++)
        if (!own.values[k] && tm_option_applies(&tm_option_table[k], own.benchmark) &&
            !is_overruled(&own, &tm_option_table[k])) {
            options->values[k] = json_incref(weaker->values[k]);
            options->line[k] = weaker->line[k];
        }
}

void tm_options_complete(tm_options *options) {
    tm_message unused;
    for (int k = 0; k < tm_option_count; k++)
        if (!options->values[k] && tm_option_table[k].preset)
            tm_options_set(options, &tm_option_table[k], tm_option_table[k].preset, &unused);
}

void tm_options_free(tm_options *options) {
    for (int k = 0; k < tm_option_count; k++) {
        json_decref(options->values[k]);
        options->values[k] = NULL;
    }
}

json_t **tm_values_of(tm_options *options, const char *name) {
    return &options->values[tm_option_named(name) - tm_option_table];
}

void tm_case_set(tm_case *c, const tm_option *option, const json_t *value) {
    void *field = (char *)c + option->field;
    if (option->kind == TM_FLAG)
        *(int64_t *)field = json_integer_value(value);
    else if (option->kind == TM_INTEGER)
        *(int64_t *)field = value ? json_integer_value(value) : TM_UNSET;
    else if (option->kind == TM_REAL)
        *(double *)field = value ? json_real_value(value) : TM_UNSET;
    else
        *(const char **)field = json_string_value(value);
}

json_t *tm_case_get(const tm_case *c, const tm_option *option) {
    const void *field = (const char *)c + option->field;
    if (option->kind == TM_FLAG || option->kind == TM_INTEGER)
        return *(const int64_t *)field == TM_UNSET ? NULL : json_integer(*(const int64_t *)field);
    if (option->kind == TM_REAL)
        return *(const double *)field == TM_UNSET ? NULL : json_real(*(const double *)field);
    return json_string(*(const char *const *)field);
}

tm_case tm_first_values(const tm_options *options) {
    tm_case c = {0};
    for (int k = 0; k < tm_option_count; k++)
        tm_case_set(&c, &tm_option_table[k], json_array_get(options->values[k], 0));
    return c;
}
