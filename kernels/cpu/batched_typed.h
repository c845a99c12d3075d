/* A group of systems, one in each lane. L is packed by rows, and `scale` holds the reciprocals of
 * its diagonal. */
#if !IS_COMPLEX
#define LANES ((int)(VECTOR_BYTES / sizeof(T)))
#define VECTOR TYPED(vector)

typedef T VECTOR __attribute__((vector_size(VECTOR_BYTES)));

/* Finishes the tile of L at (i, j), once all that lies above it and to its left is finished. */
INLINED void TYPED(finish_tile)(VECTOR *l, const VECTOR *scale, int i, int j, int rows, int cols) {
    VECTOR *row[TILE_ROWS];
    const VECTOR *above[TILE_COLS];
    VECTOR sum[TILE_ROWS][TILE_COLS];
    UNROLLED for (int c = 0; c < cols; c++) {
        above[c] = l + tm_triangle(j + c);
        UNROLLED for (int r = 0; r < rows; r++) {
            row[r] = l + tm_triangle(i + r);
            sum[r][c] = row[r][j + c];
        }
    }
    for (int k = 0; k < j; k++) {
        UNROLLED for (int r = 0; r < rows; r++) {
            UNROLLED for (int c = 0; c < cols; c++) {
                sum[r][c] -= row[r][k] * above[c][k];
            }
        }
    }
    UNROLLED for (int c = 0; c < cols; c++) {
        UNROLLED for (int r = 0; r < rows; r++) {
            UNROLLED for (int k = 0; k < c; k++) {
                sum[r][c] -= sum[r][k] * above[c][j + k];
            }
            row[r][j + c] = sum[r][c] *= scale[j + c];
        }
    }
}

INLINED void TYPED(finish_pivot)(VECTOR *row, const VECTOR *pivot, VECTOR *scale, int j,
                                 int *info) {
    T root[LANES];
    memcpy(root, pivot, sizeof root);
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
        bool sound = (root[lane] > 0) & (root[lane] < (T)INFINITY);
        info[lane] = (sound | (info[lane] != 0)) ? info[lane] : j + 1;
    }
    /* Beside the narrower infos, doubles would get their roots in two halves. */
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
        root[lane] = _Generic(root[lane], float : sqrtf, default : sqrt)(root[lane]);
    memcpy(&row[j], root, sizeof root);
    scale[j] = 1 / row[j];
}

/* Finishes a tile on the diagonal. Its sums grow side by side, so none waits for another. */
INLINED void TYPED(finish_diagonal)(VECTOR *l, VECTOR *scale, int j, int side, int *info) {
    VECTOR *row[TILE_COLS];
    VECTOR sum[TILE_COLS][TILE_COLS];
    UNROLLED for (int r = 0; r < side; r++) {
        row[r] = l + tm_triangle(j + r);
        UNROLLED for (int c = 0; c <= r; c++) {
            sum[r][c] = row[r][j + c];
        }
    }
    for (int k = 0; k < j; k++) {
        UNROLLED for (int r = 0; r < side; r++) {
            UNROLLED for (int c = 0; c <= r; c++) {
                sum[r][c] -= row[r][k] * row[c][k];
            }
        }
    }
    UNROLLED for (int c = 0; c < side; c++) {
        TYPED(finish_pivot)(row[c], &sum[c][c], scale, j + c, info);
        UNROLLED for (int r = c + 1; r < side; r++) {
            row[r][j + c] = sum[r][c] *= scale[j + c];
            UNROLLED for (int k = c + 1; k <= r; k++) {
                sum[r][k] -= sum[r][c] * sum[k][c];
            }
        }
    }
}

/* Asks for column j of the next group, which then arrives while this one is factored. */
INLINED void TYPED(prefetch)(const tilemark_batch *batch, int64_t next, int j) {
    int64_t first = batch->uplo == 'L' ? j : 0;
    int64_t last = batch->uplo == 'L' ? batch->n - 1 : j;
    if (next + LANES > batch->count)
        return;
    const T *column = (const T *)batch->a + next * batch->stride_a + j * batch->lda;
    for (int64_t i = last; i >= first; i -= CACHE_LINE / (int)sizeof(T)) {
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            __builtin_prefetch(column + lane * batch->stride_a + i, 1, 2);
        }
    }
}

