#include "kernels/dist/collectives.h"

#include "kernels/core/ops.h"
#include "kernels/dist/mpi_wait.h"

#include <string.h>

bool tm_mpi_succeeded(tm_context *context, int code, const char *call) {
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return tm_fail(&context->failure, TILEMARK_FAILED, "%.*s: %s", (int)strcspn(call, "("), call,
                   text);
}

static void watch_until_done(tm_context *context, MPI_Request *request) {
    for (int done = 0; TM_MPI(context, MPI_Test(request, &done, MPI_STATUS_IGNORE)) && !done;) {
        tm_links_watch(context);
        sched_yield();
    }
}

void tm_host_broadcast(tm_context *context, tm_scope scope, int root, void *data, int64_t bytes) {
    MPI_Comm comm = context->grid.group[scope].comm;
    MPI_Request request = MPI_REQUEST_NULL;
    TM_MPI(context, MPI_Ibcast(data, (int)bytes, MPI_BYTE, root, comm, &request));
    watch_until_done(context, &request);
}

void tm_host_minimum(tm_context *context, int64_t *values, int count) {
    MPI_Comm comm = context->grid.group[TM_GRID].comm;
    MPI_Request request = MPI_REQUEST_NULL;
    TM_MPI(context,
           MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MIN, comm, &request));
    watch_until_done(context, &request);
}

int64_t tm_take_info(tm_context *context) {
    tm_finish(context, TM_AHEAD);
    int64_t least = *context->info ? *context->info : INT64_MAX;
    *context->info = 0;
    tm_host_minimum(context, &least, 1);
    return least == INT64_MAX ? 0 : least;
}

/* The CPU device does its bulk work here, a slice between polls: that is its look-ahead. */
static void work_until_done(tm_context *context, MPI_Request *request) {
    for (int done = 0; TM_MPI(context, MPI_Test(request, &done, MPI_STATUS_IGNORE)) && !done;)
        if (!context->device->ops->progress(context->device))
            sched_yield();
}

/* A broadcast and a sum work in place, in `receive`. */
static void run_on_host(tm_context *context, MPI_Comm comm, const tm_transfer *t) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    int bytes = (int)tm_max(t->send_bytes, t->receive_bytes);
    if (t->kind == TM_BROADCAST) {
        TM_MPI(context, MPI_Ibcast(t->receive, bytes, MPI_BYTE, t->from, comm, &requests[0]));
    } else if (t->kind == TM_SUM) {
        TM_MPI(context,
               MPI_Iallreduce(MPI_IN_PLACE, t->receive, bytes / (t->single ? 4 : 8),
                              t->single ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, comm, &requests[0]));
    } else {
        if (t->receive_bytes > 0)
            TM_MPI(context, MPI_Irecv(t->receive, (int)t->receive_bytes, MPI_BYTE, t->from, 0, comm,
                                      &requests[0]));
        if (t->send_bytes > 0)
            TM_MPI(context,
                   MPI_Isend(t->send, (int)t->send_bytes, MPI_BYTE, t->to, 0, comm, &requests[1]));
    }
    work_until_done(context, &requests[0]);
    work_until_done(context, &requests[1]);
}

static void run_staged(tm_context *context, MPI_Comm comm, const tm_transfer *t) {
    tm_transfer staged = *t;
    staged.receive = context->grid.staging;
    char *outgoing = context->grid.staging + (t->kind == TM_EXCHANGE ? TM_STAGING_BYTES : 0);
    staged.send = outgoing;
    tm_move(context, TM_AHEAD, outgoing, t->send, t->send_bytes);
    tm_finish(context, TM_AHEAD); /* also: the piece before this one has left the buffer */
    run_on_host(context, comm, &staged);
    tm_move(context, TM_AHEAD, t->receive, staged.receive, t->receive_bytes);
}

static void run_by_mpi(tm_context *context, MPI_Comm comm, tm_transfer rest) {
    int64_t most = context->grid.staging ? TM_STAGING_BYTES : TM_MPI_PIECE;
    while (rest.send_bytes > 0 || rest.receive_bytes > 0) {
        tm_transfer piece = rest;
        piece.send_bytes = tm_min(rest.send_bytes, most);
        piece.receive_bytes = tm_min(rest.receive_bytes, most);
        if (context->grid.staging)
            run_staged(context, comm, &piece);
        else
            run_on_host(context, comm, &piece);
        rest.send_bytes -= piece.send_bytes;
        rest.receive_bytes -= piece.receive_bytes;
        if (rest.send_bytes > 0)
            rest.send = (const char *)rest.send + most;
        if (rest.receive_bytes > 0 || (rest.kind == TM_BROADCAST && rest.send_bytes > 0))
            rest.receive = (char *)rest.receive + most;
    }
}

/* `sent` is what this rank sends if the group is a ring. */
static void run(tm_context *context, tm_scope scope, tm_transfer t, int64_t sent,
                const char *name) {
    const tm_group *group = &context->grid.group[scope];
    if (group->size == 1 || (t.send_bytes == 0 && t.receive_bytes == 0))
        return;
    context->report.bytes_sent += sent;
    context->report.messages_sent += sent > 0;
    int span = tm_trace_begin(context, TM_AHEAD, name);
    if (context->grid.links.state == TM_NO_LINKS)
        run_by_mpi(context, group->comm, t);
    else
        tm_links_run(context, scope, &t);
    tm_trace_end(context, span);
}

static int64_t bytes_of(tm_view view) {
    tm_view stored = tm_stored(view);
    if (tm_is_empty(view))
        return 0;
    return (stored.ld * (stored.cols - 1) + stored.rows) * tm_type_size(view.type);
}

void tm_broadcast(tm_context *context, tm_scope scope, int root, tm_view data) {
    const tm_group *group = &context->grid.group[scope];
    tm_transfer t = {.kind = TM_BROADCAST, .from = root, .send = data.data, .receive = data.data};
    if (group->rank == root)
        t.send_bytes = bytes_of(data);
    else
        t.receive_bytes = bytes_of(data);
    bool is_last = (group->rank + 1) % group->size == root;
    run(context, scope, t, is_last ? 0 : bytes_of(data), "broadcast");
}

void tm_sum(tm_context *context, tm_scope scope, tm_view data) {
    int64_t bytes = bytes_of(data);
    tm_transfer t = {TM_SUM, 0, 0, data.data, data.data, bytes, bytes, tm_is_single(data.type)};
    run(context, scope, t, 2 * (bytes - bytes / context->grid.group[scope].size), "sum");
}

void tm_exchange(tm_context *context, tm_scope scope, int to, tm_view send, int from,
                 tm_view receive) {
    tm_transfer t = {TM_EXCHANGE,       to,   from, send.data, receive.data, bytes_of(send),
                     bytes_of(receive), false};
    run(context, scope, t, t.send_bytes, "exchange");
}
