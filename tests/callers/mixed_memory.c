/* Prints the largest workspace of the mixed-precision solvers, as a share of the rank's part of A,
 * over dry runs on every grid of the ranks. The argument is cpu or gpu. */
#include "bench/harness/finalize.h"
#include "kernels/tilemark.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { TILE = 512 };

static double share(tilemark_context *context, int ranks, bool lu, tilemark_type type, int n,
                    int nrhs) {
    tilemark_matrix a = {type, NULL, 1, 1, {1, 0, n, n, TILE, TILE, 0, 0, n}};
    tilemark_matrix b = {type, NULL, 1, 1, {1, 0, n, nrhs, TILE, TILE, 0, 0, n}};
    int64_t info = 0;
    if ((lu ? tilemark_gesv_mixed(context, 'N', n, nrhs, &a, NULL, &b, &info)
            : tilemark_posv_mixed(context, 'L', n, nrhs, &a, &b, &info)) != TILEMARK_OK)
        return INFINITY;
    double bytes = (type == TILEMARK_Z ? 16.0 : 8.0) * n * n / ranks;
    tilemark_report report = tilemark_last_report(context);
    if (report.fell_back) /* which a large matrix must not need to do */
        return n >= 32768 && nrhs == 1 ? INFINITY : 0;
    return (double)report.workspace_bytes / bytes;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int ranks = 0;
    int rank = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    double most = 0;
    for (int p = 1; p <= ranks; p *= 2) {
        tilemark_context *context = NULL;
        tilemark_setup setup = {p, ranks / p, .device = gpu ? TILEMARK_GPU : TILEMARK_CPU};
        if (tilemark_create(MPI_COMM_WORLD, &setup, &context) != TILEMARK_OK)
            return 1;
        tilemark_configure(context, &(tilemark_settings){.dry_run = 1});
        for (int n = 8192; n < 100000; n += n < 32768 ? 2048 : 32768)
            for (int k = 0; k < 8; k++)
                most = fmax(most, share(context, ranks, k & 1, k & 2 ? TILEMARK_Z : TILEMARK_D, n,
                                        k & 4 ? 5 : 1));
        tilemark_destroy(context);
    }
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%.3f\n", most);
    return tm_finalize_mpi();
}
