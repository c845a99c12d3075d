/* Collectives from GPU to GPU, by NCCL, on TM_AHEAD. */
#include "kernels/cuda/cuda.h"

#ifdef TM_HAVE_NCCL
#include <nccl.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(ncclUniqueId) == TM_LINK_ID_BYTES, "an NCCL id fills a link's id");

/* A launch on a full stream blocks the host, where it could not see a fault. So the host stays
 * within two laps of the GPU, of this many collectives each. */
enum { LAP = 8 };

typedef struct {
    tm_device *device;
    tm_failure *fault;
    ncclComm_t comm;
    int64_t collectives;
    cudaEvent_t lap_start[2];
    cudaEvent_t awaited; /* the start of the lap before this one, until the GPU is there */
} nccl_link;

#define NCCL(fault, call) succeeded(fault, call, #call)

static bool succeeded(tm_failure *fault, ncclResult_t result, const char *call) {
    return result == ncclSuccess || result == ncclInProgress ||
           tm_fail(fault, TILEMARK_FAILED, "NCCL: %.*s: %s: %s", (int)strcspn(call, "("), call,
                   ncclGetErrorString(result), ncclGetLastError(NULL));
}

/* Any error but "not ready" is a fault: the other ranks would wait for this GPU. */
static bool is_pending(const nccl_link *link, cudaError_t answer) {
    if (answer == cudaSuccess)
        return false;
    cudaGetLastError(); /* "not ready" is no error for the caller to find */
    return answer == cudaErrorNotReady ||
           tm_fail(link->fault, TILEMARK_FAILED, "CUDA: %s", cudaGetErrorString(answer));
}

static void new_id(tm_failure *failure, char id[TM_LINK_ID_BYTES]) {
    ncclUniqueId unique;
    if (NCCL(failure, ncclGetUniqueId(&unique)))
        memcpy(id, &unique, sizeof unique);
}

static void *open_link(tm_device *device, tm_failure *fault, const char id[TM_LINK_ID_BYTES],
                       int size, int rank, bool never_blocks) {
    nccl_link *link = malloc(sizeof *link);
    if (!link) {
        tm_fail(fault, TILEMARK_FAILED, "no host memory is left");
        return NULL;
    }
    *link = (nccl_link){device, fault};
    for (int k = 0; k < 2; k++)
        is_pending(link, cudaEventCreateWithFlags(&link->lap_start[k], cudaEventDisableTiming));
    ncclUniqueId unique;
    memcpy(&unique, id, sizeof unique);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = !never_blocks;
    NCCL(fault, ncclCommInitRankConfig(&link->comm, size, unique, rank, &config));
    return link;
}

static void count_collective(nccl_link *link, cudaStream_t stream) {
    int64_t lap = link->collectives / LAP;
    if (link->collectives++ % LAP != 0)
        return;
    is_pending(link, cudaEventRecord(link->lap_start[lap % 2], stream));
    link->awaited = lap > 0 ? link->lap_start[(lap - 1) % 2] : NULL;
}

static void run(void *opened, const tm_transfer *t) {
    nccl_link *link = opened;
    tm_failure *fault = link->fault;
    ncclComm_t comm = link->comm;
    cudaStream_t stream = tm_cuda_stream(link->device, TM_AHEAD);
    size_t bytes = (size_t)tm_max(t->send_bytes, t->receive_bytes);
    count_collective(link, stream);
    if (t->kind == TM_BROADCAST) {
        NCCL(fault, ncclBroadcast(t->send, t->receive, bytes, ncclChar, t->from, comm, stream));
    } else if (t->kind == TM_SUM) {
        NCCL(fault, ncclAllReduce(t->send, t->receive, bytes / (t->single ? 4 : 8),
                                  t->single ? ncclFloat : ncclDouble, ncclSum, comm, stream));
    } else {
        NCCL(fault, ncclGroupStart());
        if (t->send_bytes > 0)
            NCCL(fault, ncclSend(t->send, t->send_bytes, ncclChar, t->to, comm, stream));
        if (t->receive_bytes > 0)
            NCCL(fault, ncclRecv(t->receive, t->receive_bytes, ncclChar, t->from, comm, stream));
        NCCL(fault, ncclGroupEnd());
    }
}

static bool is_busy(void *opened) {
    nccl_link *link = opened;
    ncclResult_t state = ncclSuccess;
    if (link->comm && NCCL(link->fault, ncclCommGetAsyncError(link->comm, &state)))
        succeeded(link->fault, state, "a queued call");
    if (link->awaited && !is_pending(link, cudaEventQuery(link->awaited)))
        link->awaited = NULL;
    return state == ncclInProgress || link->awaited;
}

static bool queue_is_busy(void *opened, tm_queue queue) {
    const nccl_link *link = opened;
    return is_pending(link, cudaStreamQuery(tm_cuda_stream(link->device, queue)));
}

/* Aborting one communicator waits for the stream, on which another's kernel may be stuck. In a
 * group, all are told to stop before any waits. */
static void close_links(void **links, int count, bool abort) {
    if (abort)
        ncclGroupStart();
    for (int k = count - 1; k >= 0; k--) {
        const nccl_link *link = links[k];
        if (link && link->comm)
            (abort ? ncclCommAbort : ncclCommDestroy)(link->comm);
    }
    if (abort)
        ncclGroupEnd();
    for (int k = 0; k < count; k++) {
        nccl_link *link = links[k];
        for (int lap = 0; link && lap < 2; lap++)
            if (link->lap_start[lap])
                cudaEventDestroy(link->lap_start[lap]);
        free(link);
        links[k] = NULL;
    }
}

const tm_link_ops tm_nccl_link = {new_id, open_link, run, is_busy, queue_is_busy, close_links};
#endif
