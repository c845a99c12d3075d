#include "bench/harness/watchdog.h"

#include "bench/harness/journal.h"
#include "kernels/dist/mpi_wait.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ENDING = -1, TICK_MICROSECONDS = 50000, GRACE_SECONDS = 5, LAST_WORDS_SECONDS = 20 };

static const struct {
    int number;
    const char *words;
} crashes[] = {
    {SIGSEGV, "crashed with SIGSEGV"}, {SIGBUS, "crashed with SIGBUS"},
    {SIGFPE, "crashed with SIGFPE"},   {SIGILL, "crashed with SIGILL"},
    {SIGABRT, "crashed with SIGABRT"}, {SIGTRAP, "crashed with SIGTRAP"},
};

static struct {
    const char *benchmark;
    const tm_results *results;
    int rank;
    pid_t process;
    _Atomic pid_t launcher; /* 0 unless it is watched */
    struct sigaction before[TM_COUNT(crashes)];

    volatile int64_t turn; /* odd while something is watched; ENDING once its end is claimed */
    const char *subject;
    const tm_pending *pending;
    double seconds;
    _Atomic double clock, deadline;
    const char *_Atomic phase;
    _Atomic int late; /* this rank, or the one that it waits for */
} watch;

/* Only one thread gets to end what is watched. */
static bool claim(int64_t turn) {
    return turn > 0 && turn % 2 == 1 && __sync_bool_compare_and_swap(&watch.turn, turn, ENDING);
}

/* Safe in a signal handler. If the disk or the screen blocks, the alarm ends the process. */
static void last_words(const char *status, int rank, const char *words) {
    alarm(LAST_WORDS_SECONDS);
    char digits[12] = "";
    char *number = digits + sizeof digits - 1;
    do
        *--number = (char)('0' + rank % 10);
    while ((rank /= 10) > 0);
    tm_message reason = {""};
    tm_append(&reason, "rank ", number, ", ", watch.phase, ": ", words, NULL);
    if (watch.pending)
        tm_pending_record(watch.pending, watch.results, status, reason.text);
    tm_message line = {""};
    tm_append(&line, "tm-", watch.benchmark, ": ", status, ": ", reason.text, ", in ",
              watch.subject, "\n", NULL);
    if (write(STDERR_FILENO, line.text, strlen(line.text)) > 0)
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL); /* for the launcher to show it */
}

/* The signal then takes its course, with whatever backtrace or core file the site has set up. */
static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    int k = 0;
    while (crashes[k].number != number)
        k++;
    if (getpid() == watch.process && claim(watch.turn))
        last_words("error", watch.rank, crashes[k].words);
    else if (watch.turn == ENDING)
        sleep(1); /* another thread is writing the record */
    sigaction(number, &watch.before[k], NULL);
    if (info->si_code <= 0 || number == SIGTRAP) /* a fault comes again by itself */
        raise(number);
}

static void on_exit_call(void) {
    if (getpid() != watch.process || !claim(watch.turn))
        return;
    last_words("error", watch.rank, "a library called exit");
    _exit(1);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *keep_watch(void *unused) {
    (void)unused;
    double before = now();
    int64_t turn = 0;
    do {
        usleep(TICK_MICROSECONDS);
        if (watch.launcher && getppid() != watch.launcher)
            _exit(1);
        double after = now();
        /* Time spent suspended does not count. */
        watch.clock = watch.clock + fmin(after - before, 0.5);
        before = after;
        turn = watch.turn;
    } while (watch.clock <= watch.deadline || !claim(turn));
    char words[64];
    snprintf(words, sizeof words, "ran out of its %.6g s", watch.seconds);
    last_words("timeout", watch.late, words);
    /* MPI promises this thread nothing, but only an abort ends every launcher's job with our code.
     * If it blocks, the alarm ends the process. */
    MPI_Abort(MPI_COMM_WORLD, 1);
    _exit(1);
}

void tm_watchdog_start(const char *benchmark, const tm_results *results) {
    static char stack[1 << 17]; /* for a crash that is the stack's overflow */
    watch.benchmark = benchmark;
    watch.results = results;
    watch.process = getpid();
    MPI_Comm_rank(MPI_COMM_WORLD, &watch.rank);
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (int k = 0; k < TM_COUNT(crashes); k++)
        sigaction(crashes[k].number, &action, &watch.before[k]);
    atexit(on_exit_call);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_watch, NULL) == 0)
        pthread_detach(thread);
    else
        fprintf(stderr, "tm-%s: rank %d cannot start a thread, so it has no timeout\n", benchmark,
                watch.rank);
}

void tm_watch_launcher(void) {
    watch.launcher = getppid();
}

void tm_watch(const char *subject, const tm_pending *pending, double seconds, bool lead) {
    watch.subject = subject;
    watch.pending = pending;
    watch.seconds = seconds;
    watch.deadline = watch.clock + 1e-6 * TICK_MICROSECONDS + seconds + (lead ? 0 : GRACE_SECONDS);
    tm_watch_phase("setup");
    __sync_fetch_and_add(&watch.turn, 1);
}

void tm_watch_end(void) {
    int64_t turn = watch.turn;
    if (turn == ENDING || !__sync_bool_compare_and_swap(&watch.turn, turn, turn + 1))
        for (;;)
            pause();
    tm_journal_phase(NULL);
}

const char *tm_watch_phase(const char *phase) {
    const char *before = watch.phase;
    watch.phase = phase;
    watch.late = watch.rank;
    tm_journal_phase(phase);
    return before;
}

void tm_roll_call(const tm_team *team) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (team->rank != 0) {
        watch.late = 0;
        MPI_Isend(NULL, 0, MPI_BYTE, 0, 0, team->roll_comm, &request);
        tm_wait(&request);
    }
    for (int rank = 1; rank < team->size && team->rank == 0; rank++) {
        watch.late = rank;
        MPI_Irecv(NULL, 0, MPI_BYTE, rank, 0, team->roll_comm, &request);
        tm_wait(&request);
    }
}
