/* One block of each memory, kept between calls and handed out in pieces while a call is planned. */
#ifndef TM_WORKSPACE_H
#define TM_WORKSPACE_H

#include "kernels/core/device.h"

typedef struct {
    char *block[TM_MEMORIES];
    size_t capacity[TM_MEMORIES], used[TM_MEMORIES];
    size_t shared; /* the bytes of tm_shared_scratch, which follow the used device memory */
    /* The stages' scratch comes before it: the most that one stage takes, and this one's so far. */
    size_t overlay, of_stage;
    bool measuring, in_stage;
} tm_workspace;

/* Aligned and uninitialised. While the workspace is being measured, the data is NULL. */
void *tm_take(tilemark_context *context, tm_memory memory, int64_t count, int64_t size);
tm_view tm_take_view(tilemark_context *context, tilemark_type type, int64_t rows, int64_t cols);
/* Room for tm_packed(data, type, rows, cols). */
void *tm_take_packed(tilemark_context *context, tilemark_type type, int64_t rows, int64_t cols);

/* Device memory that is taken between these two calls is needed only while one stage of the call
 * runs, and lies over that of the other stages. What a plan itself fills must be lasting. */
void tm_begin_stage_scratch(tilemark_context *context);
void tm_end_stage_scratch(tilemark_context *context);
void *tm_take_lasting(tilemark_context *context, int64_t count, int64_t size);

/* Device scratch for one step at a time on TM_AHEAD. Plans ask for it, and runs find it. */
void tm_want_shared_scratch(tilemark_context *context, int64_t bytes);
void *tm_shared_scratch(const tilemark_context *context);

size_t tm_workspace_bytes(const tm_workspace *workspace, tm_memory memory);
void tm_workspace_rewind(tilemark_context *context, bool measuring);
/* Grows the blocks to what was measured. */
void tm_workspace_reserve(tilemark_context *context);
void tm_workspace_release(tilemark_context *context);

#endif
