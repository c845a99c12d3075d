/* The typed half of chase_reflect.c. */
#define VECTOR TYPED(vector)
#define ROW TYPED(row)
#define STAIRCASE TYPED(staircase)
#define PARTS (1 + IS_COMPLEX)
#define SWEEPS (STAIRS / PARTS)
#define HEIGHT (WIDTH + SWEEPS - 1)
#define STRIP ((int)(ACROSS * VECTOR_BYTES / sizeof(REAL)))

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES)));

typedef union {
    REAL at[STRIP];
    VECTOR part[ACROSS];
} ROW;

typedef struct {
    REAL v[PARTS * HEIGHT][STAIRS], u[PARTS * HEIGHT][STAIRS];
} STAIRCASE;

/* Those of one step, in the order of use: the last sweep's first. */
typedef STAIRCASE TYPED(stairs)[TM_CHASE_GROUP / SWEEPS];

/* Writes x as the real matrix that multiplies like it. */
INLINED void TYPED(embed)(REAL (*to)[STAIRS], int i, int j, T x) {
    to[PARTS * i][PARTS * j] = (REAL)creal(x);
    if (IS_COMPLEX) {
        to[PARTS * i + 1][PARTS * j + 1] = (REAL)creal(x);
        to[PARTS * i + 1][PARTS * j] = (REAL)cimag(x);
        to[PARTS * i][PARTS * j + 1] = (REAL)-cimag(x);
    }
}

/* Of the reflectors, only those in `made` exist. */
FOR_EACH_CPU static void TYPED(prepare)(STAIRCASE *to, const T *reflectors, tm_range made) {
    T v[SWEEPS][HEIGHT] = {0};
    T u[SWEEPS][HEIGHT] = {0};
    for (int64_t c = made.first; c < made.end; c++) {
        memcpy(&v[c][c], reflectors + c * WIDTH, WIDTH * sizeof(T));
        T tau = v[c][c];
        v[c][c] = 1;
        memcpy(u[c], v[c], sizeof u[c]);
        for (int64_t earlier = made.first; earlier < c; earlier++) {
            T overlap = 0;
            for (int i = 0; i < HEIGHT; i++)
                overlap += CONJ(v[earlier][i]) * v[c][i];
            for (int i = 0; i < HEIGHT; i++)
                u[c][i] -= u[earlier][i] * overlap;
        }
        for (int i = 0; i < HEIGHT; i++)
            u[c][i] *= tau;
    }
    for (int i = 0; i < HEIGHT; i++)
        UNROLLED for (int c = 0; c < SWEEPS; c++) {
            TYPED(embed)(to->v, i, c, v[c][i]);
            TYPED(embed)(to->u, i, c, u[c][i]);
        }
}

INLINED void TYPED(apply_staircase)(const STAIRCASE *restrict staircase, ROW *restrict z) {
    VECTOR w[STAIRS][ACROSS];
    UNROLLED for (int k = 0; k < STAIRS * ACROSS; k++) {
        w[k / ACROSS][k % ACROSS] = z[0].part[k % ACROSS] * staircase->v[0][k / ACROSS];
    }
    for (int i = 1; i < PARTS * HEIGHT; i++) {
        UNROLLED for (int k = 0; k < STAIRS * ACROSS; k++) {
            w[k / ACROSS][k % ACROSS] += z[i].part[k % ACROSS] * staircase->v[i][k / ACROSS];
        }
    }
    for (int i = 0; i < PARTS * HEIGHT; i++) {
        VECTOR row[ACROSS];
        UNROLLED for (int k = 0; k < ACROSS; k++) {
            row[k] = z[i].part[k];
        }
        UNROLLED for (int k = 0; k < STAIRS * ACROSS; k++) {
            row[k % ACROSS] -= w[k / ACROSS][k % ACROSS] * staircase->u[i][k / ACROSS];
        }
        UNROLLED for (int k = 0; k < ACROSS; k++) {
            z[i].part[k] = row[k];
        }
    }
}

/* Copies the numbers of Z's columns into the strip, or back. */
INLINED void TYPED(transpose)(ROW *strip, tm_view z, bool back) {
    for (int64_t i = 0; i < PARTS * z.rows; i++) {
        REAL *number = (REAL *)z.data + i;
        UNROLLED for (int j = 0; j < STRIP; j++, number += PARTS * z.ld) {
            if (j == z.cols)
                break;
            if (back)
                *number = strip[i].at[j];
            else
                strip[i].at[j] = *number;
        }
    }
}

/* Z has the piece's rows, and at most a strip of columns. */
FOR_EACH_CPU static void TYPED(apply_to_strip)(const piece *p, tm_view z) {
    ROW strip[PARTS * (PIECE_STEPS * WIDTH + TM_CHASE_GROUP)];
    int64_t filled = z.cols == STRIP ? z.rows : 0;
    memset(strip + PARTS * filled, 0,
           PARTS * (p->steps * WIDTH + TM_CHASE_GROUP - filled) * sizeof(ROW));
    TYPED(transpose)(strip, z, false);
    const STAIRCASE *staircase = p->staircases;
    for (int64_t j = 0; j < p->steps; j++)
        for (int s = TM_CHASE_GROUP - SWEEPS; s >= 0; s -= SWEEPS, staircase++)
            if (j * WIDTH + s < z.rows)
                TYPED(apply_staircase)(staircase, strip + PARTS * (j * WIDTH + s));
    TYPED(transpose)(strip, z, true);
}

/* Every thread calls it. */
static void TYPED(apply_piece)(const piece *p, tm_view z) {
#pragma omp for
    for (int64_t k = 0; k < p->steps * TM_CHASE_GROUP; k += SWEEPS) {
        int64_t j = k / TM_CHASE_GROUP;
        int64_t s = TM_CHASE_GROUP - SWEEPS - k % TM_CHASE_GROUP;
        tm_range made = {p->sweep + s == 0, tm_min(SWEEPS, z.rows - (p->row + j * WIDTH + s))};
        const T *reflectors = (const T *)p->slabs + j * SLAB + s * WIDTH;
        TYPED(prepare)((STAIRCASE *)p->staircases + k / SWEEPS, reflectors, made);
    }
    z = tm_rows(z, p->row, tm_min(z.rows, p->row + p->steps * WIDTH + TM_CHASE_GROUP - 1));
#pragma omp for
    for (int64_t col = 0; col < z.cols; col += STRIP)
        TYPED(apply_to_strip)(p, tm_cols(z, col, tm_min(col + STRIP, z.cols)));
}

#undef VECTOR
#undef ROW
#undef STAIRCASE
#undef PARTS
#undef SWEEPS
#undef HEIGHT
#undef STRIP
