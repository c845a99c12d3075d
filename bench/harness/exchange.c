#include "bench/harness/exchange.h"

#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool tm_all_content(MPI_Comm comm, bool content, tm_message *why) {
    int first = INT_MAX;
    if (!content)
        MPI_Comm_rank(comm, &first);
    tm_allreduce(comm, &first, 1, MPI_INT, MPI_MIN);
    if (first != INT_MAX)
        tm_bcast(comm, first, why, sizeof *why);
    return first == INT_MAX;
}

static void sleep_until_done(MPI_Request *request) {
    double started = MPI_Wtime();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;) {
        /* A twentieth of the wait so far, and at most 10 ms. */
        long nanoseconds = (long)((MPI_Wtime() - started) * 5e7);
        nanosleep(&(struct timespec){.tv_nsec = tm_min(nanoseconds, 10000000)}, NULL);
    }
}

void tm_barrier(MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm, &request);
    tm_wait(&request);
}

void tm_sleep_until_all_arrive(MPI_Comm comm) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm, &request);
    sleep_until_done(&request);
}

static char *dump(json_t *value, int64_t *bytes) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    *bytes = text ? (int64_t)strlen(text) : 0;
    json_decref(value);
    return text;
}

static json_t *load(char *text, int64_t bytes) {
    json_t *value = json_loadb(text, bytes, JSON_DECODE_ANY, NULL);
    free(text);
    return value;
}

char *tm_text_broadcast(MPI_Comm comm, int root, char *text) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    int64_t bytes = text ? (int64_t)strlen(text) + 1 : 0;
    tm_bcast(comm, root, &bytes, sizeof bytes);
    if (rank != root) {
        free(text);
        text = tm_allocate(bytes, 1);
    }
    tm_bcast(comm, root, text, bytes);
    return text;
}

json_t *tm_json_broadcast(MPI_Comm comm, int root, json_t *value) {
    int64_t bytes = 0;
    char *text = tm_text_broadcast(comm, root, dump(value, &bytes));
    return load(text, (int64_t)strlen(text));
}

static void pass_bytes(MPI_Comm comm, bool sending, int peer, void *data, int64_t bytes) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (sending)
        MPI_Isend(data, (int)bytes, MPI_BYTE, peer, 0, comm, &request);
    else
        MPI_Irecv(data, (int)bytes, MPI_BYTE, peer, 0, comm, &request);
    sleep_until_done(&request);
}

json_t *tm_json_pass(MPI_Comm comm, int sender, int receiver, json_t *value) {
    if (sender == receiver)
        return value;
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    bool sending = rank == sender;
    int64_t bytes = 0;
    char *text = sending ? dump(value, &bytes) : NULL;
    pass_bytes(comm, sending, sending ? receiver : sender, &bytes, sizeof bytes);
    text = sending ? text : tm_allocate(bytes, 1);
    pass_bytes(comm, sending, sending ? receiver : sender, text, bytes);
    if (!sending)
        return load(text, bytes);
    free(text);
    return NULL;
}
