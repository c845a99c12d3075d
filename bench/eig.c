/* tm-eig: A z = w z, or A z = w B z. */
#include "bench/eig/arrays.h"
#include "bench/eig/judge.h"
#include "bench/harness/inputs.h"

#include <inttypes.h>

static bool resolve(tm_case *c, tm_message *why) {
    c->nrhs = 0;
    c->generalized |= c->file_b != NULL;
    c->nev = tm_is(c->vectors, "no") ? 0 : c->nev == TM_UNSET ? c->n : c->nev;
    if (c->nev > c->n)
        return tm_refuse(why, "--nev %" PRId64 " is more than n, which is %" PRId64, c->nev, c->n);
    if (c->nev == 0 && c->n > 0)
        c->vectors = "no";
    /* Nothing in O(n^2) judges an eigenvalue that has no vector, unless B's inverse is known. */
    if (c->file_b && c->nev < c->n) {
        if (tm_is(c->check, "probe"))
            return tm_refuse(why, "--check probe needs all the vectors when B is a file");
        c->check = tm_is(c->check, "auto") ? "full" : c->check;
    }
    return !c->file || c->generalized ||
           tm_input_eigenvalues(c->file_matrix, &c->file_eigenvalues, why);
}

/* The leading terms of LAPACK Working Note 41: sytrd and ormtr; and potrf, sygst and trsm. The work
 * on the tridiagonal matrix depends on its entries, and is not counted. */
static double flops(const tm_case *c) {
    double n = (double)c->n;
    double nev = (double)c->nev;
    double products = n * n * (2 * n / 3 + nev);
    if (c->generalized)
        products += n * n * (n / 6 + n / 2 + nev / 2);
    return tm_flops(c->element, products, products);
}

static tm_problem describe(const tm_case *c) {
    tm_array_spec a = tm_spec_of_a(c, true);
    tm_array_spec b = tm_spec_of_b(c, c->generalized ? c->n : 0);
    b.cols = b.rows;
    b.part = c->part;
    b.file = c->b_matrix;
    b.recipe = tm_eig_recipe_of_b(c);
    b.input_name = c->generalized ? "B" : NULL;
    a.output_name = b.output_name = NULL;
    a.kept = true;
    b.kept = c->generalized;
    tm_array_spec w = {.output_name = "W",
                       .type = tm_real_type(c->element),
                       .rows = c->n,
                       .cols = 1,
                       .unsaved_rows = c->n - c->values,
                       .replicated = true};
    tm_array_spec z = {.output_name = "Z",
                       .type = c->element,
                       .rows = c->n,
                       .cols = c->nev,
                       .mb = c->mb_z,
                       .nb = c->nb_z,
                       .i = c->iz,
                       .j = c->jz};
    return (tm_problem){
        .array = {a, b, w, z},
        .arrays = TM_EIG_ARRAYS,
        .result = c->nev > 0 ? TM_Z : TM_W,
        .phases = 1,
        .flops = {flops(c)},
    };
}

static int64_t reference(const tm_case *c, const tm_host_matrix *arrays) {
    return tm_eig_reference(arrays[TM_A], c->generalized ? &arrays[TM_B] : NULL, arrays[TM_W].data,
                            arrays[TM_Z]);
}

int main(int argc, char **argv) {
    const tm_benchmark eig = {
        .name = "eig",
        .summary = "Times and checks the symmetric and Hermitian eigensolver (syevd, sygvd).",
        .phases = (const char *const[]){"total", NULL},
        .engines =
            (const char *const[]){"native", "cusolver", "cusolvermp", "scalapack", "lapack", NULL},
        .default_matrix = "random",
        .default_n = {1024, 8192},
        .square = true,
        .hermitian = true,
        .resolve = resolve,
        .describe = describe,
        .check = tm_eig_check,
        .reference = reference,
    };
    return tm_main(&eig, argc, argv);
}
