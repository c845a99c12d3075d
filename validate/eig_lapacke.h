/* LAPACKE's divide and conquer, for the reference and for the lapack engine. */
#ifndef TM_VALIDATE_EIG_LAPACKE_H
#define TM_VALIDATE_EIG_LAPACKE_H

#include "validate/lapacke.h"

/* Calls a routine whose last arguments are its workspaces, of which the complex forms have one
 * more. */
#define TM_LAPACKE_EIG(type, real, cplx, space, ...)                                               \
    (tm_is_complex(type) ? (tm_is_single(type) ? TM_WITH_REALS(c##cplx, space, __VA_ARGS__)        \
                                               : TM_WITH_REALS(z##cplx, space, __VA_ARGS__))       \
                         : (tm_is_single(type) ? TM_WITHOUT_REALS(s##real, space, __VA_ARGS__)     \
                                               : TM_WITHOUT_REALS(d##real, space, __VA_ARGS__)))
#define TM_WITH_REALS(name, s, ...)                                                                \
    LAPACKE_##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__, (s).work, (int)(s).entries, (s).rwork,    \
                          (int)(s).reals, (s).iwork, (int)(s).integers)
#define TM_WITHOUT_REALS(name, s, ...)                                                             \
    LAPACKE_##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__, (s).work, (int)(s).entries, (s).iwork,    \
                          (int)(s).integers)

typedef struct {
    int64_t entries, reals, integers;
    void *work, *rwork;
    int *iwork;
} tm_eig_space;

/* The documented sizes for syevd, sygvd and syevr, and room for the widest blocks. A query's answer
 * leaves that out, and in single precision it is rounded. */
static inline tm_eig_space tm_eig_space_for(tilemark_type type, int64_t n, bool all_vectors) {
    enum { WIDEST_BLOCK = 64 };
    int64_t square = all_vectors ? n * n : 0;
    int64_t blocks = (WIDEST_BLOCK + 26) * (n + WIDEST_BLOCK);
    bool is_complex = tm_is_complex(type);
    return (tm_eig_space){.entries = (is_complex ? 1 : 2) * square + blocks,
                          .reals = is_complex ? 2 * square + 24 * n + 1 : 0,
                          .integers = 10 * n + 3};
}

static inline int64_t tm_eig_space_bytes(tilemark_type type, tm_eig_space space) {
    return (space.entries + tm_ceil_div(space.reals, 2)) * tm_type_size(type) +
           space.integers * (int64_t)sizeof(int);
}

static inline void tm_eig_space_attach(tilemark_type type, tm_eig_space *space, char *memory) {
    space->work = memory;
    space->rwork = memory + space->entries * tm_type_size(type);
    space->iwork = (int *)(memory + tm_eig_space_bytes(type, *space)) - space->integers;
}

/* syevd or, with a B, sygvd. The first nev vectors are then copied from A to Z. */
static inline int tm_lapacke_eig(tilemark_type type, char uplo, int n, int nev, void *a, int lda,
                                 void *b, int ldb, void *w, void *z, int ldz, tm_eig_space space) {
    char job = nev > 0 ? 'V' : 'N';
    int info = b ? TM_LAPACKE_EIG(type, sygvd, hegvd, space, 1, job, uplo, n, a, lda, b, ldb, w)
                 : TM_LAPACKE_EIG(type, syevd, heevd, space, job, uplo, n, a, lda, w);
    if (info == 0 && nev > 0)
        TM_LAPACKE(type, lacpy, 'A', n, nev, a, lda, z, ldz);
    return info;
}

#endif
