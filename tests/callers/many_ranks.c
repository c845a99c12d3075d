/* One process poses as rank 0 of 1024, and prints what the library would take and send there. The
 * functions here hide MPI's: its collectives have only this process, and nothing travels. */
#include "kernels/tilemark.h"
#include "tests/callers/expect.h"

#include <stdlib.h>

enum { SIDE = 32, RANKS = SIDE * SIDE };

int MPI_Comm_size(MPI_Comm comm, int *size) {
    (void)comm;
    *size = RANKS;
    return MPI_SUCCESS;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    (void)dest;
    return PMPI_Isend(buf, count, datatype, MPI_PROC_NULL, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
    (void)source;
    return PMPI_Irecv(buf, count, datatype, MPI_PROC_NULL, tag, comm, request);
}

static tilemark_context *context;

static void arrange(int grid_rows, int dry_run) {
    tilemark_destroy(context);
    tilemark_setup setup = {grid_rows, RANKS / grid_rows};
    EXPECT(tilemark_create(MPI_COMM_WORLD, &setup, &context) == TILEMARK_OK);
    tilemark_configure(context, &(tilemark_settings){.dry_run = dry_run});
}

static tilemark_matrix matrix(int m, int n, int mb, int nb) {
    return (tilemark_matrix){TILEMARK_D, NULL, 1, 1, {1, 0, m, n, mb, nb, 0, 0, m}};
}

/* Over a rank's share of A. */
static void weigh(const char *name, const tilemark_matrix *a, tilemark_status status) {
    EXPECT(status == TILEMARK_OK);
    double share = sizeof(double) * (double)a->desc[2] * a->desc[3] / RANKS;
    printf("%s: %g\n", name, (double)tilemark_last_report(context).workspace_bytes / share);
}

static void weigh_workspaces(void) {
    enum { N = 1 << 20, TALL = 1 << 26, THIN = 256 };
    int64_t info = 0;
    tilemark_matrix a = matrix(N, N, 512, 512);
    arrange(SIDE, 1);
    weigh("potrf", &a, tilemark_potrf(context, 'L', N, &a, &info));
    weigh("getrf", &a, tilemark_getrf(context, N, N, &a, NULL, &info));
    weigh("geqrf", &a, tilemark_geqrf(context, N, N, &a, NULL));
    weigh("syevd", &a, tilemark_syevd(context, 'L', N, N, &a, NULL, &a, &info));
    a = matrix(TALL, THIN, THIN, THIN);
    arrange(RANKS, 1);
    /* Panels as wide as a GPU's */
    tilemark_configure(context, &(tilemark_settings){.work_tile = THIN, .dry_run = 1});
    weigh("tall", &a, tilemark_geqrf(context, TALL, THIN, &a, NULL));
}

/* A product with no reflectors only takes C to A's tiles and back. */
static void count_messages(void) {
    enum { N = 1 << 14, LOCAL = N / SIDE };
    tilemark_matrix a = matrix(N, N, 16, 16), c = matrix(N, N, 1, 1);
    a.desc[8] = c.desc[8] = LOCAL;
    a.data = c.data = calloc((size_t)LOCAL * LOCAL, sizeof(double));
    arrange(SIDE, 0);
    EXPECT(tilemark_ormqr(context, 'N', N, N, 0, &a, NULL, &c) == TILEMARK_OK);
    printf("messages: %lld\n", (long long)tilemark_last_report(context).messages_sent);
    free(c.data);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    weigh_workspaces();
    count_messages();
    tilemark_destroy(context);
    MPI_Finalize();
    return broken > 0;
}
