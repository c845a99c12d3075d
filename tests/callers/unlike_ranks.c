/* On two ranks of the CPU. The second rounds upwards for a while, as a stand-in for another model
 * of device, and the eigensolver must fail on both. */
#include "bench/harness/finalize.h"
#include "kernels/tilemark.h"
#include "tests/callers/expect.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { N = 300 };

static double entries[N * N / 2], vectors[N * N / 2], values[N];

static tilemark_status solve(tilemark_context *context, int64_t nev, int rounding) {
    tilemark_matrix a = {TILEMARK_D, entries, 1, 1, {1, 0, N, N, N, N / 2, 0, 0, N}}, z = a;
    z.data = vectors;
    int64_t info = 0;
    fesetround(rank == 1 ? rounding : FE_TONEAREST);
    tilemark_status status = tilemark_syevd(context, 'L', N, nev, &a, values, &z, &info);
    fesetround(FE_TONEAREST);
    return status;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int k = 0; k < N * N / 2; k++)
        entries[k] = sin((double)k * k + rank);
    for (int nev = 0; nev <= N; nev += N) {
        tilemark_context *context = NULL;
        EXPECT(tilemark_create(MPI_COMM_WORLD, &(tilemark_setup){1, 2}, &context) == TILEMARK_OK);
        EXPECT(solve(context, nev, FE_TONEAREST) == TILEMARK_OK);
        EXPECT(solve(context, nev, FE_UPWARD) == TILEMARK_FAILED);
        EXPECT(strstr(tilemark_message(context), "rank 1: its tridiagonal matrix differs"));
        tilemark_destroy(context);
    }
    tm_finalize_mpi();
    return broken > 0;
}
