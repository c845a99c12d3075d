#include "validate/blas.h"

#include "kernels/core/host_blas.h"

extern int openblas_get_parallel(void) __attribute__((weak));
extern int openblas_get_num_threads(void) __attribute__((weak));
extern void openblas_set_num_threads(int num_threads) __attribute__((weak));

int tm_stop_blas_threads(void) {
    if (!openblas_get_parallel || openblas_get_parallel() != 1)
        return 0;
    int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    return threads;
}

void tm_resume_blas_threads(int threads) {
    if (threads)
        openblas_set_num_threads(threads);
}

void tm_multiply_wide(bool is_complex, bool adjoint, int64_t m, int64_t n, int64_t k, double alpha,
                      const void *a, int64_t lda, const void *b, int64_t ldb, double beta, void *c,
                      int64_t ldc) {
    enum CBLAS_TRANSPOSE op = adjoint ? CblasConjTrans : CblasNoTrans;
    if (is_complex)
        cblas_zgemm(CblasColMajor, op, CblasNoTrans, (int)m, (int)n, (int)k, (double[]){alpha, 0},
                    a, (int)lda, b, (int)ldb, (double[]){beta, 0}, c, (int)ldc);
    else
        cblas_dgemm(CblasColMajor, op, CblasNoTrans, (int)m, (int)n, (int)k, alpha, a, (int)lda, b,
                    (int)ldb, beta, c, (int)ldc);
}
