/* tilemark_measure_rates: how fast the device multiplies, and the grid broadcasts. */
#include "kernels/core/arguments.h"
#include "kernels/core/ops.h"
#include "kernels/dist/collectives.h"
#include "kernels/dist/mpi_wait.h"

#include <math.h>
#include <stdlib.h>

/* The first turn warms up, and the median of the others counts. */
enum { TURNS = 8, LARGEST_N = 1 << 20 };

typedef struct {
    int64_t n, bytes;
    tilemark_rates *rates;
    tm_view a, b, c, message;
    void *entries, *entries_on_host; /* 2 n of them */
} rates_call;

static void plan(tm_context *context, void *state) {
    rates_call *call = state;
    if (!tm_accept_pointer(context, "rates", call->rates))
        return;
    if (call->n < 1 || call->n > LARGEST_N || call->bytes < 8) {
        tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT,
                "n must be from 1 to %d, and bytes at least 8", LARGEST_N);
        return;
    }
    context->arguments += 2 * (uint64_t)call->bytes;
    call->a = tm_take_view(context, TILEMARK_D, call->n, call->n);
    call->b = tm_take_view(context, TILEMARK_D, call->n, call->n);
    call->c = tm_take_view(context, TILEMARK_D, call->n, call->n);
    call->message = tm_take_view(context, TILEMARK_D, call->bytes / 8, 1);
    call->entries = tm_take(context, TM_DEVICE_MEMORY, 2 * call->n, sizeof(double));
    call->entries_on_host = tm_take(context, TM_HOST_MEMORY, 2 * call->n, sizeof(double));
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_after_first(double seconds[TURNS]) {
    qsort(seconds + 1, TURNS - 1, sizeof *seconds, by_value);
    return seconds[TURNS / 2];
}

static void meet(tm_context *context) {
    int64_t nothing = 0;
    tm_finish(context, TM_AHEAD);
    tm_host_minimum(context, &nothing, 1);
}

static double gemm_rate(tm_context *context, rates_call *call, tilemark_type type) {
    int64_t n = call->n;
    /* Irregular entries: a GPU multiplies constants with less power, and so at a higher clock. */
    for (int64_t k = 0; k < 2 * n; k++) {
        double entry = sin((double)k * (double)k);
        if (type == TILEMARK_D)
            ((double *)call->entries_on_host)[k] = entry;
        else
            ((float *)call->entries_on_host)[k] = (float)entry;
    }
    tm_move(context, TM_AHEAD, call->entries, call->entries_on_host, 2 * n * tm_type_size(type));
    call->a.type = call->b.type = call->c.type = type;
    for (int64_t j = 0; j < n; j++) {
        tm_view column = tm_rows(tm_view_of(call->entries, type, 2 * n, 1, 2 * n), j, j + n);
        tm_copy(context, TM_AHEAD, tm_cols(call->a, j, j + 1), column, TM_ALL);
    }
    tm_copy(context, TM_AHEAD, call->b, call->a, TM_ALL);
    meet(context);
    double seconds[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        double started = MPI_Wtime();
        tm_gemm(context, TM_AHEAD, 1, call->a, call->b, 0, call->c);
        tm_finish(context, TM_AHEAD);
        seconds[turn] = MPI_Wtime() - started;
    }
    return 2 * pow((double)n, 3) / median_after_first(seconds);
}

static double broadcast_rate(tm_context *context, const rates_call *call, tm_scope scope) {
    const tm_group *group = &context->grid.group[scope];
    if (group->size == 1)
        return 0;
    tm_zero(context, TM_AHEAD, call->message);
    double seconds[TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        meet(context);
        double started = MPI_Wtime();
        tm_broadcast(context, scope, turn % group->size, call->message);
        tm_finish(context, TM_AHEAD);
        seconds[turn] = MPI_Wtime() - started;
    }
    meet(context); /* unlike this wait, the next would not notice a failed link */
    TM_MPI(context, tm_allreduce(group->comm, seconds, TURNS, MPI_DOUBLE, MPI_MAX));
    return 8 * (double)call->message.rows / median_after_first(seconds);
}

static void run(tm_context *context, void *state) {
    rates_call *call = state;
    call->rates->dgemm = gemm_rate(context, call, TILEMARK_D);
    call->rates->sgemm = gemm_rate(context, call, TILEMARK_S);
    call->rates->row = broadcast_rate(context, call, TM_GRID_ROW);
    call->rates->column = broadcast_rate(context, call, TM_GRID_COLUMN);
}

tilemark_status tilemark_measure_rates(tilemark_context *context, int64_t n, int64_t bytes,
                                       tilemark_rates *rates) {
    rates_call call = {.n = n, .bytes = bytes, .rates = rates};
    return tm_call(context, plan, run, &call, NULL);
}
