/* tilemark_posv_mixed and tilemark_gesv_mixed: which precisions to try, and the fall back to the
 * routines in double. Every choice rests on numbers that are the same on all ranks. */
#include "kernels/core/arguments.h"
#include "kernels/dense/refine.h"

#include <math.h>

typedef struct {
    bool hermitian;
    char letter; /* uplo or trans */
    int64_t n, nrhs;
    const tilemark_matrix *a, *b;
    int64_t *ipiv, *info;
    double worth; /* the steps of refinement that take as long as the solve in double */
    tm_precision coarsest, finest;
    bool started; /* the attempt got its memory */
    tm_scaled scaled;
    tm_low_factors factors;
    tm_refinement refinement;
} mixed_call;

/* ---- What is worth trying ---- */

/* Costs, in steps of refinement, and as a share of the factorization in double. Below LARGE_ENOUGH
 * steps for one right-hand side, a GPU's panels set the time in any precision. */
enum { USUAL_STEPS = 6, WORTH_TRYING = 11, LARGE_ENOUGH = 20, WORTH_SPLITTING = 36 };
static const double split_share = 0.4;

/* A factorization that runs out of digits before this share of its columns is too far from
 * what split halves can do. */
static const double hopeless_share = 0.6;

/* For one right-hand side. The factorization grows as n^3, and a step as n^2; a step also gains
 * less from more ranks. */
static double worth_in_steps(const tm_context *context, const mixed_call *call) {
    double rows_per_step = tm_on_gpu(context) ? 600 : 200;
    double size = (double)call->n * (tm_is_complex(call->a->type) ? 1.5 : 1);
    return size / rows_per_step / sqrt(context->grid.size);
}

/* A working tile asks for the method as it is, whatever it gains and takes. */
static bool is_insisted(const tm_context *context) {
    return context->settings.work_tile != TILEMARK_TILE_AUTO;
}

/* Returns why low precision is not worth trying, or NULL. */
static const char *choose_precisions(const tm_context *context, mixed_call *call) {
    if (!call->a || call->n <= 0 || call->nrhs <= 0)
        return "there is nothing to refine";
    if (tm_is_single(call->a->type))
        return "the type is single precision";
    double worth = worth_in_steps(context, call);
    int64_t further_pairs = call->nrhs / 2; /* a step takes two vectors through A at once */
    call->worth = worth / (1 + (tm_on_gpu(context) ? 0.5 : 1) * (double)further_pairs);
    if (is_insisted(context))
        call->worth = fmax(call->worth, WORTH_SPLITTING);
    else if (worth < (tm_on_gpu(context) ? LARGE_ENOUGH : WORTH_TRYING))
        return "the matrix is too small";
    if (call->nrhs >= TM_MOST_REFINED || call->worth < WORTH_TRYING)
        return "there are too many right-hand sides";
    /* LU's entries grow, and its errors with them: one half is too coarse for most matrices. */
    call->coarsest = call->hermitian ? TM_HALF : TM_SPLIT;
    call->finest = call->worth >= WORTH_SPLITTING ? TM_SPLIT : call->coarsest;
    if (!context->device->ops->mixed->subtract_halves)
        call->coarsest = call->finest = TM_SINGLE;
    return NULL;
}

/* ---- The attempt ---- */

/* Three quarters of the rank's part of A, or of an even share. With a layout that must be
 * redistributed, falling back would take a whole copy. */
static double allowed_bytes(const tm_context *context, tm_matrix a, bool redistributed) {
    double even = (double)a.rows.size * (double)a.cols.size / context->grid.size;
    double entries = fmax((double)a.local.rows * (double)a.local.cols, even);
    return (redistributed ? 1 : 0.75) * entries * (double)tm_type_size(a.local.type);
}

static void plan_attempt(tm_context *context, void *state) {
    enum { PLAIN, TRANSPOSED };
    mixed_call *call = state;
    tm_part part = TM_ALL;
    int form = PLAIN;
    tm_matrix a;
    tm_matrix b;
    bool accepted = call->hermitian
                        ? tm_accept_uplo(context, call->letter, &part)
                        : tm_accept_letter(context, "trans", call->letter, "NTC", &form) &&
                              tm_accept_vector(context, "ipiv", call->ipiv, call->n);
    if (!accepted ||
        !tm_accept_matrix(context, "A", call->a, call->n, call->n, part, TM_READ, &a) ||
        !tm_accept_matrix(context, "B", call->b, call->n, call->nrhs, TM_ALL, TM_UPDATED, &b) ||
        !tm_accept_same_type(context, a, b) || !tm_accept_pointer(context, "info", call->info))
        return;
    size_t before = tm_workspace_bytes(&context->workspace, TM_DEVICE_MEMORY);
    call->scaled = tm_scaled_plan(context, a, part, form != PLAIN, call->nrhs + 1);
    tm_low_factors_plan(context, &call->factors, &call->scaled, call->finest);
    call->refinement = tm_refinement_plan(context, &call->scaled, b, form == TRANSPOSED);
    size_t taken = tm_workspace_bytes(&context->workspace, TM_DEVICE_MEMORY) - before;
    if (!is_insisted(context) && (double)taken > allowed_bytes(context, a, call->factors.moved))
        tm_fail(&context->failure, TILEMARK_OUT_OF_MEMORY, "the copy would take too much memory");
}

