/* The ranks of this launch, their devices, and the teams of them that run cases. */
#ifndef TM_MACHINE_H
#define TM_MACHINE_H

#include "bench/harness/gpu/gpu.h"
#include "kernels/dist/node.h"

/* The first `size` ranks, or this rank alone. */
typedef struct tm_team {
    MPI_Comm comm, node_comm; /* MPI_COMM_NULL on a spare rank */
    MPI_Comm roll_comm;       /* a copy of comm that engines never see */
    int size, rank;
    int threads;       /* of this rank */
    int ranks_per_gpu; /* the most that share one */
    bool share_cores;
    struct tm_team *next;
} tm_team;

typedef struct {
    int rank, size;
    bool has_gpu; /* on every rank */
    tm_gpu gpu;
    tm_team *teams;
    tm_team solo;
} tm_machine;

/* Starts MPI. False, with nothing to stop, if the launcher belongs to another MPI; the message is
 * then empty on all but one process. */
bool tm_machine_start(tm_machine *machine, int *argc, char ***argv, tm_message *why);
void tm_machine_stop(tm_machine *machine);

/* Collective. Takes a GPU on every rank, if there is any; `required` refuses to go on without. */
bool tm_machine_take_gpu(tm_machine *machine, bool required, tm_message *why);

/* Collective. Also gives this rank's libraries their number of threads in that team. */
const tm_team *tm_machine_team(tm_machine *machine, int size);

/* This rank by itself, with its share of the cores, once the team of all ranks has been formed. */
const tm_team *tm_machine_solo(tm_machine *machine);

/* Collective. For free(): for each rank, whether it is the first of those on its GPU. */
bool *tm_first_on_each_gpu(const tm_machine *machine);

#endif
