/* The O(n) steps of divide and conquer, for both devices. Each call handles one index, and the
 * calls of a step can run in any order. All ranks repeat them, to the same bits: no sum here has a
 * rounded product in it that a compiler could choose to fuse. */
#ifndef TM_TRIDIAGONAL_MERGE_H
#define TM_TRIDIAGONAL_MERGE_H

#include "kernels/core/number.h"
#include "kernels/dense/tridiagonal_kernels.h"

#include <math.h>

TM_SHARED void tm_level_fails(const tm_level *level) {
    if (*level->info == 0)
        *level->info = 1;
}

/* A NaN would derail the sorting, so it counts as 0, in a call that fails. */
TM_SHARED double tm_finite_entry(const tm_level *level, const double *x, int64_t i, int64_t count) {
    if (i < 0 || i >= count)
        return 0;
    if (isfinite(x[i]))
        return x[i];
    tm_level_fails(level);
    return 0;
}

TM_SHARED int tm_exponent_of(double x) {
    int exponent = 0;
    frexp(x, &exponent);
    return exponent;
}

TM_SHARED double tm_row_size(const tm_level *level, const double *d, const double *e, int64_t i) {
    return fmax(fabs(tm_finite_entry(level, d, i, level->n)),
                fabs(tm_finite_entry(level, e, i, level->n - 1)));
}

/* T is a diagonal matrix plus, for each i, |e(i)| v v', where v has 1 and sign(e(i)) in rows i and
 * i + 1. Each merge puts one of those terms back. */
TM_SHARED void tm_tear_row(const tm_level *level, const double *d, const double *e, int exponent,
                           const tm_matrix *q, int64_t i) {
    double above = ldexp(tm_finite_entry(level, e, i - 1, level->n - 1), -exponent);
    double below = ldexp(tm_finite_entry(level, e, i, level->n - 1), -exponent);
    double diagonal = ldexp(tm_finite_entry(level, d, i, level->n), -exponent);
    tm_pair pair = {diagonal - (fabs(above) + fabs(below)), 1, 1, 0, (int32_t)i, 0};
    level->pairs[i] = pair;
    level->coupling[i] = below;
    if (q->local.cols > 0 && tm_owner(q->rows, i) == q->rows.me)
        tm_put_real(q->local, tm_local(q->rows, i) + i * q->local.ld, 1);
}

TM_SHARED double tm_coupling_of(const tm_level *level, tm_merge merge) {
    bool has_two_halves = merge.first < merge.middle && merge.middle < merge.end;
    return has_two_halves ? level->coupling[merge.middle - 1] : 0;
}

/* What deflation may neglect: a power of two, about an ulp of the merge's own norm. The floor
 * under that norm keeps the secular equation clear of underflow. */
TM_SHARED double tm_tolerance_of(const tm_level *level, tm_merge merge) {
    const tm_pair *pairs = level->pairs;
    double norm = fmax(0x1p-100, fabs(tm_coupling_of(level, merge)));
    norm = fmax(norm, fmax(fabs(pairs[merge.first].value), fabs(pairs[merge.end - 1].value)));
    if (merge.first < merge.middle && merge.middle < merge.end)
        norm = fmax(norm, fmax(pairs[merge.middle - 1].value, -pairs[merge.middle].value));
    return ldexp(level->roundoff, tm_exponent_of(norm));
}

