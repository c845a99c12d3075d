/* Collectives from GPU to GPU, by NCCL, on TM_AHEAD. */
#include "kernels/cuda/cuda.h"

#ifdef TM_HAVE_NCCL
#include <nccl.h>
#include <string.h>

_Static_assert(sizeof(ncclUniqueId) == TM_LINK_ID_BYTES, "an NCCL id fills a link's id");

#define NCCL(device, call) succeeded(device, call, #call)

static bool succeeded(tm_device *device, ncclResult_t result, const char *call) {
    return result == ncclSuccess ||
           tm_fail(device->failure, TILEMARK_FAILED, "%.*s: %s: %s", (int)strcspn(call, "("), call,
                   ncclGetErrorString(result), ncclGetLastError(NULL));
}

static void new_id(tm_device *device, char id[TM_LINK_ID_BYTES]) {
    ncclUniqueId unique;
    if (NCCL(device, ncclGetUniqueId(&unique)))
        memcpy(id, &unique, sizeof unique);
}

static void *open_link(tm_device *device, const char id[TM_LINK_ID_BYTES], int size, int rank) {
    ncclUniqueId unique;
    memcpy(&unique, id, sizeof unique);
    ncclComm_t comm = NULL;
    return NCCL(device, ncclCommInitRank(&comm, size, unique, rank)) ? comm : NULL;
}

static void run(tm_device *device, void *link, const tm_transfer *t) {
    cudaStream_t stream = tm_cuda_stream(device, TM_AHEAD);
    size_t bytes = (size_t)tm_max(t->send_bytes, t->receive_bytes);
    if (t->kind == TM_BROADCAST) {
        NCCL(device, ncclBroadcast(t->send, t->receive, bytes, ncclChar, t->from, link, stream));
    } else if (t->kind == TM_SUM) {
        NCCL(device, ncclAllReduce(t->send, t->receive, bytes / (t->single ? 4 : 8),
                                   t->single ? ncclFloat : ncclDouble, ncclSum, link, stream));
    } else {
        NCCL(device, ncclGroupStart());
        if (t->send_bytes > 0)
            NCCL(device, ncclSend(t->send, t->send_bytes, ncclChar, t->to, link, stream));
        if (t->receive_bytes > 0)
            NCCL(device, ncclRecv(t->receive, t->receive_bytes, ncclChar, t->from, link, stream));
        NCCL(device, ncclGroupEnd());
    }
}

static bool is_busy(tm_device *device, tm_queue queue) {
    if (cudaStreamQuery(tm_cuda_stream(device, queue)) != cudaErrorNotReady)
        return false;
    cudaGetLastError(); /* "not ready" is no error for the caller to find */
    return true;
}

static void close_link(void *link) {
    ncclCommDestroy(link);
}

const tm_link_ops tm_nccl_link = {new_id, open_link, run, is_busy, close_link};
#endif
