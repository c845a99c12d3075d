/* The kernels of divide and conquer on the CPU. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

#include <string.h>

/* A team is one thread, whose loops are vectorized. */
typedef struct {
    int lane, lanes;
} tm_team;

#define TM_TEAM INLINED
#define PRAGMA(text) _Pragma(#text)
#define TM_LOOP(clauses) PRAGMA(omp simd clauses)

TM_TEAM double team_sum(tm_team team, double x) {
    (void)team;
    return x;
}

TM_TEAM double team_product(tm_team team, double x) {
    (void)team;
    return x;
}

TM_TEAM double inverse_of(double x) {
    return 1 / x;
}

#include "kernels/dense/tridiagonal_secular.h"

enum { WORTH_THREADS = 1 << 15 };

static void tear(tm_device *device, tm_queue queue, const tm_level *level, const double *d,
                 const double *e, tm_matrix q) {
    tm_cpu_begin(device, queue);
    double largest = 0;
    for (int64_t i = 0; i < level->n; i++)
        largest = fmax(largest, tm_row_size(level, d, e, i));
    *level->exponent = tm_exponent_of(largest);
    for (int64_t i = 0; i < level->n; i++)
        tm_tear_row(level, d, e, *level->exponent, &q, i);
}

/* Visits a merge's sorted pairs, each with the tally of those before it, and returns the total. */
static tm_tally scan(const tm_level *level, tm_merge merge,
                     void (*visit)(const tm_level *, tm_merge, tm_tally, int32_t)) {
    tm_tally tally = {{0}};
    for (int32_t p = merge.first; p < merge.end; p++) {
        visit(level, merge, tally, p);
        for (int mark = 0; mark < TM_MARKS; mark++)
            tally.of[mark] += tm_has_mark(level->sorted[p].marks, mark);
    }
    return tally;
}

static void deflate(tm_device *device, tm_queue queue, const tm_level *level) {
    tm_cpu_begin(device, queue);
    for (int64_t index = 0; index < (int64_t)1 << level->depth; index++) {
        tm_merge merge = tm_merge_at(level, index);
        double tolerance = tm_tolerance_of(level, merge);
        for (int32_t p = merge.first; p < merge.end; p++)
            tm_sort_pair(level, merge, tolerance, p);
        int32_t end = merge.first + scan(level, merge, tm_list_coupled).of[TM_COUPLED];
        for (int32_t i = merge.first; i < end; i++)
            tm_choose_pole(level, merge, tolerance, end, i);
        level->tally[index] = scan(level, merge, tm_fill_slot);
    }
}

FOR_EACH_CPU static void secular_slot(const tm_level *level, tm_secular_step step, int32_t slot) {
    tm_secular_slot((tm_team){0, 1}, level, step, slot);
}

static void secular(tm_device *device, tm_queue queue, const tm_level *level,
                    tm_secular_step step) {
    tm_cpu_begin(device, queue);
    bool large = level->n * tm_largest_block(level->n, level->depth) > WORTH_THREADS;
#pragma omp parallel for schedule(dynamic, 4 * TM_SLOT_RUN) if (large)
    for (int32_t slot = 0; slot < (int32_t)level->n; slot++)
        secular_slot(level, step, slot);
}

static void settle(tm_device *device, tm_queue queue, const tm_level *level) {
    tm_cpu_begin(device, queue);
    for (int32_t slot = 0; slot < level->n; slot++)
        tm_settle_slot(level, slot);
}

static void list(tm_device *device, tm_queue queue, const tm_level *level, double *w,
                 int32_t *columns) {
    tm_cpu_begin(device, queue);
    for (int64_t p = 0; p < level->n; p++)
        tm_list_pair(level, w, columns, p);
}

