/* Calls each routine on host arrays that are staged, and compares with the CPU working in place.
 *     host cpu|gpu GRID_ROWS
 * No CPU needs staging, so there it is switched on behind the library's back. */
#include "bench/harness/finalize.h"
#include "kernels/core/context.h"
#include "tests/callers/expect.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { IN_PLACE, STAGED, WAYS, PADDING = 3 };

static tilemark_setup setup;
static tilemark_context *context[WAYS];

/* The same complex matrix twice, with a NaN of its own in each place that is not the operand's. */
typedef struct {
    tilemark_matrix way[WAYS];
    size_t bytes;
} twins;

static double complex entry(int64_t i, int64_t j) {
    if (i == j)
        return 100 + (double)(i % 7);
    double distance = (double)(i - j);
    return ((double)((i + j) % 5) + I * copysign((double)(i * j % 3), distance)) / fabs(distance);
}

static twins make(int m, int n, tm_part part, int tile, int offset) {
    tm_axis rows;
    tm_axis cols;
    tm_grid_axes(setup.grid_rows, setup.grid_cols, false, rank, &rows, &cols);
    rows = tm_axis_tiled(rows, m + 2 * offset, tile, rows.procs - 1);
    cols = tm_axis_tiled(cols, n + offset + 1, tile + offset, 0);
    int64_t ld = tm_local_size(rows) + PADDING;
    int64_t count = ld * tm_local_size(cols);
    twins t = {.bytes = (count + 1) * sizeof(double complex)};
    for (int way = 0; way < WAYS; way++) {
        double complex *data =
            mmap(NULL, t.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int64_t k = 0; k < count; k++) {
            int64_t i = tm_global(rows, k % ld) - offset;
            int64_t j = tm_global(cols, k / ld) - 1;
            uint64_t guard[] = {0x7FF0000000000001U + k, 0x7FF0000000000001U + rank};
            if (i >= 0 && i < m && j >= 0 && j < n && tm_in_part(part, i, j))
                data[k] = entry(i, j);
            else
                memcpy(&data[k], guard, sizeof guard);
        }
        t.way[way] = (tilemark_matrix){TILEMARK_Z,
                                       data,
                                       offset + 1,
                                       2,
                                       {1, 0, (int)rows.size, (int)cols.size, tile, (int)cols.tile,
                                        rows.procs - 1, 0, (int)ld},
                                       TILEMARK_HOST_MEMORY};
    }
    return t;
}

static void protect(twins t) {
    mprotect(t.way[STAGED].data, t.bytes, PROT_READ);
}

/* Frees them too. */
static bool are_alike(twins t) {
    const double *wanted = t.way[IN_PLACE].data;
    const double *got = t.way[STAGED].data;
    bool alike = true;
    for (size_t k = 0; k < t.bytes / sizeof *got; k++)
        alike &= isnan(wanted[k]) ? memcmp((char *)&got[k], (char *)&wanted[k], sizeof *got) == 0
                                  : fabs(got[k] - wanted[k]) < 1e-10 * (1 + fabs(wanted[k]));
    for (int way = 0; way < WAYS; way++)
        munmap(t.way[way].data, t.bytes);
    return alike;
}

#define BOTH_WAYS(routine, ...)                                                                    \
    for (int way = 0; way < WAYS; way++)                                                           \
    EXPECT(routine(context[way], __VA_ARGS__) == TILEMARK_OK)

static void cholesky(char uplo, int n, int tile, int offset) {
    twins a = make(n, n, uplo == 'L' ? TM_LOWER : TM_UPPER, tile, offset);
    twins b = make(n, 3, TM_ALL, tile, 0);
    int64_t info = 0;
    /* The large ones are there to take several buffers, which a solve shows more cheaply. */
    if (n < 1000 || setup.device == TILEMARK_GPU)
        BOTH_WAYS(tilemark_potrf, uplo, n, &a.way[way], &info);
    protect(a);
    BOTH_WAYS(tilemark_potrs, uplo, n, 3, &a.way[way], &b.way[way]);
    EXPECT(info == 0 && are_alike(a) && are_alike(b));
}

static void lu(int n, int tile, int offset) {
    twins a = make(n, n, TM_ALL, tile, offset);
    twins b = make(n, 70, TM_ALL, tile, 1);
    int64_t ipiv[n];
    int64_t info = 0;
    BOTH_WAYS(tilemark_getrf, n, n, &a.way[way], ipiv, &info);
    protect(a);
    BOTH_WAYS(tilemark_getrs, 'T', n, 70, &a.way[way], ipiv, &b.way[way]);
    EXPECT(info == 0 && are_alike(a) && are_alike(b));
}

static void qr(int m, int n, int tile, int offset) {
    twins a = make(m, n, TM_ALL, tile, offset);
    twins b = make(m, 2, TM_ALL, tile, 0);
    double complex tau[n];
    int64_t info = 0;
    BOTH_WAYS(tilemark_geqrf, m, n, &a.way[way], tau);
    protect(a);
    BOTH_WAYS(tilemark_geqrs, m, n, 2, &a.way[way], tau, &b.way[way], &info);
    EXPECT(info == 0 && are_alike(a) && are_alike(b));
}

