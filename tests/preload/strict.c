/* Holds MPI's nonblocking calls to NCCL's rules, which small messages through MPI would never test:
 * nothing is buffered, and all ranks of a collective give the same count, type and root. */
#include <mpi.h>
#include <sched.h>
#include <stdio.h>

/* Returns once every rank is here. A sum has no root. */
static void meet(MPI_Comm comm, int count, MPI_Datatype type, int root) {
    int size = 0;
    PMPI_Type_size(type, &size);
    int most[] = {count, -count, size, -size, root, -root};
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Iallreduce(MPI_IN_PLACE, most, 6, MPI_INT, MPI_MAX, comm, &request);
    for (int done = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        sched_yield();
    if (most[0] != -most[1] || most[2] != -most[3] || most[4] != -most[5]) {
        fprintf(stderr, "the ranks differ in a collective: here %d x %d bytes, and root %d\n",
                count, size, root);
        PMPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int MPI_Ibcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
               MPI_Request *request) {
    meet(comm, count, datatype, root);
    return PMPI_Ibcast(buffer, count, datatype, root, comm, request);
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request) {
    meet(comm, count, datatype, -1);
    return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}
