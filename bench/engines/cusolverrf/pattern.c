/* Column j of the factors holds the rows that can be reached from column j of P A Q through the
 * earlier columns of L (Gilbert and Peierls). With Eisenstat and Liu's pruning, the time for a
 * symmetric pattern is linear in the entries. */
#include "bench/engines/cusolverrf/pattern.h"

#include <stdlib.h>

typedef struct {
    int32_t *row; /* of every entry, column after column, and in no order within one */
    int64_t count, capacity;
    int32_t *start;
    int32_t *followed; /* a search needs only so many of a column's first entries */
    int32_t *seen;     /* 1 + the last column that holds each row */
} columns;

static bool make_room(columns *f, int32_t more) {
    if (f->count + more <= f->capacity)
        return true;
    f->capacity = 2 * (f->count + more);
    int32_t *larger = realloc(f->row, f->capacity * sizeof *larger);
    if (larger)
        f->row = larger;
    return larger != NULL;
}

static void add(columns *f, int32_t i, int32_t j) {
    if (f->seen[i] != j + 1)
        f->row[f->count++] = i;
    f->seen[i] = j + 1;
}

/* Of the rows of column k that are followed, keeps those in [least, most]. */
static void narrow(columns *f, int32_t k, int32_t least, int32_t most) {
    int32_t *row = f->row + f->start[k], kept = 0;
    for (int32_t t = 0; t < f->followed[k]; t++) {
        int32_t i = row[t];
        if (i >= least && i <= most) {
            row[t] = row[kept];
            row[kept++] = i;
        }
    }
    f->followed[k] = kept;
}

/* U(k, j) brings column k of L into column j. If L(j, k) is an entry too, later searches find
 * the rows below j by way of column j. */
static void follow(columns *f, int32_t k, int32_t j) {
    const int32_t *row = f->row + f->start[k];
    bool symmetric = false;
    for (int32_t t = 0; t < f->followed[k]; t++) {
        add(f, row[t], j);
        symmetric |= row[t] == j;
    }
    if (symmetric)
        narrow(f, k, 0, j);
}

static bool find_columns(columns *f, int32_t n, tm_compressed a, const int32_t *place_of_row,
                         const int32_t *q) {
    for (int32_t j = 0; j < n; j++) {
        if (!make_room(f, n))
            return false;
        add(f, j, j);
        for (int32_t t = a.start[q[j]]; t < a.start[q[j] + 1]; t++)
            add(f, place_of_row[a.index[t]], j);
        for (int64_t t = f->start[j]; t < f->count; t++)
            if (f->row[t] < j)
                follow(f, f->row[t], j);
        if (f->count > INT32_MAX)
            return false;
        f->start[j + 1] = (int32_t)f->count;
        f->followed[j] = f->start[j + 1] - f->start[j];
        narrow(f, j, j + 1, n);
    }
    return true;
}

/* Turns each row's length into its end, and makes room for the indices. */
static bool lay_out(int32_t n, tm_compressed *rows) {
    for (int32_t i = 0; i < n; i++)
        rows->start[i + 1] += rows->start[i];
    rows->index = malloc(((size_t)rows->start[n] + 1) * sizeof *rows->index);
    return rows->index != NULL;
}

/* Fills each row from its end, which leaves `start` at the beginnings and the indices ascending. */
static bool transpose(const columns *f, int32_t n, tm_lu_pattern *pattern) {
    tm_compressed *l = &pattern->l, *u = &pattern->u;
    for (int32_t j = 0; j < n; j++)
        for (int32_t t = f->start[j]; t < f->start[j + 1]; t++)
            (f->row[t] > j ? l : u)->start[f->row[t]]++;
    if (!lay_out(n, l) || !lay_out(n, u))
        return false;
    for (int32_t j = n - 1; j >= 0; j--)
        for (int32_t t = f->start[j]; t < f->start[j + 1]; t++) {
            tm_compressed *factor = f->row[t] > j ? l : u;
            factor->index[--factor->start[f->row[t]]] = j;
        }
    return true;
}

static int32_t *zeros(int32_t n) {
    return calloc((size_t)n + 1, sizeof(int32_t));
}

bool tm_lu_pattern_find(int32_t n, tm_compressed by_column, const int32_t *p, const int32_t *q,
                        tm_lu_pattern *pattern) {
    *pattern = (tm_lu_pattern){{zeros(n)}, {zeros(n)}};
    columns f = {
        .row = zeros(n), .capacity = n, .start = zeros(n), .followed = zeros(n), .seen = zeros(n)};
    int32_t *place_of_row = zeros(n);
    bool found = pattern->l.start && pattern->u.start && f.row && f.start && f.followed && f.seen &&
                 place_of_row;
    for (int32_t k = 0; found && k < n; k++)
        place_of_row[p[k]] = k;
    found = found && find_columns(&f, n, by_column, place_of_row, q) && transpose(&f, n, pattern);
    free(f.row);
    free(f.start);
    free(f.followed);
    free(f.seen);
    free(place_of_row);
    return found;
}

void tm_lu_pattern_free(tm_lu_pattern *pattern) {
    free(pattern->l.start);
    free(pattern->l.index);
    free(pattern->u.start);
    free(pattern->u.index);
    *pattern = (tm_lu_pattern){0};
}
