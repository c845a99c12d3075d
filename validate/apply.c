/* tm_apply: each rank widens and multiplies its entries a block at a time; the ranks add up. */
#include "kernels/dist/mpi_wait.h"
#include "validate/blas.h"
#include "validate/memory.h"
#include "validate/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256 };

typedef struct {
    tm_host_matrix a;
    bool adjoint, absolute;
    int64_t parts; /* numbers in an entry */
    int64_t *rows, *cols;
} product;

/* Local rows [top, bottom) and columns [left, right). */
typedef struct {
    int64_t top, bottom, left, right;
} block;

static void widen(tilemark_type type, const void *from, int64_t numbers, double *to) {
    if (tm_is_single(type))
        for (int64_t k = 0; k < numbers; k++)
            to[k] = ((const float *)from)[k];
    else
        memcpy(to, from, numbers * sizeof *to);
}

static void read_entries(const product *p, int64_t first, int64_t end, int64_t j, double *to) {
    double complex exact[SIDE];
    double complex rounded[SIDE];
    if (p->a.source) {
        tm_source_column(p->a.source, p->cols[j], p->rows + first, end - first, exact);
        tm_narrow(p->a.type, exact, end - first, rounded);
    }
    widen(p->a.type, p->a.source ? rounded : tm_host_at(p->a, first, j), (end - first) * p->parts,
          to);
}

static void read_column(const product *p, block b, int64_t j, double *column) {
    int64_t first = 0;
    int64_t end = 0;
    tm_host_rows_in_part(p->a, j, &first, &end);
    first = tm_min(tm_max(first, b.top), b.bottom);
    end = tm_max(tm_min(end, b.bottom), first);
    double *inside = column + (first - b.top) * p->parts;
    memset(column, 0, (first - b.top) * p->parts * sizeof *column);
    memset(column + (end - b.top) * p->parts, 0, (b.bottom - end) * p->parts * sizeof *column);
    if (first < end)
        read_entries(p, first, end, j, inside);
    int64_t diagonal = tm_local(p->a.rows, p->cols[j]);
    if (p->a.unit && diagonal >= first && diagonal < end && p->rows[diagonal] == p->cols[j])
        memcpy(inside + (diagonal - first) * p->parts, (double[]){1, 0}, p->parts * sizeof *column);
    if (p->a.conjugate && p->parts == 2)
        for (int64_t k = 0; k < end - first; k++)
            inside[2 * k + 1] = -inside[2 * k + 1];
    if (p->absolute && p->parts == 1)
        for (int64_t k = 0; k < end - first; k++)
            inside[k] = fabs(inside[k]);
    else if (p->absolute)
        for (double complex *z = (double complex *)inside;
             z < (double complex *)inside + (end - first); z++)
            *z = cabs(*z);
}

/* With X = I there is nothing to multiply. */
static void place_block(const product *p, block b, const double *entries, tm_vectors y) {
    for (int64_t j = b.left; j < b.right; j++)
        for (int64_t i = b.top; i < b.bottom; i++, entries += p->parts) {
            double *to = y.data + p->parts * (p->adjoint ? j + p->rows[i] * y.rows
                                                         : i + p->cols[j] * y.rows);
            to[0] = entries[0];
            if (p->parts == 2)
                to[1] = p->adjoint ? -entries[1] : entries[1];
        }
}

static void multiply_block(const product *p, block b, const double *entries, tm_vectors x,
                           tm_vectors y) {
    int64_t height = b.bottom - b.top;
    int64_t width = b.right - b.left;
    const double *in = x.data + p->parts * (p->adjoint ? b.top : b.left);
    double *out = y.data + p->parts * (p->adjoint ? b.left : b.top);
    tm_multiply_wide(x.is_complex, p->adjoint, p->adjoint ? width : height, y.cols,
                     p->adjoint ? height : width, 1, entries, height, in, x.rows, 1, out, y.rows);
}

