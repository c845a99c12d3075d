/* Over TCP, MPICH's MPI_Finalize hangs when a rank stops listening while another still needs its
 * answer. None does if every connection is complete, and all have left their last call in time. */
#ifndef TM_FINALIZE_H
#define TM_FINALIZE_H

#include "kernels/dist/mpi_wait.h"

#include <time.h>

static inline int tm_finalize_mpi(void) {
    int rank = 0;
    int size = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Request from = MPI_REQUEST_NULL;
    MPI_Request to = MPI_REQUEST_NULL;
    for (int distance = 1; distance < size; distance++) {
        MPI_Irecv(NULL, 0, MPI_BYTE, (rank + size - distance) % size, 0, MPI_COMM_WORLD, &from);
        MPI_Issend(NULL, 0, MPI_BYTE, (rank + distance) % size, 0, MPI_COMM_WORLD, &to);
        tm_wait(&from);
        tm_wait(&to);
    }
    MPI_Ibarrier(MPI_COMM_WORLD, &to);
    tm_wait(&to);
    if (size > 1)
        nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
    return MPI_Finalize();
}

#endif
