/* Calls the library as an application would, on 4 ranks, and prints each promise that it breaks.
 *     contract cpu|gpu */
#include "bench/harness/finalize.h"
#include "kernels/tilemark.h"
#include "tests/callers/expect.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { N = 4 };

static tilemark_matrix square(void *data, int n, int tile) {
    return (tilemark_matrix){TILEMARK_D,          data, 1, 1, {1, 0, n, n, tile, tile, 0, 0, n},
                             TILEMARK_HOST_MEMORY};
}

/* On a 1 x 2 grid with tiles of 2, each rank has two columns of diag(4, 4, 4, last). */
static void set_diagonal(double a[2][N], long column, double last) {
    memset(a, 0, sizeof(double[2][N]));
    a[0][2 * column] = 4;
    a[1][2 * column + 1] = column ? last : 4;
}

static void refusals_reach_every_rank(tilemark_context *context, long column) {
    double a[2][N];
    set_diagonal(a, column, 4);
    tilemark_matrix good = square(a, N, 2);
    tilemark_matrix bad[] = {good, good, good, good, good, good, good};
    bad[0].desc[8] = N - 1;
    bad[1].desc[5] = 1; /* valid, but not what the other rank has */
    bad[2].desc[7] = 2;
    bad[3].i = 2;
    bad[4].data = NULL;
    bad[5].memory = 7;
    bad[6].desc[0] = 2;
    int64_t info = 0;
    for (int k = 0; k < 7; k++) {
        EXPECT(tilemark_potrf(context, 'L', N, column ? &bad[k] : &good, &info) ==
               TILEMARK_BAD_ARGUMENT);
        EXPECT(strstr(tilemark_message(context), k == 1 ? "disagree" : "rank 1"));
    }
    EXPECT(tilemark_potrf(context, column ? 'U' : 'L', N, &good, &info) == TILEMARK_BAD_ARGUMENT);
    EXPECT(tilemark_potrf(context, 'X', N, &good, &info) == TILEMARK_BAD_ARGUMENT);
    EXPECT(tilemark_potrf(context, 'L', -1, &good, &info) == TILEMARK_BAD_ARGUMENT);
    tilemark_matrix absurd = square(a, INT_MAX, 2);
    EXPECT(tilemark_potrf(context, 'L', INT_MAX, &absurd, &info) == TILEMARK_OUT_OF_MEMORY);
    absurd.desc[3] = 1;
    EXPECT(tilemark_geqrf(context, (1 << 30) + 1, 1, &absurd, a) == TILEMARK_BAD_ARGUMENT);
    EXPECT(strstr(tilemark_message(context), "longer than 2^30"));
    EXPECT(a[0][2 * column] == 4);
}

static void the_context_still_works(tilemark_context *context, long column) {
    double a[2][N];
    tilemark_matrix matrix = square(a, N, 2);
    int64_t info = -1;
    set_diagonal(a, column, 9);
    EXPECT(tilemark_potrf(context, 'l', N, &matrix, &info) == TILEMARK_OK && info == 0);
    EXPECT(a[1][2 * column + 1] == (column ? 3 : 2));
    set_diagonal(a, column, NAN);
    EXPECT(tilemark_potrf(context, 'U', N, &matrix, &info) == TILEMARK_OK && info == N);
}

static void workspace_is_under_a_quarter(tilemark_setup setup) {
    enum { LARGE = 32768 };
    MPI_Comm comm = setup.grid_rows * setup.grid_cols == 1 ? MPI_COMM_SELF : MPI_COMM_WORLD;
    double local_bytes = 8.0 * LARGE * LARGE / setup.grid_rows / setup.grid_cols;
    tilemark_context *context = NULL;
    EXPECT(tilemark_create(comm, &setup, &context) == TILEMARK_OK);
    tilemark_configure(context, &(tilemark_settings){.dry_run = 1});
    for (int tile = 256; tile <= 4096; tile *= 2) {
        tilemark_matrix a = square(NULL, LARGE, tile);
        a.memory = TILEMARK_DEVICE_MEMORY;
        int64_t info = 0;
        EXPECT(tilemark_potrf(context, 'U', LARGE, &a, &info) == TILEMARK_OK);
        tilemark_report report = tilemark_last_report(context);
        EXPECT(!report.redistributed && report.workspace_bytes > 0);
        EXPECT((double)report.workspace_bytes < local_bytes / 4);
    }
    tilemark_destroy(context);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    tilemark_device device = argc > 1 && strcmp(argv[1], "gpu") == 0 ? TILEMARK_GPU : TILEMARK_CPU;
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &pair);
    tilemark_context *context = NULL;
    EXPECT(tilemark_create(pair, &(tilemark_setup){2, 2, 0, device}, &context) ==
           TILEMARK_BAD_ARGUMENT);
    EXPECT(strstr(tilemark_message(context), "2 ranks"));
    tilemark_destroy(context);
    EXPECT(tilemark_create(pair, &(tilemark_setup){1, 2, 0, TILEMARK_GPU, 999}, &context) ==
           TILEMARK_UNAVAILABLE);
    tilemark_destroy(context);

    context = NULL;
    EXPECT(tilemark_create(pair, &(tilemark_setup){1, 2, 0, device}, rank % 2 ? NULL : &context) ==
           TILEMARK_BAD_ARGUMENT);
    tilemark_destroy(context);

    EXPECT(tilemark_create(pair, &(tilemark_setup){1, 2, 0, device}, &context) == TILEMARK_OK);
    refusals_reach_every_rank(context, rank % 2);
    the_context_still_works(context, rank % 2);
    tilemark_destroy(context);
    MPI_Comm_free(&pair);

    const int grids[][2] = {{1, 1}, {2, 2}, {1, 4}, {4, 1}};
    for (int k = 0; k < 4; k++)
        workspace_is_under_a_quarter((tilemark_setup){grids[k][0], grids[k][1], 0, device});
    tm_finalize_mpi();
    return broken > 0;
}
