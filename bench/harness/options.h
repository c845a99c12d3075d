/* The one registry of options, and the values that a launch gives them. */
#ifndef TM_OPTIONS_H
#define TM_OPTIONS_H

#include "bench/harness/case.h"

#include <jansson.h>

enum { TM_MOST_OPTIONS = 96, TM_MOST_CASES = 1000000 };

#define TM_BENCHMARKS "cholesky,lu,qr,eig,batched,sparse"

/* What the field of tm_case is: int64_t, int64_t, double, and const char * for the rest. */
typedef enum { TM_FLAG, TM_INTEGER, TM_REAL, TM_CHOICE, TM_TEXT } tm_option_kind;

enum {
    TM_LIST = 1,      /* takes a list or a range */
    TM_REPEATS = 2,   /* each use adds a value */
    TM_PROBLEM = 4,   /* changes the answer */
    TM_LAYOUT = 8,    /* means nothing to a one-rank engine */
    TM_OURS = 16,     /* means nothing to another library's engine */
    TM_RECORDED = 32, /* is one of a record's params, as all of the three above are */
    TM_SHOWN = 64,    /* always has a column in the table */
    TM_LAUNCH = 128,  /* has one value for all sections of a launch */
    TM_COMMAND = 256, /* is no key of a config */
    TM_ASIDE = 512,   /* its list is no factor of the product */
};

typedef struct {
    const char *name;
    size_t field;
    tm_option_kind kind;
    unsigned traits;
    const char *benchmarks; /* the names of those that take it, or NULL for all */
    const char *preset;     /* its default, or NULL if that depends on the case */
    const char *form;       /* for --help; a choice's words, between commas */
    const char *help;       /* NULL leaves it out of --help */
    const char *aliases;    /* other names, between commas */
    double least, most;
    bool (*valid)(const char *text); /* optional, for text */
} tm_option;

/* In the order of the product: the last varies fastest. */
extern const tm_option tm_option_table[];
extern const int tm_option_count;

typedef struct {
    const char *benchmark;           /* NULL takes the options of all */
    json_t *values[TM_MOST_OPTIONS]; /* for each option an array, or NULL if it was not given */
    int line[TM_MOST_OPTIONS];       /* of the config that gave it, or 0 */
} tm_options;

/* Where a word, in any letter case, stands in a list of words between commas; or NULL. */
const char *tm_word_in(const char *words, const char *word);

/* Without the spaces around it; changes the text. */
char *tm_trimmed(char *text);

/* By name or alias; NULL if there is none. */
const tm_option *tm_option_named(const char *name);
/* The same for a key of a config or a record, which may have _ or a space for -. */
const tm_option *tm_option_of_key(const char *key);
bool tm_option_applies(const tm_option *option, const char *benchmark);
bool tm_option_is_recorded(const tm_option *option);

/* Parses text as the option's value or values. The message does not name the option. */
bool tm_options_set(tm_options *options, const tm_option *option, const char *text,
                    tm_message *why);
bool tm_options_parse(tm_options *options, int argc, char **argv, tm_message *why);
/* Takes from `weaker` the options that apply, and that `options` neither sets nor contradicts. */
void tm_options_inherit(tm_options *options, const tm_options *weaker);
/* Gives their presets to the options that have no value. */
void tm_options_complete(tm_options *options);
void tm_options_free(tm_options *options);
void tm_print_help(const char *benchmark, const char *summary);

/* The array of an option's values, to read or replace. */
json_t **tm_values_of(tm_options *options, const char *name);

/* Move a value between JSON and its field of a case. NULL stands for unset; text is borrowed. */
void tm_case_set(tm_case *c, const tm_option *option, const json_t *value);
json_t *tm_case_get(const tm_case *c, const tm_option *option);

/* Each option at its first value. */
tm_case tm_first_values(const tm_options *options);

/* "PxQ" */
bool tm_parse_grid(const char *text, int64_t *p, int64_t *q);

#endif