static void add_block(const product *p, block b, double *entries, tm_vectors x, tm_vectors y) {
    int64_t first = 0;
    int64_t end = 0;
    int64_t unused = 0;
    tm_host_rows_in_part(p->a, b.left, &first, &unused);
    tm_host_rows_in_part(p->a, b.right - 1, &unused, &end);
    if (first >= b.bottom || end <= b.top)
        return;
    for (int64_t j = b.left; j < b.right; j++)
        read_column(p, b, j, entries + (j - b.left) * (b.bottom - b.top) * p->parts);
    if (x.is_identity)
        place_block(p, b, entries, y);
    else
        multiply_block(p, b, entries, x, y);
}

/* Each thread takes a range of Y's rows, and multiplies blocks while they are in its cache. */
static void multiply(const product *p, tm_vectors x, tm_vectors y) {
    int64_t rows = tm_local_size(p->a.rows);
    int64_t cols = tm_local_size(p->a.cols);
    int64_t outer = y.cols == 0 ? 0 : p->adjoint ? cols : rows;
    int blas_threads = tm_stop_blas_threads();
#pragma omp parallel for schedule(dynamic) if (outer > SIDE)
    for (int64_t out = 0; out < outer; out += SIDE) {
        double *entries =
            tm_allocate(tm_min(SIDE, rows) * tm_min(SIDE, cols) * p->parts, sizeof(double));
        for (int64_t in = 0; in < (p->adjoint ? rows : cols); in += SIDE) {
            int64_t top = p->adjoint ? in : out;
            int64_t left = p->adjoint ? out : in;
            add_block(p, (block){top, tm_min(top + SIDE, rows), left, tm_min(left + SIDE, cols)},
                      entries, x, y);
        }
        free(entries);
    }
    tm_resume_blas_threads(blas_threads);
}

/* Copies between all rows of a block of vectors and this rank's rows of it. */
static void pick_rows(tm_vectors all, tm_vectors mine, const int64_t *global, bool into_mine) {
    int64_t parts = all.is_complex ? 2 : 1;
    for (int64_t j = 0; j < all.cols; j++)
        for (int64_t i = 0; i < mine.rows * parts; i++) {
            double *here = &mine.data[i + j * mine.rows * parts];
            double *there =
                &all.data[(global[i >> (parts - 1)] + j * all.rows) * parts + (i & (parts - 1))];
            *(into_mine ? here : there) = *(into_mine ? there : here);
        }
}

tm_vectors tm_apply(tm_host_matrix a, tm_form form, tm_vectors x) {
    product p = {a,
                 form == TM_ADJOINT || form == TM_ABS_ADJOINT,
                 form == TM_ABS || form == TM_ABS_ADJOINT,
                 x.is_complex ? 2 : 1,
                 tm_global_indices(a.rows),
                 tm_global_indices(a.cols)};
    tm_axis in = p.adjoint ? a.rows : a.cols;
    tm_axis out = p.adjoint ? a.cols : a.rows;
    tm_vectors y = tm_vectors_zero(x.is_complex, out.size, x.cols);
    bool split_in = in.procs > 1 && !x.is_identity;
    tm_vectors my_x = split_in ? tm_vectors_zero(x.is_complex, tm_local_size(in), x.cols) : x;
    tm_vectors my_y = out.procs > 1 ? tm_vectors_zero(x.is_complex, tm_local_size(out), x.cols) : y;
    if (split_in)
        pick_rows(x, my_x, p.adjoint ? p.rows : p.cols, true);
    multiply(&p, my_x, my_y);
    if (split_in)
        tm_vectors_free(my_x);
    if (out.procs > 1) {
        pick_rows(y, my_y, p.adjoint ? p.cols : p.rows, false);
        tm_vectors_free(my_y);
    }
    if (in.procs * out.procs > 1)
        tm_allreduce(a.comm, y.data, y.rows * y.cols * p.parts, MPI_DOUBLE, MPI_SUM);
    free(p.rows);
    free(p.cols);
    return y;
}

tm_vectors tm_apply_last(tm_host_matrix a, tm_form form, tm_vectors x) {
    tm_vectors y = tm_apply(a, form, x);
    tm_vectors_free(x);
    return y;
}
