/* The mixed-precision kernels on the CPU, which has no half precision. A complex array is read as
 * pairs of real numbers. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"
#include "kernels/dense/mixed_kernels.h"

#include <float.h>
#include <math.h>

/* A thread takes a strip of rows, or of columns, and sums a run of its entries at a time. */
enum { STRIP = 512, RUN = 32, WORTH_THREADS = 1 << 16 };

static int reals_in(tm_view a) {
    return tm_is_complex(a.type) ? 2 : 1;
}

/* The local rows, out of `rows`, that a local column has in the part. */
static tm_range rows_in_part(const tm_matrix *a, tm_part part, int64_t col, tm_range rows,
                             bool with_diagonal) {
    tm_matrix flipped = tm_matrix_adjoint(*a);
    tm_row_extent extent = tm_extent_of_row(&flipped, tm_mirror(part), col);
    if (with_diagonal && extent.diagonal >= 0) {
        extent.first = tm_min(extent.first, extent.diagonal);
        extent.end = tm_max(extent.end, extent.diagonal + 1);
    }
    int64_t first = tm_max(rows.first, extent.first);
    return tm_span(first, tm_max(first, tm_min(rows.end, extent.end)));
}

static void rescale(tm_device *device, tm_queue queue, tm_view to, tm_matrix from, tm_part part,
                    tm_scales rows, tm_scales cols) {
    tm_cpu_begin(device, queue);
    tm_view a = from.local;
    int reals = reals_in(a);
#pragma omp parallel for schedule(static, RUN) if (a.rows * a.cols > WORTH_THREADS)
    for (int64_t j = 0; j < a.cols; j++) {
        tm_range down = rows_in_part(&from, part, j, tm_span(0, a.rows), true);
        double across = tm_scale_at(cols, j);
        const void *source = tm_cols(a, j, j + 1).data;
        void *target = tm_cols(to, j, j + 1).data;
        for (int64_t k = down.first * reals; k < down.end * reals; k++) {
            double value =
                tm_is_single(a.type) ? ((const float *)source)[k] : ((const double *)source)[k];
            value *= tm_scale_at(rows, k >> (reals - 1)) * across;
            if (tm_is_single(to.type))
                ((float *)target)[k] = (float)value;
            else
                ((double *)target)[k] = value;
        }
    }
}

static void norms(tm_device *device, tm_queue queue, tm_view v, tm_scales rows, double *results) {
    tm_cpu_begin(device, queue);
    int reals = reals_in(v);
    for (int64_t j = 0; j < v.cols; j++) {
        const double *numbers = tm_cols(v, j, j + 1).data;
        double largest = DBL_MIN;
        double squares = 0;
        for (int64_t k = 0; k < v.rows * reals; k++)
            largest = fmax(largest, fabs(numbers[k] / tm_scale_at(rows, k / reals)));
        for (int64_t k = 0; k < v.rows * reals; k++) {
            double ratio = numbers[k] / tm_scale_at(rows, k / reals) / largest;
            squares += ratio * ratio;
        }
        results[j] = largest * sqrt(squares);
    }
}

static void dots(tm_device *device, tm_queue queue, tm_view a, tm_view b, void *products) {
    tm_cpu_begin(device, queue);
    tm_view results = tm_view_of(products, a.type, 1, a.cols, 1);
    for (int64_t j = 0; j < a.cols; j++) {
        tm_view right = tm_cols(b, j, j + 1);
        right.ld = right.rows;
        tm_cpu_gemm(1, tm_adjoint(tm_cols(a, j, j + 1)), right, 0, tm_cols(results, j, j + 1));
    }
}

/* One vector's sums for a strip: real parts, imaginary parts and magnitudes. */
enum { RE, IM, SIZE, SUMS };

typedef struct {
    double run[SUMS][STRIP];
    tm_long_sum total[SUMS][STRIP];
} strip_sums;

static void end_run(strip_sums *s, int64_t first, int64_t end) {
    for (int sum = 0; sum < SUMS; sum++)
        for (int64_t k = first; k < end; k++) {
            tm_add_to_long_sum(&s->total[sum][k], s->run[sum][k]);
            s->run[sum][k] = 0;
        }
}

/* Adds a x, where `sign` is -1 for conj(a) x. */
INLINED void add_term(int reals, const double *a, double sign, const double *x, double *re,
                      double *im, double *size) {
    if (reals == 1) {
        *re += a[0] * x[0];
        *size += fabs(a[0] * x[0]);
        return;
    }
    *re += a[0] * x[0] - sign * a[1] * x[1];
    *im += a[0] * x[1] + sign * a[1] * x[0];
    *size += tm_rough_abs(fabs(a[0]), fabs(a[1])) * tm_rough_abs(fabs(x[0]), fabs(x[1]));
}

