/* One ScaLAPACK call on made-up input, by the name that an application would use or by the real
 * routine behind it. */
#ifndef TM_TEST_SCALAPACK_CALL_H
#define TM_TEST_SCALAPACK_CALL_H

#include "kernels/dist/layout.h"

#include <complex.h>

int Csys2blacs_handle(MPI_Comm comm);
MPI_Comm Cblacs2sys_handle(int handle);
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridmap(int *context, const int *map, int ld, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);
void Cigesd2d(int context, int m, int n, const int *a, int ld, int row, int col);
void Cigerv2d(int context, int m, int n, int *a, int ld, int row, int col);

typedef enum { POTRF, POTRS, GETRF, GETRS, GEQRF, SYEVD, ROUTINES } routine;
enum { DTYPE, CTXT, M, N, MB, NB, RSRC, CSRC, LLD };

/* No array has more rows or columns than this. */
enum { MOST = 48, ROOM = 1 << 15 };

typedef struct {
    int i, j, desc[9];
} operand;

typedef struct {
    routine routine;
    tilemark_type type;
    char letter, jobz;
    int m, n, nrhs;
    operand a, b; /* b is Z for the eigensolver */
    int lwork, lrwork, liwork;
    bool singular, with_nan;
} call;

/* Every array, as wide numbers, whole with its padding. */
typedef struct {
    int info;
    int complained; /* the argument that PXERBLA was told of, or 0 */
    bool passed_on; /* a real routine ran */
    double complex a[MOST * MOST], b[MOST * MOST], vector[MOST];
    double sizes[3]; /* the first entries of the workspaces */
    int ipiv[MOST];
} outcome;

/* With square tiles; A starts so many tiles into its array. The workspaces are ample. */
call make_call(routine which, tilemark_type type, int context, int n, int tile, int down,
               int across);

outcome perform(const call *c, bool by_real_routine);

/* An operand's rows and columns on this rank's grid. */
void axes_of(const operand *x, tm_axis *rows, tm_axis *cols);

/* Counts the workspaces that the library asks for, and refuses them while `starved`. */
extern int64_t allocations;
extern bool starved;

#endif
