/* The errors of a QR factorization, by applying its reflectors to the test vectors. */
#include "validate/qr.h"

#include "kernels/dist/mpi_wait.h"
#include "validate/blas.h"
#include "validate/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 64, WORTH_THREADS = 1 << 15, MOST_PARTS = 16, SHORTEST_SUM = 16 };

/* Q, for vectors of which each rank keeps the rows that it has of the factor. */
typedef struct {
    tm_host_matrix factor, tau;
    tilemark_type wide;       /* the judge's type */
    MPI_Comm across, down;    /* the ranks that have the same rows, and the same columns */
    int64_t *rows, row_count; /* this rank's */
    tm_host_matrix v;         /* room for a block of reflectors */
    tm_host_matrix grams;     /* V'V of every block, side by side, once they are known */
    bool knows_grams;
} reflectors;

static MPI_Comm split(MPI_Comm comm, int color) {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(comm, color, 0, &part);
    return part;
}

static reflectors reflectors_of(tm_host_matrix factor, tm_host_matrix tau) {
    reflectors q = {factor, tau, tm_is_complex(factor.type) ? TILEMARK_Z : TILEMARK_D};
    q.across = split(factor.comm, factor.rows.me);
    q.down = split(factor.comm, factor.cols.me);
    q.rows = tm_global_indices(factor.rows);
    q.row_count = tm_local_size(factor.rows);
    q.v = tm_host_whole(q.wide, q.row_count, tm_min(BLOCK, tau.rows.size));
    q.grams = tm_host_whole(q.wide, BLOCK, tau.rows.size);
    return q;
}

static void release(reflectors *q) {
    MPI_Comm_free(&q->across);
    MPI_Comm_free(&q->down);
    free(q->rows);
    free(q->v.data);
    free(q->grams.data);
}

static void sum_over(MPI_Comm comm, tilemark_type wide, void *data, int64_t entries) {
    tm_allreduce(comm, data, entries * (wide == TILEMARK_Z ? 2 : 1), MPI_DOUBLE, MPI_SUM);
}

static int64_t part_length(int64_t height) {
    return SHORTEST_SUM * tm_max(2, tm_ceil_div(height, (int64_t)MOST_PARTS * SHORTEST_SUM));
}

/* Y = V'X, over X's rows from `top` on and over the ranks. The sums are nested and short: where the
 * terms are alike, their rounding errors add up instead of cancelling, and would hide those that
 * are being judged. */
static void project(const reflectors *q, tm_host_matrix v, tm_host_matrix x, int64_t top, void *y) {
    int64_t height = v.rows.size;
    int64_t width = v.cols.size;
    int64_t length = part_length(height);
    int64_t parts = tm_ceil_div(height, length);
    int64_t chunk = tm_round_up((int64_t)sqrt((double)length), SHORTEST_SUM);
    int64_t numbers = width * x.cols.size * (q->wide == TILEMARK_Z ? 2 : 1);
    double *partial = tm_allocate(parts * numbers, sizeof *partial);
#pragma omp parallel for if (height * width > WORTH_THREADS)
    for (int64_t part = 0; part < parts; part++) {
        int64_t end = tm_min((part + 1) * length, height);
        for (int64_t i = part * length; i < end; i += chunk)
            tm_multiply_wide(tm_is_complex(q->wide), true, width, x.cols.size,
                             tm_min(chunk, end - i), 1, tm_host_at(v, i, 0), v.ld,
                             tm_host_at(x, top + i, 0), x.ld, i > part * length,
                             partial + part * numbers, width);
    }
    memset(y, 0, numbers * sizeof *partial);
    for (int64_t part = parts - 1; part >= 0; part--)
        for (int64_t k = 0; k < numbers; k++)
            ((double *)y)[k] += partial[part * numbers + k];
    free(partial);
    sum_over(q->down, q->wide, y, width * x.cols.size);
}

/* X -= V Y, in X's rows from `top` on. */
static void subtract(tm_host_matrix v, tm_host_matrix y, tm_host_matrix x, int64_t top) {
    int64_t height = v.rows.size;
    int64_t length = part_length(height);
#pragma omp parallel for if (height * v.cols.size > WORTH_THREADS)
    for (int64_t i = 0; i < height; i += length)
        tm_multiply_wide(tm_is_complex(v.type), false, tm_min(length, height - i), x.cols.size,
                         v.cols.size, -1, tm_host_at(v, i, 0), v.ld, y.data, y.ld, 1,
                         tm_host_at(x, top + i, 0), x.ld);
}

/* The reflectors from `first` on, in this rank's rows from `top` on. */
static tm_host_matrix read_block(const reflectors *q, int64_t first, int64_t width, int64_t top) {
    tm_host_matrix f = q->factor;
    tm_host_matrix v = q->v;
    v.rows.size = q->row_count - top;
    v.cols.size = width;
    v.ld = tm_max(v.rows.size, 1);
#pragma omp parallel for if (v.ld * width > WORTH_THREADS)
    for (int64_t j = first; j < first + width; j++) {
        bool mine = tm_owner(f.cols, j) == f.cols.me;
        int64_t below = mine ? tm_local(f.rows, j + 1) : q->row_count;
        memset(tm_host_at(v, 0, j - first), 0, (below - top) * tm_type_size(v.type));
        if (!mine)
            continue;
        if (below > top && q->rows[below - 1] == j)
            *(double *)tm_host_at(v, below - 1 - top, j - first) = 1;
        const void *from = tm_host_at(f, below, tm_local(f.cols, j));
        double *to = tm_host_at(v, below - top, j - first);
        for (int64_t k = 0; k < (q->row_count - below) * (v.type == TILEMARK_Z ? 2 : 1); k++)
            to[k] = tm_is_single(f.type) ? ((const float *)from)[k] : ((const double *)from)[k];
    }
    sum_over(q->across, q->wide, v.data, v.rows.size * width);
    return v;
}

