/* Divide and conquer, from blocks of one entry up, with all the merges of a level at once.
 *
 * A merge needs only the first and last entries of its halves' vectors. Every rank carries those
 * along in double, so the eigenvalues depend on no BLAS, and need no vectors. The vectors follow on
 * TM_BULK: each rank multiplies its own rows, and sends none of them. */
#include "kernels/dense/tridiagonal.h"

#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"

enum { ROW_TILE = 32, WIDTH_UNIT = 128, CPU_WIDTH = 512, GPU_WIDTH = 1024 };

static int depth_of_leaves(int64_t n) {
    int depth = 0;
    while ((int64_t)1 << depth < n)
        depth++;
    return depth;
}

static void *take(tm_context *context, int64_t count, int64_t size) {
    return tm_take(context, TM_DEVICE_MEMORY, count, size);
}

static double *past(double *array, int64_t count) {
    return array ? array + count : NULL;
}

/* Adds the arrays that a level has for itself. */
static tm_level plan_level(tm_context *context, tm_level level) {
    int64_t n = level.n;
    level.tally = take(context, n, sizeof(tm_tally));
    level.coupled = take(context, n, sizeof(tm_coupled));
    level.groups = take(context, n, sizeof(int32_t));
    level.members = take(context, n, sizeof(int32_t));
    level.column = take(context, n, sizeof(int32_t));
    level.value = take(context, n, sizeof(double));
    level.head = take(context, n, sizeof(double));
    level.tail = take(context, n, sizeof(double));
    level.z = take(context, n, sizeof(double));
    level.weight = take(context, n, sizeof(double));
    level.origin = take(context, 2 * n, sizeof(double));
    level.offset = past(level.origin, n);
    level.exact_z = take(context, n, sizeof(double));
    level.scale = take(context, 3 * n, sizeof(double));
    level.new_head = past(level.scale, n);
    level.new_tail = past(level.scale, 2 * n);
    return level;
}

/* Whole cache lines, unless a half is shorter than one. */
static int64_t stride_at(int64_t n, int depth) {
    int64_t half = tm_largest_block(n, depth + 1);
    return tm_round_up(half, half > 32 ? 32 : 4);
}

/* Until the end, the result's memory holds a level's gathered columns and then its U. This is how
 * many entries they take. */
static int64_t room_at(const tm_tridiagonal *plan, int depth) {
    int64_t n = plan->q.rows.size;
    int64_t roots = tm_min(plan->width, tm_largest_block(n, depth));
    return stride_at(n, depth) * (plan->q.local.rows + (roots << (depth + 1)));
}

static void plan_vectors(tm_context *context, tm_tridiagonal *plan, tilemark_type type, int64_t nev,
                         int64_t spare_bytes) {
    int64_t n = plan->levels[0].n;
    tm_axis down = {n, ROW_TILE, 0, context->grid.size, context->grid.rank, 1, TM_GRID};
    tm_axis across = {n, ROW_TILE, 0, 1, 0, 1, TM_GRID};
    int64_t rows = tm_local_size(down);
    int64_t ld = tm_take_view(context, type, rows, 0).ld;
    int64_t cols = nev > 0 && rows > 0 ? n : 0;
    plan->spare[1] = take(context, tm_max(ld * cols * tm_type_size(type), spare_bytes), 1);
    plan->q = (tm_matrix){tm_view_of(plan->spare[1], type, rows, cols, ld), down, across};

    int64_t room = ld * nev;
    if (cols > 0) {
        /* A GPU does best with all the width that the result has room for. */
        int64_t width = tm_on_gpu(context)
                            ? tm_max(tm_min(rows / 2, GPU_WIDTH), (nev - n / 2) * rows / n)
                            : tm_min(rows / 4, CPU_WIDTH);
        plan->width = tm_round_up(tm_max(width, 1), WIDTH_UNIT);
        plan->product =
            tm_take_view(context, type, rows, tm_on_gpu(context) ? 0 : tm_min(plan->width, n));
        for (int depth = 0; depth < depth_of_leaves(n); depth++)
            room = tm_max(room, room_at(plan, depth));
    }
    plan->spare[0] = take(context, tm_max(room * tm_type_size(type), spare_bytes), 1);
    plan->vectors = (tm_matrix){tm_view_of(plan->spare[0], type, rows, nev, ld), down,
                                tm_axis_range(across, 0, nev)};
}

