/* Times repeated calls on host arrays and on device arrays, beside bare copies, on one GPU. It is a
 * measurement for docs/library.md, and no test runs it.
 *     host_speed [N] */
#include "kernels/core/type.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A build without CUDA lacks these. */
int cudaMalloc(void **block, size_t bytes) __attribute__((weak));
int cudaMallocHost(void **block, size_t bytes) __attribute__((weak));
int cudaMemcpy(void *to, const void *from, size_t bytes, int kind) __attribute__((weak));
int cudaDeviceSynchronize(void) __attribute__((weak));

enum { POTRF, GETRF, GEQRF, SYEVD, ROUTINES, REPETITIONS = 2, ANY_DIRECTION = 4 };

static tilemark_context *context;
static int n;
static size_t bytes;

static double copy_ms(void *to, const void *from) {
    double started = MPI_Wtime();
    if (cudaMemcpy(to, from, bytes, ANY_DIRECTION) != 0 || cudaDeviceSynchronize() != 0)
        abort();
    return 1e3 * (MPI_Wtime() - started);
}

/* Symmetric, dense and positive definite. */
static void fill(double *a) {
#pragma omp parallel for
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++) {
            uint64_t mixed = (uint64_t)((i + 1) * (j + 1) + ((i + j) << 32)) * 0x9E3779B97F4A7C15U;
            mixed = (mixed ^ (mixed >> 32)) * 0x9E3779B97F4A7C15U;
            a[i + j * n] = (double)(mixed >> 11) * 0x1p-53 - 0.5 + (i == j ? sqrt(n) : 0);
        }
}

static double call_ms(int routine, double *const array[2], tilemark_memory memory, void *vector) {
    tilemark_matrix a = {TILEMARK_D, array[0], 1, 1, {1, 0, n, n, 512, 512, 0, 0, n}, memory};
    tilemark_matrix z = a;
    z.data = array[1];
    int64_t info = 0;
    double started = MPI_Wtime();
    tilemark_status status = routine == POTRF   ? tilemark_potrf(context, 'L', n, &a, &info)
                             : routine == GETRF ? tilemark_getrf(context, n, n, &a, vector, &info)
                             : routine == GEQRF
                                 ? tilemark_geqrf(context, n, n, &a, vector)
                                 : tilemark_syevd(context, 'L', n, n, &a, vector, &z, &info);
    if (status != TILEMARK_OK || info != 0) {
        fprintf(stderr, "info %d: %s\n", (int)info, tilemark_message(context));
        exit(1);
    }
    return 1e3 * (MPI_Wtime() - started);
}

/* The least of a few calls, after one that makes the workspace. */
static void compare(int routine, double *const host[2], double *const device[2],
                    const double *input) {
    static const char *const names[] = {"potrf", "getrf", "geqrf", "syevd"};
    void *vector = calloc(n, sizeof(double));
    double on_host = INFINITY;
    double on_device = INFINITY;
    for (int turn = -1; turn < REPETITIONS; turn++) {
        fill(host[0]);
        double taken = call_ms(routine, host, TILEMARK_HOST_MEMORY, vector);
        if (turn < 0)
            continue;
        on_host = fmin(on_host, taken);
        copy_ms(device[0], input);
        on_device = fmin(on_device, call_ms(routine, device, TILEMARK_DEVICE_MEMORY, vector));
    }
    printf("%s: %.1f ms on device arrays, %.1f on host arrays, %.1f more\n", names[routine],
           on_device, on_host, on_host - on_device);
    fflush(stdout);
    free(vector);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 16384;
    bytes = sizeof(double) * n * n;
    double *device[2];
    double *pinned = NULL;
    if (tilemark_create(MPI_COMM_SELF, &(tilemark_setup){1, 1, 0, TILEMARK_GPU}, &context) !=
            TILEMARK_OK ||
        cudaMalloc((void **)&device[0], bytes) != 0 ||
        cudaMalloc((void **)&device[1], bytes) != 0 ||
        cudaMallocHost((void **)&pinned, bytes) != 0) {
        fprintf(stderr, "it needs a GPU with room for the matrices\n");
        return 1;
    }
    double *host[] = {malloc(bytes), malloc(bytes)};
    if (!host[0] || !host[1])
        abort();
    fill(host[0]);
    fill(pinned);
    for (int k = 0; k < 2; k++) {
        double *array = k ? pinned : host[0];
        double in = fmin(copy_ms(device[0], array), copy_ms(device[0], array));
        double out = fmin(copy_ms(array, device[0]), copy_ms(array, device[0]));
        printf("cudaMemcpy of the whole array, %s: %.1f ms in, %.1f out\n",
               k ? "pinned" : "pageable", in, out);
    }
    for (int routine = 0; routine < ROUTINES; routine++)
        compare(routine, host, device, pinned);
    free(host[0]);
    free(host[1]);
    tilemark_destroy(context);
    return MPI_Finalize();
}
