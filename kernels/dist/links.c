#include "kernels/dist/links.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/mpi_wait.h"

enum { ALARM_TAG = 1 };

/* NCCL picks a method for a sum by its size, and each method has connections of its own. */
enum { SMALLEST_SUM = 32, SUM_STEP = 16, LARGEST_SUM = 32 << 20 };

static const tm_link_ops *ops_of(const tm_context *context) {
    return context->device->ops->link;
}

static void check_alarm(tm_links *links, int code) {
    if (code != MPI_SUCCESS)
        tm_fail(&links->fault, TILEMARK_FAILED, "MPI cannot reach the rank before this one");
}

static void abort_links(tm_context *context) {
    tm_grid *grid = &context->grid;
    MPI_Request sent = MPI_REQUEST_NULL;
    /* This comes first, since aborting may wait for the node's other ranks to abort. */
    if (TM_MPI(context, MPI_Isend(NULL, 0, MPI_BYTE, (grid->rank + 1) % grid->size, ALARM_TAG,
                                  grid->group[TM_GRID].comm, &sent)))
        TM_MPI(context, tm_wait(&sent));
    ops_of(context)->close(grid->links.of, TM_SCOPES, true);
    grid->links.state = TM_LINKS_ABORTED;
}

bool tm_links_watch(tm_context *context) {
    tm_links *links = &context->grid.links;
    if (links->state != TM_LINKS_OPEN)
        return false;
    bool busy = false;
    for (int scope = 0; scope < TM_SCOPES; scope++)
        busy |= links->of[scope] && ops_of(context)->is_busy(links->of[scope]);
    /* This also keeps MPI moving, for a rank that is still in a collective with this one. */
    int alarmed = 0;
    check_alarm(links, MPI_Test(&links->alarm, &alarmed, MPI_STATUS_IGNORE));
    if (!alarmed && links->fault.status == TILEMARK_OK)
        return busy;
    abort_links(context);
    return false;
}

void tm_links_await(tm_context *context, tm_queue queue) {
    const tm_links *links = &context->grid.links;
    while (links->state == TM_LINKS_OPEN) {
        bool busy = ops_of(context)->queue_is_busy(links->of[TM_GRID], queue);
        tm_links_watch(context);
        if (!busy)
            return;
        sched_yield();
    }
}

static void await_links(tm_context *context) {
    while (tm_links_watch(context))
        sched_yield();
}

void tm_links_run(tm_context *context, tm_scope scope, const tm_transfer *transfer) {
    const tm_links *links = &context->grid.links;
    if (links->state != TM_LINKS_OPEN)
        return;
    ops_of(context)->run(links->of[links->of[scope] ? scope : TM_GRID], transfer);
    await_links(context);
}

void tm_links_abandon(tm_context *context) {
    tm_links *links = &context->grid.links;
    if (links->state == TM_LINKS_OPEN)
        abort_links(context);
    TM_MPI(context, tm_wait(&links->alarm));
}

void tm_links_close(tm_context *context) {
    tm_links *links = &context->grid.links;
    if (links->state == TM_LINKS_OPEN)
        ops_of(context)->close(links->of, TM_SCOPES, false);
    if (links->state != TM_NO_LINKS && links->alarm != MPI_REQUEST_NULL) {
        MPI_Cancel(&links->alarm);
        tm_wait(&links->alarm);
    }
    *links = (tm_links){0};
}

/* Opening waits for the whole group, so the ranks agree before it that all will. */
static bool open_link(tm_context *context, tm_scope scope, bool trial) {
    tm_links *links = &context->grid.links;
    const tm_group *group = &context->grid.group[scope];
    char id[TM_LINK_ID_BYTES] = {0};
    if (group->rank == 0)
        ops_of(context)->new_id(&context->failure, id);
    tm_host_broadcast(context, scope, 0, id, sizeof id);
    if (tm_agree(context) != TILEMARK_OK)
        return false;
    if (links->state == TM_LINKS_OPEN)
        links->of[scope] = ops_of(context)->open(context->device, &links->fault, id, group->size,
                                                 group->rank, trial);
    await_links(context);
    return tm_agree(context) == TILEMARK_OK;
}

static tm_view floats(void *buffer, int64_t first, int64_t bytes) {
    return tm_view_of((char *)buffer + first, TILEMARK_S, bytes / 4, 1, bytes / 4);
}

/* A link makes each connection when it is first used. */
static bool connect_link(tm_context *context, tm_scope scope, void *buffer, bool trial) {
    const tm_group *group = &context->grid.group[scope];
    tm_view small = floats(buffer, 0, SMALLEST_SUM);
    tm_broadcast(context, scope, 0, small);
    for (int64_t bytes = SMALLEST_SUM; bytes <= (trial ? SMALLEST_SUM : LARGEST_SUM);
         bytes *= SUM_STEP)
        tm_sum(context, scope, floats(buffer, 0, bytes));
    for (int distance = 1; distance < group->size && !trial; distance++)
        tm_exchange(context, scope, (group->rank + distance) % group->size, small,
                    (group->rank + group->size - distance) % group->size,
                    floats(buffer, SMALLEST_SUM, SMALLEST_SUM));
    tm_finish(context, TM_AHEAD);
    return tm_agree(context) == TILEMARK_OK;
}

static bool start(tm_context *context, void *buffer, bool trial) {
    tm_grid *grid = &context->grid;
    grid->links = (tm_links){TM_LINKS_OPEN, .alarm = MPI_REQUEST_NULL};
    check_alarm(&grid->links,
                MPI_Irecv(NULL, 0, MPI_BYTE, (grid->rank + grid->size - 1) % grid->size, ALARM_TAG,
                          grid->group[TM_GRID].comm, &grid->links.alarm));
    bool started = true;
    for (int scope = 0; scope < (trial ? 1 : TM_SCOPES) && started; scope++) {
        int size = grid->group[scope].size;
        if (scope == TM_GRID || (size > 1 && size < grid->size))
            started =
                open_link(context, scope, trial) && connect_link(context, scope, buffer, trial);
    }
    if (trial || !started)
        tm_links_close(context);
    return started;
}

/* One rank that cannot start would leave the others inside NCCL. So a trial goes first, with a link
 * that never blocks the host. Such a link is too slow to keep: it starts a thread for each call. */
bool tm_links_open(tm_context *context) {
    tm_device *device = context->device;
    void *buffer = device->ops->allocate(device, TM_DEVICE_MEMORY, LARGEST_SUM);
    if (!buffer)
        tm_fail(&context->failure, TILEMARK_OUT_OF_MEMORY, "the device has no memory left");
    bool opened = start(context, buffer, true) && start(context, buffer, false);
    device->ops->release(device, TM_DEVICE_MEMORY, buffer);
    return opened;
}
