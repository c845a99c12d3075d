/* On one GPU: operands whose offsets and sizes pass 32 bits, against the same problems in small.
 *     large strides|tall s|d
 * Exits with 77 if the GPU lacks the memory. */
#include "kernels/core/type.h"
#include "tests/callers/expect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Weak, so that a build without CUDA links. */
int cudaMalloc(void **block, size_t bytes) __attribute__((weak));
int cudaMemcpy(void *to, const void *from, size_t bytes, int kind) __attribute__((weak));
enum { ANY_DIRECTION = 4 };

enum { NO_ROOM = 77, N = 1100, FAR = (1 << 22) + 32, FEW = 3, ROUTINES = 6 };

static tilemark_context *context;
static tilemark_type type;
static size_t size;
static int64_t ipiv[N], info;
static double vector[N];

static double get(const void *entries, int64_t k) {
    return type == TILEMARK_S ? ((const float *)entries)[k] : ((const double *)entries)[k];
}

static void put(void *entries, int64_t k, double value) {
    if (type == TILEMARK_S)
        ((float *)entries)[k] = (float)value;
    else
        ((double *)entries)[k] = value;
}

static char *allocate(int64_t entries) {
    void *block = NULL;
    if (cudaMalloc(&block, entries * size) != 0)
        exit(NO_ROOM);
    return block;
}

static void copy(void *to, const void *from, int64_t entries) {
    EXPECT(cudaMemcpy(to, from, entries * size, ANY_DIRECTION) == 0);
}

static void expect_ok(tilemark_status status) {
    if (status == TILEMARK_OUT_OF_MEMORY)
        exit(NO_ROOM);
    if (status != TILEMARK_OK)
        puts(tilemark_message(context));
    EXPECT(status == TILEMARK_OK && info == 0);
    if (status != TILEMARK_OK)
        exit(1);
}

static tilemark_matrix matrix(void *data, int m, int n, int ld) {
    return (tilemark_matrix){type, data, 1, 1, {1, 0, m, n, 256, 256, 0, 0, ld}};
}

static void solve(int routine, const tilemark_matrix *a, const tilemark_matrix *b) {
    if (routine < 2) {
        expect_ok(tilemark_potrf(context, "LU"[routine], N, a, &info));
        expect_ok(tilemark_potrs(context, "LU"[routine], N, routine ? FEW : N, a, b));
    } else if (routine == 2) {
        expect_ok(tilemark_getrf(context, N, N, a, ipiv, &info));
        expect_ok(tilemark_getrs(context, 'N', N, N, a, ipiv, b));
    } else if (routine == 3) {
        expect_ok(tilemark_geqrf(context, N, N, a, vector));
        expect_ok(tilemark_geqrs(context, N, N, N, a, vector, b, &info));
    } else if (routine == 4) { /* A has columns of zeros, which end in cuSOLVER's Householder QR */
        expect_ok(tilemark_geqrf(context, N, N, a, vector));
        EXPECT(tilemark_last_report(context).fallbacks > 0);
    } else {
        expect_ok(tilemark_gesv_mixed(context, 'N', N, FEW, a, ipiv, b, &info));
    }
}

/* A and B share their columns, with A on top. */
static void *solve_with_stride(int routine, char *array, int ld) {
    char *entries = malloc(2 * N * N * size);
    for (int j = 0; j < N; j++)
        for (int i = 0; i < 2 * N; i++)
            put(entries, i + 2 * N * j,
                routine == 4 && j % 256 == 255 ? 0
                                               : sin((double)i * j + i + j) + (i == j) * N / 4.0);
    for (size_t j = 0; j < N; j++)
        copy(array + j * ld * size, entries + j * 2 * N * size, 2 * N);
    tilemark_matrix a = matrix(array, N, N, ld), b = matrix(array + N * size, N, N, ld);
    solve(routine, &a, &b);
    for (size_t j = 0; j < N; j++)
        copy(entries + j * 2 * N * size, array + j * ld * size, 2 * N);
    return entries;
}

static void columns_may_be_far_apart(void) {
    char *array = allocate((int64_t)N * FAR);
    for (int routine = 0; routine < ROUTINES; routine++) {
        void *near = solve_with_stride(routine, array, 2 * N);
        void *far = solve_with_stride(routine, array, FAR);
        int different = 0;
        for (int k = 0; k < 2 * N * N; k++) {
            double x = fabs(get(near, k));
            different += !(fabs(x - fabs(get(far, k))) <= 3e4 * tm_unit_roundoff(type) * (1 + x));
        }
        if (different > 0)
            printf("routine %d: %d entries differ\n", routine, different);
        EXPECT(different == 0);
        free(near);
        free(far);
    }
}

/* The columns are 1, 1 + w / 2 and 0, where w is 1 and -1 by turns. */
static void fill_tall(char *array, int64_t m, int n) {
    for (int j = 0; j < n; j++) {
        double pair[2];
        for (int i = 0; i < 2; i++)
            put(pair, i, j < 2 ? 1 + j * (i ? -0.5 : 0.5) : 0);
        char *column = array + j * m * size;
        copy(column, pair, 2);
        for (int64_t done = 2; done < m; done *= 2)
            copy(column + done * size, column, done);
    }
}

static bool has_entry(const char *array, int64_t k, double expected) {
    double entry = NAN;
    copy(&entry, array + k * size, 1);
    bool close = fabs(fabs(get(&entry, 0)) - expected) <= 1e-3 * expected;
    if (!close)
        printf("entry %lld is %g, not %g\n", (long long)k, get(&entry, 0), expected);
    return close;
}

static void a_rank_may_have_the_most_rows(void) {
    enum { M = 1 << 30, ROOT = 1 << 15 };
    char *array = allocate(3 * (int64_t)M);
    tilemark_matrix a = matrix(array, M, 3, M);
    for (int n = 2; n <= 3; n++) { /* by CholeskyQR, and by Householder's method */
        fill_tall(array, M, n);
        expect_ok(tilemark_geqrf(context, M, n, &a, vector));
        EXPECT(has_entry(array, 0, ROOT) && has_entry(array, M, ROOT));
        EXPECT(has_entry(array, M + 1, ROOT / 2.0) && has_entry(array, M - 1, 1.0 / ROOT));
    }
    fill_tall(array, M, 3);
    tilemark_matrix rest = a;
    rest.j = 2;
    expect_ok(tilemark_geqrf(context, M, 1, &a, vector));
    expect_ok(tilemark_ormqr(context, 'T', M, 2, 1, &a, vector, &rest));
    EXPECT(has_entry(array, M, ROOT) && has_entry(array, 2 * (int64_t)M - 1, 0.5));
    fill_tall(array, M, 2);
    expect_ok(tilemark_getrf(context, M, 2, &a, ipiv, &info));
    EXPECT(has_entry(array, M + 1, 1) && has_entry(array, 2 * (int64_t)M - 1, 1));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    type = argv[2][0] == 's' ? TILEMARK_S : TILEMARK_D;
    size = (size_t)tm_type_size(type);
    expect_ok(
        tilemark_create(MPI_COMM_WORLD, &(tilemark_setup){1, 1, .device = TILEMARK_GPU}, &context));
    if (strcmp(argv[1], "tall") == 0)
        a_rank_may_have_the_most_rows();
    else
        columns_may_be_far_apart();
    tilemark_destroy(context);
    MPI_Finalize();
    return broken > 0;
}