/* Some of the vectors, in a layout of their own. A vector's phase is free. */
static void eig(char uplo, int n, int tile, int offset) {
    tm_part part = uplo == 'L' ? TM_LOWER : TM_UPPER;
    int nev = (n + 1) / 2;
    twins a = make(n, n, part, tile, offset);
    twins z = make(n, nev, TM_ALL, 3, 1);
    double w[WAYS][n];
    int64_t info = 0;
    protect(a);
    BOTH_WAYS(tilemark_syevd, uplo, n, nev, &a.way[way], w[way], &z.way[way], &info);
    for (int way = 0; way < WAYS; way++)
        for (size_t k = 0; k < z.bytes / sizeof(double complex); k++) {
            double complex *entry_of_z = (double complex *)z.way[way].data + k;
            if (!isnan(creal(*entry_of_z)))
                *entry_of_z = cabs(*entry_of_z);
        }
    for (int k = 0; k < n; k++)
        EXPECT(fabs(w[STAGED][k] - w[IN_PLACE][k]) < 1e-11);
    EXPECT(info == 0 && are_alike(a) && are_alike(z));
}

/* B is singular, so Z has no result to receive. */
static void a_breakdown_leaves_an_output_alone(void) {
    twins a = make(9, 9, TM_UPPER, 2, 0);
    twins b = make(9, 9, TM_UPPER, 2, 0);
    twins z = make(9, 9, TM_ALL, 2, 0);
    for (int way = 0; way < WAYS; way++)
        memset(b.way[way].data, 0, b.bytes);
    protect(z);
    double w[9];
    int64_t info = 0;
    BOTH_WAYS(tilemark_sygvd, 'U', 9, 9, &a.way[way], &b.way[way], w, &z.way[way], &info);
    EXPECT(info == 10 && are_alike(a) && are_alike(b) && are_alike(z));
}

/* This program's arrays are pageable, and a kernel would fault on them. */
static void host_memory_is_not_taken_for_a_gpus(void) {
    twins a = make(9, 9, TM_LOWER, 2, 0);
    a.way[STAGED].memory = TILEMARK_DEVICE_MEMORY;
    int64_t info = 0;
    if (tilemark_potrf(context[STAGED], 'L', 9, &a.way[STAGED], &info) ==
        TILEMARK_OK) /* on a machine where it can */
        EXPECT(tilemark_potrf(context[IN_PLACE], 'L', 9, &a.way[IN_PLACE], &info) == TILEMARK_OK);
    else
        EXPECT(strstr(tilemark_message(context[STAGED]), "its context's device memory"));
    EXPECT(are_alike(a));
}

static const tm_device_ops *true_ops;

static void failing_finish(tm_device *device, tm_queue queue) {
    true_ops->finish(device, queue);
    *device->failure = (tm_failure){TILEMARK_FAILED, {"the device fell over"}};
}

static void *failing_allocate(tm_device *device, tm_memory memory, size_t bytes) {
    (void)device, (void)memory, (void)bytes;
    return NULL;
}

/* Rank 0's device runs out of memory, or fails while the routine runs. */
static void a_failure_changes_nothing(tilemark_status status) {
    tm_device *device = context[STAGED]->device;
    tilemark_release_workspace(context[STAGED]);
    true_ops = device->ops;
    tm_device_ops failing = *true_ops;
    if (status == TILEMARK_FAILED)
        failing.finish = failing_finish;
    else
        failing.allocate = failing_allocate;
    device->ops = rank == 0 ? &failing : true_ops;
    twins a = make(40, 40, TM_LOWER, 8, 0);
    protect(a);
    int64_t info = 0;
    EXPECT(tilemark_potrf(context[STAGED], 'L', 40, &a.way[STAGED], &info) == status);
    EXPECT(strstr(tilemark_message(context[STAGED]), "rank 0") && are_alike(a));
    device->ops = true_ops;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    setup.grid_rows = (int)strtol(argv[2], NULL, 10);
    setup.grid_cols = size / setup.grid_rows;
    for (int way = 0; way < WAYS; way++) {
        setup.device = way == STAGED && strcmp(argv[1], "gpu") == 0 ? TILEMARK_GPU : TILEMARK_CPU;
        if (tilemark_create(MPI_COMM_WORLD, &setup, &context[way]) != TILEMARK_OK)
            return 1;
    }
    if (setup.device == TILEMARK_CPU)
        context[STAGED]->staging.threads = 2;

    a_failure_changes_nothing(TILEMARK_OUT_OF_MEMORY);
    const int layouts[][3] = {{1, 4, 0}, {10, 64, 0}, {37, 4, 0}, {37, 4, 3}, {150, 32, 5}};
    for (int k = 0; k < TM_COUNT(layouts); k++) {
        int n = layouts[k][0];
        cholesky('L', n, layouts[k][1], layouts[k][2]);
        cholesky('U', n, layouts[k][1], layouts[k][2]);
        eig(k % 2 ? 'L' : 'U', n, layouts[k][1], layouts[k][2]);
        lu(n, layouts[k][1], layouts[k][2]);
        qr(n + 9, n, layouts[k][1], layouts[k][2]);
    }
    a_breakdown_leaves_an_output_alone();
    if (setup.device == TILEMARK_GPU)
        host_memory_is_not_taken_for_a_gpus();
    if (size == 1) { /* more than a buffer holds, and columns that are taller than one */
        cholesky('L', 1100, 32, 1);
        cholesky('U', 1100, 32, 1);
        qr((1 << 19) + 77, 2, 32, 0);
    }
    a_failure_changes_nothing(TILEMARK_FAILED);
    for (int way = 0; way < WAYS; way++)
        tilemark_destroy(context[way]);
    tm_finalize_mpi();
    return broken > 0;
}
