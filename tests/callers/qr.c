/* Usage: qr cpu|gpu GRID_ROWS. Calls tilemark_ormqr rightly and wrongly, with A and C in unlike
 * layouts, and prints the errors and the refusals. */
#include "bench/harness/finalize.h"
#include "kernels/dist/layout.h"
#include "kernels/dist/mpi_wait.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { M = 290, N = 270, LD = M + 8 };

typedef double complex whole_matrix[N][M];

/* GPU kernels can reach pinned memory. A build without CUDA lacks the function. */
int cudaMallocHost(void **block, size_t bytes) __attribute__((weak));

static tilemark_setup setup;
static int rank;

typedef struct {
    tilemark_matrix given;
    tm_axis rows, cols;
} operand;

static operand make_operand(int mb, int nb, int row_offset, double complex *room) {
    operand a = {
        {TILEMARK_Z, room, row_offset + 1, 1, {1, 0, M + row_offset, N, mb, nb, 0, 0, LD}}};
    if (setup.device == TILEMARK_GPU && cudaMallocHost(&a.given.data, sizeof *room * LD * N) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    tm_grid_axes(setup.grid_rows, setup.grid_cols, false, rank, &a.rows, &a.cols);
    a.rows = tm_axis_tiled(a.rows, M + row_offset, mb, 0);
    a.cols = tm_axis_tiled(a.cols, N, nb, 0);
    return a;
}

static void copy(operand a, whole_matrix whole, bool gathering) {
    int64_t offset = a.given.i - 1;
    if (gathering)
        memset(whole, 0, sizeof(whole_matrix));
    for (int64_t j = 0; j < tm_local_size(a.cols); j++)
        for (int64_t i = tm_local(a.rows, offset); i < tm_local_size(a.rows); i++) {
            double complex *mine = (double complex *)a.given.data + i + j * LD;
            double complex *there = &whole[tm_global(a.cols, j)][tm_global(a.rows, i) - offset];
            *(gathering ? there : mine) = *(gathering ? mine : there);
        }
    if (gathering)
        tm_allreduce(MPI_COMM_WORLD, whole, 2 * M * N, MPI_DOUBLE, MPI_SUM);
}

static void compare(const char *name, operand c, whole_matrix expected, tm_part part) {
    static whole_matrix got;
    copy(c, got, true);
    double squares = 0;
    for (int j = 0; j < N; j++)
        for (int i = 0; i < M; i++)
            squares += pow(cabs(got[j][i] - (tm_in_part(part, i, j) ? expected[j][i] : 0)), 2);
    if (rank == 0)
        printf("%s %g\n", name, sqrt(squares / (M * N)));
}

static void show(const tilemark_context *context, tilemark_status status) {
    if (status != TILEMARK_OK && rank == 0)
        printf("%d: %s\n", status, tilemark_message(context));
}

int main(int argc, char **argv) {
    static double complex room[2][LD * N];
    static double complex tau[N];
    static whole_matrix input;
    static whole_matrix factor;
    int size = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    setup.device = strcmp(argv[1], "gpu") == 0 ? TILEMARK_GPU : TILEMARK_CPU;
    setup.grid_rows = (int)strtol(argv[2], NULL, 10);
    setup.grid_cols = size / setup.grid_rows;
    tilemark_context *context = NULL;
    if (tilemark_create(MPI_COMM_WORLD, &setup, &context) != TILEMARK_OK)
        MPI_Abort(MPI_COMM_WORLD, 1);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < M; i++)
            input[j][i] = cexp(I * (i + 1) * (i + 3 * j + 1) * (j + 1));
    operand a = make_operand(21, 13, 2, room[0]);
    operand c = make_operand(16, 40, 5, room[1]);
    copy(a, input, false);
    copy(c, input, false);

    show(context, tilemark_geqrf(context, M, N, &a.given, tau));
    copy(a, factor, true);
    show(context, tilemark_ormqr(context, 'C', M, N, N, &a.given, tau, &c.given));
    compare("Q'A-R", c, factor, TM_UPPER);
    show(context, tilemark_ormqr(context, 'n', M, N, N, &a.given, tau, &c.given));
    compare("QR-A", c, input, TM_ALL);

    /* None of these may change C. LAPACK stores tau = 0 for a reflector that is the identity. */
    memset(tau, 0, sizeof tau);
    show(context, tilemark_ormqr(context, 'C', M, N, N, &a.given, tau, &c.given));
    show(context, tilemark_ormqr(context, 'C', M, N, 0, &a.given, NULL, &c.given));
    show(context, tilemark_ormqr(context, 'T', M, N, N, &a.given, tau, &c.given));
    show(context, tilemark_ormqr(context, 'C', 9, N, 10, &a.given, tau, &c.given));
    show(context, tilemark_geqrs(context, M, N, 1, &a.given, tau, &c.given, NULL));
    show(context, tilemark_geqrf(context, M, N, &c.given, NULL));
    compare("unchanged", c, input, TM_ALL);

    /* No pass can make such a panel orthonormal, and the call must end all the same. */
    input[1][M - 1] = NAN;
    copy(a, input, false);
    show(context, tilemark_geqrf(context, M, 9, &a.given, tau));
    if (rank == 0)
        printf("NaN %s tau\n", isnan(creal(tau[1])) ? "reaches" : "misses");
    tilemark_destroy(context);
    return tm_finalize_mpi();
}
