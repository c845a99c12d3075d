#include "bench/harness/journal.h"

#include "validate/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A journal is this, and then the head with its NUL. */
typedef struct {
    char phase[32]; /* empty between cases */
    char mark[17];
} journal_entry;

static struct {
    char path[PATH_MAX];
    int fd;
    bool in_case;
} journal = {.fd = -1};

static bool complain(tm_message *why) {
    return tm_refuse(why, "%s: %s", journal.path, strerror(errno));
}

static void record_killed_case(const tm_results *results, off_t size) {
    journal_entry *entry = tm_allocate(size + 1, 1);
    if (size > (off_t)sizeof *entry && pread(journal.fd, entry, size, 0) == size && *entry->phase) {
        ((char *)entry)[size] = '\0';
        tm_pending pending = {.head = (char *)(entry + 1)};
        snprintf(pending.mark, sizeof pending.mark, "%.16s", entry->mark);
        tm_message reason;
        tm_refuse(&reason, "some rank, %.31s: killed or aborted; out of memory, perhaps",
                  entry->phase);
        tm_pending_record(&pending, results, "error", reason.text);
    }
    free(entry);
}

bool tm_journal_open(const tm_results *results, bool *found, tm_message *why) {
    snprintf(journal.path, sizeof journal.path, "%s.running", results->path);
    *found = access(journal.path, F_OK) == 0;
    journal.fd = open(journal.path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (journal.fd < 0)
        return complain(why);
    record_killed_case(results, lseek(journal.fd, 0, SEEK_END));
    return ftruncate(journal.fd, 0) == 0 || complain(why);
}

/* The phase is written last, and by another call: until then the entry does not count. */
bool tm_journal_begin(const tm_pending *pending, tm_message *why) {
    if (journal.fd < 0)
        return true;
    ssize_t head = (ssize_t)strlen(pending->head) + 1;
    errno = ENOSPC; /* what a short write means */
    journal.in_case = pwrite(journal.fd, pending->head, head, sizeof(journal_entry)) == head &&
                      pwrite(journal.fd, pending->mark, sizeof pending->mark,
                             offsetof(journal_entry, mark)) == sizeof pending->mark;
    return journal.in_case || complain(why);
}

void tm_journal_phase(const char *phase) {
    if (!journal.in_case)
        return;
    journal_entry entry = {0};
    snprintf(entry.phase, sizeof entry.phase, "%s", phase ? phase : "");
    journal.in_case = pwrite(journal.fd, entry.phase, sizeof entry.phase, 0) > 0 && phase;
}

void tm_journal_close(bool remove) {
    if (journal.fd < 0)
        return;
    close(journal.fd);
    journal.fd = -1;
    if (remove)
        unlink(journal.path);
}
