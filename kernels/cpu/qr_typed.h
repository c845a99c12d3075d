/* The typed half of qr.c. */

static void TYPED(trmm)(tm_view x, tm_view u) {
    BLAS(trmm)
    (CblasColMajor, CblasRight, CblasUpper, CblasNoTrans, CblasNonUnit, (int)x.rows, (int)x.cols,
     SCALAR(1), u.data, (int)u.ld, x.data, (int)x.ld);
}

/* Kahan's sum, of short plain ones. */
static double TYPED(sum_of_squares)(tm_view column) {
    enum { SHORT_SUM = 16 };
    const REAL *numbers = column.data;
    int64_t count = column.rows * (1 + IS_COMPLEX);
    double sum = 0;
    double lost = 0;
    for (int64_t first = 0; first < count; first += SHORT_SUM) {
        double term = 0;
        int64_t end = tm_min(first + SHORT_SUM, count);
#pragma omp simd reduction(+ : term)
        for (int64_t k = first; k < end; k++)
            term += (double)numbers[k] * numbers[k];
        term += lost;
        double next = sum + term;
        lost = term - (next - sum);
        sum = next;
    }
    return sum;
}

/* Once the type is a constant, reading an entry is one load. */
__attribute__((flatten)) static void TYPED(each_entry)(tm_qr_entries job) {
    job.in[0].type = job.in[1].type = job.out[0].type = job.out[1].type = job.tau.type = TAG;
    for (int64_t j = 0; j < job.in[0].cols; j++)
        for (int64_t i = 0; i < job.in[0].rows; i++)
            tm_qr_entry(&job, i, j);
}

__attribute__((flatten)) static void TYPED(measure)(tm_view gram, tm_view inverse,
                                                    tm_qr_column *columns) {
    gram.type = inverse.type = TAG;
    for (int64_t j = 0; j < gram.cols; j++)
        columns[j] = tm_qr_measure(gram, inverse, j, 0, 1);
}

static void TYPED(eliminate)(tm_view column) {
    T *entries = column.data;
    entries[0] -= (REAL)tm_qr_sign(tm_cpu_real(column, 0, 0));
    T inverse = 1 / entries[0];
    for (int64_t i = 1; i < column.rows; i++)
        entries[i] *= inverse;
}

static void TYPED(geqrf)(tm_view a, void *tau, tm_view scratch) {
    LAPACK(geqrf)
    (LAPACK_COL_MAJOR, (lapack_int)a.rows, (lapack_int)a.cols, a.data, (lapack_int)a.ld, tau,
     scratch.data, (lapack_int)scratch.rows);
}

#if IS_COMPLEX
#define FORM_Q LAPACK(ungqr)
#else
#define FORM_Q LAPACK(orgqr)
#endif

static void TYPED(orgqr)(tm_view a, const void *tau, tm_view scratch) {
    FORM_Q(LAPACK_COL_MAJOR, (lapack_int)a.rows, (lapack_int)a.cols, (lapack_int)a.cols, a.data,
           (lapack_int)a.ld, tau, scratch.data, (lapack_int)scratch.rows);
}

#undef FORM_Q
