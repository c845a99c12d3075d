#include "bench/harness/read_records.h"

#include "bench/harness/json.h"

#include <errno.h>
#include <inttypes.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

bool tm_is_cut_short(const char *line, size_t length) {
    static const char start[] = "{\"format\"";
    size_t written = strnlen(line, length);
    if (strncmp(line, start, written < strlen(start) ? written : strlen(start)) != 0)
        return false;
    json_error_t error;
    json_t *first = json_loadb(line, written, JSON_DISABLE_EOF_CHECK, &error);
    bool cut = !first || ((size_t)error.position == written && written < length);
    json_decref(first);
    return cut;
}

static bool is_record(const json_t *record, tm_message *why) {
    const json_t *format = json_object_get(record, "format");
    if (!json_is_integer(format))
        return tm_refuse(why, "this is not a record: %s",
                         format ? "its \"format\" is no integer" : "it has no \"format\"");
    if (json_integer_value(format) > TM_RECORD_FORMAT)
        return tm_refuse(why, "format %lld is from a later release; this one reads up to %d",
                         json_integer_value(format), TM_RECORD_FORMAT);
    if (tm_is_machine_record(record))
        return json_is_array(json_object_get(record, "ranks")) ||
               tm_refuse(why, "the machine record has no \"ranks\"");
    static const char *const needed[] = {"bench", "engine", "device", "status"};
    for (size_t k = 0; k < sizeof needed / sizeof *needed; k++)
        if (!*tm_json_text_in(record, needed[k]))
            return tm_refuse(why, "the record has no \"%s\"", needed[k]);
    return json_is_object(json_object_get(record, "params")) ||
           tm_refuse(why, "the record has no \"params\"");
}

/* Parsing takes most of the time, so threads take turns at a long file. Each reads some lines,
 * parses them alongside the others, and visits them in order. They sleep while they wait: OpenMP's
 * `ordered` spins, which on a busy machine is ten times slower than one thread. */
enum { TURN_LINES = 64, TURNS_ALONE = 16, MOST_THREADS = 4 };

typedef struct {
    char *text;
    size_t capacity, length, blank; /* so many bytes come before the record */
    json_t *record;
    json_error_t error;
} line;

typedef struct {
    FILE *file;
    tm_record_visitor *visit;
    void *user;
    pthread_mutex_t reading, visiting;
    pthread_cond_t turn_ended;
    int64_t turns_begun, turns_ended, line, torn_line;
    int read_error;
    bool good;
    tm_message cause;
} reader;

static int read_lines(reader *r, line *lines, int64_t *turn) {
    pthread_mutex_lock(&r->reading);
    *turn = r->turns_begun++;
    int count = 0;
    for (line *l = lines; count < TURN_LINES; l++, count++) {
        ssize_t length = getline(&l->text, &l->capacity, r->file);
        if (length < 0 && !feof(r->file))
            r->read_error = errno;
        if (length < 0)
            break;
        l->length = (size_t)length;
    }
    pthread_mutex_unlock(&r->reading);
    return count;
}

static void parse(line *l) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    l->blank = strncmp(l->text, byte_order_mark, 3) == 0 ? 3 : 0;
    l->blank += strspn(l->text + l->blank, " \t\r\n");
    l->record = json_loadb(l->text + l->blank, l->length - l->blank, 0, &l->error);
}

static bool take_line(reader *r, const line *l) {
    r->line++;
    if (l->record)
        return is_record(l->record, &r->cause) && r->visit(r->user, l->record, r->line, &r->cause);
    if (l->blank == l->length)
        return true;
    if (l->text[l->length - 1] != '\n' &&
        tm_is_cut_short(l->text + l->blank, l->length - l->blank)) {
        r->torn_line = r->line;
        return true;
    }
    if (json_error_code(&l->error) == json_error_end_of_input_expected)
        return tm_refuse(&r->cause,
                         "more follows the record; each needs a line that ends in LF or CRLF");
    return tm_refuse(&r->cause, "this is not a record: %s", l->error.text);
}

/* False once the file has ended, or a line was refused. */
static bool take_turn(reader *r, line *lines) {
    int64_t turn = 0;
    int count = read_lines(r, lines, &turn);
    for (int k = 0; k < count; k++)
        parse(&lines[k]);
    pthread_mutex_lock(&r->visiting);
    while (r->turns_ended != turn)
        pthread_cond_wait(&r->turn_ended, &r->visiting);
    for (int k = 0; k < count && r->good; k++)
        r->good = take_line(r, &lines[k]);
    bool more = r->good && count == TURN_LINES;
    r->turns_ended++;
    pthread_cond_broadcast(&r->turn_ended);
    pthread_mutex_unlock(&r->visiting);
    for (int k = 0; k < count; k++)
        json_decref(lines[k].record);
    return more;
}

static bool take_turns(reader *r, int64_t most) {
    line lines[TURN_LINES] = {0};
    bool more = true;
    for (int64_t k = 0; k < most && more; k++)
        more = take_turn(r, lines);
    for (int k = 0; k < TURN_LINES; k++)
        free(lines[k].text);
    return more;
}

bool tm_read_records(const char *path, tm_record_visitor *visit, void *user, int64_t *torn_line,
                     tm_message *why) {
    reader r = {.file = fopen(path, "r"),
                .visit = visit,
                .user = user,
                .reading = PTHREAD_MUTEX_INITIALIZER,
                .visiting = PTHREAD_MUTEX_INITIALIZER,
                .turn_ended = PTHREAD_COND_INITIALIZER,
                .good = true};
    if (!r.file)
        return tm_refuse(why, "%s: %s", path, strerror(errno));
    if (take_turns(&r, TURNS_ALONE)) {
#pragma omp parallel num_threads(omp_get_num_procs() < MOST_THREADS ? omp_get_num_procs()          \
                                                                    : MOST_THREADS)
        take_turns(&r, INT64_MAX);
    }
    fclose(r.file);
    if (torn_line)
        *torn_line = r.torn_line;
    if (!r.good)
        return tm_refuse(why, "%s:%" PRId64 ": %s", path, r.line, r.cause.text);
    return !r.read_error || tm_refuse(why, "%s: %s", path, strerror(r.read_error));
}
