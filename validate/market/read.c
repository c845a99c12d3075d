/* The Matrix Market grammar: a banner, a line of sizes, and entries. */
#include "validate/market/reader.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Every column costs memory, so beyond FREE_COLUMNS the entries must account for them. */
enum { FREE_COLUMNS = 1 << 20, COLUMNS_PER_ENTRY = 4, LONGEST_QUOTE = 40 };

typedef struct {
    tm_lines lines;
    const char *cursor; /* in the current line, at a word or at its end */
    bool is_array;
    int numbers; /* in a value: 0 for a pattern, 1 or 2 */
    int64_t promised, capacity;
    tm_triplets entries;
} reader;

static const char *skip_blanks(const char *c) {
    while (*c == ' ' || *c == '\t')
        c++;
    return c;
}

static bool ends_line(char c) {
    return c == '\0' || c == '%';
}

static bool ends_word(char c) {
    return c == ' ' || c == '\t' || ends_line(c);
}

static int word_length(const reader *r) {
    return (int)tm_min((int64_t)strcspn(r->cursor, " \t"), LONGEST_QUOTE);
}

/* Moves to the next line that is neither blank nor a comment. */
static bool next_line(reader *r) {
    for (const char *line; (line = tm_lines_next(&r->lines));) {
        r->cursor = skip_blanks(line);
        if (!ends_line(*r->cursor))
            return true;
    }
    return false;
}

static bool expected(reader *r, const char *what) {
    if (!*r->cursor)
        return tm_lines_refuse(&r->lines, "expected %s, but the line ends", what);
    bool comma = memchr(r->cursor, ',', (size_t)word_length(r));
    return tm_lines_refuse(&r->lines, "expected %s, but found '%.*s'%s", what, word_length(r),
                           r->cursor,
                           comma ? "; numbers take a decimal point, and blanks between them" : "");
}

static bool take_end(reader *r, const char *what) {
    return ends_line(*r->cursor) || expected(r, what);
}

static bool take_choice(reader *r, const char *const *words, const char *what, int *choice) {
    size_t length = strcspn(r->cursor, " \t");
    for (*choice = 0; words[*choice]; ++*choice)
        if (strlen(words[*choice]) == length && !strncasecmp(words[*choice], r->cursor, length)) {
            r->cursor = skip_blanks(r->cursor + length);
            return true;
        }
    return expected(r, what);
}

static bool take_number(reader *r, const char *what, double *value) {
    const char *end = tm_parse_decimal(r->cursor, value);
    if (!end || !ends_word(*end) || !isfinite(*value))
        return expected(r, what);
    r->cursor = skip_blanks(end);
    return true;
}

/* Digits, or a whole number as a program that has only floating point writes it. */
static bool take_whole(reader *r, const char *what, int64_t *whole) {
    const char *start = r->cursor, *c = start;
    int64_t sum = 0;
    for (; *c >= '0' && *c <= '9' && c - start < 18; c++)
        sum = sum * 10 + (*c - '0');
    if (c == start || !ends_word(*c)) {
        double value = 0;
        c = tm_parse_decimal(start, &value);
        if (!c || !ends_word(*c) || value < 0 || value > 1e18 || value != floor(value))
            return expected(r, what);
        sum = (int64_t)value;
    }
    *whole = sum;
    r->cursor = skip_blanks(c);
    return true;
}

static bool read_banner(reader *r) {
    static const char *const marks[] = {"%%MatrixMarket", "%MatrixMarket", NULL};
    static const char *const objects[] = {"matrix", NULL};
    static const char *const formats[] = {"coordinate", "array", NULL};
    static const char *const fields[] = {"pattern", "complex", "real", "double", "integer", NULL};
    static const int numbers[] = {0, 2, 1, 1, 1};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                             NULL};
    do {
        const char *line = tm_lines_next(&r->lines);
        if (!line)
            return tm_lines_refuse(&r->lines, "the file is empty");
        r->cursor = skip_blanks(line);
    } while (!*r->cursor);
    if (!strcasestr(r->cursor, marks[1]))
        return tm_lines_refuse(&r->lines, "the file must start with a %s banner", marks[0]);
    int ignored = 0, format = 0, field = 0, symmetry = 0;
    if (!take_choice(r, marks, "the banner's first word, %%MatrixMarket", &ignored) ||
        !take_choice(r, objects, "the banner's word 'matrix'", &ignored) ||
        !take_choice(r, formats, "the banner's format (coordinate or array)", &format) ||
        !take_choice(r, fields, "the banner's field (real, complex, integer or pattern)", &field) ||
        !take_choice(r, symmetries,
                     "the banner's symmetry (general, symmetric, skew-symmetric or hermitian)",
                     &symmetry))
        return false;
    r->is_array = format == 1;
    r->numbers = numbers[field];
    r->entries.is_complex = r->numbers == 2;
    r->entries.symmetry = (tm_symmetry)symmetry;
    if (r->is_array && r->numbers == 0)
        return tm_lines_refuse(&r->lines, "an array cannot be a pattern");
    return take_end(r, "the end of the banner");
}

/* The first row that an array stores of a column. */
static int64_t first_row(const tm_triplets *entries, int64_t col) {
    return entries->symmetry == TM_GENERAL ? 0 : col + (entries->symmetry == TM_SKEW);
}

