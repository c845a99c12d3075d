/* The typed half of chase_reflect.c. */
#define STAIRCASE TYPED(staircase)
#define PARTS (1 + IS_COMPLEX)
#define SWEEPS (STAIRS / PARTS)
#define HEIGHT (WIDTH + SWEEPS - 1)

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

#define BYTES 32
#define TARGET FOR_EACH_CPU
#include "kernels/cpu/chase_strip_typed.h"

#define BYTES 64
#define TARGET FOR_WIDE_VECTORS
#include "kernels/cpu/chase_strip_typed.h"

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
    bool wide = HAS_WIDE_VECTORS && z.cols * sizeof(REAL) > (size_t)ACROSS * VECTOR_BYTES;
    (wide ? TYPED(apply_to_strips_64) : TYPED(apply_to_strips_32))(p, z);
}

#undef STAIRCASE
#undef PARTS
#undef SWEEPS
#undef HEIGHT
