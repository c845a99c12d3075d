#include "bench/harness/benchmark.h"

#include <float.h>
#include <math.h>

tm_array_spec tm_spec_of_a(const tm_case *c, bool hermitian) {
    return (tm_array_spec){
        .input_name = "A",
        .output_name = "F",
        .type = c->element,
        .rows = c->m,
        .cols = c->n,
        .mb = c->mb,
        .nb = c->nb,
        .i = c->ia,
        .j = c->ja,
        .part = c->part,
        .recipe = {c->matrix, c->m, c->n, c->element, hermitian, fmax(c->cond, 1),
                   (uint64_t)c->seed},
        .file = c->file_matrix,
    };
}

tm_array_spec tm_spec_of_b(const tm_case *c, int64_t rows) {
    return (tm_array_spec){
        .input_name = "B",
        .output_name = "X",
        .type = c->element,
        .rows = rows,
        .cols = c->nrhs,
        .mb = c->mb_b,
        .nb = c->nb_b,
        .i = c->ib,
        .j = c->jb,
        /* The other half of the seeds, so that B is unrelated to any A. */
        .recipe = {"random", rows, c->nrhs, c->element, false, 1, ~(uint64_t)c->seed},
        .file = c->rhs_matrix,
    };
}

bool tm_type_holds(const tm_case *c, const tm_sparse *a, const char *path, tm_message *why) {
    if (!a)
        return true;
    if (a->is_complex && !tm_is_complex(c->element))
        return tm_refuse(why, "--type %s is real, and %s is complex", c->type, path);
    int64_t numbers =
        tm_is_single(c->element) ? a->col_start[a->cols] * (a->is_complex ? 2 : 1) : 0;
    for (int64_t k = 0; k < numbers; k++)
        if (fabs(a->values[k]) > FLT_MAX)
            return tm_refuse(why, "--type %s cannot hold the entry %g of %s", c->type, a->values[k],
                             path);
    return true;
}
