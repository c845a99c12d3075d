/* The scalar mathematics of the QR kernels, for both devices. But for panels with zero columns it
 * touches only w x w matrices, so it takes the type at run time. */
#ifndef TM_QR_ENTRIES_H
#define TM_QR_ENTRIES_H

#include "kernels/core/number.h"
#include "kernels/dense/qr_kernels.h"

/* The entry of S for a pivot. Subtracting it moves the pivot away from 0, so it is the same for
 * the pivot before and after. */
TM_SHARED double tm_qr_sign(double pivot) {
    return pivot < 0 ? 1 : -1;
}

/* [G; X1; I], where G's upper triangle is 0 and its diagonal is raised by a fraction `shift`. */
TM_SHARED void tm_qr_stack(tm_view gram, tm_view x1, double shift, tm_view stack, int64_t i,
                           int64_t j) {
    tm_number g = i < j ? tm_number_of(0, 0) : tm_get(gram, i, j);
    tm_put(stack, i, j, i == j ? tm_number_of(g.re + shift * g.re, 0) : g);
    tm_put(stack, i + gram.rows, j, tm_get(x1, i, j));
    tm_put(stack, i + 2 * gram.rows, j, tm_number_of(i == j, 0));
}

/* From V1 and U in `lu`: the top block as geqrf stores it, with S R; and V1 in full. */
TM_SHARED void tm_qr_unpack(tm_view lu, tm_view r, tm_view a1, tm_view v1, int64_t i, int64_t j) {
    tm_number entry = tm_get(lu, i, j);
    tm_put(a1, i, j, i > j ? entry : tm_times(tm_get(r, i, j), tm_qr_sign(tm_get(lu, i, i).re)));
    tm_put(v1, i, j, i > j ? entry : tm_number_of(i == j, 0));
}

/* tau is T's diagonal, -U S. Scaling it so that abs(tau)^2 v'v = 2 real(tau) makes the reflector
 * unitary, whatever errors v has. `squares` holds v'v - 1. */
TM_SHARED void tm_qr_tau(tm_view squares, tm_view lu, tm_view tau, int64_t i) {
    tm_number pivot = tm_get(lu, i, i);
    double slope = pivot.im / pivot.re;
    double re = 2 / ((1 + slope * slope) * (1 + tm_get(squares, i, 0).re));
    tm_put(tau, i, 0, tm_number_of(re, re * slope));
}

/* The system L T' = D' for the T of given reflectors, where D = diag(tau), and the unit triangle L
 * is D' V'V below its diagonal. Nothing is divided by tau, which may be 0. */
TM_SHARED void tm_qr_couple(tm_view gram, tm_view tau, tm_view l, tm_view d_adjoint, int64_t i,
                            int64_t j) {
    tm_number t = tm_get(tau, i, 0);
    tm_number g = i > j ? tm_get(gram, i, j) : tm_number_of(0, 0);
    tm_put(l, i, j, tm_number_of(t.re * g.re + t.im * g.im, t.re * g.im - t.im * g.re));
    tm_put(d_adjoint, i, j, i == j ? tm_number_of(t.re, -t.im) : tm_number_of(0, 0));
}

/* Raises column j's flags. R is upper triangular, with a real diagonal. */
TM_SHARED void tm_qr_flag(tm_view x, int place, tm_view flags, int64_t i, int64_t j) {
    tm_number entry = tm_get(x, i, j);
    bool is_zero = entry.re == 0 && entry.im == 0;
    tm_put(flags, is_zero ? TM_QR_ZERO : TM_QR_NONZERO, j, tm_number_of(1, 0));
    if (!is_zero && (place > 0 || i > j || (i == j && entry.im != 0)))
        tm_put(flags, TM_QR_NOT_IN_R, j, tm_number_of(1, 0));
}

/* Fills a zero column with noise, which is almost surely independent of the other columns. */
TM_SHARED void tm_qr_fill(tm_view x, int place, tm_view flags, int64_t i, int64_t j) {
    if (tm_get(flags, TM_QR_NONZERO, j).re != 0)
        return;
    tm_put(x, i, j, tm_number_of(tm_noise((((int64_t)place << 32) + i) * TM_QR_WIDEST + j), 0));
}

TM_SHARED void tm_qr_entry(const tm_qr_entries *job, int64_t i, int64_t j) {
    if (job->step == TM_QR_STACK)
        tm_qr_stack(job->in[0], job->in[1], job->shift, job->out[0], i, j);
    else if (job->step == TM_QR_UNPACK)
        tm_qr_unpack(job->in[0], job->in[1], job->out[0], job->out[1], i, j);
    else if (job->step == TM_QR_TAU)
        tm_qr_tau(job->in[0], job->in[1], job->tau, i);
    else if (job->step == TM_QR_COUPLE)
        tm_qr_couple(job->in[0], job->tau, job->out[0], job->out[1], i, j);
    else if (job->step == TM_QR_FLAG)
        tm_qr_flag(job->in[0], job->place, job->out[0], i, j);
    else
        tm_qr_fill(job->in[0], job->place, job->in[1], i, j);
}

/* Column j's sums, over the columns j + first, j + first + step, and so on. */
TM_SHARED tm_qr_column tm_qr_measure(tm_view gram, tm_view inverse, int64_t j, int first,
                                     int step) {
    tm_qr_column column = {tm_get(gram, j, j).re, 0, 0};
    for (int64_t i = j + first; i < gram.rows; i += step) {
        tm_number x = tm_get(inverse, j, i);
        tm_number g = tm_get(gram, i, j);
        tm_number over_mine = tm_times(g, 1 / column.norm_squared);
        column.inflation += (x.re * x.re + x.im * x.im) * column.norm_squared;
        if (i > j)
            column.coupling += (over_mine.re * g.re + over_mine.im * g.im) / tm_get(gram, i, i).re;
    }
    return column;
}

#endif
