/* The process grid: its communicators, and the way that device data travels. */
#ifndef TM_GRID_H
#define TM_GRID_H

#include "kernels/dist/links.h"

/* The size of each of the two pinned buffers that GPU data passes through on its way to MPI. */
enum { TM_STAGING_BYTES = 16 << 20 };

typedef struct {
    MPI_Comm comm;
    int size, rank;
} tm_group;

typedef struct {
    int size, rank;
    tm_axis rows, cols; /* to be completed by tm_axis_tiled */
    tm_group group[TM_SCOPES];
    tm_links links;
    char *staging; /* NULL unless GPU data travels by MPI */
} tm_grid;

/* All three are collective. Joining gives the grid its own copy of the communicator. */
bool tm_grid_join(tilemark_context *context, MPI_Comm comm);
void tm_grid_arrange(tilemark_context *context, const tilemark_setup *setup);
void tm_grid_leave(tilemark_context *context);

const char *tm_transport_name(const tm_grid *grid);

#endif
