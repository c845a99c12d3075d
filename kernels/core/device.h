/* The table of what a device can do. cpu/ and cuda/ fill it; algorithms reach it through ops.h. */
#ifndef TM_DEVICE_H
#define TM_DEVICE_H

#include "kernels/core/message.h"
#include "kernels/core/view.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Work on one queue runs in order. TM_AHEAD has priority: it takes the critical path and every
 * collective. TM_BULK takes the trailing updates. */
typedef enum { TM_AHEAD, TM_BULK, TM_QUEUES } tm_queue;

/* TM_HOST_MEMORY is pinned, and kernels can reach it. */
typedef enum { TM_DEVICE_MEMORY, TM_HOST_MEMORY, TM_MEMORIES } tm_memory;

/* The first thing that went wrong in a call. Operations record a failure here and return, so that
 * every rank still reaches every collective. */
typedef struct {
    tilemark_status status;
    tm_message message;
} tm_failure;

__attribute__((format(printf, 3, 4))) bool tm_fail(tm_failure *failure, tilemark_status status,
                                                   const char *format, ...);

typedef enum { TM_BROADCAST, TM_SUM, TM_EXCHANGE } tm_collective;

/* One collective, as this rank takes part in it. A broadcast's root is `from`. */
typedef struct {
    tm_collective kind;
    int to, from;
    const void *send;
    void *receive;
    int64_t send_bytes, receive_bytes;
    bool single; /* a sum's numbers are floats, not doubles */
} tm_transfer;

typedef struct tm_device tm_device;

enum { TM_UUID_BYTES = 16, TM_LINK_ID_BYTES = 128 };

/* Collectives that go straight from device to device, for dist/links.h. A link records whatever
 * goes wrong with it, or with its device, in the `fault` that it was opened with. */
typedef struct {
    void (*new_id)(tm_failure *failure, char id[TM_LINK_ID_BYTES]);
    void *(*open)(tm_device *device, tm_failure *fault, const char id[TM_LINK_ID_BYTES], int size,
                  int rank, bool never_blocks);
    void (*run)(void *link, const tm_transfer *transfer);
    /* After `open` and `run`, the device gets no more work until this is false. */
    bool (*is_busy)(void *link);
    bool (*queue_is_busy)(void *link, tm_queue queue);
    /* Some may be NULL, and all are afterwards. Aborting ends the collectives that are queued. */
    void (*close)(void **links, int count, bool abort);
} tm_link_ops;

typedef struct {
    void (*close)(tm_device *device);
    /* Bracket each call into the library: select the device, and follow the caller's stream. */
    void (*enter)(tm_device *device);
    void (*leave)(tm_device *device);

    void *(*allocate)(tm_device *device, tm_memory memory, size_t bytes); /* NULL if it cannot */
    void (*release)(tm_device *device, tm_memory memory, void *block);
    /* Whether a caller's array can be used as `memory`. NULL if the device has the host's memory.
     */
    bool (*is_in)(tm_device *device, tilemark_memory memory, const void *array);
    /* Copies bytes between any two memories. */
    void (*move)(tm_device *device, tm_queue queue, void *to, const void *from, size_t bytes);

    /* What `waiter` gets from now on starts after all that `other` holds now. */
    void (*after)(tm_device *device, tm_queue waiter, tm_queue other);
    void (*finish)(tm_device *device, tm_queue queue);
    /* Does a little queued work on the calling thread; false if there is none. */
    bool (*progress)(tm_device *device);
    /* Notes when the queue gets here. Numbers count up from 0 in each call. */
    void (*stamp)(tm_device *device, tm_queue queue, int number);
    double (*seconds_to_stamp)(tm_device *device, int number); /* from stamp 0 */

    /* In these, nothing is empty, and only trsm's result can be an adjoint view. */
    void (*fill)(tm_device *device, tm_queue queue, tm_view a, tm_part part, double off_diagonal,
                 double diagonal);
    void (*copy)(tm_device *device, tm_queue queue, tm_selection to, tm_selection from,
                 tm_part part, bool add);
    void (*gemm)(tm_device *device, tm_queue queue, double alpha, tm_view a, tm_view b, double beta,
                 tm_view c);
    void (*trsm)(tm_device *device, tm_queue queue, tm_view t, tm_part part, bool unit, tm_view b);

    /* The fused kernels, declared beside the algorithms that use them. */
    const struct tm_cholesky_kernels *cholesky;
    const struct tm_lu_kernels *lu;
    const struct tm_mixed_kernels *mixed;
    const struct tm_qr_kernels *qr;
    const struct tm_chase_kernels *chase;
    const struct tm_tridiagonal_kernels *tridiagonal;
    const struct tm_eig_kernels *eig;

    const tm_link_ops *link; /* NULL if there is none */
} tm_device_ops;

struct tm_device {
    const tm_device_ops *ops;
    tm_failure *failure;
    tilemark_device kind;
    char uuid[TM_UUID_BYTES];
};

/* Return NULL, with the failure recorded, if the device cannot be used. */
tm_device *tm_cpu_open(tm_failure *failure);
tm_device *tm_cuda_open(tm_failure *failure, int gpu, void *stream);

/* The two halves of a triangle, in the order of substitution, cut at a multiple of `unit` < n. */
typedef struct {
    tm_range first, second;
} tm_halves;

static inline tm_halves tm_halve_triangle(int64_t n, tm_part part, int64_t unit) {
    tm_range top = tm_span(0, tm_round_up(n / 2, unit));
    tm_range bottom = tm_span(top.end, n);
    tm_halves halves = {part == TM_LOWER ? top : bottom, part == TM_LOWER ? bottom : top};
    return halves;
}

#ifdef __cplusplus
}
#endif
#endif
