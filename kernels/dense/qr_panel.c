/* CholeskyQR, repeated until it is accurate, and then Householder vectors rebuilt from its Q.
 *
 * A = X R holds throughout, starting from X = A. Each pass splits X into a better conditioned X and
 * a triangle that joins R, by a method that is backward stable for any X. Only the last pass
 * multiplies by an inverse, of a matrix known to be nearly diagonal. The owner of the top block
 * does the w x w work and decides for all, so the ranks need not round alike. */
#include "kernels/dense/qr_panel.h"

#include "kernels/core/ops.h"
#include "kernels/dense/cholesky_kernels.h"
#include "kernels/dense/qr_entries.h"
#include "kernels/dist/collectives.h"

tm_qr_panel tm_qr_panel_plan(tm_context *context, tilemark_type type, tm_axis rows,
                             int64_t widest) {
    tm_qr_panel plan = {0};
    plan.gram = tm_take_by_columns(context, type, widest, widest).data;
    plan.stack = tm_take_by_columns(context, type, 3 * widest, widest).data;
    plan.packed_stack = tm_take_packed(context, type, 3 * widest, widest);
    for (int k = 0; k < TM_COUNT(plan.r); k++)
        plan.r[k] = tm_take_by_columns(context, type, widest, widest).data;
    plan.columns = tm_take(context, TM_HOST_MEMORY, widest, sizeof *plan.columns);
    plan.breakdown = tm_take(context, TM_HOST_MEMORY, 1, sizeof *plan.breakdown);
    plan.on_host = tm_take(context, TM_HOST_MEMORY, TM_QR_FLAGS * widest, tm_type_size(type));
    plan.last = tm_take(context, TM_HOST_MEMORY, 1, sizeof *plan.last);
    if (plan.last)
        *plan.last = (tm_qr_history){0};
    plan.tsqr = tm_tsqr_plan(context, type, rows, widest);
    return plan;
}

typedef struct {
    const tm_qr_panel *plan;
    tm_matrix x;
    tm_reflectors h;
    double share;
    int64_t width;
    int root;
    bool is_root;
    tm_view gram;
    /* [L; X1 inverse(L'); inverse(L')], where L L' is the Gram matrix */
    tm_view stack, packed_stack;
    tm_view r; /* without data until a pass has been made */
} panel;

static tm_view square(const panel *p, void *data) {
    return tm_by_columns(data, p->x.local.type, p->width, p->width);
}

static tm_view third(tm_view stack, int which) {
    return tm_rows(stack, which * stack.cols, (which + 1) * stack.cols);
}

static void make_gram(tm_context *context, const panel *p) {
    tm_view x = p->x.local;
    if (!tm_is_aligned(x)) {
        tm_copy(context, TM_AHEAD, p->h.v, x, TM_ALL);
        x = p->h.v;
    }
    tm_gram(context, p->h.scope, x, p->gram);
}

static void factor_gram(tm_context *context, const panel *p, double shift) {
    tm_qr_entries stack = {
        TM_QR_STACK, {p->gram, third(p->x.local, 0)}, {p->stack}, .shift = shift};
    TM_KERNEL(context, TM_AHEAD, qr, each_entry, stack);
    *p->plan->breakdown = 0;
    TM_KERNEL(context, TM_AHEAD, cholesky, factor_panel,
              (tm_panel_work){p->stack, p->packed_stack, p->share}, 0, p->plan->breakdown);
}

/* Makes L the diagonal matrix that brings every column into range. */
static void choose_scales(tm_context *context, const panel *p) {
    tm_view l = third(p->stack, 0);
    tm_view scales = tm_view_of(p->plan->on_host, l.type, 1, p->width, 1);
    for (int64_t j = 0; j < p->width; j++)
        tm_put(scales, 0, j, tm_number_of(tm_qr_scale(l.type, p->plan->columns[j]), 0));
    tm_zero(context, TM_AHEAD, l);
    tm_copy(context, TM_AHEAD, tm_diagonal(l), scales, TM_ALL);
    tm_copy(context, TM_AHEAD, third(p->packed_stack, 0), l, TM_ALL);
}

/* On the root. Leaves in the stack the L that the verdict calls for. */
static tm_qr_verdict choose_pass(tm_context *context, const panel *p,
                                 const tm_qr_history *history) {
    const tm_qr_panel *plan = p->plan;
    tilemark_type type = p->gram.type;
    double shift = tm_qr_shift(type, p->width);
    factor_gram(context, p, tm_qr_expects_shift(history) ? shift : 0);
    TM_KERNEL(context, TM_AHEAD, qr, measure, p->gram, third(p->stack, 2), plan->columns);
    tm_finish(context, TM_AHEAD);
    tm_qr_verdict verdict = tm_qr_decide(history, type, plan->columns, p->width, *plan->breakdown);
    if (verdict == TM_QR_SCALE)
        choose_scales(context, p);
    if (verdict != TM_QR_SHIFT)
        return verdict;
    if (!tm_qr_expects_shift(history)) {
        factor_gram(context, p, shift);
        tm_finish(context, TM_AHEAD);
    }
    return *plan->breakdown ? TM_QR_HOUSEHOLDER : verdict;
}

