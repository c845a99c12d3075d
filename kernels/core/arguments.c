#include "kernels/core/arguments.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { DESC_TYPE, DESC_CONTEXT, DESC_M, DESC_N, DESC_MB, DESC_NB, DESC_RSRC, DESC_CSRC, DESC_LLD };

/* Of an operand. Below this, no count of bytes overflows. */
static const int64_t most_entries = (int64_t)1 << 52;

/* Libraries and kernels count rows and columns in 32 bits, and round them up. */
static const int64_t longest_side = (int64_t)1 << 30;

#define REFUSE(...) tm_fail(&context->failure, TILEMARK_BAD_ARGUMENT, __VA_ARGS__)

static void digest(tm_context *context, const int64_t *values, int count) {
    for (int k = 0; k < count; k++) {
        uint64_t mixed = (context->arguments + (uint64_t)values[k] + 1) * 0x9E3779B97F4A7C15U;
        context->arguments = mixed ^ (mixed >> 29);
    }
}

bool tm_accept_pointer(tm_context *context, const char *name, const void *pointer) {
    return pointer || REFUSE("%s is NULL", name);
}

bool tm_accept_vector(tm_context *context, const char *name, const void *vector, int64_t count) {
    return count == 0 || context->settings.dry_run || tm_accept_pointer(context, name, vector);
}

bool tm_accept_setup(tm_context *context, const tilemark_setup *setup) {
    if (!setup)
        return REFUSE("setup is NULL");
    int64_t shared[] = {setup->grid_rows, setup->grid_cols, setup->row_major != 0, setup->device,
                        setup->transport};
    digest(context, shared, TM_COUNT(shared));
    if (setup->grid_rows < 1 || (int64_t)setup->grid_rows * setup->grid_cols != context->grid.size)
        return REFUSE("a %d x %d grid does not match the communicator's %d ranks", setup->grid_rows,
                      setup->grid_cols, context->grid.size);
    if ((unsigned)setup->device > TILEMARK_GPU || (unsigned)setup->transport > TILEMARK_COMM_MPI)
        return REFUSE("the device or the transport is not one of tilemark.h's");
    return true;
}

bool tm_accept_settings(tm_context *context) {
    int64_t shared[] = {context->settings.work_tile, context->settings.dry_run != 0};
    digest(context, shared, TM_COUNT(shared));
    return shared[0] >= TILEMARK_TILE_SAME || REFUSE("work_tile is %" PRId64, shared[0]);
}

bool tm_accept_letter(tm_context *context, const char *name, char letter, const char *choices,
                      int *chosen) {
    const char *found = letter ? strchr(choices, toupper((unsigned char)letter)) : NULL;
    if (!found)
        return REFUSE("%s must be one of the letters %s", name, choices);
    int64_t place = found - choices;
    digest(context, &place, 1);
    *chosen = (int)place;
    return true;
}

bool tm_accept_uplo(tm_context *context, char uplo, tm_part *part) {
    int upper = 0;
    bool accepted = tm_accept_letter(context, "uplo", uplo, "LU", &upper);
    *part = upper ? TM_UPPER : TM_LOWER;
    return accepted;
}

/* `axis` is the grid's on entry, and the whole array's on return. */
static bool accept_axis(tm_context *context, const char *name, const char *what, int extent,
                        int tile, int source, int64_t start, int64_t size, tm_axis *axis) {
    int64_t shared[] = {extent, tile, source, start, size};
    digest(context, shared, TM_COUNT(shared));
    if (tile < 1)
        return REFUSE("%s has tiles of %d %s", name, tile, what);
    if (source < 0 || source >= axis->procs)
        return REFUSE("the %s of %s start on process %d of %d", what, name, source, axis->procs);
    if (extent < 0 || size < 0 || start < 1 || (size > 0 && start - 1 > extent - size))
        return REFUSE("%s needs %" PRId64 " %s from number %" PRId64 " on, and its array has %d",
                      name, size, what, start, extent);
    *axis = tm_axis_tiled(*axis, extent, tile, source);
    return true;
}

static bool accept_data(tm_context *context, const char *name, const tilemark_matrix *given) {
    tm_device *device = context->device;
    if (!given->data)
        return REFUSE("the data of %s is NULL", name);
    return !device->ops->is_in || device->ops->is_in(device, given->memory, given->data) ||
           REFUSE("the data of %s is not in %s memory, as its member `memory` says", name,
                  given->memory == TILEMARK_HOST_MEMORY ? "host" : "its context's device");
}

bool tm_accept_matrix(tm_context *context, const char *name, const tilemark_matrix *given,
                      int64_t rows, int64_t cols, tm_part part, tm_intent intent,
                      tm_matrix *matrix) {
    if (!given)
        return REFUSE("%s is NULL", name);
    const int *desc = given->desc;
    int64_t shared[] = {given->type, given->memory};
    digest(context, shared, TM_COUNT(shared));
    if ((unsigned)given->type > TILEMARK_Z || (unsigned)given->memory > TILEMARK_HOST_MEMORY)
        return REFUSE("the type or the memory of %s is not one of tilemark.h's", name);
    if (desc[DESC_TYPE] != 1)
        return REFUSE("the descriptor of %s is of type %d, not 1", name, desc[DESC_TYPE]);
    tm_matrix whole = {.rows = context->grid.rows, .cols = context->grid.cols};
    if (!accept_axis(context, name, "rows", desc[DESC_M], desc[DESC_MB], desc[DESC_RSRC], given->i,
                     rows, &whole.rows) ||
        !accept_axis(context, name, "columns", desc[DESC_N], desc[DESC_NB], desc[DESC_CSRC],
                     given->j, cols, &whole.cols))
        return false;
    whole.local = tm_view_of(given->data, given->type, tm_local_size(whole.rows),
                             tm_local_size(whole.cols), desc[DESC_LLD]);
    if (!tm_is_empty(whole.local) && desc[DESC_LLD] < whole.local.rows)
        return REFUSE("%s has %" PRId64 " local rows and a leading dimension of %d", name,
                      whole.local.rows, desc[DESC_LLD]);
    if (!tm_is_empty(whole.local) && !context->settings.dry_run &&
        !accept_data(context, name, given))
        return false;
    if (rows * cols > most_entries)
        return tm_fail(&context->failure, TILEMARK_OUT_OF_MEMORY,
                       "%s has more entries than any machine can hold", name);
    if (tm_max(rows, cols) > longest_side)
        return REFUSE("%s is %" PRId64 " x %" PRId64 ", and no side may be longer than 2^30", name,
                      rows, cols);
    *matrix = tm_submatrix(whole, tm_span(given->i - 1, given->i - 1 + rows),
                           tm_span(given->j - 1, given->j - 1 + cols));
    if (given->memory == TILEMARK_HOST_MEMORY)
        *matrix = tm_stage_operand(context, *matrix, part, intent);
    return true;
}

bool tm_accept_same_type(tm_context *context, tm_matrix a, tm_matrix b) {
    return a.local.type == b.local.type || REFUSE("the operands differ in type");
}
