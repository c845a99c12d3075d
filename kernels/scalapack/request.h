/* One call under a ScaLAPACK name: its arguments are checked, the ranks agree whether to serve it,
 * and else it goes on to the real routine. Wrong arguments and workspace queries go on too, so that
 * their answers are the real routine's own. Only if there is none are they answered here. */
#ifndef TM_SCALAPACK_REQUEST_H
#define TM_SCALAPACK_REQUEST_H

#include "kernels/dist/layout.h"
#include "kernels/scalapack/contexts.h"
#include "kernels/scalapack/real.h"

/* A descriptor's entries, counted from 0. */
enum { TM_DTYPE, TM_CTXT, TM_M, TM_N, TM_MB, TM_NB, TM_RSRC, TM_CSRC, TM_LLD, TM_DESC_ENTRIES };

/* One exported name. */
typedef struct tm_routine {
    const char *symbol;
    tilemark_type type;
    bool looked_up;
    tm_function *real;
    _Atomic int64_t served[2]; /* by device, on the first rank of each grid */
    struct tm_routine *next;
} tm_routine;

/* Defines an exported name as a call of the function that serves all four types. */
#define TM_EXPORT(symbol, type, function, parameters, ...)                                         \
    void symbol parameters {                                                                       \
        static tm_routine routine = {#symbol, type};                                               \
        function(&routine, __VA_ARGS__);                                                           \
    }

/* The four arguments that stand for a matrix: as parameters, and passed on. */
#define TM_MATRIX(a) void *(a), const int *i##a, const int *j##a, const int *desc##a
#define TM_PASS(a) a, i##a, j##a, desc##a

/* A size, and its place among the arguments, counted from 1. */
typedef struct {
    int value, place;
} tm_size;

typedef struct {
    tilemark_matrix matrix;
    int place;          /* of the descriptor among the arguments */
    tm_axis rows, cols; /* of the whole array */
} tm_given;

typedef struct tm_request tm_request;

/* Collective. Sets the request's info. */
typedef tilemark_status tm_server(tm_request *request, tilemark_context *context);

struct tm_request {
    tm_routine *routine;
    int blacs_context;
    tm_blacs_grid grid; /* its comm is MPI_COMM_NULL if this rank cannot reach the others */
    int row, col;
    int wrong; /* minus ScaLAPACK's info for the first argument that this rank refuses, or 0 */

    /* The routine's to fill in */
    char letter;
    int64_t m, n, nrhs;
    tm_given a, b;
    void *vector; /* ipiv, tau or w */
    bool is_query;
    bool gains;            /* it is large enough for a GPU */
    int64_t scratch_bytes; /* the server finds so many zeros in `scratch` */

    void *scratch;
    int64_t info;
};

/* `place` is that of the descriptor whose grid the call runs on. */
tm_request tm_request_open(tm_routine *routine, const int *desc, int place);

/* Each records `wrong`, unless the request has one already. */
void tm_require(tm_request *request, bool holds, int wrong);
void tm_require_letter(tm_request *request, const char *letter, const char *choices, int place);
/* The checks that ScaLAPACK makes of every matrix. If they fail, the result is good for nothing but
 * arithmetic that does not crash. */
tm_given tm_require_matrix(tm_request *request, tm_size m, tm_size n, TM_MATRIX(x), int place);
/* A starts on a whole, square tile. */
void tm_require_aligned(tm_request *request);
/* B's rows are dealt out as those of an aligned A. */
void tm_require_rows_alike(tm_request *request);

static inline int tm_entry_of(const tm_given *given, int entry) {
    return 100 * given->place + entry + 1;
}

/* How far into its tile the operand starts. */
static inline int64_t tm_into_tile(tm_axis axis, int64_t first) {
    return (first - 1) % axis.tile;
}

/* ScaLAPACK's numroc, for `size` indices of which the first goes to the owner of index `first`. */
static inline int64_t tm_share(tm_axis axis, int64_t first, int64_t size) {
    return tm_local_size(tm_axis_tiled(axis, size, axis.tile, tm_owner(axis, first - 1)));
}

/* Collective. True if the call is over and *info is set; false if it goes to the real routine. */
bool tm_serve(tm_request *request, tm_server *server, int *info);

/* Writes a size into the first entry of a workspace of that type. */
void tm_tell_size(void *work, tilemark_type type, int64_t size);

#endif
