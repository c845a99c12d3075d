/* Solves a scaled system to the backward error of double precision, with low-precision factors as
 * the preconditioner. All functions but the plan are collective, and ordered on TM_AHEAD. Every
 * rank does the same work on whole vectors, and goes by the numbers of rank 0. */
#ifndef TM_REFINE_H
#define TM_REFINE_H

#include "kernels/dense/low_factors.h"

/* The right-hand sides and the probe. */
enum { TM_MOST_REFINED = 32 };

/* Norms of each vector in the scaled system, and in the caller's. */
typedef struct {
    double in[2][TM_MOST_REFINED];
} tm_norms;

typedef struct {
    tm_norms b, magnitudes, residual;
    double b_scales[TM_MOST_REFINED], factors[TM_MOST_REFINED];
    _Alignas(16) double products[2 * TM_MOST_REFINED];
} tm_refinement_numbers;

typedef struct {
    const tm_scaled *scaled;
    tm_matrix b;
    bool conjugate; /* the system is in conj(X) and conj(B) */
    const int32_t *b_global[TM_SIDES];
    tm_view minus_b, magnitudes, products;
    tm_view state;                  /* X above S X - B */
    tm_view directions;             /* the last few: Z above S Z, side by side */
    tm_refinement_numbers *numbers; /* in TM_HOST_MEMORY */
} tm_refinement;

/* `scaled` must be planned for one vector more than B has. */
tm_refinement tm_refinement_plan(tm_context *context, const tm_scaled *scaled, tm_matrix b,
                                 bool conjugate);

/* Once the scales are found. False if B cannot be scaled. */
bool tm_refinement_load(tm_context *context, const tm_refinement *r);

typedef enum { TM_CONVERGED, TM_TOO_SLOW, TM_INDEFINITE } tm_progress;

/* Gives up once it looks as if more than `patience` further steps were needed. It overwrites B only
 * if it has converged, and adds its steps to the report. */
tm_progress tm_refine(tm_context *context, const tm_refinement *r, const tm_low_factors *factors,
                      double patience);

#endif
