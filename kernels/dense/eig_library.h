/* A small eigenproblem on one rank goes to the device's library. */
#ifndef TM_EIG_LIBRARY_H
#define TM_EIG_LIBRARY_H

#include "kernels/core/context.h"

typedef struct {
    void *w, *w_on_host, *scratch;
    int64_t scratch_bytes;
    int32_t *order, *order_on_host;
} tm_eig_library;

bool tm_eig_library_is_faster(const tm_context *context, tilemark_type type, int64_t n);

/* `plan` is zeroed at first, and kept from the measuring of a call to its run. */
void tm_eig_library_plan(tm_context *context, tm_eig_library *plan, tm_view c, int64_t nev);

/* Overwrites C's first nev columns with the vectors of its lower triangle. Returns all the
 * eigenvalues, ascending, in host memory. */
tm_view tm_eig_library_run(tm_context *context, const tm_eig_library *plan, tm_view c, int64_t nev);

#endif