tm_tridiagonal tm_tridiagonal_plan(tm_context *context, tilemark_type type, int64_t n, int64_t nev,
                                   int64_t spare_bytes) {
    tm_tridiagonal plan = {0};
    plan.d = take(context, n, sizeof(double));
    plan.e = take(context, n, sizeof(double));
    plan.w = tm_take(context, TM_HOST_MEMORY, n, sizeof(double));
    plan.columns = take(context, n, sizeof(int32_t));
    tm_level common = {.n = n,
                       .rank = context->grid.rank,
                       .ranks = context->grid.size,
                       .roundoff = tm_unit_roundoff(type),
                       .info = context->info};
    common.exponent = take(context, 1, sizeof(int));
    common.coupling = take(context, n, sizeof(double));
    common.pairs = take(context, n, sizeof(tm_pair));
    common.sorted = take(context, n, sizeof(tm_pair));
    plan.levels[0] = plan_level(context, common);
    plan.levels[1] = nev > 0 ? plan_level(context, common) : plan.levels[0];
    plan_vectors(context, &plan, type, nev, spare_bytes);
    return plan;
}

/* Each number comes from one rank and is added to zeros, so all ranks get the same bits. */
static void share_step(tm_context *context, const tm_level *level, tm_secular_step step,
                       double *results, int arrays) {
    TM_KERNEL(context, TM_AHEAD, tridiagonal, secular, level, step);
    tm_sum(context, TM_GRID, tm_view_of(results, TILEMARK_D, level->n, arrays, level->n));
}

static void merge_values(tm_context *context, const tm_level *level, bool for_vectors) {
    TM_KERNEL(context, TM_AHEAD, tridiagonal, deflate, level);
    share_step(context, level, TM_FIND_ROOTS, level->origin, 2);
    if (for_vectors || level->depth > 0) {
        share_step(context, level, TM_FIND_EXACT_Z, level->exact_z, 1);
        share_step(context, level, TM_FIND_ENDS, level->scale, 3);
    }
    TM_KERNEL(context, TM_AHEAD, tridiagonal, settle, level);
}

/* Only the device knows how much deflated. The host queues work for every root there could be. */
static void merge_vectors(tm_context *context, const tm_tridiagonal *plan, const tm_level *level) {
    tm_view q = plan->q.local;
    int64_t roots =
        level->depth > 0 ? tm_largest_block(level->n, level->depth) : plan->vectors.local.cols;
    tm_level_product job = {.q = plan->q,
                            .stride = stride_at(level->n, level->depth),
                            .gathered = plan->spare[0],
                            .product = plan->product};
    char *secular = (char *)job.gathered + job.stride * q.rows * tm_type_size(q.type);
    int64_t members = job.stride << (level->depth + 1);
    tm_join(context);
    TM_KERNEL(context, TM_BULK, tridiagonal, gather, level, &job);
    for (int64_t first = 0; first < roots; first += plan->width) {
        job.roots = tm_span(first, tm_min(first + plan->width, roots));
        job.secular = tm_view_of(secular, q.type, members, tm_length(job.roots), members);
        TM_KERNEL(context, TM_BULK, tridiagonal, multiply, level, &job);
    }
}

void tm_tridiagonal_run(tm_context *context, const tm_tridiagonal *plan) {
    tm_level level = plan->levels[0];
    if (level.n == 0)
        return;
    tm_zero(context, TM_AHEAD, plan->q.local);
    TM_KERNEL(context, TM_AHEAD, tridiagonal, tear, &level, plan->d, plan->e, plan->q);
    for (int depth = depth_of_leaves(level.n) - 1; depth >= 0; depth--) {
        level = plan->levels[depth % 2];
        level.depth = depth;
        merge_values(context, &level, plan->vectors.cols.size > 0);
        if (!tm_is_empty(plan->q.local))
            merge_vectors(context, plan, &level);
    }
    TM_KERNEL(context, TM_AHEAD, tridiagonal, list, &level, plan->w, plan->columns);
    tm_after(context, TM_AHEAD, TM_BULK);
    tm_selection lowest = {tm_cols(plan->q.local, 0, plan->vectors.local.cols),
                           .cols = {plan->columns, 0}};
    tm_copy_selected(context, TM_AHEAD, tm_whole(plan->vectors.local), lowest);
}
