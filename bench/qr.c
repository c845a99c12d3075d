/* tm-qr: A = Q R, then the X that makes norm(B - A X) least. */
#include "validate/qr.h"
#include "bench/harness/benchmark.h"
#include "bench/qr/arrays.h"

#include <inttypes.h>

/* A wide matrix is only factored. */
static bool resolve(tm_case *c, tm_message *why) {
    if (c->m < c->n && c->rhs)
        return tm_refuse(why, "--rhs needs m >= n, and the matrix is %" PRId64 " x %" PRId64, c->m,
                         c->n);
    c->nrhs = c->m < c->n ? 0 : c->nrhs;
    return true;
}

/* LAPACK Working Note 41's counts, for geqrf and for ormqr with trsm. */
static double factor_flops(tilemark_type type, double m, double n) {
    if (m > n)
        return tm_flops(type, n * (n * (0.5 - n / 3 + m) + m + 23.0 / 6),
                        n * (n * (0.5 - n / 3 + m) + 5.0 / 6));
    return tm_flops(type, m * (m * (-0.5 - m / 3 + n) + 2 * n + 23.0 / 6),
                    m * (m * (-0.5 - m / 3 + n) + n + 5.0 / 6));
}

static double solve_flops(tilemark_type type, double m, double n, double nrhs) {
    return tm_flops(type, nrhs * n * (2 * m - n / 2 + 2.5), nrhs * n * (2 * m - n / 2 + 0.5));
}

static tm_problem describe(const tm_case *c) {
    tm_array_spec b = tm_spec_of_b(c, c->m);
    b.unsaved_rows = tm_max(c->m - c->n, 0);
    tm_array_spec tau = {.output_name = "tau",
                         .type = c->element,
                         .rows = tm_min(c->m, c->n),
                         .cols = 1,
                         .replicated = true};
    return (tm_problem){
        .array = {tm_spec_of_a(c, false), b, tau},
        .arrays = 3,
        .phases = c->nrhs > 0 ? 2 : 1,
        .flops = {factor_flops(c->element, (double)c->m, (double)c->n),
                  solve_flops(c->element, (double)c->m, (double)c->n, (double)c->nrhs)},
    };
}

static tm_checks check(const tm_case *c, const tm_evidence *e) {
    double bound = tm_error_bound(c->element, c->m, c->n);
    tm_host_matrix a = e->input[TM_A];
    tm_qr_errors errors = tm_qr_errors_of(a, e->output[TM_A], e->output[TM_TAU], e->full);
    tm_checks checks = {0};
    tm_add_check(&checks, "factor", errors.factor, bound);
    tm_add_check(&checks, "orthogonality", errors.orthogonality, bound);
    if (c->nrhs > 0)
        tm_add_check(&checks, "solve",
                     tm_least_squares_error(a, e->output[TM_B], e->input[TM_B], e->full), bound);
    return checks;
}

static int64_t reference(const tm_case *c, const tm_host_matrix *arrays) {
    (void)c;
    return tm_qr_reference(arrays[TM_A], arrays[TM_TAU], arrays[TM_B]);
}

int main(int argc, char **argv) {
    const tm_benchmark qr = {
        .name = "qr",
        .summary = "Times and checks the QR factorization (geqrf) and, for m >= n, least squares.",
        .phases = (const char *const[]){"factor", "solve", NULL},
        .engines =
            (const char *const[]){"native", "cusolver", "cusolvermp", "scalapack", "lapack", NULL},
        .default_matrix = "random",
        .default_n = {1024, 8192},
        .resolve = resolve,
        .describe = describe,
        .check = check,
        .reference = reference,
    };
    return tm_main(&qr, argc, argv);
}
