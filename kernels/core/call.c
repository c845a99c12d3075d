/* The frame of a call: plan, agree, run, agree; and around the run, the copies of host operands. */
#include "kernels/core/arguments.h"
#include "kernels/core/context.h"
#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

/* One all-reduce finds the first failing rank, the least info, whether the digests differ, and
 * whether any rank has aborted its links. */
static tilemark_status agree(tm_context *context, int64_t *info) {
    tm_failure *failure = &context->failure;
    int64_t digest = (int64_t)(context->arguments >> 1);
    int64_t least[] = {failure->status == TILEMARK_OK ? INT64_MAX : context->grid.rank, digest,
                       -digest, info && *info ? *info : INT64_MAX, !tm_is_cut_off(context)};
    tm_host_minimum(context, least, TM_COUNT(least));
    if (!least[4]) { /* any other failure may be a result of the data that never arrived */
        tm_links_abandon(context);
        context->ready = false;
        *failure = context->grid.links.fault;
        least[0] = failure->status == TILEMARK_OK ? INT64_MAX : context->grid.rank;
        tm_host_minimum(context, least, 1);
    }
    if (least[0] != INT64_MAX) {
        tm_failure first = *failure;
        tm_host_broadcast(context, TM_GRID, (int)least[0], &first, sizeof first);
        failure->status = TILEMARK_OK;
        tm_fail(failure, first.status, "rank %d: %s", (int)least[0], first.message.text);
    } else if (least[1] != -least[2]) {
        tm_fail(failure, TILEMARK_BAD_ARGUMENT,
                "the ranks disagree on a size, type, option or descriptor");
    }
    if (info)
        *info = least[3] == INT64_MAX ? 0 : least[3];
    return failure->status;
}

tilemark_status tm_agree(tm_context *context) {
    return agree(context, NULL);
}

static void measure(tm_context *context, tm_stage *plan, void *state) {
    context->failure.status = TILEMARK_OK;
    context->failure.message.text[0] = '\0';
    context->report = (tilemark_report){.transport = tm_transport_name(&context->grid)};
    context->arguments = 0;
    context->device->ops->enter(context->device); /* a plan may ask a library for a size */
    tm_workspace_rewind(context, true);
    if (tm_accept_settings(context))
        plan(context, state);
    context->report.workspace_bytes =
        (int64_t)tm_workspace_bytes(&context->workspace, TM_DEVICE_MEMORY);
}

static void execute(tm_context *context, tm_stage *plan, tm_stage *run, void *state) {
    *context->info = 0;
    tm_trace_start(context);
    tm_workspace_rewind(context, false);
    plan(context, state);
    tm_staging_load(context);
    context->report.wrote_to_host = context->staging.threads == 0;
    run(context, state);
    tm_finish(context, TM_BULK);
    tm_finish(context, TM_AHEAD);
    /* No rank changes a host operand unless all have succeeded. */
    bool failed = context->staging.count > 0 && agree(context, context->info) != TILEMARK_OK;
    if (!failed && context->staging.count > 0) {
        context->report.wrote_to_host = 1;
        tm_staging_store(context, *context->info != 0);
    }
    tm_trace_deliver(context);
    if (!failed)
        agree(context, context->info);
}

tilemark_status tm_call(tm_context *context, tm_stage *plan, tm_stage *run, void *state,
                        int64_t *info) {
    if (info)
        *info = 0;
    if (!context || !context->ready)
        return TILEMARK_BAD_ARGUMENT;
    tm_device *device = context->device;
    bool wanted = !context->settings.dry_run;
    measure(context, plan, state);
    if (wanted && context->failure.status == TILEMARK_OK)
        tm_workspace_reserve(context);
    if (tm_agree(context) == TILEMARK_OK && wanted) {
        execute(context, plan, run, state);
        /* CUDA can run out as it loads a kernel, when the arrays are no longer unchanged. */
        if (context->failure.status == TILEMARK_OUT_OF_MEMORY)
            context->failure.status = TILEMARK_FAILED;
        if (info)
            *info = *context->info;
    }
    device->ops->leave(device);
    return context->failure.status;
}
