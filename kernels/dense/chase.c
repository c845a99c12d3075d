#include "kernels/dense/chase.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

#include <string.h>

/* A batch's groups are applied at the same time, but each rank needs room for two batches. */
enum { LARGEST_BATCH = 4, BATCHES_PER_RANK = 4 };

static tm_range batch_at(const tm_chase_share *share, int64_t number) {
    int64_t first = number * share->batch;
    return tm_span(first, tm_min(first + share->batch, tm_chase_groups(share)));
}

static int64_t count_batches(const tm_chase_share *share) {
    return tm_ceil_div(tm_chase_groups(share), share->batch);
}

static int64_t entries_of(const tm_chase_share *share, tm_range groups) {
    return tm_chase_slabs(share, groups.first, groups.end) * share->slab;
}

tm_chase tm_chase_plan(tm_context *context, tilemark_type type, int64_t n, int64_t vectors) {
    const tm_chase_kernels *kernels = context->device->ops->chase;
    int ranks = context->grid.size;
    int rank = context->grid.group[TM_GRID].rank;
    int64_t size = tm_type_size(type);
    tm_chase plan = {
        .width = kernels->width,
        .band = tm_take_view(context, type, kernels->width + 1, n),
        .share = {NULL, type, n, kernels->width, kernels->slab, 1, ranks, rank},
        .scratch = tm_take(context, TM_DEVICE_MEMORY, kernels->scratch_bytes(type, n), 1),
    };
    if (ranks > 1)
        plan.on_host = tm_take(context, TM_HOST_MEMORY, 4 * n, sizeof(double));
    if (vectors == 0 || n == 0)
        return plan;
    tm_chase_share *share = &plan.share;
    int64_t groups = tm_chase_groups(share);
    share->batch =
        ranks == 1 ? groups : tm_max(tm_min(groups / ranks / BATCHES_PER_RANK, LARGEST_BATCH), 1);
    int64_t kept = 0;
    for (int64_t k = rank; k < count_batches(share); k += ranks)
        kept += entries_of(share, batch_at(share, k));
    share->data = tm_take(context, TM_DEVICE_MEMORY, kept, size);
    tm_begin_stage_scratch(context);
    for (int64_t k = 0; k < 2 && ranks > 1 && k < count_batches(share); k++)
        plan.received[k] =
            tm_take(context, TM_DEVICE_MEMORY, entries_of(share, batch_at(share, k)), size);
    tm_end_stage_scratch(context);
    return plan;
}

/* T depends so strongly on rounding that the reflectors of two ranks fit together only if all their
 * bits do. Even in a call that fails, the next stage needs one T to stay within its arrays. */
static void hold_to_rank_0(tm_context *context, const tm_chase *plan, double *d, double *e) {
    int64_t n = plan->share.n;
    int64_t bytes = n * (int64_t)sizeof *d;
    double *mine = plan->on_host;
    double *of_rank_0 = context->grid.rank == 0 ? mine : mine + 2 * n;
    tm_move(context, TM_AHEAD, mine, d, bytes);
    tm_move(context, TM_AHEAD, mine + n, e, bytes);
    tm_finish(context, TM_AHEAD);
    tm_host_broadcast(context, TM_GRID, 0, of_rank_0, 2 * bytes);
    if (memcmp(mine, of_rank_0, 2 * bytes) == 0)
        return;
    tm_fail(&context->failure, TILEMARK_FAILED,
            "its tridiagonal matrix differs from rank 0's: the eigensolver needs the same model of "
            "device, build and rounding mode on every rank");
    tm_move(context, TM_AHEAD, d, of_rank_0, bytes);
    tm_move(context, TM_AHEAD, e, of_rank_0 + n, bytes);
}

void tm_chase_run(tm_context *context, const tm_chase *plan, double *d, double *e) {
    if (plan->share.n == 0)
        return;
    TM_KERNEL(context, TM_AHEAD, chase, chase, plan->band, plan->share, plan->scratch, d, e);
    if (context->grid.size > 1)
        hold_to_rank_0(context, plan, d, e);
}

/* The last sweep acts first. Each batch travels while the one before it is applied. */
void tm_chase_apply(tm_context *context, const tm_chase *plan, tm_view z) {
    const tm_chase_share *share = &plan->share;
    if (!share->data)
        return;
    for (int64_t k = count_batches(share) - 1; k >= 0; k--) {
        tm_range groups = batch_at(share, k);
        void *kept = tm_chase_kept(share, groups.first);
        void *slabs = kept ? kept : plan->received[k % 2];
        int64_t entries = entries_of(share, groups);
        tm_broadcast(context, TM_GRID, tm_chase_owner(share, groups.first),
                     tm_view_of(slabs, share->type, entries, 1, entries));
        tm_join(context);
        if (!tm_is_empty(z))
            TM_KERNEL(context, TM_BULK, chase, reflect, *share, groups, slabs, plan->scratch, z);
    }
    tm_after(context, TM_AHEAD, TM_BULK);
}
