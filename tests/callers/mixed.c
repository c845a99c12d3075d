/* Calls the mixed-precision solvers on one rank, rightly and wrongly, and prints what they say and
 * which arrays they change. */
#include "bench/harness/finalize.h"
#include "kernels/tilemark.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static double entries[4], x[2];
static int64_t ipiv[2], info;

static void start(double corner) {
    entries[0] = corner;
    entries[1] = entries[2] = 2;
    entries[3] = 5;
    x[0] = 8;
    x[1] = 12;
    ipiv[0] = ipiv[1] = 0;
    info = -1;
}

static void show(const tilemark_context *context, tilemark_status status) {
    tilemark_report report = tilemark_last_report(context);
    if (status != TILEMARK_OK)
        printf("%d: %s; ", status, tilemark_message(context));
    else
        printf("info %" PRId64 " in %s (%s); ", info, report.precision,
               report.fell_back ? report.fell_back : "refined");
    printf("A %g %g %g, ipiv %" PRId64 ", X %.13g %.13g\n", entries[1], entries[2], entries[3],
           ipiv[0], x[0], x[1]);
    start(4);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    tilemark_context *context = NULL;
    if (tilemark_create(MPI_COMM_WORLD, &(tilemark_setup){1, 1}, &context) != TILEMARK_OK)
        return 1;
    tilemark_matrix a = {TILEMARK_D, entries, 1, 1, {1, 0, 2, 2, 2, 2, 0, 0, 2}};
    tilemark_matrix b = {TILEMARK_D, x, 1, 1, {1, 0, 2, 1, 2, 2, 0, 0, 2}};
    start(4);
    for (int64_t tile = TILEMARK_TILE_AUTO; tile >= TILEMARK_TILE_SAME; tile--) {
        tilemark_configure(context, &(tilemark_settings){.work_tile = tile});
        show(context, tilemark_posv_mixed(context, 'L', 2, 1, &a, &b, &info));
        show(context, tilemark_gesv_mixed(context, 'N', 2, 1, &a, ipiv, &b, &info));
        show(context, tilemark_posv_mixed(context, 'L', 2, 2, &a, &b, &info));
        show(context, tilemark_posv_mixed(context, 'L', 2, 1, &a, &b, NULL));
        show(context, tilemark_gesv_mixed(context, 'X', 2, 1, &a, ipiv, &b, &info));
        show(context, tilemark_gesv_mixed(context, 'N', 2, 1, &a, NULL, &b, &info));
    }
    show(context, tilemark_posv_mixed(context, 'L', 2, 1, NULL, &b, &info));
    x[0] = x[1] = 0;
    show(context, tilemark_posv_mixed(context, 'U', 2, 1, &a, &b, &info));
    start(NAN);
    printf("%d", tilemark_posv_mixed(context, 'L', 2, 1, &a, &b, &info));
    printf(", info %" PRId64 ", X %g %g\n", info, x[0], x[1]);
    tilemark_destroy(context);
    return tm_finalize_mpi();
}
