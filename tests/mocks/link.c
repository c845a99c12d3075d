/* Gives the CPU links that carry nothing, and that fail as NCCL's do. On a GPU it only makes each
 * rank's card look like its own. */
#include "tests/mocks/link.h"

#include "kernels/core/device.h"

#include <stdlib.h>
#include <string.h>

enum { POLLS_TO_SEE = 300 };

mock_link_settings mock_link;

typedef struct {
    tm_failure *fault;
    bool never_opens;
    int polls;
} link;

static void new_id(tm_failure *failure, char id[TM_LINK_ID_BYTES]) {
    (void)failure, (void)id;
}

static void *open_link(tm_device *device, tm_failure *fault, const char id[TM_LINK_ID_BYTES],
                       int size, int rank, bool never_blocks) {
    (void)device, (void)id, (void)size, (void)rank;
    int any_cannot = mock_link.cannot_open;
    if (never_blocks)
        MPI_Allreduce(MPI_IN_PLACE, &any_cannot, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (mock_link.cannot_open)
        tm_fail(fault, TILEMARK_FAILED, "no interface");
    link *opened = malloc(sizeof *opened);
    *opened = (link){fault, any_cannot};
    return opened;
}

static void run(void *opened, const tm_transfer *transfer) {
    (void)opened;
    if (mock_link.is_cut && transfer->receive_bytes > 0)
        memset(transfer->receive, 0x3F, transfer->receive_bytes);
}

static bool is_busy(void *opened) {
    link *l = opened;
    if (mock_link.sees_fault && ++l->polls > POLLS_TO_SEE)
        tm_fail(l->fault, TILEMARK_FAILED, "cut");
    return l->never_opens;
}

static bool queue_is_busy(void *opened, tm_queue queue) {
    (void)opened, (void)queue;
    return mock_link.is_cut;
}

static void close_links(void **links, int count, bool abort) {
    (void)abort;
    for (int k = 0; k < count; k++) {
        free(links[k]);
        links[k] = NULL;
    }
}

tm_device *__real_tm_cpu_open(tm_failure *failure);

tm_device *__wrap_tm_cpu_open(tm_failure *failure) {
    static const tm_link_ops links = {new_id, open_link, run, is_busy, queue_is_busy, close_links};
    static tm_device_ops ops;
    tm_device *device = __real_tm_cpu_open(failure);
    ops = *device->ops;
    ops.link = &links;
    device->ops = &ops;
    return device;
}

int __wrap_tm_most_ranks_on_one_gpu(MPI_Comm comm, const char uuid[TM_UUID_BYTES]) {
    (void)comm, (void)uuid;
    return 1;
}
