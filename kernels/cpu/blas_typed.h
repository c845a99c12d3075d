/* The typed half of blas.c. */

/* A BLAS's GEMM copies A first, which for one column takes longer than the product. */
static void TYPED(gemm)(double alpha, tm_view a, tm_view b, double beta, tm_view c) {
    if (c.cols == 1 && !b.adjoint && a.cols > 0) {
        BLAS(gemv)
        (CblasColMajor, operation(a.adjoint), (int)tm_stored(a).rows, (int)tm_stored(a).cols,
         SCALAR(alpha), a.data, (int)a.ld, b.data, 1, SCALAR(beta), c.data, 1);
        return;
    }
    BLAS(gemm)
    (CblasColMajor, operation(a.adjoint), operation(b.adjoint), (int)c.rows, (int)c.cols,
     (int)a.cols, SCALAR(alpha), a.data, (int)a.ld, b.data, (int)b.ld, SCALAR(beta), c.data,
     (int)c.ld);
}

/* BLAS knows only stored arrays: where B is an adjoint view, this is B' = B' inverse(T'). */
static void TYPED(trsm)(tm_view t, tm_part part, bool unit, tm_view view) {
    tm_view b = tm_stored(view);
    enum CBLAS_UPLO uplo = (part == TM_LOWER) != t.adjoint ? CblasLower : CblasUpper;
    enum CBLAS_TRANSPOSE form = operation(t.adjoint != view.adjoint);
    enum CBLAS_DIAG diagonal = unit ? CblasUnit : CblasNonUnit;
    if (!view.adjoint && b.cols == 1) {
        BLAS(trsv)(CblasColMajor, uplo, form, diagonal, (int)b.rows, t.data, (int)t.ld, b.data, 1);
    } else {
        BLAS(trsm)
        (CblasColMajor, view.adjoint ? CblasRight : CblasLeft, uplo, form, diagonal, (int)b.rows,
         (int)b.cols, SCALAR(1), t.data, (int)t.ld, b.data, (int)b.ld);
    }
}
