#include "kernels/dense/qr_reflectors.h"

#include "kernels/core/ops.h"
#include "kernels/dense/qr_kernels.h"
#include "kernels/dist/collectives.h"

/* A second V would be a large part of a matrix of few blocks, which also has little to gain by
 * looking ahead. */
enum { BLOCKS_WORTH_TWO_SLOTS = 8, NARROWEST_SLAB = 16384 };
enum { STRIP = 256, WORTH_STRIPS = 8192 };
/* From this width on, cuBLAS updates C a few percent faster with a W that is stored by rows. */
enum { BETTER_BY_ROWS = 1024 };

tm_reflector_store tm_reflector_store_plan(tm_context *context, tm_matrix c, int64_t count,
                                           int64_t widest) {
    tilemark_type type = c.local.type;
    tm_reflector_store store = {.type = type, .slab = tm_max(c.rows.size, NARROWEST_SLAB)};
    store.slots = count >= BLOCKS_WORTH_TWO_SLOTS * widest ? TM_PANEL_SLOTS : 1;
    for (int slot = 0; slot < store.slots; slot++) {
        store.v[slot] = tm_take_thin(context, type, c.local.rows, widest);
        store.t[slot] = tm_take_packed(context, type, widest, widest);
    }
    for (int k = 0; k < TM_COUNT(store.products); k++)
        store.products[k] = tm_take_packed(
            context, type, tm_packed_ld(type, tm_min(store.slab, c.local.cols)), widest);
    return store;
}

tm_reflectors tm_reflectors_at(tm_context *context, const tm_reflector_store *store, int64_t step,
                               tm_axis rows, int64_t width) {
    if (store->slots == 1)
        tm_after(context, TM_AHEAD, TM_BULK);
    int64_t slot = step % store->slots;
    return (tm_reflectors){tm_thin(store->v[slot], store->type, tm_local_size(rows), width),
                           tm_by_columns(store->t[slot], store->type, width, width), rows.scope};
}

void tm_gram(tm_context *context, tm_scope scope, tm_view a, tm_view gram) {
    if (a.rows == 0)
        tm_zero(context, TM_AHEAD, gram);
    else
        TM_KERNEL(context, TM_AHEAD, qr, gram, a, a, gram);
    tm_sum(context, scope, gram);
}

/* W = T V'C, or T' V'C. Where W is wide, it pays to leave out most of T's zeros. */
static tm_view weights(tm_context *context, const tm_reflector_store *store, tm_reflectors h,
                       bool adjoint, tm_view c) {
    int64_t width = h.v.cols;
    tm_view product = tm_by_columns(store->products[0], store->type, width, c.cols);
    tm_view w = tm_by_columns(store->products[1], store->type, width, c.cols);
    if (width >= BETTER_BY_ROWS)
        w = tm_packed(store->products[1], store->type, width, c.cols);
    tm_gemm(context, TM_AHEAD, 1, tm_adjoint(h.v), c, 0, product);
    tm_sum(context, h.scope, product);
    tm_view t = adjoint ? h.t_adjoint : tm_adjoint(h.t_adjoint);
    int64_t strip = c.cols < WORTH_STRIPS ? width : STRIP;
    for (int64_t i = 0; i < width; i += strip) {
        tm_range rows = tm_span(i, tm_min(i + strip, width));
        tm_range terms = adjoint ? tm_span(0, rows.end) : tm_span(i, width);
        tm_gemm(context, TM_AHEAD, 1, tm_block(t, rows, terms),
                tm_rows(product, terms.first, terms.end), 0, tm_rows(w, rows.first, rows.end));
    }
    return w;
}

/* The slabs go from right to left, so that the urgent columns come with the last one. */
void tm_apply_reflectors(tm_context *context, const tm_reflector_store *store, tm_reflectors h,
                         bool adjoint, tm_view c, int64_t urgent) {
    tm_after(context, TM_AHEAD, TM_BULK);
    for (int64_t slab = tm_ceil_div(c.cols, store->slab) - 1; slab >= 0; slab--) {
        tm_view part = tm_cols(c, slab * store->slab, tm_min((slab + 1) * store->slab, c.cols));
        tm_view w = weights(context, store, h, adjoint, part);
        int64_t now = slab > 0 || store->slots == 1 ? part.cols : tm_min(urgent, part.cols);
        tm_after(context, TM_BULK, TM_AHEAD);
        /* C -= V W */
        tm_gemm(context, TM_AHEAD, -1, h.v, tm_cols(w, 0, now), 1, tm_cols(part, 0, now));
        tm_gemm(context, TM_BULK, -1, h.v, tm_cols(w, now, w.cols), 1, tm_cols(part, now, w.cols));
    }
}
