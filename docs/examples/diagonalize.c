/* Diagonalizes a distributed matrix in host memory, once in each step of a loop, as the
 * self-consistent field iteration of CP2K does: row-major grid, upper triangle, tiles of 32.
 *
 *     mpicc diagonalize.c $(pkg-config --cflags --libs tilemark) -lm -o diagonalize
 *     mpiexec -n 4 ./diagonalize [N]
 *
 * The default size is one tile, so the ranks outside the first grid row own no rows. The matrix is
 * a chain of atoms whose hopping changes with the step. Its eigenpairs are known, and are checked.
 */
#include <tilemark.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 32, STEPS = 3 };

/* One direction of the grid, and this rank's place in it. */
typedef struct {
    int procs, me;
} axis;

/* ScaLAPACK's indxl2g, from 0, and its numroc. */
static int global(axis along, int local) {
    return (local / TILE * along.procs + along.me) * TILE + local % TILE;
}

static int owned(axis along, int n) {
    int count = 0;
    while (global(along, count) < n)
        count++;
    return count;
}

static void check(const tilemark_context *context, tilemark_status status) {
    if (status == TILEMARK_OK)
        return;
    fprintf(stderr, "%s\n", tilemark_message(context));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The ranks of a node take its GPUs in turn. If any rank has none, all use the CPU. */
static void choose_device(tilemark_setup *setup) {
    MPI_Comm node;
    int rank_on_node = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node);
    MPI_Comm_free(&node);
    int gpus = tilemark_gpu_count();
    int fewest = 0;
    MPI_Allreduce(&gpus, &fewest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    setup->device = fewest > 0 ? TILEMARK_GPU : TILEMARK_CPU;
    setup->gpu = fewest > 0 ? rank_on_node % gpus : 0;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 30;
    int rank = 0;
    int size = 0;
    int shape[2] = {0, 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, shape);
    axis down = {shape[0], rank / shape[1]};
    axis across = {shape[1], rank % shape[1]};

    tilemark_setup setup = {.grid_rows = shape[0], .grid_cols = shape[1], .row_major = 1};
    choose_device(&setup);
    tilemark_context *context = NULL;
    tilemark_status status = tilemark_create(MPI_COMM_WORLD, &setup, &context);
    check(context, status);

    int rows = owned(down, n);
    int cols = owned(across, n);
    size_t ld = rows > 0 ? rows : 1;
    double *hamiltonian = calloc(ld * cols + 1, sizeof *hamiltonian);
    double *orbitals = calloc(ld * cols + 1, sizeof *orbitals);
    double *energies = calloc(abs(n) + 1, sizeof *energies);
    if (!hamiltonian || !orbitals || !energies)
        abort();
    tilemark_matrix a = {
        TILEMARK_D,          hamiltonian, 1, 1, {1, 0, n, n, TILE, TILE, 0, 0, (int)ld},
        TILEMARK_HOST_MEMORY};
    tilemark_matrix z = a;
    z.data = orbitals;

    int wrong = 0;
    for (int step = 1; step <= STEPS; step++) {
        double hopping = 1.0 / step;
        for (int j = 0; j < cols; j++)
            for (int i = 0; i < rows; i++)
                hamiltonian[i + j * ld] = global(across, j) - global(down, i) == 1 ? -hopping : 0;
        int64_t info = 0;
        check(context, tilemark_syevd(context, 'U', n, n, &a, energies, &z, &info));

        /* A vector's sign is free, and its error grows as the gaps shrink. */
        double angle = acos(-1) / (n + 1);
        int misses = info != 0;
        for (int k = 0; k < n; k++)
            misses += !(fabs(energies[k] + 2 * hopping * cos((k + 1) * angle)) < 1e-12);
        for (int j = 0; j < cols; j++)
            for (int i = 0; i < rows; i++) {
                double wave = sin((global(down, i) + 1.0) * (global(across, j) + 1.0) * angle);
                misses += !(fabs(fabs(orbitals[i + j * ld]) - sqrt(2.0 / (n + 1)) * fabs(wave)) <
                            1e-13 * n * n);
            }
        MPI_Allreduce(MPI_IN_PLACE, &misses, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        wrong |= misses > 0;
        if (rank == 0)
            printf("step %d on the %s: lowest energy %.9f, %s\n", step,
                   setup.device == TILEMARK_GPU ? "GPU" : "CPU", energies[0],
                   misses ? "WRONG" : "right");
    }
    free(hamiltonian);
    free(orbitals);
    free(energies);
    tilemark_destroy(context);
    MPI_Finalize();
    return wrong;
}
