#include "kernels/dist/grid.h"

#include "kernels/core/context.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/node.h"

bool tm_grid_join(tm_context *context, MPI_Comm comm) {
    tm_grid *grid = &context->grid;
    tm_group *all = &grid->group[TM_GRID];
    for (int scope = 0; scope < TM_SCOPES; scope++)
        grid->group[scope].comm = MPI_COMM_NULL;
    if (comm == MPI_COMM_NULL)
        return tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT, "the communicator is null");
    if (!TM_MPI(context, MPI_Comm_dup(comm, &all->comm)))
        return false;
    MPI_Comm_set_errhandler(all->comm, MPI_ERRORS_RETURN);
    MPI_Comm_size(all->comm, &all->size);
    MPI_Comm_rank(all->comm, &all->rank);
    grid->size = all->size;
    grid->rank = all->rank;
    return true;
}

/* Makes the group of ranks that differ only in their place along `axis`. */
static void split(tm_context *context, tm_axis axis, tm_axis other) {
    tm_group *group = &context->grid.group[axis.scope];
    group->size = axis.procs;
    group->rank = axis.me;
    TM_MPI(context,
           MPI_Comm_split(context->grid.group[TM_GRID].comm, other.me, axis.me, &group->comm));
}

static bool open_links(tm_context *context) {
    tm_failure *failure = &context->failure;
    if (tm_links_open(context))
        return true;
    tm_message cause = failure->message;
    tm_refuse(&failure->message, "NCCL could not start: %s", cause.text);
    failure->status = TILEMARK_UNAVAILABLE;
    return false;
}

static void choose_transport(tm_context *context, tilemark_transport wanted) {
    tm_device *device = context->device;
    tm_grid *grid = &context->grid;
    if (wanted == TILEMARK_COMM_NCCL && !device->ops->link) {
        tm_fail(&context->failure, TILEMARK_UNAVAILABLE, "NCCL needs a GPU, and a build with NCCL");
        return;
    }
    if (grid->size == 1)
        return;
    if (wanted == TILEMARK_COMM_NCCL) {
        open_links(context);
        return;
    }
    if (wanted == TILEMARK_COMM_AUTO && device->ops->link &&
        tm_most_ranks_on_one_gpu(grid->group[TM_GRID].comm, device->uuid) == 1) {
        if (open_links(context))
            return;
        context->failure.status = TILEMARK_OK; /* the message stays, for the caller */
    }
    if (device->kind == TILEMARK_CPU)
        return;
    grid->staging = device->ops->allocate(device, TM_HOST_MEMORY, (size_t)2 * TM_STAGING_BYTES);
    if (!grid->staging)
        tm_fail(&context->failure, TILEMARK_OUT_OF_MEMORY, "no pinned host memory is left");
}

void tm_grid_arrange(tm_context *context, const tilemark_setup *setup) {
    tm_grid *grid = &context->grid;
    tm_grid_axes(setup->grid_rows, setup->grid_cols, setup->row_major, grid->rank, &grid->rows,
                 &grid->cols);
    split(context, grid->rows, grid->cols);
    split(context, grid->cols, grid->rows);
    if (tm_agree(context) == TILEMARK_OK)
        choose_transport(context, setup->transport);
}

void tm_grid_leave(tm_context *context) {
    tm_device *device = context->device;
    tm_links_close(context);
    for (int scope = TM_SCOPES - 1; scope >= 0; scope--)
        if (context->grid.group[scope].comm != MPI_COMM_NULL)
            MPI_Comm_free(&context->grid.group[scope].comm);
    if (context->grid.staging)
        device->ops->release(device, TM_HOST_MEMORY, context->grid.staging);
}

const char *tm_transport_name(const tm_grid *grid) {
    if (grid->size == 1)
        return "none";
    return grid->links.state == TM_NO_LINKS ? "mpi" : "nccl";
}
