#include "kernels/dense/qr_verdict.h"

#include <math.h>

/* Enough for a scaling, for the shifted passes that condition 1 / u needs, and for a plain one. */
enum { MOST_GRAM_PASSES = 5 };
/* Householder's Q is judged like any other X. Only a panel that is not finite gets this far. */
enum { MOST_PASSES = MOST_GRAM_PASSES + 3 };

/* The rounding errors of the Gram matrix reach Q'Q multiplied by the inflation, and are themselves
 * larger where columns are coupled. Within these limits they are at most about twice what they are
 * for orthonormal columns. */
static const double most_inflation = 1.5;
static const double most_mean_coupling = 0.125;

double tm_qr_shift(tilemark_type type, int64_t width) {
    return 4 * (double)(width + 8) * tm_unit_roundoff(type);
}

double tm_qr_scale(tilemark_type type, tm_qr_column column) {
    double limit = tm_is_single(type) ? 0x1p90 : 0x1p800;
    double scale = tm_is_single(type) ? 0x1p88 : 0x1p700;
    if (column.norm_squared < 1 / limit)
        return 1 / scale;
    return column.norm_squared <= limit ? 1 : scale; /* a complex overflow may show as a NaN */
}

/* Every comparison fails for a NaN. */
static tm_qr_verdict judge(tilemark_type type, const tm_qr_column *columns, int64_t width,
                           bool broke_down) {
    bool near_orthogonal = true;
    double inflation = 0;
    double coupling = 0;
    for (int64_t j = 0; j < width; j++) {
        if (tm_qr_scale(type, columns[j]) != 1)
            return TM_QR_SCALE;
        near_orthogonal = near_orthogonal && columns[j].inflation <= most_inflation;
        inflation += columns[j].inflation;
        coupling += columns[j].coupling;
    }
    if (broke_down)
        return TM_QR_SHIFT;
    if (near_orthogonal && coupling <= most_mean_coupling * (double)width)
        return TM_QR_ACCEPT;
    /* This bounds the condition of the Gram matrix of the normalised columns. */
    double condition = inflation * (1 + sqrt(2 * coupling));
    return 2 * condition * tm_unit_roundoff(type) <= 1 ? TM_QR_SOLVE : TM_QR_SHIFT;
}

static bool has_zero_norm(const tm_qr_column *columns, int64_t width) {
    for (int64_t j = 0; j < width; j++)
        if (columns[j].norm_squared == 0)
            return true;
    return false;
}

tm_qr_verdict tm_qr_decide(const tm_qr_history *history, tilemark_type type,
                           const tm_qr_column *columns, int64_t width, bool broke_down) {
    tm_qr_verdict verdict = judge(type, columns, width, broke_down || tm_qr_expects_shift(history));
    if (verdict == TM_QR_ACCEPT || history->passes == MOST_PASSES)
        return TM_QR_ACCEPT;
    if (history->passes == 0 && !history->searched && has_zero_norm(columns, width))
        return TM_QR_SEARCH;
    bool beyond_scaling = verdict == TM_QR_SCALE && history->scaled;
    if (beyond_scaling || (history->passes == MOST_GRAM_PASSES && !history->used_householder))
        return TM_QR_HOUSEHOLDER;
    return verdict;
}

tm_qr_history tm_qr_follow(tm_qr_history last, bool *search_first) {
    *search_first = last.had_zeros || last.scaled;
    /* Shifts that no plain pass had to follow were perhaps not needed. */
    bool were_needed = last.passes > last.shifts + last.scaled;
    return (tm_qr_history){.shifts_expected = were_needed ? last.shifts : 0};
}

void tm_qr_remember(tm_qr_history *history, tm_qr_verdict verdict) {
    history->passes += verdict != TM_QR_SEARCH;
    history->shifts += verdict == TM_QR_SHIFT;
    history->searched |= verdict == TM_QR_SEARCH;
    history->scaled |= verdict == TM_QR_SCALE;
    history->used_householder |= verdict == TM_QR_HOUSEHOLDER;
    if (history->used_householder)
        history->shifts_expected = 0;
}