static bool read_sizes(reader *r) {
    tm_triplets *entries = &r->entries;
    if (!next_line(r))
        return tm_lines_refuse(&r->lines, "the file ends before its line of sizes");
    if (!take_whole(r, "the number of rows", &entries->rows) ||
        !take_whole(r, "the number of columns", &entries->cols) ||
        (!r->is_array && !take_whole(r, "the number of entries", &r->promised)) ||
        !take_end(r, "the end of the sizes"))
        return false;
    long long rows = entries->rows, cols = entries->cols;
    if (tm_max(rows, cols) > INT32_MAX)
        return tm_lines_refuse(&r->lines, "%lld x %lld is past the limit of %d rows and columns",
                               rows, cols, INT32_MAX);
    if (entries->symmetry != TM_GENERAL && rows != cols)
        return tm_lines_refuse(&r->lines, "a %lld x %lld matrix cannot have the banner's symmetry",
                               rows, cols);
    if (r->is_array)
        r->promised = entries->symmetry == TM_GENERAL
                          ? rows * cols
                          : rows * (rows + 1) / 2 - first_row(entries, 0) * rows;
    int shortest_line = 2 * (r->numbers + (r->is_array ? 0 : 2));
    if (r->promised > r->lines.most_bytes / shortest_line)
        return tm_lines_refuse(&r->lines,
                               "the sizes promise %lld entries, more than the file holds",
                               (long long)r->promised);
    if (cols > FREE_COLUMNS && cols / COLUMNS_PER_ENTRY > r->promised)
        return tm_lines_refuse(&r->lines,
                               "%lld columns for only %lld entries: past %d columns, the limit is "
                               "%d for each entry",
                               cols, (long long)r->promised, FREE_COLUMNS, COLUMNS_PER_ENTRY);
    return true;
}

/* Memory follows the entries that have come, not those that were promised. */
static bool make_room(reader *r) {
    tm_triplets *entries = &r->entries;
    if (entries->count < r->capacity)
        return true;
    r->capacity = tm_min(r->promised, 2 * r->capacity + 4096);
    size_t capacity = (size_t)r->capacity;
    void *at = reallocarray(entries->at, capacity, sizeof *entries->at);
    if (at)
        entries->at = at;
    void *values = reallocarray(entries->values, capacity, sizeof(double) << entries->is_complex);
    if (values)
        entries->values = values;
    return (at && values) || tm_lines_refuse(&r->lines, "out of memory");
}

static bool take_index(reader *r, const char *what, int64_t limit, int64_t *index) {
    if (!take_whole(r, what, index))
        return false;
    if (*index < 1 || *index > limit)
        return tm_lines_refuse(&r->lines, "%s of %lld is outside 1 to %lld", what,
                               (long long)*index, (long long)limit);
    --*index;
    return true;
}

static bool check_diagonal(reader *r, double *value) {
    if (r->entries.symmetry == TM_SKEW && (value[0] != 0 || value[1] != 0))
        return tm_lines_refuse(&r->lines, "the diagonal of a skew-symmetric matrix must be zero");
    if (r->entries.symmetry != TM_HERMITIAN)
        return true;
    if (fabs(value[1]) > 4 * DBL_EPSILON * fabs(value[0]))
        return tm_lines_refuse(&r->lines, "the diagonal of a Hermitian matrix must be real");
    value[1] = 0;
    return true;
}

static bool take_value(reader *r, int64_t row, int64_t col) {
    tm_triplets *entries = &r->entries;
    double value[2] = {1, 0};
    if ((r->numbers > 0 && !take_number(r, "a finite number", &value[0])) ||
        (r->numbers > 1 && !take_number(r, "a finite imaginary part", &value[1])) ||
        !take_end(r, "no more numbers than the banner's format and field call for") ||
        (row == col && !check_diagonal(r, value)) || !make_room(r))
        return false;
    int64_t k = entries->count++;
    entries->at[k][0] = (int32_t)row;
    entries->at[k][1] = (int32_t)col;
    if (entries->is_complex)
        entries->values[2 * k + 1] = value[1];
    entries->values[k << entries->is_complex] = value[0];
    return true;
}

static bool read_entries(reader *r) {
    const tm_triplets *entries = &r->entries;
    int64_t row = first_row(entries, 0), col = 0;
    while (entries->count < r->promised) {
        if (!next_line(r))
            return tm_lines_refuse(&r->lines, "the file ends after %lld of its %lld entries",
                                   (long long)entries->count, (long long)r->promised);
        if (!r->is_array && !(take_index(r, "a row index", entries->rows, &row) &&
                              take_index(r, "a column index", entries->cols, &col)))
            return false;
        if (!take_value(r, row, col))
            return false;
        if (r->is_array && ++row == entries->rows)
            row = first_row(entries, ++col);
    }
    if (next_line(r))
        return tm_lines_refuse(&r->lines, "more entries than the %lld that the sizes promise",
                               (long long)r->promised);
    return !r->lines.failed;
}

bool tm_market_read(const char *path, tm_sparse *matrix, tm_message *why) {
    reader r = {0};
    *matrix = (tm_sparse){0};
    bool ok = tm_lines_open(&r.lines, path, why) && read_banner(&r) && read_sizes(&r) &&
              read_entries(&r) && tm_assemble(&r.entries, path, matrix, why);
    tm_lines_close(&r.lines);
    free(r.entries.at);
    free(r.entries.values);
    if (!ok)
        tm_sparse_free(matrix);
    return ok;
}
