/* Making, configuring and destroying a context. */
#include "kernels/core/context.h"

#include "kernels/core/arguments.h"
#include "kernels/dist/node.h"

#include <stdlib.h>

bool tm_fail(tm_failure *failure, tilemark_status status, const char *format, ...) {
    if (failure->status != TILEMARK_OK)
        return false;
    failure->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message.text, sizeof failure->message.text, format, arguments);
    va_end(arguments);
    return false;
}

static void open_device(tm_context *context, const tilemark_setup *setup) {
    tm_failure *failure = &context->failure;
    tm_device *device = setup->device == TILEMARK_GPU
                            ? tm_cuda_open(failure, setup->gpu, setup->stream)
                            : tm_cpu_open(failure);
    if (!device)
        return;
    context->device = device;
    device->ops->enter(device);
    context->info = device->ops->allocate(device, TM_HOST_MEMORY, sizeof *context->info);
    if (!context->info)
        tm_fail(failure, TILEMARK_OUT_OF_MEMORY, "no pinned host memory is left");
}

/* A rank that has no context still has to tell the others. */
static tilemark_status fail_to_create(MPI_Comm comm, tilemark_status status, const char *why) {
    tm_context stand_in = {0};
    tm_fail(&stand_in.failure, status, "%s", why);
    if (tm_grid_join(&stand_in, comm))
        tm_agree(&stand_in);
    tm_grid_leave(&stand_in);
    return stand_in.failure.status;
}

tilemark_status tilemark_create(MPI_Comm comm, const tilemark_setup *setup,
                                tilemark_context **context) {
    if (!context)
        return fail_to_create(comm, TILEMARK_BAD_ARGUMENT, "context is NULL");
    tm_context *made = calloc(1, sizeof *made);
    *context = made;
    if (!made)
        return fail_to_create(comm, TILEMARK_OUT_OF_MEMORY, "no host memory is left");
    if (!tm_grid_join(made, comm))
        return made->failure.status;
    if (tm_accept_setup(made, setup))
        open_device(made, setup);
    if (tm_agree(made) == TILEMARK_OK) {
        tm_grid_arrange(made, setup);
        if (tm_on_gpu(made))
            made->staging.threads = tm_node_of(made->grid.group[TM_GRID].comm).threads;
        made->ready = tm_agree(made) == TILEMARK_OK;
        made->report = (tilemark_report){.transport = tm_transport_name(&made->grid)};
    }
    if (made->device)
        made->device->ops->leave(made->device);
    return made->failure.status;
}

tilemark_status tilemark_create_fortran(MPI_Fint comm, const tilemark_setup *setup,
                                        tilemark_context **context) {
    return tilemark_create(MPI_Comm_f2c(comm), setup, context);
}

void tilemark_destroy(tilemark_context *context) {
    if (!context)
        return;
    tm_device *device = context->device;
    tilemark_release_workspace(context);
    if (device)
        device->ops->enter(device);
    tm_grid_leave(context);
    if (device) {
        device->ops->release(device, TM_HOST_MEMORY, context->info);
        device->ops->close(device);
    }
    free(context->trace.spans);
    free(context);
}

void tilemark_release_workspace(tilemark_context *context) {
    tm_device *device = context ? context->device : NULL;
    if (!device)
        return;
    device->ops->enter(device);
    tm_workspace_release(context);
    device->ops->leave(device);
}

const char *tilemark_message(const tilemark_context *context) {
    return context ? context->failure.message.text : "no host memory is left";
}

void tilemark_configure(tilemark_context *context, const tilemark_settings *settings) {
    context->settings = *settings;
}

tilemark_report tilemark_last_report(const tilemark_context *context) {
    return context->report;
}
