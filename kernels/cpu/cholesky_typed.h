/* The typed half of cholesky.c. */

static int64_t TYPED(potrf)(tm_view a) {
    return LAPACK(potrf)(LAPACK_COL_MAJOR, a.adjoint ? 'U' : 'L', (lapack_int)a.rows, a.data,
                         (lapack_int)a.ld);
}

#if IS_COMPLEX
#define RANK_K BLAS(herk)
#else
#define RANK_K BLAS(syrk)
#endif

/* C -= L L' on and below the diagonal, for a packed L. */
static void TYPED(subtract_square)(tm_view c, tm_view l) {
    RANK_K(CblasColMajor, c.adjoint ? CblasUpper : CblasLower,
           IS_COMPLEX ? CblasConjTrans : CblasTrans, (int)c.rows, (int)l.cols, -1, l.data,
           (int)l.ld, 1, c.data, (int)c.ld);
}

#undef RANK_K