/* Returns why it failed, or NULL. `hopeless` says whether a finer precision would fail too. */
static const char *try_precision(tm_context *context, mixed_call *call, tm_precision precision,
                                 bool *hopeless) {
    context->report.precision = (const char *[]){"half", "split", "single"}[precision];
    int64_t info = tm_low_factor(context, &call->factors, precision);
    if (info != 0) {
        *hopeless = (double)info < hopeless_share * (double)call->n;
        return "the factorization broke down in low precision";
    }
    double patience =
        precision == call->finest ? call->worth : split_share * call->worth + USUAL_STEPS;
    double started = MPI_Wtime();
    tm_progress progress = tm_refine(context, &call->refinement, &call->factors, patience);
    context->report.solve_seconds += MPI_Wtime() - started;
    *hopeless = progress == TM_INDEFINITE;
    if (progress == TM_CONVERGED)
        return NULL;
    return *hopeless ? "the matrix is not positive definite" : "refinement was too slow";
}

static void run_attempt(tm_context *context, void *state) {
    mixed_call *call = state;
    tilemark_report *report = &context->report;
    call->started = true;
    if (!tm_find_scales(context, &call->scaled) ||
        !tm_refinement_load(context, &call->refinement)) {
        report->fell_back = "the system cannot be scaled";
        return;
    }
    bool hopeless = false;
    for (tm_precision precision = call->coarsest;; precision++, report->fallbacks++) {
        report->fell_back = try_precision(context, call, precision, &hopeless);
        if (!report->fell_back || hopeless || precision == call->finest)
            return;
    }
}

/* ---- The fall back ---- */

static tilemark_status factor_in_double(tm_context *context, const mixed_call *call) {
    if (call->hermitian)
        return tilemark_potrf(context, call->letter, call->n, call->a, call->info);
    return tilemark_getrf(context, call->n, call->n, call->a, call->ipiv, call->info);
}

static tilemark_status solve_in_double(tm_context *context, const mixed_call *call) {
    if (call->hermitian)
        return tilemark_potrs(context, call->letter, call->n, call->nrhs, call->a, call->b);
    return tilemark_getrs(context, call->letter, call->n, call->nrhs, call->a, call->ipiv, call->b);
}

static void take_bytes(tm_context *context, void *bytes) {
    for (int memory = 0; memory < TM_MEMORIES; memory++)
        tm_take(context, memory, (int64_t)((size_t *)bytes)[memory], 1);
}

static void do_nothing(tm_context *context, void *state) {
    (void)context, (void)state;
}

/* The solve must not be refused, or run out of memory, once A has been overwritten. */
static tilemark_status prepare_to_solve(tm_context *context, const mixed_call *call) {
    int dry_run = context->settings.dry_run;
    context->settings.dry_run = true;
    tilemark_status status = solve_in_double(context, call);
    context->settings.dry_run = dry_run;
    size_t bytes[TM_MEMORIES];
    for (int memory = 0; memory < TM_MEMORIES; memory++)
        bytes[memory] = tm_workspace_bytes(&context->workspace, memory);
    return status == TILEMARK_OK ? tm_call(context, take_bytes, do_nothing, bytes, NULL) : status;
}

static void add_report(tilemark_report *total, const tilemark_report *part) {
    total->transport = part->transport;
    total->redistributed |= part->redistributed;
    total->workspace_bytes = tm_max(total->workspace_bytes, part->workspace_bytes);
    total->bytes_sent += part->bytes_sent;
    total->messages_sent += part->messages_sent;
}

static tilemark_status fall_back(tm_context *context, const mixed_call *call,
                                 tilemark_report *total) {
    tilemark_status status = prepare_to_solve(context, call);
    if (status != TILEMARK_OK)
        return status;
    status = factor_in_double(context, call);
    add_report(total, &context->report);
    if (total->fell_back) {
        total->work_tile = context->report.work_tile;
        total->precision = tm_is_single(call->a->type) ? "single" : "double";
        total->fallbacks++;
    }
    if (status != TILEMARK_OK || (call->info && *call->info != 0))
        return status;
    double started = MPI_Wtime();
    status = solve_in_double(context, call);
    add_report(total, &context->report);
    total->solve_seconds += MPI_Wtime() - started;
    return status;
}

static tilemark_status solve_mixed(tm_context *context, mixed_call *call) {
    if (call->info)
        *call->info = 0;
    if (!context || !context->ready)
        return TILEMARK_BAD_ARGUMENT;
    tilemark_status status = TILEMARK_OK;
    tilemark_report total = {.fell_back = choose_precisions(context, call)};
    if (!total.fell_back) {
        status = tm_call(context, plan_attempt, run_attempt, call, NULL);
        total = context->report;
    }
    if (status == TILEMARK_OUT_OF_MEMORY && !call->started) {
        status = TILEMARK_OK;
        total = (tilemark_report){.fell_back = "it would take too much memory"};
    }
    /* A dry run measures both ways. */
    if (status == TILEMARK_OK && (total.fell_back || context->settings.dry_run))
        status = fall_back(context, call, &total);
    context->report = total;
    return status;
}

tilemark_status tilemark_posv_mixed(tilemark_context *context, char uplo, int64_t n, int64_t nrhs,
                                    const tilemark_matrix *a, const tilemark_matrix *b,
                                    int64_t *info) {
    return solve_mixed(context, &(mixed_call){true, uplo, n, nrhs, a, b, NULL, info});
}

tilemark_status tilemark_gesv_mixed(tilemark_context *context, char trans, int64_t n, int64_t nrhs,
                                    const tilemark_matrix *a, int64_t *ipiv,
                                    const tilemark_matrix *b, int64_t *info) {
    return solve_mixed(context, &(mixed_call){false, trans, n, nrhs, a, b, ipiv, info});
}