/* On the root: R = L' R. The next pass would overwrite L. */
static void join_r(tm_context *context, panel *p, tm_view l_adjoint) {
    tm_view joined = square(p, p->plan->r[p->r.data == p->plan->r[0]]);
    if (p->r.data)
        tm_gemm(context, TM_AHEAD, 1, l_adjoint, p->r, 0, joined);
    else
        tm_copy(context, TM_AHEAD, joined, l_adjoint, TM_ALL);
    p->r = joined;
}

/* X = X inverse(L'), by substitution. */
static void solve(tm_context *context, const panel *p) {
    tm_view x = p->x.local;
    tm_view l = third(p->packed_stack, 0);
    tm_broadcast(context, p->h.scope, p->root, l);
    if (x.rows > 0)
        TM_KERNEL(context, TM_AHEAD, cholesky, solve_panel,
                  (tm_panel_work){x, tm_packed(p->h.v.data, x.type, x.rows, x.cols), 1}, l);
}

static void each_of_mine(tm_context *context, const panel *p, tm_qr_step step, tm_view flags) {
    tm_axis rows = p->x.rows;
    int place = (rows.me - p->root + rows.procs) % rows.procs;
    if (p->x.local.rows > 0)
        TM_KERNEL(context, TM_AHEAD, qr, each_entry,
                  (tm_qr_entries){step, {p->x.local, flags}, {flags}, .place = place});
}

typedef struct {
    bool is_r, has_zero_column, has_full_column;
} pattern;

/* On the root. Leaves in `found` a 1 for each column that is not zero. */
static pattern read_flags(tm_context *context, tm_view flags, tm_view found) {
    pattern seen = {.is_r = true};
    tm_copy(context, TM_AHEAD, found, flags, TM_ALL);
    tm_finish(context, TM_AHEAD);
    for (int64_t j = 0; j < found.cols; j++) {
        bool nonzero = tm_get(found, TM_QR_NONZERO, j).re != 0;
        tm_put(found, TM_QR_NONZERO, j, tm_number_of(nonzero, 0));
        seen.has_zero_column |= !nonzero;
        seen.has_full_column |= tm_get(found, TM_QR_ZERO, j).re == 0;
        seen.is_r &= tm_get(found, TM_QR_NOT_IN_R, j).re == 0;
    }
    return seen;
}

/* Gives X noise in place of its zero columns, and R zero rows to match; but not if X is sparse,
 * where that would spread rounding errors over rows that Householder's method leaves exact. Returns
 * false if X is an R already, as every panel of a narrow band matrix is. */
static bool replace_zero_columns(tm_context *context, panel *p) {
    tilemark_type type = p->gram.type;
    tm_view flags = tm_view_of(p->stack.data, type, TM_QR_FLAGS, p->width, TM_QR_FLAGS);
    tm_view found = tm_view_of(p->plan->on_host, type, TM_QR_FLAGS, p->width, TM_QR_FLAGS);
    tm_zero(context, TM_AHEAD, flags);
    each_of_mine(context, p, TM_QR_FLAG, flags);
    tm_sum(context, p->h.scope, flags);
    pattern seen = p->is_root ? read_flags(context, flags, found) : (pattern){0};
    tm_host_broadcast(context, p->h.scope, p->root, &seen, sizeof seen);
    p->plan->last->had_zeros = seen.has_zero_column;
    if (seen.is_r || !seen.has_zero_column || !seen.has_full_column)
        return !seen.is_r;
    each_of_mine(context, p, TM_QR_FILL, flags);
    if (p->is_root) {
        p->r = square(p, p->plan->r[0]);
        tm_zero(context, TM_AHEAD, p->r);
        tm_copy(context, TM_AHEAD, tm_diagonal(p->r),
                tm_rows(found, TM_QR_NONZERO, TM_QR_NONZERO + 1), TM_ALL);
    }
    return true;
}

static tm_qr_verdict next_verdict(tm_context *context, const panel *p,
                                  const tm_qr_history *history) {
    make_gram(context, p);
    tm_qr_verdict verdict = p->is_root ? choose_pass(context, p, history) : TM_QR_ACCEPT;
    tm_host_broadcast(context, p->h.scope, p->root, &verdict, sizeof verdict);
    return verdict;
}

