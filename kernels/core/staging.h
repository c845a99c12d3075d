/* Operands in host memory, on a device that has a memory of its own. The frame of a call copies
 * them to workspace before the routine runs, and back once every rank knows that it has succeeded.
 */
#ifndef TM_STAGING_H
#define TM_STAGING_H

#include "kernels/core/device.h"
#include "kernels/dist/matrix.h"

/* What a routine does with an operand. One that is only written must be written whole, unless the
 * call ends with a nonzero info. */
typedef enum { TM_READ = 1, TM_WRITTEN = 2, TM_UPDATED = TM_READ | TM_WRITTEN } tm_intent;

typedef struct {
    tm_matrix host;
    tm_view copy;
    tm_part part;
    tm_intent intent;
    void *buffer[TM_QUEUES]; /* pinned; one is filled while the other travels */
} tm_staged;

/* No routine accepts more matrices than this. */
enum { TM_MOST_STAGED = 4 };

typedef struct {
    int threads; /* that may copy; 0 if the device works in host memory, and nothing is staged */
    int count;
    tm_staged operand[TM_MOST_STAGED];
} tm_staging;

/* Part of a plan. Returns the matrix to work on, which holds nothing outside `part`. */
tm_matrix tm_stage_operand(tilemark_context *context, tm_matrix host, tm_part part,
                           tm_intent intent);

/* Both have finished when they return. */
void tm_staging_load(tilemark_context *context);
void tm_staging_store(tilemark_context *context, bool broke_down);

#endif
