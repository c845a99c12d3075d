/* CUDA moves pageable memory through a small buffer on one thread, at a fraction of the link's
 * rate. Here several threads copy each piece to or from a pinned buffer, while the one before
 * travels. */
#include "kernels/core/staging.h"

#include "kernels/core/ops.h"

#include <omp.h>
#include <string.h>

enum { PIECE_BYTES = 8 << 20, THREAD_BYTES = 4 << 20, TASK_BYTES = 256 << 10 };

/* One thread is slower than CUDA's own copy, so a rank with cores to spare takes this many, even if
 * it computes on fewer. */
enum { FEWEST_THREADS = 4 };

/* A block of the local array. */
typedef struct {
    tm_range rows, cols;
} piece;

tm_matrix tm_stage_operand(tm_context *context, tm_matrix host, tm_part part, tm_intent intent) {
    tm_staging *staging = &context->staging;
    if (staging->threads == 0)
        return host;
    tm_view local = host.local;
    tm_staged *s = &staging->operand[staging->count++];
    *s = (tm_staged){host, tm_take_view(context, local.type, local.rows, local.cols), part, intent};
    int64_t bytes = tm_min(PIECE_BYTES, local.rows * local.cols * tm_type_size(local.type));
    for (int queue = 0; queue < TM_QUEUES; queue++)
        s->buffer[queue] = tm_take(context, TM_HOST_MEMORY, bytes, 1);
    return (tm_matrix){s->copy, host.rows, host.cols};
}

/* The local rows that a local column has in the operand's part. */
static tm_range rows_in_part(const tm_staged *s, int64_t col) {
    tm_axis rows = s->host.rows;
    int64_t diagonal = tm_global(s->host.cols, col);
    return tm_local_range(
        rows, tm_span(s->part == TM_LOWER ? tm_min(diagonal, rows.size) : 0,
                      s->part == TM_UPPER ? tm_min(diagonal + 1, rows.size) : rows.size));
}

/* The piece after `last`: as many columns as fit a buffer, or some of one that is too tall. It has
 * no columns if there is no more. */
static piece next_piece(const tm_staged *s, piece last) {
    int64_t room = PIECE_BYTES / tm_type_size(s->copy.type);
    int64_t col = last.cols.end;
    if (tm_length(last.cols) == 1) {
        int64_t end = rows_in_part(s, last.cols.first).end;
        if (last.rows.end < end)
            return (piece){tm_span(last.rows.end, tm_min(last.rows.end + room, end)), last.cols};
    }
    if (col == s->copy.cols || s->copy.rows == 0)
        return (piece){.cols = tm_span(s->copy.cols, s->copy.cols)};
    int64_t first = rows_in_part(s, col).first;
    int64_t end = tm_min(col + tm_max(room / tm_max(s->copy.rows - first, 1), 1), s->copy.cols);
    return (piece){tm_span(first, tm_min(first + room, rows_in_part(s, end - 1).end)),
                   tm_span(col, end)};
}

static tm_view in_buffer(const tm_staged *s, tm_queue queue, piece p) {
    return tm_view_of(s->buffer[queue], s->copy.type, tm_length(p.rows), tm_length(p.cols),
                      tm_length(p.rows));
}

/* A threaded BLAS may still be spinning on every core. A team that fills them too then waits whole
 * time slices, which only a large operand outweighs. */
static int threads_for(const tm_context *context, tm_view operand, tm_view part) {
    int64_t size = tm_type_size(operand.type);
    if (part.rows * part.cols * size <= (int64_t)2 * TASK_BYTES)
        return 1;
    int64_t wanted =
        tm_min(omp_get_max_threads(), operand.rows * operand.cols * size / THREAD_BYTES);
    return (int)tm_min(context->staging.threads, tm_max(wanted, FEWEST_THREADS));
}

/* Copies the piece's entries of the operand's part between the caller's array and a buffer. */
static void copy_on_host(const tm_context *context, const tm_staged *s, tm_queue queue, piece p,
                         bool to_caller) {
    tm_view buffer = in_buffer(s, queue, p);
    tm_view caller = tm_block(s->host.local, p.rows, p.cols);
    int64_t size = tm_type_size(buffer.type);
    int64_t height = TASK_BYTES / size;
    int64_t tasks_down = tm_ceil_div(buffer.rows, height);
#pragma omp parallel for num_threads(threads_for(context, s->copy, buffer))
    for (int64_t task = 0; task < tasks_down * buffer.cols; task++) {
        int64_t j = task / tasks_down;
        int64_t top = task % tasks_down * height;
        tm_range wanted = rows_in_part(s, p.cols.first + j);
        int64_t first = tm_max(top, wanted.first - p.rows.first);
        int64_t end = tm_min(tm_min(top + height, buffer.rows), wanted.end - p.rows.first);
        if (first >= end)
            continue;
        char *theirs = (char *)caller.data + (first + j * caller.ld) * size;
        char *ours = (char *)buffer.data + (first + j * buffer.ld) * size;
        memcpy(to_caller ? theirs : ours, to_caller ? ours : theirs, (end - first) * size);
    }
}

static tm_queue other(tm_queue queue) {
    return queue == TM_AHEAD ? TM_BULK : TM_AHEAD;
}

static void load(tm_context *context, const tm_staged *s) {
    tm_queue queue = TM_AHEAD;
    for (piece p = next_piece(s, (piece){0}); tm_length(p.cols) > 0; p = next_piece(s, p)) {
        tm_finish(context, queue);
        copy_on_host(context, s, queue, p, false);
        tm_copy(context, queue, tm_block(s->copy, p.rows, p.cols), in_buffer(s, queue, p), TM_ALL);
        queue = other(queue);
    }
}

static void store(tm_context *context, const tm_staged *s) {
    tm_queue queue = TM_AHEAD;
    piece arriving = {0};
    do {
        piece p = next_piece(s, arriving);
        tm_copy(context, queue, in_buffer(s, queue, p), tm_block(s->copy, p.rows, p.cols), TM_ALL);
        queue = other(queue);
        tm_finish(context, queue);
        if (context->failure.status != TILEMARK_OK)
            return;
        copy_on_host(context, s, queue, arriving, true);
        arriving = p;
    } while (tm_length(arriving.cols) > 0);
}

void tm_staging_load(tm_context *context) {
    const tm_staging *staging = &context->staging;
    if (staging->count == 0)
        return;
    for (const tm_staged *s = staging->operand; s < staging->operand + staging->count; s++)
        if (s->intent & TM_READ)
            load(context, s);
    tm_finish(context, TM_AHEAD);
    tm_finish(context, TM_BULK);
}

void tm_staging_store(tm_context *context, bool broke_down) {
    const tm_staging *staging = &context->staging;
    for (const tm_staged *s = staging->operand; s < staging->operand + staging->count; s++)
        if (s->intent == TM_UPDATED || (s->intent == TM_WRITTEN && !broke_down))
            store(context, s);
}
