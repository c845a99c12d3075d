/* Applies a piece's staircases to Z, in vectors of BYTES, with code for the CPUs of TARGET. */
#define SIZED(name) TYPED(TM_PASTE(name, _, BYTES))
#define VECTOR SIZED(vector)
#define ROW SIZED(row)
#define STRIP ((int)(ACROSS * BYTES / sizeof(REAL)))

typedef REAL VECTOR __attribute__((vector_size(BYTES)));

typedef union {
    REAL at[STRIP];
    VECTOR part[ACROSS];
} ROW;

INLINED void SIZED(apply_staircase)(const STAIRCASE *restrict staircase, ROW *restrict z) {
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
INLINED void SIZED(transpose)(ROW *strip, tm_view z, bool back) {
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
TARGET static void SIZED(apply_to_strip)(const piece *p, tm_view z) {
    ROW strip[PARTS * (PIECE_STEPS * WIDTH + TM_CHASE_GROUP)];
    int64_t filled = z.cols == STRIP ? z.rows : 0;
    memset(strip + PARTS * filled, 0,
           PARTS * (p->steps * WIDTH + TM_CHASE_GROUP - filled) * sizeof(ROW));
    SIZED(transpose)(strip, z, false);
    const STAIRCASE *staircase = p->staircases;
    for (int64_t j = 0; j < p->steps; j++)
        for (int s = TM_CHASE_GROUP - SWEEPS; s >= 0; s -= SWEEPS, staircase++)
            if (j * WIDTH + s < z.rows)
                SIZED(apply_staircase)(staircase, strip + PARTS * (j * WIDTH + s));
    SIZED(transpose)(strip, z, true);
}

static void SIZED(apply_to_strips)(const piece *p, tm_view z) {
#pragma omp for
    for (int64_t col = 0; col < z.cols; col += STRIP)
        SIZED(apply_to_strip)(p, tm_cols(z, col, tm_min(col + STRIP, z.cols)));
}

#undef SIZED
#undef VECTOR
#undef ROW
#undef STRIP
#undef BYTES
#undef TARGET
