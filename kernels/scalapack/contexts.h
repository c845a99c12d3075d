/* The contexts that serve a BLACS grid. They hang on its communicator, which ends with the grid,
 * and never on its number, which the next grid takes over. */
#ifndef TM_SCALAPACK_CONTEXTS_H
#define TM_SCALAPACK_CONTEXTS_H

#include "kernels/core/type.h"

/* The ranks of `comm` fill the grid row by row. */
typedef struct {
    MPI_Comm comm;
    int rows, cols;
} tm_blacs_grid;

/* Collective. NULL, on every rank, if any lacks the device. */
tilemark_context *tm_context_for(tm_blacs_grid grid, tilemark_device device);

/* Collective, after each call with that context. */
void tm_context_used(tm_blacs_grid grid, tilemark_device device, tilemark_status status);

#endif