/* How many of some ascending numbers, `step` bytes apart, are below a bound or, if asked, at it. */
TM_SHARED int32_t tm_count_below(const void *numbers, int64_t step, int64_t count, double bound,
                                 bool or_equal) {
    int32_t low = 0;
    for (int32_t high = (int32_t)count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        double x = *(const double *)((const char *)numbers + middle * step);
        if (x < bound || (or_equal && x == bound))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

TM_SHARED bool tm_has_mark(int32_t marks, int mark) {
    return marks >> mark & 1;
}

/* Deflation, step 1: the merged block is diag(values) + |coupling| z z' in the halves' vectors. */
TM_SHARED void tm_sort_pair(const tm_level *level, tm_merge merge, double tolerance, int32_t p) {
    tm_pair pair = level->pairs[p];
    double coupling = tm_coupling_of(level, merge);
    int32_t position = p;
    if (p < merge.middle) {
        position += tm_count_below(level->pairs + merge.middle, sizeof pair,
                                   merge.end - merge.middle, pair.value, false);
        pair.z = pair.tail;
        pair.tail = merge.middle < merge.end ? 0 : pair.tail;
    } else {
        position += tm_count_below(level->pairs + merge.first, sizeof pair,
                                   merge.middle - merge.first, pair.value, true) -
                    (merge.middle - merge.first);
        pair.z = coupling < 0 ? -pair.head : pair.head;
        pair.head = merge.first < merge.middle ? 0 : pair.head;
    }
    pair.marks = (2 * fabs(coupling * pair.z) > tolerance) << TM_COUPLED;
    level->sorted[position] = pair;
}

/* Step 2. `before` counts the marks of the merge's earlier positions. */
TM_SHARED void tm_list_coupled(const tm_level *level, tm_merge merge, tm_tally before, int32_t p) {
    const tm_pair *pair = &level->sorted[p];
    tm_coupled coupled = {0, 0, p, pair->column, 1};
    if (tm_has_mark(pair->marks, TM_COUPLED))
        level->coupled[merge.first + before.of[TM_COUPLED]] = coupled;
}

/* Makes the reflector that moves all of a group's z to one pair, and applies it to their ends. */
TM_SHARED void tm_reflect_group(tm_pair *sorted, tm_coupled *group, tm_pair *pole) {
    double squares = 0;
    for (int32_t k = 0; k < group->length; k++)
        squares = fma(sorted[group[k].position].z, sorted[group[k].position].z, squares);
    double norm = copysign(sqrt(squares), pole->z);
    double head = 0;
    double tail = 0;
    for (int32_t k = 0; k < group->length; k++) {
        const tm_pair *pair = &sorted[group[k].position];
        double v = pair == pole ? 1 : pair->z / (pole->z + norm);
        head = fma(v, pair->head, head);
        tail = fma(v, pair->tail, tail);
        group[k].v = v;
    }
    group->tau = 1 + pole->z / norm;
    for (int32_t k = 0; k < group->length; k++) {
        tm_pair *pair = &sorted[group[k].position];
        pair->head = fma(-group->tau * head, group[k].v, pair->head);
        pair->tail = fma(-group->tau * tail, group[k].v, pair->tail);
    }
    pole->z = -norm;
    sorted[group->position].marks |= 1 << TM_REFLECTS;
}

TM_SHARED double tm_rounded_value(const tm_level *level, double tolerance, int32_t i) {
    return rint(level->sorted[level->coupled[i].position].value / tolerance);
}

/* Step 3, for entry i of the list, which ends at `end`. Values that round to one multiple of the
 * tolerance count as equal, and give one pole. So no decision waits for another, and the deflated
 * values stay in order. */
TM_SHARED void tm_choose_pole(const tm_level *level, tm_merge merge, double tolerance, int32_t end,
                              int32_t i) {
    double rounded = tm_rounded_value(level, tolerance, i);
    if (i > merge.first && tm_rounded_value(level, tolerance, i - 1) == rounded)
        return;
    tm_coupled *group = &level->coupled[i];
    tm_pair *pole = &level->sorted[group->position];
    int32_t marks = 1 << TM_POLE;
    int32_t k = 0;
    for (; i + k < end && tm_rounded_value(level, tolerance, i + k) == rounded; k++) {
        tm_pair *pair = &level->sorted[group[k].position];
        marks |= 1 << (pair->column < merge.middle ? TM_IN_TOP : TM_IN_BOTTOM);
        pole = fabs(pair->z) > fabs(pole->z) ? pair : pole;
    }
    pole->marks |= marks;
    group->length = k;
    if (k > 1)
        tm_reflect_group(level->sorted, group, pole);
}

/* Step 4. */
TM_SHARED void tm_fill_slot(const tm_level *level, tm_merge merge, tm_tally before, int32_t p) {
    tm_pair pair = level->sorted[p];
    int32_t slot = merge.first + before.of[TM_POLE];
    if (!tm_has_mark(pair.marks, TM_POLE))
        slot = merge.end - 1 - (p - slot);
    level->value[slot] = pair.value;
    level->head[slot] = pair.head;
    level->tail[slot] = pair.tail;
    level->z[slot] = pair.z;
    level->weight[slot] = fabs(tm_coupling_of(level, merge)) * pair.z * pair.z;
    level->column[slot] = pair.column;
    if (tm_has_mark(pair.marks, TM_IN_TOP))
        level->members[merge.first + before.of[TM_IN_TOP]] = slot;
    if (tm_has_mark(pair.marks, TM_IN_BOTTOM))
        level->members[merge.middle + before.of[TM_IN_BOTTOM]] = slot;
    if (tm_has_mark(pair.marks, TM_REFLECTS))
        level->groups[merge.first + before.of[TM_REFLECTS]] = merge.first + before.of[TM_COUPLED];
}

/* Sorts a root or a deflated value into the merged block. Nothing needs the last merge's ends. */
TM_SHARED void tm_settle_slot(const tm_level *level, int32_t slot) {
    tm_merge merge = tm_merge_of_row(level, slot);
    tm_range poles = tm_poles_of(level, merge);
    tm_pair pair = {
        level->value[slot], level->head[slot], level->tail[slot], 0, level->column[slot], 0};
    int64_t step = sizeof(double);
    int64_t position = 0;
    if (slot < poles.end) {
        pair.value = level->origin[slot] + level->offset[slot];
        pair.head = level->depth > 0 ? level->new_head[slot] : 0;
        pair.tail = level->depth > 0 ? level->new_tail[slot] : 0;
        position = slot + tm_count_below(level->value + merge.end - 1, -step, merge.end - poles.end,
                                         pair.value, false);
    } else {
        /* Roots and poles interlace, so only one root has to be looked at. */
        int64_t next = merge.first + tm_count_below(level->value + merge.first, step,
                                                    poles.end - poles.first, pair.value, true);
        if (next > merge.first && level->origin[next - 1] + level->offset[next - 1] > pair.value)
            next--;
        position = next + (merge.end - 1 - slot);
    }
    level->pairs[position] = pair;
}

TM_SHARED void tm_list_pair(const tm_level *level, double *w, int32_t *columns, int64_t p) {
    w[p] = ldexp(level->pairs[p].value, *level->exponent);
    columns[p] = level->pairs[p].column;
}

/* Applies a merge's reflector number `index` to a local row of Q. */
TM_SHARED void tm_reflect_row(const tm_level *level, tm_merge merge, int32_t index, tm_view q,
                              int64_t row) {
    const tm_coupled *group = &level->coupled[level->groups[merge.first + index]];
    int32_t length = group->length;
    double dot = 0;
    for (int32_t k = 0; k < length; k++)
        dot += group[k].v * tm_get_real(q, row + group[k].column * q.ld);
    dot *= group->tau;
    for (int32_t k = 0; k < length && dot != 0; k++) {
        int64_t entry = row + group[k].column * q.ld;
        tm_put_real(q, entry, tm_get_real(q, entry) - dot * group[k].v);
    }
}

#endif
