/* tm-lu: P A = L U, then A X = B or a transposed system. */
#include "validate/lu.h"
#include "bench/harness/benchmark.h"
#include "bench/lu/arrays.h"

#include <inttypes.h>

/* Only a square matrix has a solve. */
static bool resolve(tm_case *c, tm_message *why) {
    if (c->m == c->n)
        return true;
    if (c->rhs)
        return tm_refuse(why,
                         "--rhs needs a square matrix, and this one is %" PRId64 " x %" PRId64
                         "; tm-qr solves least-squares problems",
                         c->m, c->n);
    c->nrhs = 0;
    return true;
}

static tm_problem describe(const tm_case *c) {
    int64_t steps = tm_min(c->m, c->n);
    double k = (double)steps;
    double longer = (double)tm_max(c->m, c->n);
    double nrhs = (double)c->nrhs;
    double cubic = k * k * (longer - k / 3) / 2;
    tm_array_spec ipiv = {.output_name = "ipiv",
                          .type = TILEMARK_D,
                          .rows = steps,
                          .cols = 1,
                          .replicated = true,
                          .integers = true};
    return (tm_problem){
        .array = {tm_spec_of_a(c, false), tm_spec_of_b(c, c->m), ipiv},
        .arrays = TM_LU_ARRAYS,
        .phases = c->nrhs > 0 ? 2 : 1,
        .flops = {tm_flops(c->element, cubic + k * (longer - k) / 2 + 2 * k / 3,
                           cubic - k * longer / 2 + k / 6),
                  tm_flops(c->element, nrhs * k * k, nrhs * k * (k - 1))},
    };
}

static tm_checks check(const tm_case *c, const tm_evidence *e) {
    double bound = tm_error_bound(c->element, c->m, c->n);
    tm_checks checks = {0};
    if (!e->only_solved) { /* without a factor there is no growth to allow for */
        tm_lu_residual factor =
            tm_lu_error(e->input[TM_A], e->output[TM_A], e->output[TM_IPIV].data, e->full);
        bound *= factor.growth;
        tm_add_check(&checks, "factor", factor.error, bound);
    }
    if (c->nrhs > 0)
        tm_add_check(&checks, "solve",
                     tm_lu_solve_error(e->input[TM_A], c->trans[0], e->output[TM_B], e->input[TM_B],
                                       e->full),
                     bound);
    return checks;
}

static int64_t reference(const tm_case *c, const tm_host_matrix *arrays) {
    return tm_lu_reference(arrays[TM_A], arrays[TM_IPIV].data, c->trans[0], arrays[TM_B]);
}

int main(int argc, char **argv) {
    const tm_benchmark lu = {
        .name = "lu",
        .summary = "Times and checks the LU factorization and solve (getrf, getrs).",
        .phases = (const char *const[]){"factor", "solve", NULL},
        .engines = (const char *const[]){"native", "mixed", "cusolver", "cusolver-irs",
                                         "cusolvermp", "scalapack", "lapack", NULL},
        .default_matrix = "random",
        .default_n = {2048, 8192},
        .resolve = resolve,
        .describe = describe,
        .check = check,
        .reference = reference,
    };
    return tm_main(&lu, argc, argv);
}
