/* Usage: eig cpu|gpu GRID_ROWS. Hands the eigensolver entries that are not finite, and bad
 * arguments, and prints what each call gives; then the workspace of a large problem. */
#include "bench/harness/finalize.h"
#include "kernels/dist/layout.h"
#include "kernels/dist/mpi_wait.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 150, TILE = 16 };

static tilemark_context *context;
static tm_axis rows, cols;
static double complex a[N * N], b[N * N], z[N * N];
static double w[N];

static void put(double complex *array, int64_t i, int64_t j, double complex value) {
    if (tm_owner(rows, i) == rows.me && tm_owner(cols, j) == cols.me)
        array[tm_local(rows, i) + tm_local(cols, j) * N] = value;
}

/* A is the Laplacian, and B is 2 I. Their upper triangles, which are not read, are NaNs. */
static void fill(void) {
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++) {
            put(a, i, j, i < j ? NAN : 2 * (i == j) - (i == j + 1));
            put(b, i, j, i < j ? NAN : 2 * (i == j));
        }
}

static tilemark_matrix operand(double complex *array) {
    return (tilemark_matrix){TILEMARK_Z,          array, 1, 1, {1, 0, N, N, TILE, TILE, 0, 0, N},
                             TILEMARK_HOST_MEMORY};
}

static void call(const char *label, bool generalized, int64_t nev, double *values, bool has_z) {
    tilemark_matrix of_a = operand(a), of_b = operand(b), of_z = operand(z);
    const tilemark_matrix *vectors = has_z ? &of_z : NULL;
    int64_t info = 0;
    memset(z, 0, sizeof z);
    tilemark_status status =
        generalized ? tilemark_sygvd(context, 'L', N, nev, &of_a, &of_b, values, vectors, &info)
                    : tilemark_syevd(context, 'L', N, nev, &of_a, values, vectors, &info);
    int most[] = {(int)status, -(int)status, (int)info, -(int)info, 0};
    for (int k = 0; k < N * N; k++)
        most[4] |= z[k] != 0;
    tm_allreduce(MPI_COMM_WORLD, most, TM_COUNT(most), MPI_INT, MPI_MAX);
    double lowest = (2 - 2 * cos(M_PI / (N + 1))) / (1 + generalized);
    const char *outcome = most[0] != -most[1] || most[2] != -most[3] ? "ranks disagree"
                          : status == TILEMARK_BAD_ARGUMENT ? (most[4] ? "Z changed" : "refused")
                          : status != TILEMARK_OK           ? "failed"
                          : info != 0                       ? "broke down"
                          : fabs(w[0] - lowest) < 1e-14     ? "solved"
                                                            : "wrong";
    if (rows.me == 0 && cols.me == 0)
        printf("%s: %s\n", label, outcome);
    fill();
}

static void try_everything(void) {
    put(a, N - 1, N - 1, NAN);
    call("NaN on the diagonal", false, N, w, true);
    put(a, N - 1, 0, __builtin_complex(0.0, (double)NAN));
    call("imaginary NaN, values only", false, 0, w, false);
    put(a, TILE, 3, -INFINITY);
    call("Inf", false, 5, w, true);
    put(a, TILE, 3, NAN);
    call("NaN in A with a B", true, N, w, true);
    put(b, N - 1, 3, NAN);
    call("NaN in B", true, N, w, true);
    put(b, TILE, TILE, INFINITY);
    call("Inf in B", true, 0, w, false);
    call("nev above n", false, N + 1, w, true);
    call("no Z", false, 1, w, false);
    call("no w", false, N, NULL, true);
    call("standard", false, N, w, true);
    call("generalized", true, 0, w, false);
}

/* The most entries that any rank needs for a large problem, in units of n^2 / ranks. */
static void weigh_workspace(int ranks, bool generalized) {
    enum { LARGE = 32768 };
    tilemark_matrix large = {TILEMARK_D, NULL, 1, 1, {1, 0, LARGE, LARGE, 64, 64, 0, 0, LARGE}};
    int64_t info = 0;
    tilemark_configure(context, &(tilemark_settings){.dry_run = true});
    tilemark_status status =
        generalized ? tilemark_sygvd(context, 'L', LARGE, LARGE, &large, &large, w, &large, &info)
                    : tilemark_syevd(context, 'L', LARGE, LARGE, &large, w, &large, &info);
    double share =
        (double)tilemark_last_report(context).workspace_bytes / 8 / LARGE / LARGE * ranks;
    tm_allreduce(MPI_COMM_WORLD, &share, 1, MPI_DOUBLE, MPI_MAX);
    if (rows.me == 0 && cols.me == 0 && status == TILEMARK_OK)
        printf("%s workspace: %g\n", generalized ? "generalized" : "standard", share);
}

int main(int argc, char **argv) {
    int rank = 0, size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    tilemark_setup setup = {.grid_rows = (int)strtol(argv[2], NULL, 10),
                            .device = strcmp(argv[1], "gpu") == 0 ? TILEMARK_GPU : TILEMARK_CPU};
    setup.grid_cols = size / setup.grid_rows;
    if (tilemark_create(MPI_COMM_WORLD, &setup, &context) != TILEMARK_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);
    tm_grid_axes(setup.grid_rows, setup.grid_cols, false, rank, &rows, &cols);
    rows = tm_axis_tiled(rows, N, TILE, 0);
    cols = tm_axis_tiled(cols, N, TILE, 0);
    fill();
    try_everything();
    tilemark_configure(context, &(tilemark_settings){.work_tile = TILEMARK_TILE_SAME});
    try_everything();
    weigh_workspace(size, false);
    weigh_workspace(size, true);
    tilemark_destroy(context);
    return tm_finalize_mpi();
}
