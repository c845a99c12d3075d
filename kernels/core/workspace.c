#include "kernels/core/workspace.h"

#include "kernels/core/context.h"

enum { ALIGNMENT = 256, LINE_BYTES = 128 };

void *tm_take(tm_context *context, tm_memory memory, int64_t count, int64_t size) {
    tm_workspace *workspace = &context->workspace;
    size_t offset = workspace->used[memory];
    workspace->used[memory] += (size_t)tm_round_up(tm_max(count * size, 1), ALIGNMENT);
    return workspace->measuring ? NULL : workspace->block[memory] + offset;
}

tm_view tm_take_view(tm_context *context, tilemark_type type, int64_t rows, int64_t cols) {
    /* An odd number of cache lines, so that the entries of a row fall into different sets. */
    int64_t line = LINE_BYTES / tm_type_size(type);
    int64_t ld = (tm_ceil_div(rows, line) | 1) * line;
    void *data = tm_take(context, TM_DEVICE_MEMORY, ld * cols, tm_type_size(type));
    return tm_view_of(data, type, rows, cols, ld);
}

void *tm_take_packed(tm_context *context, tilemark_type type, int64_t rows, int64_t cols) {
    return tm_take(context, TM_DEVICE_MEMORY, rows * tm_packed_ld(type, cols), tm_type_size(type));
}

void tm_workspace_rewind(tm_context *context, bool measuring) {
    context->workspace.measuring = measuring;
    context->staging.count = 0;
    for (int memory = 0; memory < TM_MEMORIES; memory++)
        context->workspace.used[memory] = 0;
}

static void release(tm_context *context, tm_memory memory) {
    context->device->ops->release(context->device, memory, context->workspace.block[memory]);
    context->workspace.block[memory] = NULL;
    context->workspace.capacity[memory] = 0;
}

void tm_workspace_reserve(tm_context *context) {
    tm_workspace *workspace = &context->workspace;
    for (int memory = 0; memory < TM_MEMORIES; memory++) {
        size_t bytes = workspace->used[memory];
        if (bytes <= workspace->capacity[memory])
            continue;
        release(context, memory);
        workspace->block[memory] = context->device->ops->allocate(context->device, memory, bytes);
        if (workspace->block[memory])
            workspace->capacity[memory] = bytes;
        else
            tm_fail(&context->failure, TILEMARK_OUT_OF_MEMORY,
                    "%zu bytes of workspace could not be allocated", bytes);
    }
}

void tm_workspace_release(tm_context *context) {
    for (int memory = 0; memory < TM_MEMORIES; memory++)
        release(context, memory);
}
