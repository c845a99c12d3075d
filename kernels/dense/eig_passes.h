/* Runs one of eig_columns.h's passes, on a matrix of which this rank may have nothing. */
#ifndef TM_EIG_PASSES_H
#define TM_EIG_PASSES_H

#include "kernels/core/ops.h"
#include "kernels/dense/eig_kernels.h"

static inline void tm_each_column(tm_context *context, tm_queue queue, tm_eig_columns job) {
    if (!tm_is_empty(job.a.local))
        TM_KERNEL(context, queue, eig, each_column, job);
}

#endif
