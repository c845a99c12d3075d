#include "bench/harness/footprint.h"

#include "bench/harness/exchange.h"
#include "kernels/dist/mpi_wait.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Needs below this are not worth the time that it takes to ask. */
static const double negligible = 16e6;

/* The number that follows `label` at the start of a line, or else `otherwise`. */
static double number_in(const char *path, const char *label, double otherwise) {
    FILE *file = fopen(path, "r");
    char line[256];
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) {
            char *end = NULL;
            double value = strtod(line + strlen(label), &end);
            otherwise = end == line + strlen(label) ? otherwise : value;
            break;
        }
    if (file)
        fclose(file);
    return otherwise;
}

/* What the machine has, or less if a container or a batch job's control group sets a limit. */
static double host_memory(bool only_free) {
    double bytes =
        1024 * number_in("/proc/meminfo", only_free ? "MemAvailable:" : "MemTotal:", INFINITY);
    char group[PATH_MAX] = "";
    FILE *file = fopen("/proc/self/cgroup", "r");
    while (file && fgets(group, sizeof group, file) && strncmp(group, "0::", 3) != 0) {
    }
    if (file)
        fclose(file);
    if (strncmp(group, "0::", 3) != 0)
        return bytes;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[PATH_MAX + 32];
        *end = '\0';
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.stat", group + 3);
        double used = only_free ? number_in(path, "anon ", 0) : 0;
        snprintf(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group + 3);
        bytes = fmin(bytes, number_in(path, "", INFINITY) - used);
    }
    return bytes;
}

bool tm_has_room(tm_run *run, tm_footprint need, bool conclude) {
    const tm_team *team = run->team;
    tm_allreduce(team->node_comm, &need.host, 1, MPI_DOUBLE, MPI_SUM);
    double host_free = need.host > negligible ? host_memory(true) : INFINITY;
    double gpu_free =
        need.gpu > negligible ? (double)tm_gpu_free_bytes() / team->ranks_per_gpu : INFINITY;
    bool gpu_short = need.gpu > gpu_free;
    tm_message why;
    tm_refuse(&why, "%srank %d needs %.0f bytes of %s memory, and %.0f are free",
              gpu_short ? "" : "the node of ", team->rank, gpu_short ? need.gpu : need.host,
              gpu_short ? "GPU" : "host", gpu_short ? gpu_free : host_free);
    if (tm_all_content(team->comm, !gpu_short && need.host <= host_free, &why))
        return true;
    if (conclude)
        tm_conclude(run, TM_STATUS_SKIP, "%s", why.text);
    return false;
}

void tm_note_footprint(tm_run *run, tm_footprint need) {
    double most[] = {need.host, need.gpu};
    tm_allreduce(run->team->comm, most, TM_COUNT(most), MPI_DOUBLE, MPI_MAX);
    tm_note(&run->job, "peak_host_bytes", json_integer((json_int_t)fmin(most[0], 0x1p62)));
    tm_note(&run->job, "peak_gpu_bytes", json_integer((json_int_t)fmin(most[1], 0x1p62)));
}

int64_t tm_total_memory(tm_machine *machine, bool of_gpus) {
    const tm_team *team = tm_machine_team(machine, machine->size);
    int on_node = 0;
    MPI_Comm_size(team->node_comm, &on_node);
    int64_t bytes =
        of_gpus ? machine->gpu.bytes / team->ranks_per_gpu : (int64_t)host_memory(false) / on_node;
    tm_allreduce(team->comm, &bytes, 1, MPI_INT64_T, MPI_MIN);
    return bytes * team->size;
}
