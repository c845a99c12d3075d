#include "bench/harness/timeline.h"

#include "bench/harness/exchange.h"
#include "kernels/core/type.h"

#include <errno.h>
#include <string.h>

static struct {
    const char *path;
    FILE *file;    /* on rank 0 */
    json_t *spans; /* of this rank, since the last flush */
    double origin; /* when all ranks left one barrier */
    int rank, size;
    bool started;
} timeline;

static void write_event(json_t *event) {
    fputs(timeline.started ? ",\n" : "{\"traceEvents\":[\n", timeline.file);
    timeline.started = true;
    json_dumpf(event, timeline.file, JSON_COMPACT | JSON_REAL_PRECISION(13));
}

static void name_lanes(int rank) {
    const char *lanes[] = {"ahead", "bulk", [TM_HARNESS_LANE] = "phases"};
    for (int lane = -1; lane < TM_COUNT(lanes); lane++) {
        json_t *event = json_pack(
            "{ss ss si si s{so}}", "ph", "M", "name", lane < 0 ? "process_name" : "thread_name",
            "pid", rank, "tid", lane < 0 ? 0 : lane, "args", "name",
            lane < 0 ? json_sprintf("rank %d", rank) : json_string(lanes[lane]));
        write_event(event);
        json_decref(event);
    }
}

bool tm_timeline_open(const char *path, tm_message *why) {
    if (!path)
        return true;
    MPI_Comm_rank(MPI_COMM_WORLD, &timeline.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &timeline.size);
    timeline.file = timeline.rank == 0 ? fopen(path, "w") : NULL;
    tm_refuse(why, "--trace %s: %s", path, strerror(errno));
    if (!tm_all_content(MPI_COMM_WORLD, timeline.rank != 0 || timeline.file, why))
        return false;
    timeline.path = path;
    timeline.spans = json_array();
    for (int rank = 0; rank < timeline.size && timeline.file; rank++)
        name_lanes(rank);
    tm_barrier(MPI_COMM_WORLD);
    timeline.origin = MPI_Wtime();
    return true;
}

void tm_timeline_add(void *unused, const char *name, int lane, double begin, double end) {
    (void)unused;
    json_array_append_new(timeline.spans,
                          json_pack("{ss ss si si sf sf}", "ph", "X", "name", name, "pid",
                                    timeline.rank, "tid", lane, "ts",
                                    1e6 * (begin - timeline.origin), "dur", 1e6 * (end - begin)));
}

void tm_timeline_flush(long number) {
    if (!timeline.path)
        return;
    for (size_t k = 0; k < json_array_size(timeline.spans); k++)
        json_object_set_new(json_array_get(timeline.spans, k), "args",
                            json_pack("{sI}", "case", (json_int_t)number));
    for (int rank = 0; rank < timeline.size; rank++) {
        if (timeline.rank != 0 && timeline.rank != rank)
            continue;
        json_t *spans =
            tm_json_pass(MPI_COMM_WORLD, rank, 0, rank == timeline.rank ? timeline.spans : NULL);
        for (size_t k = 0; k < json_array_size(spans); k++)
            write_event(json_array_get(spans, k));
        json_decref(spans);
    }
    timeline.spans = json_array();
    if (timeline.file)
        fflush(timeline.file); /* so that a later crash loses none of it */
}

bool tm_timeline_close(tm_message *why) {
    if (!timeline.path)
        return true;
    json_decref(timeline.spans);
    bool written = true;
    if (timeline.file) {
        written = fputs("\n]}\n", timeline.file) >= 0 && !ferror(timeline.file);
        written = fclose(timeline.file) == 0 && written;
    }
    if (!written)
        tm_refuse(why, "--trace %s: %s", timeline.path, strerror(errno));
    return tm_all_content(MPI_COMM_WORLD, written, why);
}
