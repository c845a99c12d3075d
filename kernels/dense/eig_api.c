/* tilemark_syevd and tilemark_sygvd. */
#include "kernels/core/arguments.h"
#include "kernels/core/number.h"
#include "kernels/dense/eig_library.h"
#include "kernels/dense/eig_stages.h"
#include "kernels/dense/eig_standard.h"

#include <math.h>

typedef struct {
    char uplo;
    int64_t n, nev;
    const tilemark_matrix *a, *b, *z;
    bool generalized;
    void *w;
    int64_t *info;
    bool handed_over;
    tm_eig_library library;
    tm_eig_stages stages; /* after a hand-over, only its matrices */
    tm_standard standard;
    tm_operand result;
} eig_call;

static void plan_hand_over(tm_context *context, eig_call *call, tm_matrix a) {
    tilemark_type type = a.local.type;
    tm_matrix c = tm_take_matrix(context, type, a.rows, a.cols);
    call->stages.c = c;
    call->stages.y = tm_submatrix(c, tm_span(0, call->n), tm_span(0, call->nev));
    for (int k = 0; k < TM_COUNT(call->stages.spare) && call->generalized; k++)
        call->stages.spare[k] = tm_take_matrix(context, type, a.rows, a.cols);
    tm_eig_library_plan(context, &call->library, c.local, call->nev);
}

/* Gives the triangle that is read as a lower one. */
static bool accept_hermitian(tm_context *context, const char *name, const tilemark_matrix *given,
                             int64_t n, tm_part part, tm_matrix *lower) {
    if (!tm_accept_matrix(context, name, given, n, n, part, TM_READ, lower))
        return false;
    *lower = part == TM_LOWER ? *lower : tm_matrix_adjoint(*lower);
    return true;
}

static bool accept(tm_context *context, const eig_call *call, tm_matrix *a, tm_matrix *b,
                   tm_matrix *z) {
    tm_part part = TM_LOWER;
    if (!tm_accept_uplo(context, call->uplo, &part) ||
        !accept_hermitian(context, "A", call->a, call->n, part, a) ||
        !tm_accept_vector(context, "w", call->w, call->n) ||
        !tm_accept_pointer(context, "info", call->info))
        return false;
    if (call->generalized && !(accept_hermitian(context, "B", call->b, call->n, part, b) &&
                               tm_accept_same_type(context, *a, *b)))
        return false;
    if (call->nev < 0 || call->nev > call->n)
        return tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT, "nev is %lld, and n is %lld",
                       (long long)call->nev, (long long)call->n);
    return call->nev == 0 ||
           (tm_accept_matrix(context, "Z", call->z, call->n, call->nev, TM_ALL, TM_WRITTEN, z) &&
            tm_accept_same_type(context, *a, *z));
}

static void plan_eig(tm_context *context, void *state) {
    eig_call *call = state;
    tm_matrix a = {0};
    tm_matrix b = {0};
    tm_matrix z = {0};
    if (!accept(context, call, &a, &b, &z) || call->n == 0)
        return;
    call->handed_over = tm_eig_library_is_faster(context, a.local.type, call->n);
    if (call->handed_over)
        plan_hand_over(context, call, a);
    else
        call->stages = tm_eig_stages_plan(context, a, call->nev, call->generalized);
    const tm_eig_stages *s = &call->stages;
    call->standard = tm_standard_plan(context, a, call->generalized ? &b : NULL, s->c, s->spare);
    if (call->nev > 0 && call->generalized)
        tm_standard_plan_way_back(context, &call->standard, call->handed_over ? s->spare[0] : s->c,
                                  s->y);
    if (call->nev > 0)
        call->result = tm_operand_copy_plan(context, z, s->y);
    context->report.work_tile = call->handed_over ? call->n : s->c.cols.tile;
}

/* Both return C's eigenvalues, in host memory. */
static tm_view solve_by_library(tm_context *context, const eig_call *call) {
    tm_standard_keep_factor(context, &call->standard);
    return tm_eig_library_run(context, &call->library, call->stages.c.local, call->nev);
}

static tm_view solve_in_stages(tm_context *context, const eig_call *call, double *clock) {
    tm_end_stage(context, TILEMARK_STAGE_PREPARE, clock);
    tm_eig_stages_reduce(context, &call->stages, clock);
    tm_standard_keep_factor(context, &call->standard);
    tm_end_stage(context, TILEMARK_STAGE_PREPARE, clock);
    tm_eig_stages_solve(context, &call->stages, clock);
    return tm_view_of(call->stages.tridiagonal.w, TILEMARK_D, call->n, 1, call->n);
}

static void run_eig(tm_context *context, void *state) {
    const eig_call *call = state;
    double clock = MPI_Wtime();
    int exponent = 0;
    if (call->n == 0 || !tm_standard_run(context, &call->standard, &exponent))
        return;
    tm_view found = call->handed_over ? solve_by_library(context, call)
                                      : solve_in_stages(context, call, &clock);
    tm_standard_go_back(context, &call->standard);
    tm_operand_store(context, &call->result, TM_ALL);
    tm_end_stage(context, call->handed_over ? TILEMARK_STAGE_SOLVE : TILEMARK_STAGE_FINISH, &clock);
    tm_view w = tm_view_of(call->w, tm_real_type(call->a->type), call->n, 1, call->n);
    for (int64_t i = 0; i < call->n; i++)
        tm_put_real(w, i, ldexp(tm_get_real(found, i), exponent));
}

tilemark_status tilemark_syevd(tilemark_context *context, char uplo, int64_t n, int64_t nev,
                               const tilemark_matrix *a, void *w, const tilemark_matrix *z,
                               int64_t *info) {
    eig_call call = {uplo, n, nev, a, NULL, z, false, w, info};
    return tm_call(context, plan_eig, run_eig, &call, info);
}

tilemark_status tilemark_sygvd(tilemark_context *context, char uplo, int64_t n, int64_t nev,
                               const tilemark_matrix *a, const tilemark_matrix *b, void *w,
                               const tilemark_matrix *z, int64_t *info) {
    eig_call call = {uplo, n, nev, a, b, z, true, w, info};
    return tm_call(context, plan_eig, run_eig, &call, info);
}
