#include "bench/harness/machine.h"

#include "bench/harness/exchange.h"
#include "bench/harness/finalize.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

/* OpenBLAS's pthreads build does not follow OpenMP. Other libraries lack this, and do. */
extern void openblas_set_num_threads(int threads) __attribute__((weak));

static long variable(const char *name) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

/* A program started by another MPI's launcher finds itself alone. */
static bool launcher_matches(int size, tm_message *why) {
    static const char *const launchers[][3] = {
        {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "Open MPI's mpirun"},
        {"PMI_SIZE", "PMI_RANK", "MPICH's mpiexec"},
        {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "srun"},
    };
    for (int k = 0; k < TM_COUNT(launchers) && size == 1; k++) {
        long started = variable(launchers[k][0]);
        if (started == 1)
            return true;
        if (started == 0)
            continue;
        char library[MPI_MAX_LIBRARY_VERSION_STRING];
        int length = 0;
        MPI_Get_library_version(library, &length);
        tm_refuse(
            why,
            "%s started %ld processes, but each is alone: this program was built with \"%.*s\". "
            "Use that MPI's launcher",
            launchers[k][2], started, (int)strcspn(library, ",\n"), library);
        if (variable(launchers[k][1]) != 0)
            why->text[0] = '\0';
        return false;
    }
    return true;
}

bool tm_machine_start(tm_machine *machine, int *argc, char ***argv, tm_message *why) {
    int provided = 0;
    *machine = (tm_machine){0};
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &machine->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &machine->size);
    if (launcher_matches(machine->size, why))
        return true;
    MPI_Finalize();
    return false;
}

void tm_machine_stop(tm_machine *machine) {
    while (machine->teams) {
        tm_team *team = machine->teams;
        machine->teams = team->next;
        if (team->comm != MPI_COMM_NULL) {
            MPI_Comm_free(&team->node_comm);
            MPI_Comm_free(&team->roll_comm);
            MPI_Comm_free(&team->comm);
        }
        free(team);
    }
    tm_finalize_mpi();
}

bool tm_machine_take_gpu(tm_machine *machine, bool required, tm_message *why) {
    tm_message cause = {""};
    tm_gpu_state state = tm_gpu_open(tm_node_of(MPI_COMM_WORLD).rank, &machine->gpu, &cause);
    int any = state != TM_GPU_ABSENT;
    tm_allreduce(MPI_COMM_WORLD, &any, 1, MPI_INT, MPI_MAX);
    if (!any && !required)
        return true;
    tm_refuse(why, "--device %s: rank %d has no usable GPU: %s. --device cpu runs without one",
              required ? "gpu" : "auto", machine->rank, cause.text);
    machine->has_gpu = tm_all_content(MPI_COMM_WORLD, state == TM_GPU_READY, why);
    return machine->has_gpu;
}

static tm_team *form_team(const tm_machine *machine, int size) {
    tm_team *team = tm_allocate(1, sizeof *team);
    *team = (tm_team){.node_comm = MPI_COMM_NULL, .size = size, .rank = machine->rank};
    MPI_Comm_split(MPI_COMM_WORLD, machine->rank < size ? 0 : MPI_UNDEFINED, 0, &team->comm);
    if (team->comm == MPI_COMM_NULL)
        return team;
    MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &team->node_comm);
    MPI_Comm_dup(team->comm, &team->roll_comm);
    tm_node node = tm_node_of(team->comm);
    team->threads =
        variable("OMP_NUM_THREADS") > 0 ? (int)variable("OMP_NUM_THREADS") : node.threads;
    int sharing = node.share_core;
    tm_allreduce(team->comm, &sharing, 1, MPI_INT, MPI_MAX);
    team->share_cores = sharing;
    return team;
}

const tm_team *tm_machine_team(tm_machine *machine, int size) {
    tm_team *team = machine->teams;
    while (team && team->size != size)
        team = team->next;
    if (!team) {
        team = form_team(machine, size);
        team->next = machine->teams;
        machine->teams = team;
    }
    /* A later section of a config may be the first to take the GPUs. */
    if (team->comm != MPI_COMM_NULL && machine->has_gpu && team->ranks_per_gpu == 0)
        team->ranks_per_gpu = tm_most_ranks_on_one_gpu(team->comm, machine->gpu.uuid);
    if (team->comm != MPI_COMM_NULL) {
        long blas_threads = variable("OPENBLAS_NUM_THREADS");
        if (openblas_set_num_threads)
            openblas_set_num_threads(blas_threads > 0 ? (int)blas_threads : team->threads);
        omp_set_num_threads(team->threads);
    }
    return team;
}

const tm_team *tm_machine_solo(tm_machine *machine) {
    const tm_team *everyone = tm_machine_team(machine, machine->size);
    machine->solo = (tm_team){.comm = MPI_COMM_SELF,
                              .node_comm = MPI_COMM_SELF,
                              .roll_comm = MPI_COMM_SELF,
                              .size = 1,
                              .threads = everyone->threads,
                              .ranks_per_gpu = 1,
                              .share_cores = everyone->share_cores};
    return &machine->solo;
}

bool *tm_first_on_each_gpu(const tm_machine *machine) {
    char(*uuids)[TM_UUID_BYTES] = tm_allocate(machine->size, sizeof *uuids);
    bool *first = tm_allocate(machine->size, sizeof *first);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(machine->gpu.uuid, TM_UUID_BYTES, MPI_BYTE, uuids, TM_UUID_BYTES, MPI_BYTE,
                   MPI_COMM_WORLD, &request);
    tm_wait(&request);
    for (int rank = 0; rank < machine->size; rank++) {
        first[rank] = true;
        for (int other = rank - 1; other >= 0 && first[rank]; other--)
            first[rank] = memcmp(uuids[other], uuids[rank], TM_UUID_BYTES) != 0;
    }
    free(uuids);
    return first;
}