INLINED void TYPED(factor)(const tilemark_batch *batch, int64_t first, VECTOR *l, VECTOR *scale,
                           int *info) {
    int n = (int)batch->n;
    int j = 0;
    for (; j + TILE_COLS <= n; j += TILE_COLS) {
        int i = j;
        TYPED(finish_diagonal)(l, scale, j, TILE_COLS, info);
        for (; i < j + TILE_COLS; i++)
            TYPED(prefetch)(batch, first + LANES, i);
        for (; i + TILE_ROWS <= n; i += TILE_ROWS)
            TYPED(finish_tile)(l, scale, i, j, TILE_ROWS, TILE_COLS);
        for (; i < n; i++)
            TYPED(finish_tile)(l, scale, i, j, 1, TILE_COLS);
    }
    for (; j < n; j++) {
        TYPED(finish_diagonal)(l, scale, j, 1, info);
        TYPED(prefetch)(batch, first + LANES, j);
        for (int i = j + 1; i < n; i++)
            TYPED(finish_tile)(l, scale, i, j, 1, 1);
    }
}

INLINED void TYPED(substitute)(int n, const VECTOR *l, const VECTOR *scale, VECTOR *x) {
    for (int i = 0; i < n; i++) {
        VECTOR sum = x[i];
        for (int k = 0; k < i; k++)
            sum -= l[tm_triangle(i) + k] * x[k];
        x[i] = sum * scale[i];
    }
    for (int i = n - 1; i >= 0; i--) {
        VECTOR known = x[i] *= scale[i];
        for (int k = 0; k < i; k++)
            x[k] -= l[tm_triangle(i) + k] * known;
    }
}

/* Moves the entry at `offset` of each lane's array. With infos, it goes back to those that are 0.
 */
INLINED void TYPED(move_entry)(VECTOR *ours, T *const *theirs, int64_t offset, const int *info) {
    VECTOR entry = info ? *ours : (VECTOR){0};
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        if (!info)
            entry[lane] = theirs[lane][offset];
        else if (info[lane] == 0)
            theirs[lane][offset] = entry[lane];
    }
    if (!info)
        *ours = entry;
}

INLINED void TYPED(move_triangle)(const tilemark_batch *batch, VECTOR *l, T *const *a,
                                  const int *info) {
    int n = (int)batch->n;
    int64_t ld = batch->lda;
    bool lower = batch->uplo == 'L';
    for (int j = 0; j < n; j++) {
        VECTOR *ours = l + tm_triangle(j) + (lower ? j : 0);
        for (int i = lower ? j : 0; i < (lower ? n : j + 1); i++, ours += lower ? i : 1)
            TYPED(move_entry)(ours, a, i + j * ld, info);
    }
}

/* Lanes past the end of the batch repeat its last system. */
FOR_EACH_CPU static void TYPED(solve_group)(const tilemark_batch *batch, int64_t first) {
    int n = (int)batch->n;
    int systems = (int)tm_min(LANES, batch->count - first);
    int info[LANES] = {0};
    if (n > 0) {
        VECTOR l[tm_triangle(n)], scale[n], x[n];
        T *a[LANES], *b[LANES];
        for (int lane = 0; lane < LANES; lane++) {
            int64_t system = first + tm_min(lane, systems - 1);
            a[lane] = (T *)batch->a + system * batch->stride_a;
            b[lane] = batch->nrhs > 0 ? (T *)batch->b + system * batch->stride_b : NULL;
        }
        TYPED(move_triangle)(batch, l, a, NULL);
        TYPED(factor)(batch, first, l, scale, info);
        static const int all_sound[LANES]; /* a constant takes the tests out of the loop */
        if (memcmp(info, all_sound, sizeof info) == 0)
            TYPED(move_triangle)(batch, l, a, all_sound);
        else
            TYPED(move_triangle)(batch, l, a, info);
        for (int64_t j = 0; j < batch->nrhs; j++) {
            for (int i = 0; i < n; i++)
                TYPED(move_entry)(&x[i], b, i + j * batch->ldb, NULL);
            TYPED(substitute)(n, l, scale, x);
            for (int i = 0; i < n; i++)
                TYPED(move_entry)(&x[i], b, i + j * batch->ldb, info);
        }
    }
    memcpy(batch->info + first, info, systems * sizeof *info);
}

#undef LANES
#undef VECTOR
#endif
