/* A block-cyclic matrix as the judge sees it: in host memory, or made again from its source. */
#ifndef TM_HOST_MATRIX_H
#define TM_HOST_MATRIX_H

#include "kernels/dist/layout.h"
#include "validate/source.h"

typedef struct {
    MPI_Comm comm;
    tilemark_type type;
    tm_axis rows, cols;
    void *data; /* this rank's first entry; unused if there is a source */
    int64_t ld;
    const tm_source *source;
    tm_part part;   /* the entries outside it count as 0, and are never read or written */
    bool unit;      /* the diagonal counts as 1 */
    bool conjugate; /* for tm_apply, each entry counts as its conjugate */
    bool batch;     /* square matrices lie side by side, and `part` is of each */
} tm_host_matrix;

/* A whole matrix on this rank alone. Free its data. */
tm_host_matrix tm_host_whole(tilemark_type type, int64_t rows, int64_t cols);
tm_host_matrix tm_host_duplicate(tm_host_matrix whole);

static inline void *tm_host_at(tm_host_matrix a, int64_t local_row, int64_t local_col) {
    return (char *)a.data + (local_row + local_col * a.ld) * tm_type_size(a.type);
}

static inline tm_host_matrix tm_host_part(tm_host_matrix a, tm_part part, bool unit) {
    a.part = part;
    a.unit = unit;
    return a;
}

/* The local rows [first, end) of a local column that lie in the matrix's part. */
void tm_host_rows_in_part(tm_host_matrix a, int64_t local_col, int64_t *first, int64_t *end);

/* The global index of each local one. Free it. */
int64_t *tm_global_indices(tm_axis axis);

/* Convert between a type and double complex; a real type drops the imaginary part. */
void tm_narrow(tilemark_type type, const double complex *from, int64_t count, void *to);
double complex tm_entry(tilemark_type type, const void *place);

/* Writes this rank's entries of the source. */
void tm_host_generate(tm_host_matrix a, const tm_source *source);

/* Whether they are, bit for bit, what that wrote. */
bool tm_host_matches(tm_host_matrix a, const tm_source *source);

/* Collective over a.comm, whose rank 0 has `whole`. Only a's part is written. */
void tm_host_scatter(tm_host_matrix a, tm_host_matrix whole);
void tm_host_gather(tm_host_matrix whole, tm_host_matrix a);

#endif
