/* The typed half of lu.c. */

/* Unlike OpenBLAS's own getrf, this divides by a pivot whose reciprocal would overflow. */
static int64_t TYPED(getrf)(tm_view a, lapack_int *ipiv) {
    return LAPACK(getrf2)(LAPACK_COL_MAJOR, (lapack_int)a.rows, (lapack_int)a.cols, a.data,
                          (lapack_int)a.ld, ipiv);
}

static void TYPED(move_in_column)(tm_view a, int64_t j, tm_moves group) {
    T *column = (T *)a.data + j * a.ld;
    const T *next = j + 1 < a.cols ? column + a.ld : column;
    T arriving[TM_SWAP_GROUP];
    int64_t first = group.steps.first;
    for (int64_t k = first; k < group.steps.end; k++) {
        __builtin_prefetch(&next[group.source[k]], 1);
        arriving[k - first] = column[group.source[k]];
    }
    for (int64_t k = first; k < group.steps.end; k++) {
        if (group.target[k] >= group.steps.end)
            column[group.target[k]] = column[k];
        column[k] = arriving[k - first];
    }
}

static void TYPED(conjugate_column)(tm_view a, int64_t j) {
    T *column = (T *)a.data + j * a.ld;
    for (int64_t i = 0; i < a.rows; i++)
        column[i] = CONJ(column[i]);
}
