#include "bench/harness/results.h"

#include "bench/harness/exchange.h"
#include "bench/harness/read_records.h"
#include "kernels/core/type.h"
#include "validate/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Locks are taken on these bytes. A file system without locks goes without. */
enum { WRITING, RESUMING };
enum { PATIENCE_SECONDS = 10, LONGEST_MARK = 64 };

static int lock(const tm_results *results, int command, short type, int byte) {
    return fcntl(results->fd, command,
                 &(struct flock){.l_type = type, .l_start = byte, .l_len = 1});
}

static bool complain(const tm_results *results, tm_message *why) {
    return tm_refuse(why, "--out %s: %s", results->path, strerror(errno));
}

/* The ranks of a launch that was just killed can take a moment to go. */
static bool become_alone(const tm_results *results, tm_message *why) {
    for (int tries = 0; tries < 10 * PATIENCE_SECONDS; tries++) {
        if (lock(results, F_OFD_SETLK, F_WRLCK, RESUMING) == 0 ||
            (errno != EAGAIN && errno != EACCES))
            return true;
        usleep(100000);
    }
    return tm_refuse(why, "--out %s: another launch is resuming it now", results->path);
}

static bool open_file(tm_results *results, const char *path, bool create) {
    struct stat status;
    bool regular = stat(path, &status) != 0 || S_ISREG(status.st_mode);
    if (!regular && !create)
        return false;
    int flags = (regular ? O_RDWR : O_WRONLY) | O_APPEND | O_CLOEXEC | (create ? O_CREAT : 0);
    int fd = open(path, flags, 0666);
    if (fd >= 0)
        *results = (tm_results){path, fd, regular, time(NULL)};
    return fd >= 0;
}

bool tm_results_open(tm_results *results, const char *path, bool alone, tm_message *why) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    bool opened = rank != 0 || open_file(results, path, true) ||
                  tm_refuse(why, "--out %s: %s", path, strerror(errno));
    opened = opened && (!alone || !results->regular || become_alone(results, why));
    if (!tm_all_content(MPI_COMM_WORLD, opened, why))
        return false;
    if (rank != 0)
        open_file(results, path, false);
    return true;
}

bool tm_results_close(tm_results *results, tm_message *why) {
    if (!results->path)
        return true;
    bool good = !results->regular || fdatasync(results->fd) == 0;
    good = (close(results->fd) == 0 && good) || complain(results, why);
    *results = (tm_results){0};
    return good;
}

/* Where the line starts that ends at `end`. */
static off_t line_start(int fd, off_t end) {
    char block[4096];
    while (end > 0) {
        off_t start = tm_max(0, end - (off_t)sizeof block);
        if (pread(fd, block, end - start, start) != end - start)
            break;
        const char *newline = memrchr(block, '\n', end - start);
        if (newline)
            return start + (newline - block) + 1;
        end = start;
    }
    return end;
}

static bool is_torn(int fd, off_t start, off_t end) {
    char *text = tm_allocate(end - start, 1);
    bool torn =
        pread(fd, text, end - start, start) == end - start && tm_is_cut_short(text, end - start);
    free(text);
    return torn;
}

/* Returns the file's size afterwards, or -1. */
static off_t mend(int fd) {
    off_t end = lseek(fd, 0, SEEK_END);
    off_t start = line_start(fd, end);
    if (start == end)
        return end;
    if (is_torn(fd, start, end))
        return ftruncate(fd, start) == 0 ? start : -1;
    return write(fd, "\n", 1) == 1 ? end + 1 : -1;
}

static bool write_all(int fd, const char *head, const char *tail) {
    struct iovec pieces[] = {{(char *)head, strlen(head)}, {(char *)tail, strlen(tail)}};
    while (pieces[0].iov_len + pieces[1].iov_len > 0) {
        ssize_t written = writev(fd, pieces, TM_COUNT(pieces));
        if (written < 0 && errno != EINTR)
            return false;
        for (int k = 0; k < TM_COUNT(pieces) && written > 0; k++) {
            int64_t taken = tm_min(written, (int64_t)pieces[k].iov_len);
            pieces[k] =
                (struct iovec){(char *)pieces[k].iov_base + taken, pieces[k].iov_len - taken};
            written -= taken;
        }
    }
    return true;
}

static bool ends_alike(int fd, off_t size, const char *tail, size_t mark) {
    char last[LONGEST_MARK];
    return mark > 0 && mark <= sizeof last &&
           pread(fd, last, mark, size - (off_t)mark) == (ssize_t)mark &&
           memcmp(last, tail + strlen(tail) - mark, mark) == 0;
}

bool tm_results_append_once(const tm_results *results, const char *head, const char *tail,
                            size_t mark) {
    if (!results->regular)
        return results->path && write_all(results->fd, head, tail);
    lock(results, F_OFD_SETLKW, F_WRLCK, WRITING);
    off_t size = mend(results->fd);
    bool wanted = size >= 0 && !ends_alike(results->fd, size, tail, mark);
    bool written = wanted && write_all(results->fd, head, tail);
    int cause = errno;
    if (wanted && !written)
        mend(results->fd);
    lock(results, F_OFD_SETLK, F_UNLCK, WRITING);
    errno = cause;
    return written;
}

bool tm_results_mend(tm_results *results, tm_message *why) {
    return tm_results_append_once(results, "", "", 0) || complain(results, why);
}

char *tm_record_text(const json_t *record) {
    return json_dumps(record, JSON_REAL_PRECISION(15));
}

bool tm_results_append(tm_results *results, const json_t *record, tm_message *why) {
    char *text = tm_record_text(record);
    bool written = tm_results_append_once(results, text, "\n", 0);
    /* Now and then, so that a node's crash loses little and a network disk says when it is full. */
    if (written && results->regular && time(NULL) > results->synced) {
        written = fdatasync(results->fd) == 0;
        results->synced = time(NULL);
    }
    written = written || complain(results, why);
    free(text);
    return written;
}
