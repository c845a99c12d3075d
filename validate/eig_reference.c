#include "validate/eig.h"

#include "validate/eig_lapacke.h"
#include "validate/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WORTH_REFLECTING = 32 };

int64_t tm_eig_reference(tm_host_matrix a, const tm_host_matrix *b, void *w, tm_host_matrix z) {
    int n = (int)a.rows.size;
    /* With a spare column, for the reason that guards.c gives. */
    tm_host_matrix copy = tm_host_whole(a.type, n, n + 1);
    memcpy(copy.data, a.data, a.ld * n * tm_type_size(a.type));
    tm_eig_space space = tm_eig_space_for(a.type, n, z.cols.size > 0);
    tm_eig_space_attach(a.type, &space, tm_allocate(tm_eig_space_bytes(a.type, space), 1));
    int info =
        tm_lapacke_eig(a.type, a.part == TM_LOWER ? 'L' : 'U', n, (int)z.cols.size, copy.data,
                       (int)a.ld, b ? b->data : NULL, (int)a.ld, w, z.data, (int)z.ld, space);
    free(space.work);
    free(copy.data);
    return info;
}

/* A lower triangle in double precision, whose reduction starts from the other end than A's own. It
 * then has other rounding errors than the reference solve, which would else be compared with
 * itself. */
static tm_host_matrix mirrored(tm_host_matrix a) {
    int64_t n = a.rows.size;
    tm_host_matrix copy = tm_host_whole(tm_is_complex(a.type) ? TILEMARK_Z : TILEMARK_D, n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j; i < n; i++) {
            double complex entry =
                tm_entry(a.type, a.part == TM_LOWER ? tm_host_at(a, n - 1 - j, n - 1 - i)
                                                    : tm_host_at(a, j, i));
            tm_narrow(copy.type, &entry, 1, tm_host_at(copy, i, j));
        }
    return copy;
}

/* A = H A H = A - v y' - y v', for a random reflector H = I - tau v v'. Where entries repeat, the
 * rounding errors of a reduction add up to about n u, and this makes them all unlike. */
static void reflect(tm_host_matrix a) {
    int n = (int)a.rows.size, ld = (int)a.ld;
    tm_vectors v = tm_test_vectors(a.type, n, false);
    tm_vectors y = tm_vectors_zero(v.is_complex, n, 1);
    v.cols = 1;
    long double tau = 2 / tm_dot(v, v);
    if (v.is_complex)
        cblas_zhemv(CblasColMajor, CblasLower, n, (double[]){1, 0}, a.data, ld, v.data, 1,
                    (double[]){0, 0}, y.data, 1);
    else
        cblas_dsymv(CblasColMajor, CblasLower, n, 1, a.data, ld, v.data, 1, 0, y.data, 1);
    long double along = tau / 2 * tm_dot(v, y);
    for (int k = 0; k < n << v.is_complex; k++)
        y.data[k] = (double)(tau * (y.data[k] - along * v.data[k]));
    if (v.is_complex)
        cblas_zher2(CblasColMajor, CblasLower, n, (double[]){-1, 0}, v.data, 1, y.data, 1, a.data,
                    ld);
    else
        cblas_dsyr2(CblasColMajor, CblasLower, n, -1, v.data, 1, y.data, 1, a.data, ld);
    tm_vectors_free(v);
    tm_vectors_free(y);
}

/* Overwrites A with the standard problem's matrix. */
static bool reduce_to_standard(tm_host_matrix a, tm_host_matrix b) {
    int n = (int)a.rows.size;
    b = mirrored(b);
    bool reduced =
        TM_LAPACKE(a.type, potrf, 'L', n, b.data, (int)b.ld) == 0 &&
        TM_LAPACKE_PAIR(a.type, sygst, hegst, 1, 'L', n, a.data, (int)a.ld, b.data, (int)b.ld) == 0;
    free(b.data);
    return reduced;
}

/* Any positive tolerance makes syevx bisect. The QR iteration would be less accurate. */
static bool bisect(tm_host_matrix a, double *w) {
    int n = (int)a.rows.size;
    int ld = (int)a.ld;
    int found = 0;
    double largest = tm_is_complex(a.type)
                         ? LAPACKE_zlanhe(LAPACK_COL_MAJOR, 'M', 'L', n, a.data, ld)
                         : LAPACKE_dlansy(LAPACK_COL_MAJOR, 'M', 'L', n, a.data, ld);
    double tolerance = fmax(largest * 0x1p-55, 0x1p-1074);
    int info = tm_is_complex(a.type)
                   ? LAPACKE_zheevx(LAPACK_COL_MAJOR, 'N', 'A', 'L', n, a.data, ld, 0, 0, 0, 0,
                                    tolerance, &found, w, NULL, 1, NULL)
                   : LAPACKE_dsyevx(LAPACK_COL_MAJOR, 'N', 'A', 'L', n, a.data, ld, 0, 0, 0, 0,
                                    tolerance, &found, w, NULL, 1, NULL);
    return info == 0 && found == n;
}

double *tm_accurate_eigenvalues(tm_host_matrix a, const tm_host_matrix *b) {
    double *w = tm_allocate(a.rows.size, sizeof *w);
    a = mirrored(a);
    bool standard = !b || reduce_to_standard(a, *b);
    if (a.rows.size >= WORTH_REFLECTING)
        reflect(a);
    if (!standard || !bisect(a, w))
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
