/* For engines whose library deals everything out as ScaLAPACK does: where A's entries are, and the
 * outputs that the harness wants whole on every rank. */
#ifndef TM_CYCLIC_H
#define TM_CYCLIC_H

#include "bench/lu/arrays.h"
#include "bench/qr/arrays.h"
#include "kernels/dist/layout.h"
#include "kernels/dist/mpi_wait.h"

enum {
    TM_DESC_CONTEXT = 1,
    TM_DESC_M,
    TM_DESC_N,
    TM_DESC_MB,
    TM_DESC_NB,
    TM_DESC_RSRC,
    TM_DESC_CSRC,
    TM_DESC_LD
};

/* The number 1 of a type, for a routine that takes its scalars by address. */
static inline const void *tm_one(tilemark_type type) {
    static const _Alignas(16) float single[] = {1, 0};
    static const _Alignas(16) double wide[] = {1, 0};
    return tm_is_single(type) ? (const void *)single : wide;
}

/* Of the whole array that holds A. */
typedef struct {
    tm_axis rows, cols;
} tm_cyclic;

static inline tm_cyclic tm_cyclic_of(const tm_job *job) {
    const tm_case *c = job->c;
    const int *desc = job->array[TM_A].matrix.desc;
    int rank = 0;
    tm_axis rows, cols;
    MPI_Comm_rank(job->comm, &rank);
    tm_grid_axes((int)c->p, (int)c->q, tm_is(c->order, "row"), rank, &rows, &cols);
    return (tm_cyclic){tm_axis_tiled(rows, desc[TM_DESC_M], desc[TM_DESC_MB], desc[TM_DESC_RSRC]),
                       tm_axis_tiled(cols, desc[TM_DESC_N], desc[TM_DESC_NB], desc[TM_DESC_CSRC])};
}

/* Where an entry lies in the local array, if it is this rank's. */
typedef struct {
    bool mine;
    int64_t row, col;
} tm_place;

/* Of entry k of A's diagonal, counted from 0. */
static inline tm_place tm_place_on_diagonal(const tm_job *job, int64_t k) {
    tm_cyclic a = tm_cyclic_of(job);
    int64_t i = job->c->ia - 1 + k;
    int64_t j = job->c->ja - 1 + k;
    bool mine = tm_owner(a.rows, i) == a.rows.me && tm_owner(a.cols, j) == a.cols.me;
    return (tm_place){mine, tm_local(a.rows, i), tm_local(a.cols, j)};
}

/* Collective. `own_pivot` gives pivot k on one rank, and 0 on the others. */
static inline void tm_gather_pivots(const tm_job *job,
                                    int64_t (*own_pivot)(const tm_job *job, int64_t k)) {
    int64_t *ipiv = job->array[TM_IPIV].first;
    int64_t count = job->array[TM_IPIV].rows;
    for (int64_t k = 0; k < count; k++)
        ipiv[k] = own_pivot(job, k);
    tm_allreduce(job->comm, ipiv, count, MPI_INT64_T, MPI_SUM);
}

/* Collective. `local` has an entry for each local column. */
static inline void tm_gather_tau(const tm_job *job, const void *local) {
    char *tau = job->array[TM_TAU].first;
    int64_t size = tm_type_size(job->c->element);
    int64_t count = job->array[TM_TAU].rows;
    memset(tau, 0, count * size);
    for (int64_t k = 0; k < count; k++) {
        tm_place place = tm_place_on_diagonal(job, k);
        if (place.mine)
            memcpy(tau + k * size, (const char *)local + place.col * size, size);
    }
    tm_allreduce(job->comm, tau, count * size, MPI_BYTE, MPI_BOR);
}

/* Collective. The least of the ranks' values that is not 0, or else 0. */
static inline int64_t tm_first_info(const tm_job *job, int64_t info) {
    int64_t first = info != 0 ? info : INT64_MAX;
    tm_allreduce(job->comm, &first, 1, MPI_INT64_T, MPI_MIN);
    return first != INT64_MAX ? first : 0;
}

#endif
