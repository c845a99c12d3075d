/* Neither cuBLAS nor NVIDIA's solvers look for a zero on R's diagonal, as LAPACK's trtrs does. */
#ifndef TM_CUSOLVER_DIAGONAL_H
#define TM_CUSOLVER_DIAGONAL_H

#include "bench/engines/cusolver/terms.h"
#include "bench/engines/cyclic.h"

/* Sets `info` to the place of this rank's first zero, counted from 1, if it has one. */
static inline tm_outcome tm_find_zero_on_gpu(tm_job *job, int64_t *info) {
    enum { MOST_AT_ONCE = 1024 };
    double piece[MOST_AT_ONCE][2];
    const tm_argument *a = &job->array[TM_A];
    const tm_case *c = job->c;
    tm_cyclic array = tm_cyclic_of(job);
    int64_t size = tm_type_size(c->element);
    int64_t pitch = (a->ld + 1) * size;
    bool too_far = pitch > INT32_MAX; /* for cudaMemcpy2D */
    tm_outcome outcome = TM_DONE;
    for (int64_t k = 0, count = 0; k < a->cols && outcome == TM_DONE && *info == 0; k += count) {
        count =
            tm_min(tm_min(tm_run_length(array.rows, c->ia - 1 + k), a->cols - k),
                   tm_min(tm_run_length(array.cols, c->ja - 1 + k), too_far ? 1 : MOST_AT_ONCE));
        tm_place place = tm_place_on_diagonal(job, k);
        if (!place.mine)
            continue;
        const char *first = (const char *)a->matrix.data + (place.row + place.col * a->ld) * size;
        outcome =
            TM_CUDA_CALL(job, cudaMemcpy2D(piece, sizeof *piece, first, too_far ? size : pitch,
                                           size, count, cudaMemcpyDefault));
        for (int64_t i = 0; i < count && outcome == TM_DONE && *info == 0; i++) {
            float single = 0;
            memcpy(&single, piece[i], sizeof single);
            if (tm_is_single(c->element) ? single == 0 : piece[i][0] == 0)
                *info = k + i + 1;
        }
    }
    return outcome;
}

#endif
