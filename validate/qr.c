#include "validate/qr.h"

#include "validate/memory.h"
#include "validate/qr_lapacke.h"

#include <stdlib.h>

/* Row j of the result has the norm of column j, times *gain. */
static tm_vectors columns_of(tm_host_matrix b, bool full, long double *gain) {
    tm_vectors v = tm_test_vectors(b.type, b.rows.size, full);
    *gain = tm_gain(v);
    return tm_apply_last(b, TM_ADJOINT, v);
}

/* With Y = A V / norm(A), row j of B'Y - X'A'Y has the norm of column j's A'r / norm(A). */
double tm_least_squares_error(tm_host_matrix a, tm_host_matrix x, tm_host_matrix b, bool full) {
    x.rows.size = a.cols.size;
    tm_vectors v = tm_test_vectors(a.type, a.cols.size, full);
    long double gain = tm_gain(v);
    tm_vectors y = tm_apply_last(a, TM_PLAIN, v);
    long double norm_y = tm_norm(y);
    tm_scale(y, norm_y > 0 ? 1 / norm_y : 1);
    tm_vectors residual = tm_apply(b, TM_ADJOINT, y);
    tm_vectors fitted = tm_apply_last(x, TM_ADJOINT, tm_apply_last(a, TM_ADJOINT, y));
    tm_subtract(residual, fitted);
    long double x_gain = 1;
    long double b_gain = 1;
    tm_vectors x_columns = columns_of(x, full, &x_gain);
    tm_vectors b_columns = columns_of(b, full, &b_gain);
    double worst = 0;
    for (int64_t j = 0; j < b.cols.size; j++) {
        long double scale =
            norm_y / gain * tm_row_norm(x_columns, j) / x_gain + tm_row_norm(b_columns, j) / b_gain;
        worst = tm_worse(worst, tm_ratio(tm_row_norm(residual, j), scale));
    }
    tm_vectors_free(residual);
    tm_vectors_free(fitted);
    tm_vectors_free(x_columns);
    tm_vectors_free(b_columns);
    return worst;
}

int64_t tm_qr_reference(tm_host_matrix a, tm_host_matrix tau, tm_host_matrix b) {
    int m = (int)a.rows.size;
    int n = (int)a.cols.size;
    int nrhs = (int)b.cols.size;
    int room = tm_lapacke_qr_work(n, nrhs);
    void *work = tm_allocate(room, tm_type_size(a.type));
    int64_t info = TM_LAPACKE(a.type, geqrf, m, n, a.data, (int)a.ld, tau.data, work, room);
    if (info == 0 && nrhs > 0)
        info = tm_lapacke_geqrs(a.type, m, n, nrhs, a.data, (int)a.ld, tau.data, b.data, (int)b.ld,
                                work);
    free(work);
    return info;
}
