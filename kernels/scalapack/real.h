/* The application's own ScaLAPACK and BLACS. They are found when they are first needed, so that
 * this library can be preloaded into any process, and works with whichever build the application
 * has. */
#ifndef TM_SCALAPACK_REAL_H
#define TM_SCALAPACK_REAL_H

#include "kernels/core/type.h"

typedef void tm_function(void);

/* The routine that ours hides. NULL if ScaLAPACK was linked statically, which leaves it out. */
tm_function *tm_hidden_routine(const char *name);

typedef struct {
    void (*gridinfo)(int context, int *rows, int *cols, int *row, int *col);
    void (*get)(int context, int what, int *value);
    MPI_Comm (*communicator)(int handle);
    void (*chk1mat)(const int *m, const int *m_place, const int *n, const int *n_place,
                    const int *i, const int *j, const int *desc, const int *desc_place, int *info);
    void (*pxerbla)(const int *context, const char *routine, const int *place, size_t length);
} tm_tools;

/* NULL if any is missing. */
const tm_tools *tm_real_tools(void);

#endif
