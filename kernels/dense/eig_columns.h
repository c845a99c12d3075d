/* The eigensolver's passes over a matrix, for both devices. Each takes every `step`-th entry of a
 * local column, from number `first` on. */
#ifndef TM_EIG_COLUMNS_H
#define TM_EIG_COLUMNS_H

#include "kernels/core/number.h"
#include "kernels/dense/eig_kernels.h"

#include <math.h>

/* The local row of the column's diagonal entry, or -1 if another rank has it. */
TM_SHARED int64_t tm_diagonal_row(const tm_matrix *a, int64_t j) {
    return tm_owns(a->rows, tm_global(a->cols, j)) ? tm_top_of(a, j) : -1;
}

/* A NaN counts as infinite. */
TM_SHARED double tm_larger(double largest, double x) {
    return fabs(x) <= largest ? largest : isnan(x) ? INFINITY : fabs(x);
}

/* The largest real or imaginary part in the lower triangle. The diagonal is taken to be real. */
TM_SHARED double tm_eig_largest(const tm_matrix *a, int64_t j, int first, int step) {
    int64_t diagonal = tm_diagonal_row(a, j);
    double largest = 0;
    for (int64_t i = tm_top_of(a, j) + first; i < a->local.rows; i += step) {
        tm_number x = tm_get(a->local, i, j);
        largest = tm_larger(tm_larger(largest, x.re), i == diagonal ? 0 : x.im);
    }
    return largest;
}

/* Scales the lower triangle, makes the diagonal real, and puts zeros above it. */
TM_SHARED void tm_eig_scale(const tm_eig_columns *job, int64_t j, int first, int step) {
    tm_view a = job->a.local;
    int64_t top = tm_top_of(&job->a, j);
    int64_t diagonal = tm_diagonal_row(&job->a, j);
    for (int64_t i = first; i < a.rows; i += step) {
        tm_number x = i < top ? tm_number_of(0, 0) : tm_get(a, i, j);
        tm_put(a, i, j,
               i == diagonal ? tm_number_of(x.re * job->diagonal_factor, 0)
                             : tm_times(x, job->factor));
    }
}

/* Adds this rank's entries of the diagonal and of `width` subdiagonals to band storage, and leaves
 * zeros in their places. */
TM_SHARED void tm_eig_band(const tm_matrix *a, int64_t width, tm_view band, int64_t j, int first,
                           int step) {
    int64_t col = tm_global(a->cols, j);
    for (int64_t below = first; below <= width && col + below < a->rows.size; below += step)
        if (tm_owns(a->rows, col + below)) {
            int64_t i = tm_local(a->rows, col + below);
            tm_number x = tm_get(a->local, i, j);
            tm_put(band, below, col,
                   below > 0 ? x : tm_number_of(x.re + tm_get(band, 0, col).re, 0));
            tm_put(a->local, i, j, tm_number_of(0, 0));
        }
}

/* Copies the upper triangle to an array of the same layout. */
TM_SHARED void tm_eig_upper(const tm_matrix *a, tm_view to, int64_t j, int first, int step) {
    int64_t end = tm_local(a->rows, tm_global(a->cols, j) + 1);
    for (int64_t i = first; i < end; i += step)
        tm_put(to, i, j, tm_get(a->local, i, j));
}

/* Copies a real matrix to a complex one. */
TM_SHARED void tm_eig_widen(tm_view from, tm_view to, int64_t j, int first, int step) {
    for (int64_t i = first; i < from.rows; i += step)
        tm_put(to, i, j, tm_get(from, i, j));
}

/* Returns what TM_EIG_LARGEST finds. */
TM_SHARED double tm_eig_column(const tm_eig_columns *job, int64_t j, int first, int step) {
    if (job->step == TM_EIG_LARGEST)
        return tm_eig_largest(&job->a, j, first, step);
    if (job->step == TM_EIG_SCALE)
        tm_eig_scale(job, j, first, step);
    else if (job->step == TM_EIG_BAND)
        tm_eig_band(&job->a, job->width, job->out, j, first, step);
    else if (job->step == TM_EIG_UPPER)
        tm_eig_upper(&job->a, job->out, j, first, step);
    else
        tm_eig_widen(job->a.local, job->out, j, first, step);
    return 0;
}

#endif