/* Turns V'X into the multiple of each vector that its reflector subtracts, taking the reflectors
 * one by one in the order that they act: y(i) = tau(i) (v(i)'X - the sum of v(i)'v(j) y(j)). */
static void substitute(const reflectors *q, int64_t first, bool adjoint, tm_host_matrix y) {
    int64_t width = y.rows.size;
    double complex tau[BLOCK];
    double complex gram[BLOCK][BLOCK];
    for (int64_t i = 0; i < width; i++) {
        tau[i] = tm_entry(q->tau.type, tm_host_at(q->tau, first + i, 0));
        for (int64_t j = 0; j < width; j++)
            gram[i][j] = tm_entry(q->wide, tm_host_at(q->grams, i + j * width, first));
    }
#pragma omp parallel for if (y.cols.size > BLOCK)
    for (int64_t col = 0; col < y.cols.size; col++) {
        double complex solved[BLOCK];
        for (int64_t step = 0; step < width; step++) {
            int64_t i = adjoint ? step : width - 1 - step;
            double complex value = tm_entry(q->wide, tm_host_at(y, i, col));
            for (int64_t j = adjoint ? 0 : i + 1; j < (adjoint ? i : width); j++)
                value -= gram[i][j] * solved[j];
            solved[i] = (adjoint ? conj(tau[i]) : tau[i]) * value;
        }
        tm_narrow(q->wide, solved, width, tm_host_at(y, 0, col));
    }
}

/* X = Q X, or Q' X */
static void reflect(reflectors *q, bool adjoint, tm_host_matrix x) {
    int64_t count = q->tau.rows.size;
    int64_t blocks = tm_ceil_div(count, BLOCK);
    int blas_threads = tm_stop_blas_threads();
    for (int64_t step = 0; step < blocks; step++) {
        int64_t first = (adjoint ? step : blocks - 1 - step) * BLOCK;
        int64_t width = tm_min(BLOCK, count - first);
        int64_t top = tm_local(q->factor.rows, first);
        tm_host_matrix v = read_block(q, first, width, top);
        if (!q->knows_grams)
            project(q, v, v, 0, tm_host_at(q->grams, 0, first));
        tm_host_matrix y = tm_host_whole(q->wide, width, x.cols.size);
        project(q, v, x, top, y.data);
        substitute(q, first, adjoint, y);
        subtract(v, y, x, top);
        free(y.data);
    }
    q->knows_grams = true;
    tm_resume_blas_threads(blas_threads);
}

/* This rank's rows of the vectors, with zeros below their end. Frees the vectors. */
static void place_rows(const reflectors *q, tm_vectors v, tm_host_matrix x, int64_t first_col) {
    int64_t size = tm_type_size(q->wide);
    for (int64_t j = 0; j < v.cols; j++) {
        memset(tm_host_at(x, 0, first_col + j), 0, q->row_count * size);
        for (int64_t i = 0; i < q->row_count && q->rows[i] < v.rows; i++)
            if (v.is_identity)
                *(double *)tm_host_at(x, i, first_col + j) = q->rows[i] == j;
            else
                memcpy(tm_host_at(x, i, first_col + j),
                       (const char *)v.data + (q->rows[i] + j * v.rows) * size, size);
    }
    tm_vectors_free(v);
}

/* norm(expected - X) / norm(expected), over the rows that `expected` has. Frees it. */
static double distance(const reflectors *q, tm_vectors expected, tm_host_matrix x,
                       int64_t first_col) {
    int64_t numbers = tm_local(q->factor.rows, expected.rows) * (expected.is_complex ? 2 : 1);
    tm_host_matrix wanted = tm_host_whole(q->wide, q->row_count, expected.cols);
    place_rows(q, expected, wanted, 0);
    long double squares[2] = {0, 0};
    for (int64_t j = 0; j < wanted.cols.size; j++) {
        const double *got = tm_host_at(x, 0, first_col + j);
        const double *want = tm_host_at(wanted, 0, j);
        for (int64_t k = 0; k < numbers; k++) {
            squares[0] += ((long double)got[k] - want[k]) * ((long double)got[k] - want[k]);
            squares[1] += (long double)want[k] * want[k];
        }
    }
    free(wanted.data);
    tm_allreduce(q->down, squares, 2, MPI_LONG_DOUBLE, MPI_SUM);
    return tm_ratio(sqrtl(squares[0]), sqrtl(squares[1]));
}

tm_qr_errors tm_qr_errors_of(tm_host_matrix a, tm_host_matrix factor, tm_host_matrix tau,
                             bool full) {
    reflectors q = reflectors_of(factor, tau);
    tm_vectors v = tm_test_vectors(a.type, a.cols.size, full);
    tm_vectors w = tm_test_vectors(a.type, tau.rows.size, full);
    /* One pass over the factor makes both Q R V and Q W. */
    tm_host_matrix both = tm_host_whole(q.wide, q.row_count, v.cols + w.cols);
    place_rows(&q, tm_apply(tm_host_part(factor, TM_UPPER, false), TM_PLAIN, v), both, 0);
    place_rows(&q, w, both, v.cols);
    reflect(&q, false, both);
    tm_qr_errors errors = {distance(&q, tm_apply_last(a, TM_PLAIN, v), both, 0)};
    tm_host_matrix qw = both;
    qw.data = tm_host_at(both, 0, v.cols);
    qw.cols.size = w.cols;
    reflect(&q, true, qw);
    errors.orthogonality = distance(&q, tm_test_vectors(a.type, tau.rows.size, full), qw, 0);
    free(both.data);
    release(&q);
    return errors;
}
