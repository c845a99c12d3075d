/* What the library does when NCCL cannot start, or fails in a call, on one rank of four.
 *     links cpu|gpu GRID_ROWS start
 *     links cpu|gpu GRID_ROWS cut ROUTINES     such as 024, by their numbers in `solve`
 * On GPUs that rank has no usable interface, or shuts the sockets that NCCL opened in its process.
 * On the CPU the links are tests/mocks/link.c. */
#include "bench/harness/finalize.h"
#include "kernels/dist/layout.h"
#include "tests/callers/expect.h"
#include "tests/mocks/link.h"

#include <math.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { RANKS = 4, FAULTY = 3, N = 192, TILE = 16, MOST_FILES = 4096 };

static tilemark_setup setup;
static double a[N * N], b[N * N], vector[N];
static int64_t ipiv[N];

static tilemark_status solve(tilemark_context *context, int routine) {
    tm_axis rows;
    tm_axis cols;
    tm_grid_axes(setup.grid_rows, setup.grid_cols, false, rank, &rows, &cols);
    rows = tm_axis_tiled(rows, N, TILE, 0);
    cols = tm_axis_tiled(cols, N, TILE, 0);
    for (int k = 0; k < N * N; k++) {
        int64_t i = tm_global(rows, k % N), j = tm_global(cols, k / N);
        a[k] = b[k] = sin((double)(i * j)) + (i == j ? N : 0);
        if (routine == 5) /* without the others' sums, only some ranks see a triangle */
            a[k] = (i == j && j % 2) || i == N - 1;
    }
    tilemark_matrix ma = {TILEMARK_D,          a, 1, 1, {1, 0, N, N, TILE, TILE, 0, 0, N},
                          TILEMARK_HOST_MEMORY};
    tilemark_matrix mb = ma;
    mb.data = b;
    int64_t info = 0;
    tilemark_configure(context, &(tilemark_settings){.work_tile = routine == 0 ? 2 * TILE : TILE});
    switch (routine) {
    case 0:
        return tilemark_potrf(context, 'L', N, &ma, &info);
    case 1:
        return tilemark_getrf(context, N, N, &ma, ipiv, &info);
    case 2:
    case 5:
        return tilemark_geqrf(context, N, N, &ma, vector);
    case 3:
        return tilemark_syevd(context, 'L', N, N, &ma, vector, &mb, &info);
    default:
        return tilemark_gesv_mixed(context, 'N', N, 1, &ma, ipiv, &mb, &info);
    }
}

static bool uses(const tilemark_context *context, const char *transport) {
    return strcmp(tilemark_last_report(context).transport, transport) == 0;
}

static void mpi_takes_over(void) {
    tilemark_context *context = NULL;
    if (rank == FAULTY)
        setenv("NCCL_SOCKET_IFNAME", "=no_such_interface", 1);
    mock_link.cannot_open = rank == FAULTY;
    setup.transport = TILEMARK_COMM_NCCL;
    EXPECT(tilemark_create(MPI_COMM_WORLD, &setup, &context) == TILEMARK_UNAVAILABLE);
    EXPECT(strstr(tilemark_message(context), "NCCL could not start: rank 3"));
    tilemark_destroy(context);

    setup.transport = TILEMARK_COMM_AUTO;
    EXPECT(tilemark_create(MPI_COMM_WORLD, &setup, &context) == TILEMARK_OK);
    EXPECT(strstr(tilemark_message(context), "NCCL could not start: rank 3"));
    EXPECT(uses(context, "mpi"));
    EXPECT(solve(context, 0) == TILEMARK_OK && uses(context, "mpi"));
    EXPECT(rank > 0 || fabs(a[0] - sqrt(N)) < 1e-13);
    tilemark_destroy(context);
}

/* Of one end of a TCP socket, or 0. IPv6 has it in the same place. */
static int port_of(int file, bool far_end) {
    struct sockaddr_in6 end = {0};
    socklen_t size = sizeof end;
    int failed = far_end ? getpeername(file, (struct sockaddr *)&end, &size)
                         : getsockname(file, (struct sockaddr *)&end, &size);
    return failed || end.sin6_family == AF_UNIX ? 0 : end.sin6_port;
}

/* MPI may connect at any time, but only to a port that some rank had before NCCL started. */
static unsigned char is_older[1 << 16];

static void note_ports(void) {
    memset(is_older, 0, sizeof is_older);
    for (int file = 0; file < MOST_FILES; file++)
        is_older[port_of(file, false)] = true;
    MPI_Allreduce(MPI_IN_PLACE, is_older, sizeof is_older, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

static void cut_newer_connections(void) {
    for (int file = 0; file < MOST_FILES; file++)
        if (!is_older[port_of(file, false)] && !is_older[port_of(file, true)])
            shutdown(file, SHUT_RDWR);
}

static void every_rank_returns(int routine) {
    note_ports();
    mock_link = (mock_link_settings){0};
    tilemark_context *context = NULL;
    setup.transport = TILEMARK_COMM_NCCL;
    EXPECT(tilemark_create(MPI_COMM_WORLD, &setup, &context) == TILEMARK_OK);
    EXPECT(uses(context, "nccl") && !*tilemark_message(context));
    if (setup.device == TILEMARK_GPU) {
        dprintf(STDOUT_FILENO, "created\n");
        EXPECT(solve(context, routine) == TILEMARK_OK);
        dprintf(STDOUT_FILENO, "solved\n");
    }

    mock_link = (mock_link_settings){.is_cut = true, .sees_fault = rank == FAULTY};
    if (rank == FAULTY)
        cut_newer_connections();
    EXPECT(solve(context, routine) == TILEMARK_FAILED);
    EXPECT(
        strstr(tilemark_message(context), setup.device == TILEMARK_GPU ? "NCCL" : "rank 3: cut"));
    EXPECT(solve(context, routine) != TILEMARK_OK);
    tilemark_destroy(context);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    setup.device = strcmp(argv[1], "gpu") == 0 ? TILEMARK_GPU : TILEMARK_CPU;
    setup.grid_rows = (int)strtol(argv[2], NULL, 10);
    setup.grid_cols = RANKS / setup.grid_rows;
    if (strcmp(argv[3], "start") == 0)
        mpi_takes_over();
    else
        for (const char *digit = argv[4]; *digit; digit++)
            every_rank_returns(*digit - '0');
    tm_finalize_mpi();
    return broken > 0;
}
