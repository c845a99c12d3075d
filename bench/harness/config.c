#include "bench/harness/config.h"

#include "validate/memory.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdlib.h>

enum { LARGEST_CONFIG = 1 << 20, MOST_SECTIONS = 1000, LONGEST_LINE = 16384 };

/* Debian's inih lets a program raise its limit of 200 bytes a line. */
extern int ini_max_line __attribute__((weak)); // NOLINT(readability-redundant-declaration)

typedef struct {
    tm_config *config;
    tm_options common; /* the keys before the first section */
    const char *rest;
    int line, bad_line;
    tm_message cause;
} parser;

char *tm_config_load(const char *path, tm_message *why) {
    FILE *file = fopen(path, "r");
    char *text = tm_allocate(LARGEST_CONFIG + 1, 1);
    size_t length = file ? fread(text, 1, LARGEST_CONFIG + 1, file) : 0;
    const char *cause = !file || ferror(file)        ? strerror(errno)
                        : memchr(text, '\0', length) ? "it has zero bytes; save it as UTF-8 text"
                        : length > LARGEST_CONFIG    ? "it is larger than 1 MiB"
                                                     : NULL;
    if (file)
        fclose(file);
    if (cause) {
        tm_refuse(why, "--config %s: %s", path, cause);
        free(text);
        return NULL;
    }
    text[length] = '\0';
    return text;
}

/* `heading` is what follows the opening bracket. */
static bool open_section(parser *p, char *heading) {
    char *end = strchr(heading, ']');
    if (!end || *tm_trimmed(end + 1))
        return tm_refuse(&p->cause, "a section starts with a line such as [cholesky]");
    *end = '\0';
    char *label = tm_trimmed(heading);
    const char *name = strsep(&label, " \t:");
    label = label ? tm_trimmed(label + strspn(label, " \t:")) : "";
    const char *known = tm_word_in(TM_BENCHMARKS, name + (strncasecmp(name, "tm-", 3) ? 0 : 3));
    if (!known)
        return tm_refuse(&p->cause, "\"%s\" is not one of the benchmarks %s", name, TM_BENCHMARKS);
    if (strlen(label) >= TM_LONGEST_LABEL)
        return tm_refuse(&p->cause, "the label is longer than %d bytes", TM_LONGEST_LABEL - 1);
    if (p->config->count == MOST_SECTIONS)
        return tm_refuse(&p->cause, "a config holds at most %d sections", MOST_SECTIONS);
    tm_section *section = &p->config->section[p->config->count++];
    *section = (tm_section){.line = p->line, .options = {.benchmark = section->benchmark}};
    snprintf(section->benchmark, sizeof section->benchmark, "%.*s", (int)strcspn(known, ","),
             known);
    snprintf(section->label, sizeof section->label, "%s", label);
    return true;
}

/* Feeds inih, which would take an indented line for more of the last value, counts no lines for its
 * handler, and passes over a section without keys. */
static char *next_line(char *line, int size, void *user) {
    parser *p = user;
    if (!*p->rest || p->bad_line)
        return NULL;
    p->line++;
    const char *start = p->rest + strspn(p->rest, " \t");
    const char *end = start + strcspn(start, "\r\n");
    p->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    int length = 0;
    while (start + length < end && !(strchr("#;", start[length]) &&
                                     (length == 0 || isblank((unsigned char)start[length - 1]))))
        length++;
    bool good = snprintf(line, size, "%.*s", length, start) < size ||
                tm_refuse(&p->cause, "the line is longer than %d bytes", size - 1);
    if (good && *line == '[') {
        good = open_section(p, line + 1);
        *line = '\0';
    }
    p->bad_line = good ? 0 : p->line;
    return good ? line : NULL;
}

static bool set_option(parser *p, const char *key, const char *value) {
    const tm_option *option = tm_option_of_key(key + strspn(key, "-"));
    if (!option)
        return tm_refuse(&p->cause, "no such option; see --help");
    if (option->traits & TM_COMMAND)
        return tm_refuse(&p->cause, "it belongs on the command line");
    int count = p->config->count;
    tm_options *options = count > 0 ? &p->config->section[count - 1].options : &p->common;
    int *line = &options->line[option - tm_option_table];
    if (*line && !(option->traits & TM_REPEATS))
        return tm_refuse(&p->cause, "line %d has set it already", *line);
    *line = p->line;
    size_t length = strlen(value);
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    char *bare = strndup(value + quoted, quoted ? length - 2 : length);
    bool good = tm_options_set(options, option, bare, &p->cause);
    free(bare);
    return good;
}

static int take_key(void *user, const char *section, const char *key, const char *value) {
    (void)section;
    parser *p = user;
    if (set_option(p, key, value))
        return true;
    tm_message cause = p->cause;
    p->bad_line = p->line;
    return tm_refuse(&p->cause, "%s: %s", key, cause.text);
}

bool tm_config_parse(tm_config *config, const char *path, const char *text, tm_message *why) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *config = (tm_config){.section = tm_allocate(MOST_SECTIONS, sizeof *config->section)};
    parser p = {.config = config, .rest = text + (strncmp(text, byte_order_mark, 3) ? 0 : 3)};
    if (&ini_max_line)
        ini_max_line = LONGEST_LINE;
    int unparsed = ini_parse_stream(next_line, &p, take_key, &p);
    for (int k = 0; k < config->count; k++)
        tm_options_inherit(&config->section[k].options, &p.common);
    tm_options_free(&p.common);
    if (unparsed != 0 && unparsed != p.bad_line)
        return tm_refuse(why, "%s:%d: this is neither KEY = VALUE nor a [section]", path, unparsed);
    if (p.bad_line)
        return tm_refuse(why, "%s:%d: %s", path, p.bad_line, p.cause.text);
    return config->count > 0 || tm_refuse(why, "%s has no section, such as [cholesky]", path);
}

void tm_config_free(tm_config *config) {
    for (int k = 0; k < config->count; k++)
        tm_options_free(&config->section[k].options);
    free(config->section);
}

bool tm_section_is_named(const tm_config *config, int k, const char *name) {
    char number[16];
    snprintf(number, sizeof number, "%d", k + 1);
    return strcmp(name + (*name == '#'), number) == 0 ||
           strcasecmp(name, config->section[k].label) == 0 ||
           strcasecmp(name, config->section[k].benchmark) == 0;
}
