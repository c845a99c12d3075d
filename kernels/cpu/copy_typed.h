/* The typed half of copy.c. `to` and `a` are stored arrays. */

/* `from` is an adjoint view. */
static void TYPED(transpose_block)(tm_view to, tm_view from, tm_part part, tm_range rows,
                                   tm_range cols) {
    for (int64_t j = cols.first; j < cols.end; j++) {
        T *restrict target = (T *)to.data + j * to.ld;
        const T *restrict source = (const T *)from.data + j;
        tm_range down = rows_in_part(rows, part, j);
#pragma GCC unroll 8
        for (int64_t i = down.first; i < down.end; i++)
            target[i] = CONJ(source[i * from.ld]);
    }
}

static void TYPED(copy_block)(const tm_selection *to, const tm_selection *from, tm_part part,
                              bool add, tm_range rows, tm_range cols) {
    bool adjoint = from->view.adjoint;
    if (adjoint && !add && !has_lists(to) && !has_lists(from)) {
        TYPED(transpose_block)(to->view, from->view, part, rows, cols);
        return;
    }
    int64_t row_step = adjoint ? from->view.ld : 1;
    int64_t col_step = adjoint ? 1 : from->view.ld;
    for (int64_t j = cols.first; j < cols.end; j++) {
        T *target = (T *)to->view.data + pick(to->cols, j) * to->view.ld;
        const T *source = (const T *)from->view.data + pick(from->cols, j) * col_step;
        tm_range down = rows_in_part(rows, part, j);
        if (!adjoint && !add && !to->rows.at && !from->rows.at) {
            memcpy(target + down.first, source + down.first, tm_length(down) * sizeof(T));
            continue;
        }
        if (!adjoint && !to->rows.at && !from->rows.at) {
#pragma omp simd
            for (int64_t i = down.first; i < down.end; i++)
                target[i] += source[i];
            continue;
        }
        for (int64_t i = down.first; i < down.end; i++) {
            T value = source[pick(from->rows, i) * row_step];
            T *place = &target[pick(to->rows, i)];
            value = adjoint ? CONJ(value) : value;
            *place = add ? *place + value : value;
        }
    }
}

static void TYPED(fill_column)(tm_view a, tm_range rows, int64_t j, double off_diagonal,
                               double diagonal) {
    T *column = (T *)a.data + j * a.ld;
#pragma omp simd
    for (int64_t i = rows.first; i < rows.end; i++)
        column[i] = (REAL)off_diagonal;
    if (j >= rows.first && j < rows.end)
        column[j] = (REAL)diagonal;
}
