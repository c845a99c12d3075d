/* The secular equation of a merge, f(x) = 1 + sum of weight(i) / (pole(i) - x) = 0, and the vectors
 * that go with its roots, for both devices. A team of lanes works on each slot. The file that
 * includes this one first defines
 *   TM_TEAM                    the qualifiers of a function that a team calls,
 *   TM_LOOP(clauses)           what precedes a loop over the poles, given its OpenMP reductions,
 *   tm_team                    a struct with the members `lane` and `lanes`,
 *   team_sum, team_product     (team, x): over the team, with the same bits in every lane,
 *   inverse_of(x)              1 / x to an ulp, for a normal x. */
#ifndef TM_TRIDIAGONAL_SECULAR_H
#define TM_TRIDIAGONAL_SECULAR_H

#include "kernels/dense/tridiagonal_merge.h"

/* From TM_FREE_STEPS on, every other step bisects, and 64 of those close any bracket. */
enum { TM_FREE_STEPS = 12, TM_MOST_STEPS = TM_FREE_STEPS + 2 * 64 };

/* Ranks take turns at runs of so many slots. */
enum { TM_SLOT_RUN = 8 };

/* pole - root, to high relative accuracy however close they are */
TM_TEAM double tm_distance(double pole, double origin, double offset) {
    return (pole - origin) - offset;
}

typedef struct {
    double f, slope, bend; /* f, f' and f'' / 2 */
    double size;           /* of the terms of f, added up */
} tm_secular_value;

TM_TEAM tm_secular_value tm_evaluate(tm_team team, const tm_level *level, tm_range poles,
                                     double origin, double offset) {
    const double *value = level->value;
    const double *weight = level->weight;
    double f = 0;
    double slope = 0;
    double bend = 0;
    double size = 0;
    TM_LOOP(reduction(+ : f, slope, bend, size))
    for (int32_t i = (int32_t)poles.first + team.lane; i < (int32_t)poles.end; i += team.lanes) {
        double inverse = inverse_of(tm_distance(value[i], origin, offset));
        double term = weight[i] * inverse;
        f += term;
        size += fabs(term);
        slope += term * inverse;
        bend += term * inverse * inverse;
    }
    tm_secular_value sums = {1 + team_sum(team, f), team_sum(team, slope), team_sum(team, bend),
                             1 + team_sum(team, size)};
    return sums;
}

/* The next guess at a root that is t above a pole of this weight, where `reach` is 1 over the gap
 * to the next pole. It is not positive and finite if the model has no root.
 *
 * In s = t / (1 - reach t) the gap is all of s > 0, and every other pole is at some s < 0 or at
 * infinity. The model keeps the near pole as it is, and puts all the others into one that matches
 * two derivatives. For a step to s (1 + h), that is
 *     f + near h / (1 + h) + rest h / (1 + q h),    with 0 <= q <= 1,
 * which is off by about (near + rest) h^3 at most. */
TM_TEAM double tm_next_guess(tm_secular_value at, double t, double weight, double reach) {
    double g = 1 - reach * t;
    double near = weight * g * inverse_of(t);
    double rest = fmax(t * g * at.slope - near, 0x1p-60 * near);
    double bent = t * g * (reach * t * at.slope - t * g * at.bend) - near;
    double q = fmin(fmax(bent * inverse_of(rest), 0.0), 1.0);
    /* The quadratic a y^2 + b y - c = 0 is for y = 1 + h. A short step is better found as h. */
    double a = q * (at.f + near) + rest;
    double b = (1 - q) * (at.f + near) - q * near - rest;
    double c = (1 - q) * near;
    double radical = sqrt(fmax(b * b + 4 * a * c, 0.0));
    if (4 * fabs(at.f) < near + rest) {
        double twice = -2 * at.f;
        return t + t * g * twice / (at.f * (1 + q) + near + rest + radical + reach * t * twice);
    }
    double y = b > 0 ? 2 * c / (b + radical) : (radical - b) / (2 * a);
    return y > 0 ? t * y / (g + reach * t * y) : 0;
}

