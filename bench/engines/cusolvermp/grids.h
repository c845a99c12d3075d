/* cuSOLVERMp's one handle, and its process grids over NCCL. They last for the launch. */
#ifndef TM_CUSOLVERMP_GRIDS_H
#define TM_CUSOLVERMP_GRIDS_H

#include "bench/engines/cusolver/terms.h"

#include <cusolverMp.h>

#if CUSOLVERMP_VER_MAJOR != 0 || CUSOLVERMP_VER_MINOR < 8
#error "cusolvermp needs cuSOLVERMp 0.8 or a later 0.x: run make vendor, or set CUSOLVERMP_HOME"
#endif

typedef struct {
    cusolverMpHandle_t handle;
    cudaStream_t stream;
    int version; /* 100 minor + patch */
    int *info;   /* in GPU memory */
} tm_mp_library;

/* Collective. In the grid, the owner of the first tile is process (0, 0). */
tm_outcome tm_mp_find_grid(tm_job *job, tm_mp_library *library, cusolverMpGrid_t *grid);
void tm_mp_unload(void);

#endif
