#include "bench/engines/cusolvermp/grids.h"

#include "bench/engines/cyclic.h"
#include "kernels/dist/node.h"

#include <stdlib.h>

typedef struct {
    MPI_Comm comm;
    int64_t p, rsrc, csrc;
    bool row_major;
} grid_key;

typedef struct kept_grid {
    grid_key key;
    ncclComm_t nccl;
    cusolverMpGrid_t grid;
    struct kept_grid *next;
} kept_grid;

static tm_mp_library shared;
static kept_grid *kept;

#define NCCL(job, call) nccl_outcome(job, call, #call)

static tm_outcome nccl_outcome(tm_job *job, ncclResult_t result, const char *call) {
    return result == ncclSuccess
               ? TM_DONE
               : tm_failed_call(job, false, call, ncclGetErrorString(result), (int)result);
}

/* Collective, so that no rank goes on alone into a call that waits for all. */
static tm_outcome agree(tm_job *job, tm_outcome outcome) {
    int worst = (int)outcome;
    tm_allreduce(job->comm, &worst, 1, MPI_INT, MPI_MAX);
    return outcome == TM_DONE && worst != TM_DONE
               ? tm_give_up(job, TM_SKIPPED, "another rank could not start cuSOLVERMp")
               : outcome;
}

static tm_outcome open_library(tm_job *job) {
    tm_outcome outcome =
        shared.stream ? TM_DONE : TM_CUDA_CALL(job, cudaStreamCreate(&shared.stream));
    if (outcome == TM_DONE && !shared.info)
        outcome = TM_CUDA_CALL(job, cudaMalloc((void **)&shared.info, sizeof *shared.info));
    if (outcome == TM_DONE && !shared.handle)
        outcome = TM_CUSOLVER(job, cusolverMpCreate(&shared.handle, job->gpu, shared.stream));
    return outcome == TM_DONE
               ? TM_CUSOLVER(job, cusolverMpGetVersion(shared.handle, &shared.version))
               : outcome;
}

static tm_outcome insist_on_own_gpu(tm_job *job) {
    struct cudaDeviceProp gpu = {0};
    tm_outcome outcome = TM_CUDA_CALL(job, cudaGetDeviceProperties(&gpu, job->gpu));
    return tm_most_ranks_on_one_gpu(job->comm, gpu.uuid.bytes) > 1 && outcome == TM_DONE
               ? tm_give_up(job, TM_SKIPPED, "cuSOLVERMp needs a GPU for each rank")
               : outcome;
}

/* cuSOLVERMp wants a column-major grid whose first process has the first tile. Any grid is one,
 * once NCCL numbers the ranks so. */
static int rank_in_nccl(const tm_job *job) {
    const tm_case *c = job->c;
    tm_cyclic a = tm_cyclic_of(job);
    return (int)((a.rows.me + c->p - c->rsrc) % c->p + (a.cols.me + c->q - c->csrc) % c->q * c->p);
}

static tm_outcome connect_grid(tm_job *job, kept_grid *k, ncclUniqueId id) {
    int p = (int)job->c->p, q = (int)job->c->q;
    tm_bcast(job->comm, 0, &id, sizeof id);
    tm_outcome outcome =
        agree(job, NCCL(job, ncclCommInitRank(&k->nccl, p * q, id, rank_in_nccl(job))));
    if (outcome != TM_DONE)
        return outcome;
    return agree(job,
                 TM_CUSOLVER(job, cusolverMpCreateDeviceGrid(shared.handle, &k->grid, k->nccl, p, q,
                                                             CUSOLVERMP_GRID_MAPPING_COL_MAJOR)));
}

static tm_outcome add_grid(tm_job *job, grid_key key) {
    int rank = 0;
    MPI_Comm_rank(job->comm, &rank);
    ncclUniqueId id = {0};
    kept_grid *added = calloc(1, sizeof *added);
    tm_outcome outcome = insist_on_own_gpu(job);
    if (outcome == TM_DONE)
        outcome = added ? open_library(job) : tm_give_up(job, TM_ERROR, "out of host memory");
    if (outcome == TM_DONE && rank == 0)
        outcome = NCCL(job, ncclGetUniqueId(&id));
    outcome = agree(job, outcome);
    if (outcome == TM_DONE && added)
        outcome = connect_grid(job, added, id);
    if (outcome != TM_DONE || !added) {
        if (added && added->nccl)
            ncclCommAbort(added->nccl);
        free(added);
        return outcome;
    }
    added->key = key;
    added->next = kept;
    kept = added;
    return TM_DONE;
}

static const kept_grid *find(grid_key key) {
    const kept_grid *k = kept;
    while (k && !(k->key.comm == key.comm && k->key.p == key.p && k->key.rsrc == key.rsrc &&
                  k->key.csrc == key.csrc && k->key.row_major == key.row_major))
        k = k->next;
    return k;
}

tm_outcome tm_mp_find_grid(tm_job *job, tm_mp_library *library, cusolverMpGrid_t *grid) {
    const tm_case *c = job->c;
    grid_key key = {job->comm, c->p, c->rsrc, c->csrc, tm_is(c->order, "row")};
    tm_outcome outcome = find(key) ? TM_DONE : add_grid(job, key);
    if (outcome != TM_DONE)
        return outcome;
    *library = shared;
    *grid = find(key)->grid;
    json_object_set_new(job->libraries, "cusolvermp",
                        json_sprintf("0.%d.%d", shared.version / 100, shared.version % 100));
    return TM_DONE;
}

/* Every rank made its grids in the order of the cases, so all destroy them in one order too. The
 * handle keeps communicators that it split from theirs, and goes before them. */
void tm_mp_unload(void) {
    for (const kept_grid *k = kept; k; k = k->next)
        cusolverMpDestroyGrid(k->grid);
    if (shared.handle)
        cusolverMpDestroy(shared.handle);
    while (kept) {
        kept_grid *first = kept;
        kept = first->next;
        ncclCommDestroy(first->nccl);
        free(first);
    }
    if (shared.info)
        cudaFree(shared.info);
    if (shared.stream)
        cudaStreamDestroy(shared.stream);
}
