#include "validate/host_matrix.h"

#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS_AT_ONCE = 1024, WORTH_THREADS = 1 << 16, MESSAGE_BYTES = 1 << 26 };

tm_host_matrix tm_host_whole(tilemark_type type, int64_t rows, int64_t cols) {
    tm_host_matrix a = {.comm = MPI_COMM_SELF, .type = type, .ld = tm_max(rows, 1)};
    tm_grid_axes(1, 1, false, 0, &a.rows, &a.cols);
    a.rows.size = rows;
    a.cols.size = cols;
    a.data = tm_allocate(a.ld * cols, tm_type_size(type));
    return a;
}

tm_host_matrix tm_host_duplicate(tm_host_matrix whole) {
    tm_host_matrix copy = tm_host_whole(whole.type, whole.rows.size, whole.cols.size);
    memcpy(copy.data, whole.data, copy.ld * copy.cols.size * tm_type_size(copy.type));
    return copy;
}

void tm_host_rows_in_part(tm_host_matrix a, int64_t local_col, int64_t *first, int64_t *end) {
    int64_t j = tm_global(a.cols, local_col);
    if (a.batch)
        j %= a.rows.size;
    *first = a.part == TM_LOWER ? tm_local(a.rows, tm_min(j, a.rows.size)) : 0;
    *end = tm_local(a.rows, a.part == TM_UPPER ? tm_min(j + 1, a.rows.size) : a.rows.size);
}

int64_t *tm_global_indices(tm_axis axis) {
    int64_t count = tm_local_size(axis);
    int64_t *global = tm_allocate(count, sizeof *global);
    for (int64_t local = 0; local < count; local++)
        global[local] = tm_global(axis, local);
    return global;
}

void tm_narrow(tilemark_type type, const double complex *from, int64_t count, void *to) {
    const double *parts = (const double *)from;
    int64_t step = tm_is_complex(type) ? 1 : 2;
    int64_t numbers = 2 * count / step;
    if (tm_is_single(type))
        for (int64_t k = 0; k < numbers; k++)
            ((float *)to)[k] = (float)parts[k * step];
    else
        for (int64_t k = 0; k < numbers; k++)
            ((double *)to)[k] = parts[k * step];
}

double complex tm_entry(tilemark_type type, const void *place) {
    if (tm_is_complex(type))
        return tm_is_single(type) ? *(const float complex *)place : *(const double complex *)place;
    return tm_is_single(type) ? *(const float *)place : *(const double *)place;
}

/* Writes this rank's entries of the source, or says whether they are there. */
static bool follow_source(tm_host_matrix a, const tm_source *source, bool compare) {
    bool same = true;
    int64_t *rows = tm_global_indices(a.rows);
    int64_t cols = tm_local_size(a.cols);
#pragma omp parallel for schedule(guided) reduction(& : same) if (tm_local_size(a.rows) * cols > WORTH_THREADS)
    for (int64_t j = 0; j < cols; j++) {
        double complex values[ROWS_AT_ONCE], rounded[ROWS_AT_ONCE];
        int64_t first = 0;
        int64_t end = 0;
        tm_host_rows_in_part(a, j, &first, &end);
        for (int64_t i = first; i < end; i += ROWS_AT_ONCE) {
            int64_t count = tm_min(ROWS_AT_ONCE, end - i);
            tm_source_column(source, tm_global(a.cols, j), rows + i, count, values);
            tm_narrow(a.type, values, count, compare ? rounded : tm_host_at(a, i, j));
            if (compare)
                same &= memcmp(rounded, tm_host_at(a, i, j), count * tm_type_size(a.type)) == 0;
        }
    }
    free(rows);
    return same;
}

void tm_host_generate(tm_host_matrix a, const tm_source *source) {
    follow_source(a, source, false);
}

bool tm_host_matches(tm_host_matrix a, const tm_source *source) {
    return follow_source(a, source, true);
}

/* Copies the part's entries in some local columns between a message, where they lie end to end, and
 * either the local array or, if there is one, the whole matrix. Returns the message's bytes. */
static int64_t pack(tm_host_matrix a, const tm_host_matrix *whole, int64_t first_col,
                    int64_t end_col, char *message, bool into_message) {
    int64_t bytes = 0;
    for (int64_t j = first_col; j < end_col; j++) {
        int64_t i = 0;
        int64_t end = 0;
        for (tm_host_rows_in_part(a, j, &i, &end); i < end;) {
            int64_t global = tm_global(a.rows, i);
            int64_t run = tm_min(end - i, tm_run_length(a.rows, global));
            void *place =
                whole ? tm_host_at(*whole, global, tm_global(a.cols, j)) : tm_host_at(a, i, j);
            int64_t run_bytes = run * tm_type_size(a.type);
            if (message)
                memcpy(into_message ? message + bytes : place,
                       into_message ? place : message + bytes, run_bytes);
            bytes += run_bytes;
            i += run;
        }
    }
    return bytes;
}

/* Moves the entries of rank `owner` to or from rank 0. Both of them call it. */
static void trade(tm_host_matrix a, const tm_host_matrix *whole, int me, int owner,
                  bool gathering) {
    a.rows = tm_axis_of_rank(a.rows, owner);
    a.cols = tm_axis_of_rank(a.cols, owner);
    int64_t cols = tm_local_size(a.cols);
    int64_t column_bytes = tm_max(1, tm_local_size(a.rows) * tm_type_size(a.type));
    int64_t width = tm_min(cols, tm_ceil_div(MESSAGE_BYTES, column_bytes));
    char *message = tm_allocate(width, column_bytes);
    int sender = gathering ? owner : 0;
    int receiver = gathering ? 0 : owner;
    for (int64_t j = 0; j < cols; j += width) {
        int64_t end = tm_min(j + width, cols);
        int64_t bytes =
            pack(a, gathering ? NULL : whole, j, end, me == sender ? message : NULL, true);
        MPI_Request request = MPI_REQUEST_NULL;
        if (me != receiver)
            MPI_Isend(message, (int)(bytes / 4), MPI_FLOAT, receiver, 0, a.comm, &request);
        if (me != sender)
            MPI_Irecv(message, (int)(bytes / 4), MPI_FLOAT, sender, 0, a.comm, &request);
        tm_wait(&request);
        if (me == receiver)
            pack(a, gathering ? whole : NULL, j, end, message, false);
    }
    free(message);
}

static void trade_with_all(tm_host_matrix a, const tm_host_matrix *whole, bool gathering) {
    int me = 0;
    int size = 0;
    MPI_Comm_rank(a.comm, &me);
    MPI_Comm_size(a.comm, &size);
    for (int owner = 0; owner < size; owner++)
        if (me == 0 || me == owner)
            trade(a, me == 0 ? whole : NULL, me, owner, gathering);
}

void tm_host_scatter(tm_host_matrix a, tm_host_matrix whole) {
    trade_with_all(a, &whole, false);
}

void tm_host_gather(tm_host_matrix whole, tm_host_matrix a) {
    trade_with_all(a, &whole, true);
}