static const double *entry_of(tm_view a, int64_t i, int64_t j) {
    return (const double *)a.data + (i + j * a.ld) * reals_in(a);
}

INLINED void sum_rows(const tm_vector_product *p, int reals, int64_t vector, tm_range strip,
                      strip_sums *s) {
    for (int64_t j = 0; j < p->a.local.cols; j++) {
        tm_range down = rows_in_part(&p->a, p->part, j, strip, false);
        const double *a = entry_of(p->a.local, strip.first, j);
        const double *x = entry_of(p->x[TM_BY_COLS], j, vector);
#pragma omp simd
        for (int64_t k = down.first - strip.first; k < down.end - strip.first; k++)
            add_term(reals, a + k * reals, 1, x, &s->run[RE][k], &s->run[IM][k], &s->run[SIZE][k]);
        if (j % RUN == RUN - 1)
            end_run(s, 0, tm_length(strip));
    }
}

INLINED void sum_columns(const tm_vector_product *p, int reals, int64_t vector, tm_range strip,
                         strip_sums *s) {
    const double *x = entry_of(p->x[TM_BY_ROWS], 0, vector);
    for (int64_t j = strip.first; j < strip.end; j++) {
        tm_range down = rows_in_part(&p->a, p->part, j, tm_span(0, p->a.local.rows), false);
        const double *a = entry_of(p->a.local, 0, j);
        for (int64_t first = down.first; first < down.end; first += 2L * RUN) {
            int64_t end = tm_min(first + 2L * RUN, down.end);
            double re = 0;
            double im = 0;
            double size = 0;
#pragma omp simd reduction(+ : re, im, size)
            for (int64_t i = first; i < end; i++)
                add_term(reals, a + i * reals, -1, x + i * reals, &re, &im, &size);
            tm_add_to_long_sum(&s->total[RE][j - strip.first], re);
            tm_add_to_long_sum(&s->total[IM][j - strip.first], im);
            s->total[SIZE][j - strip.first].sum += size;
        }
    }
}

static void add_diagonal(const tm_vector_product *p, int64_t vector, tm_range strip,
                         strip_sums *s) {
    for (int64_t i = strip.first, k = 0; i < strip.end; i++, k++) {
        int64_t j = tm_extent_of_row(&p->a, p->part, i).diagonal;
        if (j >= 0)
            add_term(reals_in(p->a.local), (double[]){*entry_of(p->a.local, i, j), 0}, 1,
                     entry_of(p->x[TM_BY_ROWS], i, vector), &s->run[RE][k], &s->run[IM][k],
                     &s->run[SIZE][k]);
    }
    end_run(s, 0, tm_length(strip));
}

static void multiply_strip(const tm_vector_product *p, int side, int64_t vector, tm_range strip) {
    strip_sums s = {0};
    int reals = reals_in(p->a.local);
    if (p->wanted[side] && side == TM_BY_ROWS)
        reals == 1 ? sum_rows(p, 1, vector, strip, &s) : sum_rows(p, 2, vector, strip, &s);
    if (p->wanted[side] && side == TM_BY_COLS)
        reals == 1 ? sum_columns(p, 1, vector, strip, &s) : sum_columns(p, 2, vector, strip, &s);
    end_run(&s, 0, tm_length(strip));
    if (side == TM_BY_ROWS)
        add_diagonal(p, vector, strip, &s);
    for (int magnitudes = 0; magnitudes <= p->magnitudes; magnitudes++) {
        int64_t col = vector + magnitudes * p->x[side].cols;
        double *y = (double *)entry_of(p->y[side], strip.first, col);
        for (int64_t k = 0; k < tm_length(strip); k++) {
            y[k * reals] = tm_long_sum_value(s.total[magnitudes ? SIZE : RE][k]);
            if (reals == 2)
                y[k * reals + 1] = magnitudes ? 0 : tm_long_sum_value(s.total[IM][k]);
        }
    }
}

static void multiply(tm_device *device, tm_queue queue, const tm_vector_product *p) {
    tm_cpu_begin(device, queue);
    bool large = p->a.local.rows * p->a.local.cols > WORTH_THREADS;
    for (int side = 0; side < TM_SIDES; side++) {
        tm_view x = p->x[side];
#pragma omp parallel for collapse(2) schedule(dynamic) if (large)
        for (int64_t first = 0; first < x.rows; first += STRIP)
            for (int64_t vector = 0; vector < x.cols; vector++)
                multiply_strip(p, side, vector, tm_span(first, tm_min(first + STRIP, x.rows)));
    }
}

static int64_t room_to_multiply(tm_view a) {
    (void)a;
    return 0;
}

const tm_mixed_kernels tm_cpu_mixed = {rescale, norms, dots, multiply, room_to_multiply, NULL};