/* The root above the pole in `slot`. One in the upper half of its gap is sought in a mirror. */
TM_TEAM void tm_find_root(tm_team team, const tm_level *level, tm_merge merge, int32_t slot,
                          double *found) {
    tm_range poles = tm_poles_of(level, merge);
    bool last = slot + 1 == poles.end;
    /* The weights add up to twice the coupling at most, and that bounds the last root. */
    double t = last ? 2.5 * fabs(tm_coupling_of(level, merge))
                    : (level->value[slot + 1] - level->value[slot]) / 2;
    double reach = last ? 0 : 0.5 / t;
    double low = 0x1p-300 * t;
    double high = t;
    double side = 1;
    double before = 0; /* the previous f */
    int32_t nearest = slot;
    bool done = false;
    for (int step = 0; step < TM_MOST_STEPS && !done; step++) {
        tm_secular_value at = tm_evaluate(team, level, poles, level->value[nearest], side * t);
        if (step == 0 && !last && at.f < 0) {
            side = -1;
            nearest++;
        }
        at.f *= side;
        at.bend *= side;
        low = at.f < 0 ? t : low;
        high = at.f < 0 ? high : t;
        double next = tm_next_guess(at, t, level->weight[nearest], reach);
        if (fabs(next - t) <= 0x1p-20 * t) {
            t = next;
            done = true;
        } else if (fabs(at.f) <= 0x1p-52 * at.size || high - low <= 0x1p-51 * high) {
            done = true; /* f is lost in its rounding errors */
        } else {
            /* Poles at many scales can make the guesses swing from end to end of the bracket. */
            bool swings = step > 1 && at.f * before < 0 && 4 * fabs(at.f) > fabs(before);
            bool trusted =
                !swings && low < next && next < high && (step < TM_FREE_STEPS || step % 2);
            t = trusted ? next : sqrt(low * high);
            before = at.f;
        }
    }
    if (!done)
        tm_level_fails(level);
    found[0] = level->value[nearest];
    found[1] = side * t;
}

TM_TEAM double tm_ratios(tm_team team, const tm_level *level, int32_t first, int32_t end,
                         double pole) {
    const double *value = level->value;
    const double *origin = level->origin;
    const double *offset = level->offset;
    double product = 1;
    TM_LOOP(reduction(* : product))
    for (int32_t j = first + team.lane; j < end; j += team.lanes)
        product *= tm_distance(pole, origin[j], offset[j]) / (pole - value[j]);
    return product;
}

/* Gu and Eisenstat's z, for which the computed roots are exact. Vectors made from it are
 * orthogonal however the roots cluster. */
TM_TEAM double tm_exact_z(tm_team team, const tm_level *level, tm_range poles, int32_t slot) {
    double pole = level->value[slot];
    double product =
        team_product(team, tm_ratios(team, level, (int32_t)poles.first, slot, pole) *
                               tm_ratios(team, level, slot + 1, (int32_t)poles.end, pole));
    double own = tm_distance(pole, level->origin[slot], level->offset[slot]);
    return copysign(sqrt(-own * product), level->z[slot]);
}

/* An entry of a root's vector, before that is normalized. */
TM_TEAM double tm_secular_entry(double z, double pole, double origin, double offset) {
    return z * inverse_of(tm_distance(pole, origin, offset));
}

/* The scale that normalizes a root's vector, and its ends in the merged block. */
TM_TEAM void tm_find_ends(tm_team team, const tm_level *level, tm_range poles, int32_t slot,
                          double *found) {
    const double *value = level->value;
    const double *z = level->exact_z;
    const double *heads = level->head;
    const double *tails = level->tail;
    double origin = level->origin[slot];
    double offset = level->offset[slot];
    double squares = 0;
    double head = 0;
    double tail = 0;
    TM_LOOP(reduction(+ : squares, head, tail))
    for (int32_t i = (int32_t)poles.first + team.lane; i < (int32_t)poles.end; i += team.lanes) {
        double entry = tm_secular_entry(z[i], value[i], origin, offset);
        squares += entry * entry;
        head += entry * heads[i];
        tail += entry * tails[i];
    }
    found[0] = 1 / sqrt(team_sum(team, squares));
    found[1] = team_sum(team, head) * found[0];
    found[2] = team_sum(team, tail) * found[0];
}

TM_TEAM void tm_secular_slot(tm_team team, const tm_level *level, tm_secular_step step,
                             int32_t slot) {
    tm_merge merge = tm_merge_of_row(level, slot);
    tm_range poles = tm_poles_of(level, merge);
    double found[3] = {0, 0, 0};
    if (slot < poles.end && slot / TM_SLOT_RUN % level->ranks == level->rank) {
        if (step == TM_FIND_ROOTS)
            tm_find_root(team, level, merge, slot, found);
        else if (step == TM_FIND_EXACT_Z)
            found[0] = tm_exact_z(team, level, poles, slot);
        else
            tm_find_ends(team, level, poles, slot, found);
    }
    if (team.lane > 0)
        return;
    if (step == TM_FIND_ROOTS) {
        level->origin[slot] = found[0];
        level->offset[slot] = found[1];
    } else if (step == TM_FIND_EXACT_Z) {
        level->exact_z[slot] = found[0];
    } else {
        level->scale[slot] = found[0];
        level->new_head[slot] = found[1];
        level->new_tail[slot] = found[2];
    }
}

#endif
