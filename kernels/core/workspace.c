#include "kernels/core/workspace.h"

#include "kernels/core/context.h"

enum { ALIGNMENT = 256 };

/* To AddressSanitizer a block is one array. So under it, a forbidden gap follows each piece. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = ALIGNMENT };
#else
enum { GAP = 0 };
#endif

static void *allow(const tm_context *context, char *piece, size_t bytes, bool allowed) {
#ifdef __SANITIZE_ADDRESS__
    if (!tm_on_gpu(context))
        (allowed ? __asan_unpoison_memory_region : __asan_poison_memory_region)(piece, bytes);
#endif
    (void)context, (void)bytes, (void)allowed;
    return piece;
}

/* Takes the next piece of the region that begins at `start`, of which *used bytes are gone. */
static void *take(const tm_context *context, tm_memory memory, size_t start, size_t *used,
                  int64_t bytes) {
    const tm_workspace *workspace = &context->workspace;
    size_t offset = start + *used;
    *used += (size_t)tm_round_up(tm_max(bytes, 1), ALIGNMENT) + GAP;
    return workspace->measuring ? NULL
                                : allow(context, workspace->block[memory] + offset, bytes, true);
}

void *tm_take_lasting(tm_context *context, int64_t count, int64_t size) {
    tm_workspace *workspace = &context->workspace;
    return take(context, TM_DEVICE_MEMORY, workspace->overlay, &workspace->used[TM_DEVICE_MEMORY],
                count * size);
}

void *tm_take(tm_context *context, tm_memory memory, int64_t count, int64_t size) {
    tm_workspace *workspace = &context->workspace;
    if (memory == TM_HOST_MEMORY)
        return take(context, memory, 0, &workspace->used[memory], count * size);
    return workspace->in_stage ? take(context, memory, 0, &workspace->of_stage, count * size)
                               : tm_take_lasting(context, count, size);
}

void tm_begin_stage_scratch(tm_context *context) {
    context->workspace.in_stage = true;
    context->workspace.of_stage = 0;
}

void tm_end_stage_scratch(tm_context *context) {
    tm_workspace *workspace = &context->workspace;
    workspace->in_stage = false;
    workspace->overlay = (size_t)tm_max((int64_t)workspace->overlay, (int64_t)workspace->of_stage);
}

tm_view tm_take_view(tm_context *context, tilemark_type type, int64_t rows, int64_t cols) {
    int64_t ld = tm_padded_ld(type, rows);
    void *data = tm_take(context, TM_DEVICE_MEMORY, ld * cols, tm_type_size(type));
    return tm_view_of(data, type, rows, cols, ld);
}

void *tm_take_packed(tm_context *context, tilemark_type type, int64_t rows, int64_t cols) {
    return tm_take(context, TM_DEVICE_MEMORY, rows * tm_packed_ld(type, cols), tm_type_size(type));
}

void tm_want_shared_scratch(tm_context *context, int64_t bytes) {
    context->workspace.shared = (size_t)tm_max((int64_t)context->workspace.shared, bytes);
}

void *tm_shared_scratch(const tm_context *context) {
    const tm_workspace *workspace = &context->workspace;
    size_t offset = workspace->overlay + workspace->used[TM_DEVICE_MEMORY];
    return allow(context, workspace->block[TM_DEVICE_MEMORY] + offset, workspace->shared, true);
}

size_t tm_workspace_bytes(const tm_workspace *workspace, tm_memory memory) {
    return workspace->used[memory] +
           (memory == TM_DEVICE_MEMORY ? workspace->overlay + workspace->shared : 0);
}

void tm_workspace_rewind(tm_context *context, bool measuring) {
    context->workspace.shared = 0;
    if (measuring)
        context->workspace.overlay = 0;
    context->workspace.measuring = measuring;
    context->staging.count = 0;
    for (int memory = 0; memory < TM_MEMORIES; memory++) {
        context->workspace.used[memory] = 0;
        allow(context, context->workspace.block[memory], context->workspace.capacity[memory],
              false);
    }
}

static void release(tm_context *context, tm_memory memory) {
    context->device->ops->release(context->device, memory, context->workspace.block[memory]);
    context->workspace.block[memory] = NULL;
    context->workspace.capacity[memory] = 0;
}

void tm_workspace_reserve(tm_context *context) {
    tm_workspace *workspace = &context->workspace;
    for (int memory = 0; memory < TM_MEMORIES; memory++) {
        size_t bytes = tm_workspace_bytes(workspace, memory);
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
