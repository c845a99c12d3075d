/* A grid's links, which carry collectives straight from device to device, and what happens when
 * one fails.
 *
 * Only some ranks see a fault, and the others would wait for ever. So every wait of the host also
 * watches the links. A rank that finds a fault, or gets an alarm, sends an alarm through MPI to the
 * next rank of a ring, and aborts its links. It goes on through the call with no more work on the
 * device, and the ranks' next agreement gives them all the cause. */
#ifndef TM_LINKS_H
#define TM_LINKS_H

#include "kernels/core/device.h"
#include "kernels/dist/layout.h"

typedef struct {
    enum { TM_NO_LINKS, TM_LINKS_OPEN, TM_LINKS_ABORTED } state;
    void *of[TM_SCOPES]; /* NULL for a group of one rank, and for a row or column of all */
    MPI_Request alarm;   /* from the rank before this one */
    tm_failure fault;    /* as this rank found it */
} tm_links;

/* Collective. Opens the links and makes their connections, which take memory on the device. If any
 * rank cannot, all have its failure and no links. */
bool tm_links_open(tilemark_context *context);
void tm_links_close(tilemark_context *context);

void tm_links_run(tilemark_context *context, tm_scope scope, const tm_transfer *transfer);

/* For a loop in which the host waits. True while a link cannot take more work. */
bool tm_links_watch(tilemark_context *context);

/* Returns once the queue is empty, or the links are not open. */
void tm_links_await(tilemark_context *context, tm_queue queue);

/* Collective, once any rank has aborted: the others do too, and each takes its alarm. */
void tm_links_abandon(tilemark_context *context);

#endif