static void reflect(const tm_level *level, tm_merge merge, tm_matrix q) {
    tm_range rows = tm_local_range(q.rows, tm_span(merge.first, merge.end));
    int32_t count = level->tally[merge.index].of[TM_REFLECTS];
    int64_t height = tm_length(rows);
    TM_FOR_EACH(
        k, count * height, count * height > WORTH_THREADS,
        tm_reflect_row(level, merge, (int32_t)(k / height), q.local, rows.first + k % height));
}

static tm_view gathered_of(const tm_level_product *job, tm_half half) {
    tilemark_type type = job->q.local.type;
    char *data = (char *)job->gathered + half.rows.first * job->stride * tm_type_size(type);
    return tm_view_of(data, type, tm_length(half.rows), half.count, tm_length(half.rows));
}

static void *column_of(tm_view a, int64_t first_row, int64_t j) {
    return (char *)a.data + (first_row + j * a.ld) * tm_type_size(a.type);
}

static void gather(tm_device *device, tm_queue queue, const tm_level *level,
                   const tm_level_product *job) {
    tm_cpu_begin(device, queue);
    for (int64_t index = 0; index < (int64_t)2 << level->depth; index++) {
        if (index % 2 == 0)
            reflect(level, tm_merge_at(level, index / 2), job->q);
        tm_half half = tm_half_at(level, job, index);
        tm_view to = gathered_of(job, half);
        TM_FOR_EACH(k, half.count, to.rows * to.cols > WORTH_THREADS,
                    memcpy(column_of(to, 0, k),
                           column_of(job->q.local, half.rows.first, level->column[half.members[k]]),
                           to.rows * tm_type_size(to.type)));
    }
}

FOR_EACH_CPU static void form_column(const tm_level *level, const tm_half *half, int64_t slot,
                                     tm_view u) {
    const int32_t *members = half->members;
    const double *z = level->exact_z;
    const double *value = level->value;
    double origin = level->origin[slot];
    double offset = level->offset[slot];
    double scale = level->scale[slot];
    void *column = column_of(u, 0, slot - half->roots.first);
    /* NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside OpenMP loops */
    if (tm_is_single(u.type)) {
#pragma omp simd
        for (int32_t k = 0; k < half->count; k++)
            ((float *)column)[k] =
                (float)(scale * tm_secular_entry(z[members[k]], value[members[k]], origin, offset));
    } else {
#pragma omp simd
        for (int32_t k = 0; k < half->count; k++)
            ((double *)column)[k] =
                scale * tm_secular_entry(z[members[k]], value[members[k]], origin, offset);
    }
}

/* The halves go one at a time, so each can have the start of U's room, and keep it in cache. */
static void multiply(tm_device *device, tm_queue queue, const tm_level *level,
                     const tm_level_product *job) {
    tm_cpu_begin(device, queue);
    tm_view q = job->q.local;
    for (int64_t index = 0; index < (int64_t)2 << level->depth; index++) {
        tm_half half = tm_half_at(level, job, index);
        tm_view left = gathered_of(job, half);
        int64_t roots = tm_length(half.roots);
        if (tm_is_empty(left) || roots <= 0)
            continue;
        tm_view u = tm_view_of(job->secular.data, q.type, half.count, roots, job->stride);
        TM_FOR_EACH(k, roots, u.rows * u.cols > WORTH_THREADS,
                    form_column(level, &half, half.roots.first + k, u));
        tm_view product = tm_block(job->product, tm_span(0, left.rows), tm_span(0, roots));
        tm_cpu_gemm(1, left, u, 0, product);
        tm_selection poles = {tm_block(q, half.rows, tm_span(0, roots)),
                              .cols = {level->column + half.roots.first, 0}};
        tm_cpu_copy(poles, tm_whole(product), TM_ALL, false);
    }
}

const tm_tridiagonal_kernels tm_cpu_tridiagonal = {
    .tear = tear,
    .deflate = deflate,
    .secular = secular,
    .settle = settle,
    .list = list,
    .gather = gather,
    .multiply = multiply,
};
