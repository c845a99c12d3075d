#include "kernels/scalapack/contexts.h"

#include "kernels/dist/mpi_wait.h"
#include "kernels/dist/node.h"

#include <pthread.h>
#include <stdlib.h>

/* Applications make the same grid over and over, and a context can take seconds to make. So those
 * of the first few grids outlive them, and pass to the next grid of the same ranks and shape. */
enum { MOST_LASTING = 8 };

/* More workspace than this is given back after the call: the application may need the memory. */
static const int64_t most_kept_bytes = 1 << 30;

typedef struct team {
    tm_blacs_grid grid; /* its comm is MPI_COMM_NULL between two grids */
    MPI_Group group;
    int64_t serial; /* the same on all its ranks, and higher than that of any earlier team */
    bool lasting;
    tilemark_context *context[2]; /* by device */
    bool lacks[2];
    struct team *next;
} team;

/* All in the order of their serials, in which every rank can destroy them without a deadlock. */
static team *teams;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t next_serial;
static int team_key = MPI_KEYVAL_INVALID;
static bool exiting;

static void dissolve(team *t) {
    pthread_mutex_lock(&lock);
    team **link = &teams;
    while (*link != t)
        link = &(*link)->next;
    *link = t->next;
    pthread_mutex_unlock(&lock);
    /* Once exit has begun, CUDA may be gone. */
    for (int device = 0; device < TM_COUNT(t->context) && !exiting; device++)
        tilemark_destroy(t->context[device]);
    MPI_Group_free(&t->group);
    free(t);
}

static int when_grid_ends(MPI_Comm comm, int key, void *value, void *unused) {
    (void)comm, (void)key, (void)unused;
    team *t = value;
    for (int device = 0; device < TM_COUNT(t->context) && !exiting; device++)
        if (t->context[device])
            tilemark_release_workspace(t->context[device]);
    pthread_mutex_lock(&lock);
    t->grid.comm = MPI_COMM_NULL;
    pthread_mutex_unlock(&lock);
    if (!t->lasting)
        dissolve(t);
    return MPI_SUCCESS;
}

static int when_mpi_ends(MPI_Comm comm, int key, void *value, void *unused) {
    (void)comm, (void)key, (void)value, (void)unused;
    while (teams) {
        if (teams->grid.comm != MPI_COMM_NULL)
            MPI_Comm_delete_attr(teams->grid.comm, team_key);
        else
            dissolve(teams);
    }
    return MPI_Comm_free_keyval(&team_key);
}

static void when_exit_begins(void) {
    exiting = true;
}

static void start(void) {
    int self_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, when_grid_ends, &team_key, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, when_mpi_ends, &self_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, self_key, NULL);
    MPI_Comm_free_keyval(&self_key);
}

static bool is_free_for(const team *t, tm_blacs_grid grid, MPI_Group group) {
    int likeness = MPI_UNEQUAL;
    MPI_Group_compare(t->group, group, &likeness);
    return t->grid.comm == MPI_COMM_NULL && t->grid.rows == grid.rows && likeness == MPI_IDENT;
}

/* Collective. A team that every rank has free, or else a new one; NULL if a rank has no memory. */
static team *recruit(tm_blacs_grid grid) {
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm_group(grid.comm, &group);
    team *found = NULL;
    int64_t lasting = 0;
    pthread_mutex_lock(&lock);
    for (team *t = teams; t; t = t->next) {
        lasting += t->lasting;
        if (!found && is_free_for(t, grid, group)) {
            found = t;
            found->grid.comm = grid.comm;
        }
    }
    int64_t serial = found ? found->serial : -1;
    team *added = calloc(1, sizeof *added);
    int64_t most[] = {serial, -serial, next_serial, lasting, !added};
    pthread_mutex_unlock(&lock);
    tm_allreduce(grid.comm, most, TM_COUNT(most), MPI_INT64_T, MPI_MAX);
    bool shared = found && most[0] == -most[1];
    if (shared || !added || most[4]) {
        free(added);
        added = NULL;
        MPI_Group_free(&group);
    }
    pthread_mutex_lock(&lock);
    if (found && !shared)
        found->grid.comm = MPI_COMM_NULL;
    if (added) {
        *added = (team){grid, group, most[2], most[3] < MOST_LASTING};
        next_serial = tm_max(next_serial, added->serial + 1);
        team **end = &teams;
        while (*end)
            end = &(*end)->next;
        *end = added;
    }
    pthread_mutex_unlock(&lock);
    return shared ? found : added;
}

static team *team_of(tm_blacs_grid grid) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    team *t = NULL;
    int has_one = 0;
    MPI_Comm_get_attr(grid.comm, team_key, (void *)&t, &has_one);
    /* Another BLACS than the reference one may give grids of two shapes one communicator. */
    if (has_one && t->grid.rows == grid.rows)
        return t;
    t = recruit(grid);
    if (t)
        MPI_Comm_set_attr(grid.comm, team_key, t);
    return t;
}

/* Collective. The launcher's count covers the whole node, whichever grids its ranks are in. */
static int rank_on_node(MPI_Comm comm) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID",
                                            "SLURM_LOCALID"};
    int within_grid = tm_node_of(comm).rank;
    for (int k = 0; k < TM_COUNT(variables); k++) {
        const char *value = getenv(variables[k]);
        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return within_grid;
}

tilemark_context *tm_context_for(tm_blacs_grid grid, tilemark_device device) {
    team *t = team_of(grid);
    if (!t || t->context[device] || t->lacks[device])
        return t ? t->context[device] : NULL;
    tilemark_setup setup = {grid.rows, grid.cols, .row_major = 1, .device = device};
    if (device == TILEMARK_GPU)
        setup.gpu = rank_on_node(grid.comm) % (int)tm_max(tilemark_gpu_count(), 1);
    tilemark_status status = tilemark_create(grid.comm, &setup, &t->context[device]);
    /* Registered after CUDA's handlers, so that it runs before them. */
    static bool watching;
    if (!watching && status == TILEMARK_OK && device == TILEMARK_GPU)
        watching = atexit(when_exit_begins) == 0;
    if (status != TILEMARK_OK) {
        tilemark_destroy(t->context[device]);
        t->context[device] = NULL;
        t->lacks[device] = status != TILEMARK_OUT_OF_MEMORY;
    }
    return t->context[device];
}

void tm_context_used(tm_blacs_grid grid, tilemark_device device, tilemark_status status) {
    team *t = team_of(grid);
    if (status == TILEMARK_FAILED) {
        tilemark_destroy(t->context[device]);
        t->context[device] = NULL;
        t->lacks[device] = true;
    } else if (status == TILEMARK_OUT_OF_MEMORY ||
               tilemark_last_report(t->context[device]).workspace_bytes > most_kept_bytes) {
        tilemark_release_workspace(t->context[device]);
    }
}
