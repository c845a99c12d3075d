/* A file of eigenvalues: a number a line, with blank lines and comments as in Matrix Market. */
#include "validate/market/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_blank(const char *text) {
    text += strspn(text, " \t");
    return *text == '\0' || *text == '%';
}

static bool read_numbers(tm_lines *lines, tm_triplets *list) {
    if (!list->at || !list->values)
        return tm_lines_refuse(lines, "out of memory");
    for (const char *line; (line = tm_lines_next(lines));) {
        if (is_blank(line))
            continue;
        double value = 0;
        const char *end = tm_parse_decimal(line + strspn(line, " \t"), &value);
        if (!end || !is_blank(end) || !isfinite(value))
            return tm_lines_refuse(lines, "expected one eigenvalue, but found '%.40s'", line);
        if (list->count == list->rows)
            return tm_lines_refuse(lines, "the matrix has only %lld eigenvalues",
                                   (long long)list->rows);
        list->at[list->count][0] = (int32_t)list->count;
        list->values[list->count++] = value;
    }
    if (list->count < list->rows)
        return tm_lines_refuse(lines, "the file ends after %lld of the matrix's %lld eigenvalues",
                               (long long)list->count, (long long)list->rows);
    return !lines->failed;
}

bool tm_read_eigenvalues(const char *path, int64_t count, tm_sparse *column, tm_message *why) {
    tm_triplets list = {.rows = count,
                        .cols = 1,
                        .at = calloc((size_t)count + 1, sizeof *list.at),
                        .values = calloc((size_t)count + 1, sizeof *list.values)};
    tm_lines lines;
    bool good = tm_lines_open(&lines, path, why) && read_numbers(&lines, &list) &&
                tm_assemble(&list, path, column, why);
    tm_lines_close(&lines);
    free(list.at);
    free(list.values);
    return good;
}
