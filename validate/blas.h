/* The judge's matrix product, and the threads under it. */
#ifndef TM_VALIDATE_BLAS_H
#define TM_VALIDATE_BLAS_H

#include <stdbool.h>
#include <stdint.h>

/* C = alpha op(A) B + beta C, in double precision. C is m x n, and op(A) is A or A'. */
void tm_multiply_wide(bool is_complex, bool adjoint, int64_t m, int64_t n, int64_t k, double alpha,
                      const void *a, int64_t lda, const void *b, int64_t ldb, double beta, void *c,
                      int64_t ldc);

/* Bracket parallel loops that call BLAS: OpenBLAS's pthreads build would start threads of its own
 * under each of ours. The second takes what the first returns. */
int tm_stop_blas_threads(void);
void tm_resume_blas_threads(int threads);

#endif
