/* --machine: each rank's host, GPU and GEMM rate, and the bandwidth between ranks. The measuring is
 * a plug-in, lib/tilemark/machine/native.so, so that the executables start without cuBLAS. */
#include "bench/harness/exchange.h"
#include "bench/harness/json.h"
#include "bench/harness/launch.h"
#include "bench/harness/watchdog.h"
#include "kernels/dist/mpi_wait.h"

#include <math.h>
#include <stdlib.h>

enum { SURVEY_SECONDS = 300, GPU_GEMM = 8192, CORE_GEMM = 768 };

static tm_problem describe(const tm_case *c) {
    (void)c;
    return (tm_problem){0};
}

static const tm_benchmark survey = {.name = "machine", .describe = describe};

/* Takes each rank's value, and returns an array of them on rank 0. */
static json_t *gather(const tm_machine *machine, json_t *own) {
    if (machine->rank != 0)
        return tm_json_pass(MPI_COMM_WORLD, machine->rank, 0, own);
    json_t *all = json_pack("[o]", own);
    for (int rank = 1; rank < machine->size; rank++)
        json_array_append_new(all, tm_json_pass(MPI_COMM_WORLD, rank, 0, NULL));
    return all;
}

static json_t *describe_rank(const tm_run *run) {
    json_t *env = tm_environment(run, json_null());
    json_t *rank = json_pack("{si sO sO si sO*}", "rank", run->machine->rank, "host",
                             json_object_get(env, "host"), "cpu", json_object_get(env, "cpu"),
                             "cores", run->team->threads, "gpu", json_object_get(env, "gpu"));
    json_decref(env);
    char uuid[48] = "GPU"; /* as nvidia-smi writes it */
    for (int k = 0, length = 3; k < TM_UUID_BYTES; k++)
        length += sprintf(uuid + length, "%s%02x", k % 2 == 0 && k != 2 && k <= 10 ? "-" : "",
                          (unsigned char)run->machine->gpu.uuid[k]);
    if (run->job.on_gpu)
        json_object_set_new(rank, "gpu_uuid", json_string(uuid));
    return rank;
}

static bool is_recorded(const tm_launch *launch, const json_t *record) {
    char *identity = tm_identity(record);
    bool known = json_object_get(launch->earlier.machines, identity) != NULL;
    free(identity);
    tm_bcast(MPI_COMM_WORLD, 0, &known, sizeof known);
    return known;
}

/* Of `count` groups, whose first ranks lie `stride` apart. */
static json_t *bandwidths(const json_t *notes, const char *name, int64_t count, int64_t stride) {
    json_t *all = json_array();
    for (int64_t k = 0; k < count; k++)
        json_array_append(all, json_object_get(json_array_get(notes, k * stride), name));
    return all;
}

static void complete(json_t *record, const tm_run *run, const json_t *notes) {
    const tm_case *c = run->c;
    for (size_t k = 0; k < json_array_size(notes); k++)
        json_object_update(json_array_get(json_object_get(record, "ranks"), k),
                           json_object_get(json_array_get(notes, k), "rates"));
    json_object_set_new(record, "broadcast",
                        json_pack("{so sO sO so so}", "grid",
                                  json_sprintf("%dx%d", (int)c->p, (int)c->q), "bytes",
                                  json_object_get(run->job.notes, "bytes"), "transport",
                                  json_object_get(run->job.notes, "transport"), "rows",
                                  bandwidths(notes, "row", c->p, 1), "columns",
                                  bandwidths(notes, "column", c->q, c->p)));
}

static void print_summary(const json_t *record, const char *device) {
    const json_t *ranks = json_object_get(record, "ranks");
    double least = INFINITY;
    double most = 0;
    for (size_t k = 0; k < json_array_size(ranks); k++) {
        double rate = json_number_value(json_object_get(json_array_get(ranks, k), "dgemm_gflops"));
        least = fmin(least, rate);
        most = fmax(most, rate);
    }
    printf("machine, %s: DGEMM runs at %.1f to %.1f GFLOP/s a rank\n", device, least, most);
}

static void measure(tm_launch *launch, tm_run *run, json_t *record) {
    const tm_engine *engine = run->plugin->engine;
    tm_watch("the measuring of the machine", NULL, SURVEY_SECONDS, tm_is_root(launch));
    bool measured = tm_run_step(run, "plan", engine->plan, NULL) &&
                    tm_run_step(run, "measure", engine->phase[0], NULL);
    engine->release(&run->job);
    engine->unload();
    json_t *notes = gather(&launch->machine, json_incref(run->job.notes));
    tm_watch_end();
    if (tm_is_root(launch) && measured) {
        complete(record, run, notes);
        json_object_set_new(record, "env", tm_environment(run, launch->command));
        tm_keep_record(launch, record);
        print_summary(record, run->c->device);
    } else if (tm_is_root(launch)) {
        fprintf(stderr, "tm-%s: the machine was not measured: %s\n", launch->benchmark->name,
                run->result.reason.text);
    }
    json_decref(notes);
}

static void survey_device(tm_launch *launch, const tm_plugin *plugin, bool gpu) {
    tm_machine *machine = &launch->machine;
    const tm_team *everyone = tm_machine_team(machine, machine->size);
    tm_case c = {.device = gpu ? "gpu" : "cpu",
                 .comm = gpu ? launch->plan.given.comm : NULL,
                 .work_tile = "auto",
                 .n = gpu ? GPU_GEMM : CORE_GEMM * lrint(sqrt(everyone->threads)),
                 .p = tm_squarest_rows(machine->size)};
    c.q = machine->size / c.p;
    tm_bcast(MPI_COMM_WORLD, 0, &c.n, sizeof c.n);
    tm_run run;
    tm_run_open(&run, &survey, &c, plugin, machine, everyone);
    json_t *record = json_pack("{si ss ss sI so?}", "format", TM_RECORD_FORMAT, "bench",
                               survey.name, "device", c.device, "gemm_n", (json_int_t)c.n, "ranks",
                               gather(machine, describe_rank(&run)));
    if (!is_recorded(launch, record))
        measure(launch, &run, record);
    json_decref(record);
    tm_run_close(&run);
}

void tm_survey_machine(tm_launch *launch) {
    const tm_plugin *plugin = tm_plugin_load(&survey, "native");
    if (!plugin->engine) {
        launch->stop = TM_REFUSED;
        tm_refuse(&launch->why, "--machine needs the plug-in machine/native.so: %s",
                  plugin->why.text);
        return;
    }
    bool uses[2] = {false, false}; /* the CPU, and the GPU */
    for (int k = 0; k < launch->plan.parts; k++) {
        const json_t *devices = *tm_values_of(&launch->plan.part[k].options, "device");
        for (size_t d = 0; d < json_array_size(devices); d++)
            uses[tm_is(tm_json_text_at(devices, d), "gpu")] = true;
    }
    for (int gpu = 0; gpu < 2; gpu++)
        if (uses[gpu])
            survey_device(launch, plugin, gpu);
    tm_agree_on_stop(launch);
}
