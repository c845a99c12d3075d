/* What a context holds, and the frame that every call into the library runs in. */
#ifndef TM_CONTEXT_H
#define TM_CONTEXT_H

#include "kernels/core/device.h"
#include "kernels/core/staging.h"
#include "kernels/core/trace.h"
#include "kernels/core/workspace.h"
#include "kernels/dist/grid.h"
#include "kernels/dist/matrix.h"

typedef struct tilemark_context {
    tm_device *device;
    tm_failure failure;
    tm_grid grid;
    tm_workspace workspace;
    tm_staging staging;
    tm_trace trace;
    tilemark_settings settings;
    tilemark_report report;
    uint64_t arguments; /* a digest of the arguments that must be the same on every rank */
    int64_t *info;      /* in TM_HOST_MEMORY; a kernel that breaks down sets it, if it is 0 */
    bool ready;         /* tilemark_create succeeded, and no link has failed */
} tm_context;

/* A routine has two halves. `plan` checks the arguments and takes workspace, and neither
 * communicates nor computes. It runs twice: first to measure, when tm_take returns NULL, and again
 * once every rank has agreed to the arguments and has its memory. Then `run` does the work. */
typedef void tm_stage(tm_context *context, void *state);

/* `info` may be NULL. It receives the least nonzero info of any rank. */
tilemark_status tm_call(tm_context *context, tm_stage *plan, tm_stage *run, void *state,
                        int64_t *info);

/* Collective. Gives every rank the failure of the first rank that has one. */
tilemark_status tm_agree(tm_context *context);

/* Once a link has failed, data is missing, and the device gets no more work. */
static inline bool tm_is_cut_off(const tm_context *context) {
    return context->grid.links.state == TM_LINKS_ABORTED;
}

static inline bool tm_on_gpu(const tm_context *context) {
    return context->device->kind == TILEMARK_GPU;
}

#endif
