#include "bench/harness/pending.h"

#include <inttypes.h>
#include <string.h>

tm_pending tm_pending_make(json_t *record, uint64_t mark) {
    json_object_del(record, "status");
    json_object_del(record, "reason");
    tm_pending pending = {.head = tm_record_text(record)};
    json_decref(record);
    *strrchr(pending.head, '}') = '\0';
    snprintf(pending.mark, sizeof pending.mark, "%016" PRIx64, mark);
    return pending;
}

void tm_append(tm_message *message, ...) {
    va_list texts;
    va_start(texts, message);
    for (const char *text = va_arg(texts, const char *); text; text = va_arg(texts, const char *))
        strncat(message->text, text, sizeof message->text - strlen(message->text) - 1);
    va_end(texts);
}

void tm_pending_record(const tm_pending *pending, const tm_results *results, const char *status,
                       const char *reason) {
    static const char end[] = "\"}\n";
    tm_message tail = {""};
    tm_append(&tail, ", \"status\": \"", status, "\", \"reason\": \"", reason, "\", \"mark\": \"",
              pending->mark, end, NULL);
    if (pending->head)
        tm_results_append_once(results, pending->head, tail.text,
                               strlen(pending->mark) + strlen(end));
}
