/* The fused kernels of the LU factorization. Views are stored arrays, and never empty.
 *
 * Step k exchanges rows k and pivots[k] >= k. Rows and steps count from 0 at the matrix's corner.
 * Pivots stay in the device's memory, so that the host never waits for them. */
#ifndef TM_LU_KERNELS_H
#define TM_LU_KERNELS_H

#include "kernels/core/device.h"
#include "kernels/dist/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A group is the steps of a range that lie between two multiples of this. */
enum { TM_SWAP_GROUP = 2048 };

/* The net effect of each group of steps, which can be applied to all its rows at once: row k
 * receives row source[k], and row k goes to row target[k]. No other row moves. */
typedef struct {
    int32_t *source, *target;
    tm_range steps;
    bool undo; /* take the groups from last to first, with the two lists changing places */
} tm_moves;

TM_SHARED int64_t tm_group_count(tm_range steps) {
    return steps.end > steps.first
               ? (steps.end - 1) / TM_SWAP_GROUP - steps.first / TM_SWAP_GROUP + 1
               : 0;
}

/* The group whose turn is number `turn`, as moves to be made forwards. */
TM_SHARED tm_moves tm_group_at(tm_moves moves, int64_t turn) {
    int64_t number = moves.undo ? tm_group_count(moves.steps) - 1 - turn : turn;
    int64_t start = (moves.steps.first / TM_SWAP_GROUP + number) * TM_SWAP_GROUP;
    tm_moves group = {
        moves.undo ? moves.target : moves.source,
        moves.undo ? moves.source : moves.target,
        {tm_max(start, moves.steps.first), tm_min(start + TM_SWAP_GROUP, moves.steps.end)},
        false};
    return group;
}

/* A link that fails can leave anything in place of a pivot, and no row outside A may move. */
TM_SHARED int32_t tm_pivot_of(const int32_t *pivots, int32_t step, int64_t rows) {
    return pivots[step] >= step && pivots[step] < rows ? pivots[step] : step;
}

/* Where a row is after two rows have been exchanged. */
TM_SHARED int32_t tm_after_exchange(int32_t row, int32_t one, int32_t other) {
    int32_t moved = row == one ? other : row;
    return row == other ? one : moved;
}

/* Row i of a buffer stands for global row list[first + i], or first + i if there is no list. */
typedef struct {
    const int32_t *list;
    int64_t first;
} tm_row_list;

/* This rank's local index of that row, or -1. */
TM_SHARED int64_t tm_listed_row(tm_axis axis, tm_row_list rows, int64_t i) {
    int64_t global = rows.list ? rows.list[rows.first + i] : rows.first + i;
    return tm_owner(axis, global) == axis.me ? tm_local(axis, global) : -1;
}

/* A few columns, from the diagonal down, all in this rank's memory. */
typedef struct {
    tm_view a;       /* at least as tall as it is wide */
    tm_moves moves;  /* its steps are the columns, and lie in one group */
    int32_t *pivots; /* of all steps */
} tm_leaf;

typedef struct tm_lu_kernels {
    /* The same on every device of a kind, since ranks must agree on it. */
    int64_t (*widest_leaf)(tilemark_type type, int64_t rows);
    /* P A = L U, with LAPACK's choice of pivots, and their moves listed. If the pivot of step k is
     * zero and *info is 0, sets *info to k + 1. */
    void (*factor_leaf)(tm_device *device, tm_queue queue, tm_leaf leaf, int64_t *info);
    /* B = inverse(L) B, where L is a panel's unit lower triangle. */
    void (*solve_rows)(tm_device *device, tm_queue queue, tm_view l, tm_view b);
    /* Fills the two lists for their steps, in a matrix of so many rows. */
    void (*list_moves)(tm_device *device, tm_queue queue, const int32_t *pivots, int64_t rows,
                       tm_moves moves);
    /* A has every row. */
    void (*move_rows)(tm_device *device, tm_queue queue, tm_view a, tm_moves moves);
    /* Copy between a buffer and the listed rows that this rank has, which may be none. Taking
     * zeroes the buffer's other rows. */
    void (*take_rows)(tm_device *device, tm_queue queue, tm_view buffer, tm_view a, tm_axis axis,
                      tm_row_list rows);
    void (*put_rows)(tm_device *device, tm_queue queue, tm_view buffer, tm_view a, tm_axis axis,
                     tm_row_list rows);
    /* The type is complex. */
    void (*conjugate)(tm_device *device, tm_queue queue, tm_view a);
} tm_lu_kernels;

extern const tm_lu_kernels tm_cpu_lu, tm_cuda_lu;

#ifdef __cplusplus
}
#endif
#endif
