/* tm-cholesky: A = L L', then A X = B. */
#include "validate/cholesky.h"
#include "bench/harness/benchmark.h"

static tm_problem describe(const tm_case *c) {
    double n = (double)c->n;
    double nrhs = (double)c->nrhs;
    return (tm_problem){
        .array = {tm_spec_of_a(c, true), tm_spec_of_b(c, c->n)},
        .arrays = 2,
        .phases = c->nrhs > 0 ? 2 : 1,
        .flops = {tm_flops(c->element, n * (n + 1) * (n + 2) / 6, n * (n * n - 1) / 6),
                  tm_flops(c->element, nrhs * n * (n + 1), nrhs * n * (n - 1))},
    };
}

static tm_checks check(const tm_case *c, const tm_evidence *e) {
    double bound = tm_error_bound(c->element, c->n, c->n);
    tm_checks checks = {0};
    if (!e->only_solved)
        tm_add_check(&checks, "factor", tm_cholesky_error(e->input[TM_A], e->output[TM_A], e->full),
                     bound);
    if (c->nrhs > 0)
        tm_add_check(
            &checks, "solve",
            tm_solve_error(e->input[TM_A], false, e->output[TM_B], e->input[TM_B], e->full), bound);
    return checks;
}

static int64_t reference(const tm_case *c, const tm_host_matrix *arrays) {
    (void)c;
    return tm_cholesky_reference(arrays[TM_A], arrays[TM_B]);
}

int main(int argc, char **argv) {
    const tm_benchmark cholesky = {
        .name = "cholesky",
        .summary = "Times and checks the Cholesky factorization and solve (potrf, potrs).",
        .phases = (const char *const[]){"factor", "solve", NULL},
        .engines = (const char *const[]){"native", "mixed", "cusolver", "cusolvermp", "scalapack",
                                         "lapack", NULL},
        .default_matrix = "spd",
        .default_n = {2048, 8192},
        .square = true,
        .hermitian = true,
        .describe = describe,
        .check = check,
        .reference = reference,
    };
    return tm_main(&cholesky, argc, argv);
}
