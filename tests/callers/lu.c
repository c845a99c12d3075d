/* Calls tilemark_getrf and tilemark_getrs on one rank, rightly and wrongly, and prints what they
 * say. */
#include "bench/harness/finalize.h"
#include "kernels/tilemark.h"

#include <inttypes.h>
#include <stdio.h>

static void show(const tilemark_context *context, tilemark_status status) {
    if (status != TILEMARK_OK)
        printf("%d: %s\n", status, tilemark_message(context));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    tilemark_context *context = NULL;
    if (tilemark_create(MPI_COMM_WORLD, &(tilemark_setup){1, 1}, &context) != TILEMARK_OK)
        return 1;
    double entries[] = {1, 2, 3, 4};
    double x[] = {7, 10};
    tilemark_matrix a = {TILEMARK_D, entries, 1, 1, {1, 0, 2, 2, 2, 2, 0, 0, 2}};
    tilemark_matrix b = {TILEMARK_D, x, 1, 1, {1, 0, 2, 1, 2, 2, 0, 0, 2}};
    int64_t ipiv[2] = {0};
    int64_t info = -1;
    show(context, tilemark_getrf(context, 2, 2, &a, ipiv, &info));
    printf("info %" PRId64 ", ipiv %" PRId64 " %" PRId64 "\n", info, ipiv[0], ipiv[1]);
    show(context, tilemark_getrf(context, 2, 2, &a, NULL, &info));
    show(context, tilemark_getrs(context, 'X', 2, 1, &a, ipiv, &b));
    show(context, tilemark_getrs(context, 'N', 2, 1, &a, (int64_t[]){0, 1}, &b));
    show(context, tilemark_getrs(context, 'N', 2, 1, &a, (int64_t[]){2, 3}, &b));
    show(context, tilemark_getrs(context, 'n', 2, 1, &a, ipiv, &b));
    printf("x %g %g\n", x[0], x[1]);
    tilemark_destroy(context);
    return tm_finalize_mpi();
}
