#include "kernels/dist/route.h"

#include "kernels/core/ops.h"

#include <string.h>

/* Advances next[p] past each local index that goes to p, and stores the index if there is a list.
 */
static void deal(tm_axis from, tm_axis to, int32_t *next, int32_t *list) {
    int64_t count = tm_local_size(from);
    for (int64_t local = 0; local < count;) {
        int64_t global = tm_global(from, local);
        int64_t run = tm_min(tm_run_length(from, global), tm_run_length(to, global));
        int32_t *place = &next[tm_owner(to, global)];
        for (int64_t k = 0; list && k < run; k++)
            list[*place + k] = (int32_t)(local + k);
        *place += (int32_t)run;
        local += run;
    }
}

tm_route tm_route_plan(tm_context *context, tm_axis from, tm_axis to) {
    int64_t count = tm_local_size(from);
    tm_route route = {.from = from};
    route.group_start = tm_take(context, TM_HOST_MEMORY, to.procs + 2, sizeof(int32_t));
    route.on_host = tm_take(context, TM_HOST_MEMORY, count, sizeof(int32_t));
    route.on_device = tm_take_lasting(context, count, sizeof(int32_t));
    if (context->workspace.measuring)
        return route;
    /* A counting sort. Filling a group moves its start one place down the array. */
    memset(route.group_start, 0, (to.procs + 2) * sizeof(int32_t));
    deal(from, to, route.group_start + 2, NULL);
    for (int proc = 1; proc < to.procs; proc++)
        route.group_start[proc + 2] += route.group_start[proc + 1];
    deal(from, to, route.group_start + 1, route.on_host);
    tm_move(context, TM_AHEAD, route.on_device, route.on_host, count * (int64_t)sizeof(int32_t));
    return route;
}

const int32_t *tm_global_indices_plan(tm_context *context, tm_axis axis) {
    int64_t count = tm_local_size(axis);
    int32_t *on_host = tm_take(context, TM_HOST_MEMORY, count, sizeof(int32_t));
    int32_t *on_device = tm_take_lasting(context, count, sizeof(int32_t));
    if (context->workspace.measuring)
        return NULL;
    for (int64_t local = 0; local < count;) {
        int64_t global = tm_global(axis, local);
        for (int64_t end = global + tm_run_length(axis, global); global < end; global++)
            on_host[local++] = (int32_t)global;
    }
    tm_move(context, TM_AHEAD, on_device, on_host, count * (int64_t)sizeof(int32_t));
    return on_device;
}

/* The first place in the group whose index is `local` or more. */
static int64_t find(const tm_route *route, int proc, int64_t local) {
    int64_t low = route->group_start[proc];
    for (int64_t high = route->group_start[proc + 1]; low < high;) {
        int64_t middle = (low + high) / 2;
        if (route->on_host[middle] < local)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tm_list tm_route_list(const tm_route *route, int proc, tm_range global) {
    tm_range local = tm_local_range(route->from, global);
    int64_t first = find(route, proc, local.first);
    return (tm_list){{route->on_device + first, 0}, find(route, proc, local.end) - first};
}
