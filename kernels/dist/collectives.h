/* Collectives on device data, ordered on TM_AHEAD. Every rank of the group makes the same calls in
 * the same order. A view travels whole, with the padding between its stored columns, so it must be
 * workspace of the same shape and leading dimension on each rank. */
#ifndef TM_COLLECTIVES_H
#define TM_COLLECTIVES_H

#include "kernels/core/context.h"

void tm_broadcast(tm_context *context, tm_scope scope, int root, tm_view data);

/* Every rank receives the sum, in place. */
void tm_sum(tm_context *context, tm_scope scope, tm_view data);

/* Sends to one rank of the group while receiving from another. Either view may be empty. */
void tm_exchange(tm_context *context, tm_scope scope, int to, tm_view send, int from,
                 tm_view receive);

static inline void tm_send(tm_context *context, tm_scope scope, int to, tm_view data) {
    tm_exchange(context, scope, to, data, to, tm_cols(data, 0, 0));
}

static inline void tm_receive(tm_context *context, tm_scope scope, int from, tm_view data) {
    tm_exchange(context, scope, from, tm_cols(data, 0, 0), from, data);
}

/* On host data, at once. Up to 2^30 bytes, which two vectors of the largest square matrix fit. */
void tm_host_broadcast(tm_context *context, tm_scope scope, int root, void *data, int64_t bytes);
void tm_host_minimum(tm_context *context, int64_t *values, int count);
/* Waits for TM_AHEAD. Returns the least nonzero info of any rank, or 0, and clears the context's.
 */
int64_t tm_take_info(tm_context *context);

/* Records an MPI error as the context's failure. */
#define TM_MPI(context, call) tm_mpi_succeeded(context, call, #call)
bool tm_mpi_succeeded(tm_context *context, int code, const char *call);

#endif