static void split(tm_context *context, panel *p, bool by_householder) {
    if (by_householder)
        tm_tsqr_run(context, &p->plan->tsqr, p->x, p->gram, p->h.v);
    else
        solve(context, p);
    if (p->is_root)
        join_r(context, p, by_householder ? p->gram : tm_adjoint(third(p->stack, 0)));
}

/* Ends with a stack for which Q = X inverse(L') is orthonormal, or returns false if A is its R. */
static bool orthogonalize(tm_context *context, panel *p) {
    tm_qr_history *history = p->plan->last;
    bool search_first = false;
    *history = tm_qr_follow(*history, &search_first);
    tm_qr_verdict verdict = search_first ? TM_QR_SEARCH : next_verdict(context, p, history);
    for (; verdict != TM_QR_ACCEPT; verdict = next_verdict(context, p, history)) {
        tm_qr_remember(history, verdict);
        if (verdict != TM_QR_SEARCH)
            split(context, p, verdict == TM_QR_HOUSEHOLDER);
        else if (!replace_zero_columns(context, p))
            return false;
    }
    context->report.fallbacks +=
        history->had_zeros || history->scaled || history->shifts || history->used_householder;
    return true;
}

/* On the root: Q1 - S = V1 U, and from them T, the top block and inverse(U L'). */
static void rebuild_top(tm_context *context, panel *p) {
    tm_view r = tm_adjoint(third(p->stack, 0));
    if (p->r.data) {
        join_r(context, p, r);
        r = p->r;
    }
    TM_KERNEL(context, TM_AHEAD, qr, rebuild, tm_rows(p->stack, p->width, p->stack.rows),
              p->h.t_adjoint, p->share);
    tm_qr_entries unpack = {
        TM_QR_UNPACK, {third(p->stack, 1), r}, {third(p->x.local, 0), third(p->h.v, 0)}};
    TM_KERNEL(context, TM_AHEAD, qr, each_entry, unpack);
}

/* V2 = Q2 inverse(U) = X2 inverse(U L') */
static void rebuild_rest(tm_context *context, const panel *p) {
    tm_view inverse = third(p->stack, 2);
    if (p->x.rows.procs > 1) {
        if (p->is_root)
            tm_copy(context, TM_AHEAD, p->gram, inverse, TM_ALL);
        inverse = p->gram;
        tm_broadcast(context, p->h.scope, p->root, inverse);
        tm_broadcast(context, p->h.scope, p->root, p->h.t_adjoint);
    }
    int64_t top = p->is_root ? p->width : 0;
    int64_t end = p->x.local.rows;
    if (top < end)
        TM_KERNEL(context, TM_AHEAD, qr, multiply_upper, tm_rows(p->x.local, top, end), inverse,
                  tm_rows(p->h.v, top, end));
}

/* A2 = V2, and tau from the lengths of V's columns. */
static void store(tm_context *context, const panel *p, tm_view tau) {
    tm_view squares = tm_cols(p->gram, 0, 1);
    if (p->x.local.rows == 0)
        tm_zero(context, TM_AHEAD, squares);
    else
        TM_KERNEL(context, TM_AHEAD, qr, store_vectors, p->x.local, p->h.v,
                  p->is_root ? p->width : 0, squares);
    tm_sum(context, p->h.scope, squares);
    if (p->is_root)
        TM_KERNEL(context, TM_AHEAD, qr, each_entry,
                  (tm_qr_entries){TM_QR_TAU, {squares, third(p->stack, 1)}, .tau = tau});
}

void tm_qr_panel_factor(tm_context *context, const tm_qr_panel *plan, tm_matrix a, tm_reflectors h,
                        tm_view tau, int64_t beside) {
    /* The w x w work is a chain of short steps, as long as the update of so many entries. */
    const double own = 8e6;
    double share = own / (own + (double)beside);
    int64_t w = a.cols.size;
    panel p = {plan, a, h, share, w, tm_owner(a.rows, 0), tm_owns(a.rows, 0)};
    p.gram = square(&p, plan->gram);
    p.stack = tm_by_columns(plan->stack, a.local.type, 3 * w, w);
    p.packed_stack = tm_packed(plan->packed_stack, a.local.type, 3 * w, w);
    int span = tm_trace_begin(context, TM_AHEAD, "qr_panel");
    if (orthogonalize(context, &p)) {
        if (p.is_root)
            rebuild_top(context, &p);
        rebuild_rest(context, &p);
        store(context, &p, tau);
    } else { /* H = I */
        tm_fill(context, TM_AHEAD, h.v, TM_ALL, 0, p.is_root);
        tm_zero(context, TM_AHEAD, h.t_adjoint);
    }
    tm_trace_end(context, span);
}
