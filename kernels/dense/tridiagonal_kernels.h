/* The kernels of divide and conquer, which do one step for all the merges of a level. */
#ifndef TM_TRIDIAGONAL_KERNELS_H
#define TM_TRIDIAGONAL_KERNELS_H

#include "kernels/core/device.h"
#include "kernels/dist/matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What deflation finds out about a pair. Each is a bit of its marks, and is counted. */
enum {
    TM_COUPLED,   /* its z is not negligible */
    TM_REFLECTS,  /* it is the first of several coupled pairs with one value */
    TM_POLE,      /* it goes into the secular equation, */
    TM_IN_TOP,    /* and its vector has entries in the top half's rows, */
    TM_IN_BOTTOM, /* or in the bottom half's */
    TM_MARKS
};

typedef struct {
    int32_t of[TM_MARKS];
} tm_tally;

/* An eigenpair of a diagonal block. Its vector never leaves its column of Q. */
typedef struct {
    double value;
    double head, tail; /* the vector's first and last entries */
    double z;
    int32_t column, marks;
} tm_pair;

/* A coupled pair. The first of a group has the length and tau of its reflector, I - tau v v'. */
typedef struct {
    double v, tau;
    int32_t position, column, length;
} tm_coupled;

/* One level of the tree. Every array is in device memory and alike on all ranks. A merge of the
 * rows [first, end) has that range of each, and all indices count from the matrix's corner. */
typedef struct {
    int64_t n;
    int depth;       /* there are 2^depth merges */
    int rank, ranks; /* for sharing out the O(n^2) steps */
    double roundoff;
    int64_t *info;

    /* These last from level to level. */
    int *exponent;    /* T has been divided by 2^exponent */
    double *coupling; /* its subdiagonal */
    tm_pair *pairs;   /* ascending within each block */
    tm_pair *sorted;  /* the same, within each merge */

    tm_tally *tally; /* one for each merge */
    tm_coupled *coupled;
    int32_t *groups;  /* where each reflector starts in `coupled` */
    int32_t *members; /* in each half's range, the slots of the poles that have entries there */

    /* A merge's slots hold its poles, ascending, and then its deflated pairs, descending. */
    double *value, *head, *tail, *z, *weight;
    int32_t *column;

    /* What the shared steps find for each pole's slot. A step's arrays lie end to end. */
    double *origin, *offset; /* a root is their sum, and its origin is the nearest pole */
    double *exact_z;
    double *scale, *new_head, *new_tail;
} tm_level;

/* The first row of block number `index`. The halves of merge i are 2i and 2i + 1, one deeper. */
TM_SHARED int64_t tm_block_start(int64_t n, int depth, int64_t index) {
    return index * n >> depth;
}

TM_SHARED int64_t tm_block_of_row(int64_t n, int depth, int64_t row) {
    return (((row + 1) << depth) - 1) / n;
}

TM_SHARED int64_t tm_largest_block(int64_t n, int depth) {
    return ((n - 1) >> depth) + 1;
}

typedef struct {
    int32_t index, first, middle, end;
} tm_merge;

TM_SHARED tm_merge tm_merge_at(const tm_level *level, int64_t index) {
    tm_merge merge = {(int32_t)index, (int32_t)tm_block_start(level->n, level->depth, index),
                      (int32_t)tm_block_start(level->n, level->depth + 1, 2 * index + 1),
                      (int32_t)tm_block_start(level->n, level->depth, index + 1)};
    return merge;
}

TM_SHARED tm_merge tm_merge_of_row(const tm_level *level, int64_t row) {
    return tm_merge_at(level, tm_block_of_row(level->n, level->depth, row));
}

/* The slots of a merge's poles. */
TM_SHARED tm_range tm_poles_of(const tm_level *level, tm_merge merge) {
    tm_range poles = {merge.first, merge.first + level->tally[merge.index].of[TM_POLE]};
    return poles;
}

/* The products of a level, Q = Q U, for a range of each merge's roots. */
typedef struct {
    tm_matrix q;
    tm_range roots;  /* counted within a merge */
    int64_t stride;  /* room for any half's members, and a multiple of 16 bytes */
    void *gathered;  /* the members' columns of Q: `stride` entries for each local row */
    tm_view secular; /* U: `stride` rows for each half's members, and a column for each root */
    tm_view product; /* on the CPU, room for those columns of Q */
} tm_level_product;

/* One half's part in that. */
typedef struct {
    tm_range rows;  /* local ones */
    tm_range roots; /* as slots; it may be empty or reversed */
    const int32_t *members;
    int32_t count;
} tm_half;

TM_SHARED tm_half tm_half_at(const tm_level *level, const tm_level_product *job, int64_t index) {
    tm_merge merge = tm_merge_at(level, index / 2);
    int32_t first = index % 2 ? merge.middle : merge.first;
    int32_t end = index % 2 ? merge.end : merge.middle;
    tm_half half = {{first, end},
                    {merge.first + job->roots.first,
                     tm_min(merge.first + job->roots.end, tm_poles_of(level, merge).end)},
                    level->members + first,
                    level->tally[merge.index].of[TM_IN_TOP + index % 2]};
    if (job->q.rows.procs > 1) {
        half.rows.first = tm_local(job->q.rows, first);
        half.rows.end = tm_local(job->q.rows, end);
    }
    return half;
}

/* A rank does these for its share of the slots, and writes zeros in the others. */
typedef enum { TM_FIND_ROOTS, TM_FIND_EXACT_Z, TM_FIND_ENDS } tm_secular_step;

typedef struct tm_tridiagonal_kernels {
    /* Scales T and tears it into blocks of one entry. Puts ones on Q's diagonal, unless it is
     * empty. */
    void (*tear)(tm_device *device, tm_queue queue, const tm_level *level, const double *d,
                 const double *e, tm_matrix q);
    /* From the halves' pairs to the slots. */
    void (*deflate)(tm_device *device, tm_queue queue, const tm_level *level);
    void (*secular)(tm_device *device, tm_queue queue, const tm_level *level, tm_secular_step step);
    /* From the slots to the merged blocks' pairs. */
    void (*settle)(tm_device *device, tm_queue queue, const tm_level *level);
    /* The eigenvalues, and the columns that their vectors are in. */
    void (*list)(tm_device *device, tm_queue queue, const tm_level *level, double *w,
                 int32_t *columns);

    /* Applies deflation's reflectors to Q, and fills `gathered`. */
    void (*gather)(tm_device *device, tm_queue queue, const tm_level *level,
                   const tm_level_product *job);
    /* Forms U, and puts each root's vector in its pole's column of Q. */
    void (*multiply)(tm_device *device, tm_queue queue, const tm_level *level,
                     const tm_level_product *job);
} tm_tridiagonal_kernels;

extern const tm_tridiagonal_kernels tm_cpu_tridiagonal, tm_cuda_tridiagonal;

#ifdef __cplusplus
}
#endif
#endif
