/* What the harness's ranks tell each other, outside the timed work. */
#ifndef TM_EXCHANGE_H
#define TM_EXCHANGE_H

#include "kernels/core/message.h"

#include <jansson.h>
#include <mpi.h>

/* Collective. Whether every rank is content; if not, all get the first complaint. */
bool tm_all_content(MPI_Comm comm, bool content, tm_message *why);

void tm_barrier(MPI_Comm comm);
/* A barrier in which the ranks that come early sleep. */
void tm_sleep_until_all_arrive(MPI_Comm comm);

/* Collective. Takes the root's text, which is for free(), and returns it on every rank. */
char *tm_text_broadcast(MPI_Comm comm, int root, char *text);

/* Collective. Takes each rank's value, or NULL off the root, and returns the root's. */
json_t *tm_json_broadcast(MPI_Comm comm, int root, json_t *value);

/* Takes the sender's value and returns it on the receiver. Only those two call it. */
json_t *tm_json_pass(MPI_Comm comm, int sender, int receiver, json_t *value);

#endif
