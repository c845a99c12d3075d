#include "bench/report/describe.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#ifndef TM_MPIEXEC
#define TM_MPIEXEC "mpiexec"
#endif

typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} draft;

static FILE *begin(draft *d) {
    d->stream = open_memstream(&d->text, &d->length);
    return d->stream;
}

static const char *finish(draft *d) {
    fclose(d->stream);
    const char *kept = tm_keep_text("%s", d->text);
    free(d->text);
    return kept;
}

/* Whether a param has the value that it would get if it were left out. */
static bool goes_without_saying(const tm_entry *entry, const tm_field *param) {
    static const char *const follows[][2] = {{"m", "n"},     {"mb", "nb"},   {"nb_b", "nb"},
                                             {"mb_b", "mb"}, {"nb_z", "nb"}, {"mb_z", "mb"},
                                             {"nev", "n"}};
    if (tm_is(param->name, "nev") && tm_is(tm_field_text(entry->params, "vectors"), "no"))
        return true;
    for (int k = 0; k < TM_COUNT(follows); k++)
        if (tm_is(param->name, follows[k][0]))
            return tm_is(param->text, tm_field_text(entry->params, follows[k][1]));
    return param->is_preset || json_is_null(param->value) ||
           (tm_is(param->name, "matrix") && tm_is(param->text, "file"));
}

static const char *spelled(const tm_field *param) {
    if (json_is_real(param->value))
        return tm_keep_text("%.15g", json_real_value(param->value));
    return param->text;
}

static const char *name_with(const char *start, const tm_entry *entry,
                             bool (*wanted)(const tm_field *)) {
    draft d;
    fputs(start, begin(&d));
    for (int k = 0; k < entry->params.count; k++) {
        const tm_field *param = entry->params.at[k];
        if ((!wanted || wanted(param)) && !goes_without_saying(entry, param))
            fprintf(d.stream, " %s=%s", param->name, spelled(param));
    }
    return finish(&d);
}

static bool is_of_problem(const tm_field *param) {
    return param->is_part_of_problem;
}

static bool is_of_problem_and_no_offset(const tm_field *param) {
    return param->is_part_of_problem && !tm_word_in("ia,ja,ib,jb,iz,jz", param->name);
}

const char *tm_problem_name(const tm_entry *entry) {
    return name_with(entry->bench, entry, is_of_problem);
}

const char *tm_problem_name_without_offsets(const tm_entry *entry) {
    return name_with(entry->bench, entry, is_of_problem_and_no_offset);
}

const char *tm_case_name(const tm_entry *entry) {
    return name_with(tm_keep_text("%s %s %s", entry->bench, entry->engine, entry->device), entry,
                     NULL);
}

static bool has_control_characters(const char *text) {
    while (*text && !iscntrl((unsigned char)*text))
        text++;
    return *text;
}

const char *tm_printable(const char *text) {
    if (!has_control_characters(text))
        return text;
    draft d;
    for (begin(&d); *text; text++)
        fprintf(d.stream, iscntrl((unsigned char)*text) ? "\\x%02x" : "%c", *text);
    return finish(&d);
}

/* A space, and one word for a shell. */
static void put_word(FILE *out, const char *word) {
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(out, " %s", word);
        return;
    }
    for (fputs(" '", out); *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fprintf(out, iscntrl((unsigned char)*word) ? "'$'\\x%02x''" : "%c", *word);
    fputc('\'', out);
}

static void put_option(FILE *out, const char *name, const char *value) {
    fprintf(out, " --%s", name);
    put_word(out, value);
}

static void put_param(FILE *out, const tm_entry *entry, const tm_field *param) {
    const char *name = param->option->name;
    /* The params name only the first file of a sequence. */
    const tm_field *files = tm_is(name, "file") ? tm_field_named(entry->env, "files") : NULL;
    if (param->option->kind == TM_FLAG)
        fprintf(out, " --%s=%d", name, !tm_word_in("0,false", param->text));
    else if (!files)
        put_option(out, name, spelled(param));
    for (size_t k = 0; files && k < json_array_size(files->value); k++)
        put_option(out, name, tm_intern(json_string_value(json_array_get(files->value, k))));
}

/* As the record's own launch spelled it, or else beside tm-report. */
static const char *program_of(const tm_entry *entry) {
    const char *program = tm_field_text(entry->env, "program");
    if (*program)
        return program;
    int folder = (int)(program_invocation_short_name - program_invocation_name);
    return tm_keep_text("%.*stm-%s", folder, program_invocation_name, entry->bench);
}

const char *tm_repeat_command(const tm_entry *entry) {
    draft d;
    const char *launcher = getenv("MPIEXEC");
    fprintf(begin(&d), "%s -n %" PRId64, launcher ? launcher : TM_MPIEXEC, entry->ranks);
    put_word(d.stream, program_of(entry));
    const char *plugin = tm_field_text(entry->env, "plugin");
    put_option(d.stream, "engine", *plugin ? plugin : entry->engine);
    put_option(d.stream, "device", entry->device);
    for (int k = 0; k < entry->params.count; k++) {
        const tm_field *param = entry->params.at[k];
        if (param->option && !goes_without_saying(entry, param))
            put_param(d.stream, entry, param);
    }
    /* A fault may show only in a late repetition. */
    if (entry->repetitions > strtoll(tm_option_named("repeat")->preset, NULL, 10))
        fprintf(d.stream, " --repeat %" PRId64, entry->repetitions);
    return finish(&d);
}
