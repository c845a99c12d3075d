/* The LU kernels on the CPU. */
#include "kernels/cpu/cpu.h"
#include "kernels/dense/lu_kernels.h"

enum { WIDEST_LEAF = 256, WORTH_THREADS = 1 << 15 };

#define TM_TEMPLATE "kernels/cpu/lu_typed.h"
#include "kernels/cpu/each_type.h"

static int64_t widest_leaf(tilemark_type type, int64_t rows) {
    (void)type, (void)rows;
    return WIDEST_LEAF;
}

static void solve_rows(tm_device *device, tm_queue queue, tm_view l, tm_view b) {
    tm_cpu_begin(device, queue);
    tm_cpu_trsm(l, TM_LOWER, true, b);
}

/* A hash table of the rows below a group that its steps have touched. Row 0 is below no group. */
enum { SLOTS = 2 * TM_SWAP_GROUP };
typedef struct {
    int32_t row, holds;
} touched_row;

static int32_t *held_by(touched_row *table, int32_t row) {
    uint32_t slot = (uint32_t)row * 0x9E3779B1U >> 16;
    while (table[slot % SLOTS].row != 0 && table[slot % SLOTS].row != row)
        slot++;
    touched_row *found = &table[slot % SLOTS];
    if (found->row == 0)
        *found = (touched_row){row, row};
    return &found->holds;
}

/* Makes the exchanges on row numbers. A step's own row is then final. */
static void list_group(const int32_t *pivots, int64_t rows, tm_moves group) {
    touched_row below[SLOTS] = {0};
    int32_t first = (int32_t)group.steps.first;
    int32_t end = (int32_t)group.steps.end;
    for (int32_t k = first; k < end; k++)
        group.source[k] = k;
    for (int32_t k = first; k < end; k++) {
        int32_t pivot = tm_pivot_of(pivots, k, rows);
        int32_t *other = pivot < end ? &group.source[pivot] : held_by(below, pivot);
        int32_t arriving = *other;
        *other = group.source[k];
        group.target[*other] = pivot;
        group.source[k] = arriving;
        if (arriving < end)
            group.target[arriving] = k;
    }
}

static void list_moves(tm_device *device, tm_queue queue, const int32_t *pivots, int64_t rows,
                       tm_moves moves) {
    tm_cpu_begin(device, queue);
    for (int64_t turn = 0; turn < tm_group_count(moves.steps); turn++)
        list_group(pivots, rows, tm_group_at(moves, turn));
}

static void factor_leaf(tm_device *device, tm_queue queue, tm_leaf leaf, int64_t *info) {
    tm_cpu_begin(device, queue);
    int64_t first = leaf.moves.steps.first;
    lapack_int ipiv[WIDEST_LEAF];
    int64_t failed = TM_FOR_TYPE(leaf.a.type, getrf)(leaf.a, ipiv);
    for (int64_t j = 0; j < leaf.a.cols; j++)
        leaf.pivots[first + j] = (int32_t)(first + ipiv[j] - 1);
    list_group(leaf.pivots, first + leaf.a.rows, leaf.moves);
    if (failed && *info == 0)
        *info = first + failed;
}

static void move_in_column(tm_view a, int64_t j, tm_moves moves) {
    for (int64_t turn = 0; turn < tm_group_count(moves.steps); turn++)
        TM_FOR_TYPE(a.type, move_in_column)(a, j, tm_group_at(moves, turn));
}

static void move_rows(tm_device *device, tm_queue queue, tm_view a, tm_moves moves) {
    tm_cpu_begin(device, queue);
    TM_FOR_EACH(j, a.cols, a.cols * tm_length(moves.steps) > WORTH_THREADS,
                move_in_column(a, j, moves));
}

/* The buffer's rows that this rank has, and its local indices of them. */
typedef struct {
    int32_t in_buffer[TM_SWAP_GROUP], local[TM_SWAP_GROUP];
} owned_rows;

static void copy_rows(tm_view buffer, tm_view a, tm_axis axis, tm_row_list rows, bool taking) {
    owned_rows owned;
    int64_t count = 0;
    for (int64_t i = 0; i < buffer.rows; i++) {
        owned.in_buffer[count] = (int32_t)i;
        owned.local[count] = (int32_t)tm_listed_row(axis, rows, i);
        count += owned.local[count] >= 0;
    }
    if (count == 0)
        return;
    buffer.rows = a.rows = count;
    tm_selection in_buffer = {buffer, {owned.in_buffer, 0}};
    tm_selection in_a = {a, {owned.local, 0}};
    tm_cpu_copy(taking ? in_buffer : in_a, taking ? in_a : in_buffer, TM_ALL, false);
}

static void take_rows(tm_device *device, tm_queue queue, tm_view buffer, tm_view a, tm_axis axis,
                      tm_row_list rows) {
    tm_cpu_begin(device, queue);
    tm_cpu_fill(buffer, TM_ALL, 0, 0);
    copy_rows(buffer, a, axis, rows, true);
}

static void put_rows(tm_device *device, tm_queue queue, tm_view buffer, tm_view a, tm_axis axis,
                     tm_row_list rows) {
    tm_cpu_begin(device, queue);
    copy_rows(buffer, a, axis, rows, false);
}

static void conjugate(tm_device *device, tm_queue queue, tm_view a) {
    tm_cpu_begin(device, queue);
    TM_FOR_EACH(j, a.cols, a.rows * a.cols > WORTH_THREADS,
                TM_FOR_TYPE(a.type, conjugate_column)(a, j));
}

const tm_lu_kernels tm_cpu_lu = {widest_leaf, factor_leaf, solve_rows, list_moves,
                                 move_rows,   take_rows,   put_rows,   conjugate};
