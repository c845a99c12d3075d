#include "validate/eig.h"

#include "validate/eig_lapacke.h"
#include "validate/memory.h"

#include <math.h>
#include <stdlib.h>

static char uplo_of(tm_host_matrix a) {
    return a.part == TM_LOWER ? 'L' : 'U';
}

int64_t tm_eig_reference(tm_host_matrix a, const tm_host_matrix *b, void *w, tm_host_matrix z) {
    tm_eig_space space = tm_eig_space_for(a.type, a.rows.size, z.cols.size > 0);
    tm_eig_space_attach(a.type, &space, tm_allocate(tm_eig_space_bytes(a.type, space), 1));
    int info =
        tm_lapacke_eig(a.type, uplo_of(a), (int)a.rows.size, (int)z.cols.size, a.data, (int)a.ld,
                       b ? b->data : NULL, (int)a.ld, w, z.data, (int)z.ld, space);
    free(space.work);
    return info;
}

/* In double precision, and in the other triangle. A reduction from there has other rounding errors
 * than the reference solve, which would else be compared with itself. */
static tm_host_matrix mirrored(tm_host_matrix a) {
    int64_t n = a.rows.size;
    tm_host_matrix copy = tm_host_whole(tm_is_complex(a.type) ? TILEMARK_Z : TILEMARK_D, n, n);
    copy.part = tm_mirror(a.part);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++) {
            double complex entry =
                tm_in_part(a.part, i, j) ? tm_entry(a.type, tm_host_at(a, i, j)) : 0;
            tm_narrow(copy.type, &entry, 1, tm_host_at(copy, j, i));
        }
    return copy;
}

/* Overwrites A with the standard problem's matrix. */
static bool reduce_to_standard(tm_host_matrix a, tm_host_matrix b) {
    int n = (int)a.rows.size;
    b = mirrored(b);
    bool reduced = TM_LAPACKE(a.type, potrf, uplo_of(b), n, b.data, (int)b.ld) == 0 &&
                   TM_LAPACKE_PAIR(a.type, sygst, hegst, 1, uplo_of(a), n, a.data, (int)a.ld,
                                   b.data, (int)b.ld) == 0;
    free(b.data);
    return reduced;
}

/* Any positive tolerance makes syevx bisect. The QR iteration would be ten times less accurate. */
static bool bisect(tm_host_matrix a, double *w) {
    int n = (int)a.rows.size;
    int ld = (int)a.ld;
    int found = 0;
    char uplo = uplo_of(a);
    double largest = tm_is_complex(a.type)
                         ? LAPACKE_zlanhe(LAPACK_COL_MAJOR, 'M', uplo, n, a.data, ld)
                         : LAPACKE_dlansy(LAPACK_COL_MAJOR, 'M', uplo, n, a.data, ld);
    double tolerance = fmax(largest * 0x1p-55, 0x1p-1074);
    int info = tm_is_complex(a.type)
                   ? LAPACKE_zheevx(LAPACK_COL_MAJOR, 'N', 'A', uplo, n, a.data, ld, 0, 0, 0, 0,
                                    tolerance, &found, w, NULL, 1, NULL)
                   : LAPACKE_dsyevx(LAPACK_COL_MAJOR, 'N', 'A', uplo, n, a.data, ld, 0, 0, 0, 0,
                                    tolerance, &found, w, NULL, 1, NULL);
    return info == 0 && found == n;
}

double *tm_accurate_eigenvalues(tm_host_matrix a, const tm_host_matrix *b) {
    double *w = tm_allocate(a.rows.size, sizeof *w);
    a = mirrored(a);
    if ((b && !reduce_to_standard(a, *b)) || !bisect(a, w))
        for (int64_t k = 0; k < a.rows.size; k++)
            w[k] = NAN;
    free(a.data);
    return w;
}

double tm_condition(tm_host_matrix b) {
    int64_t n = b.rows.size;
    double *w = tm_accurate_eigenvalues(b, NULL);
    /* Rounding hides an eigenvalue below this. */
    double condition = n == 0 ? 1 : w[n - 1] / fmax(w[0], w[n - 1] * 0x1p-53);
    free(w);
    return condition;
}
