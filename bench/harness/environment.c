/* The `env` of a record: the build, the machine and the libraries. */
#include "bench/harness/json.h"
#include "bench/harness/record.h"

#include <time.h>
#include <unistd.h>

extern char *openblas_get_config(void) __attribute__((weak));
extern void MKL_Get_Version_String(char *buffer, int length) __attribute__((weak));

const char *tm_commit(void) {
    return TM_COMMIT;
}

/* The rest of the first line that starts with `label`, with single spaces. */
static void line_after(FILE *file, const char *label, char *text, size_t size) {
    char line[512] = "";
    while (file && fgets(line, sizeof line, file) && strncmp(line, label, strlen(label)) != 0)
        line[0] = '\0';
    size_t length = 0;
    char *rest = NULL;
    text[0] = '\0';
    for (char *word = *line ? strtok_r(line + strlen(label), " \t\n:", &rest) : NULL;
         word && length < size; word = strtok_r(NULL, " \t\n", &rest))
        length += snprintf(text + length, size - length, "%s%s", length ? " " : "", word);
    if (file)
        fclose(file);
}

typedef struct {
    char host[256], cpu[256], mpi[256], blas[256], driver[256];
} names;

static const names *machine_names(void) {
    static names known;
    if (known.mpi[0])
        return &known;
    gethostname(known.host, sizeof known.host - 1);
    line_after(fopen("/proc/cpuinfo", "r"), "model name", known.cpu, sizeof known.cpu);
    line_after(fopen("/sys/module/nvidia/version", "r"), "", known.driver, sizeof known.driver);
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(mpi, &length);
    line_after(fmemopen(mpi, strcspn(mpi, ","), "r"), "", known.mpi, sizeof known.mpi);
    snprintf(known.blas, sizeof known.blas, "%s",
             openblas_get_config ? openblas_get_config() : "unknown");
    if (MKL_Get_Version_String)
        MKL_Get_Version_String(known.blas, sizeof known.blas);
    return &known;
}

static json_t *cuda_version(int number) {
    return json_sprintf("%d.%d", number / 1000, number % 1000 / 10);
}

json_t *tm_versions(const tm_machine *machine) {
    const names *known = machine_names();
    json_t *versions =
        json_pack("{ss ss ss so so}", "version", TILEMARK_VERSION, "commit", tm_commit(), "build",
                  TM_BUILD, "mpi", tm_json_text(known->mpi), "blas", tm_json_text(known->blas));
    if (machine->has_gpu) {
        json_object_set_new(versions, "cuda", cuda_version(machine->gpu.runtime));
        json_object_set_new(versions, "driver", tm_json_text(known->driver));
    }
    return versions;
}

json_t *tm_environment(const tm_run *run, const json_t *command) {
    const names *machine = machine_names();
    char date[32];
    struct tm now;
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &now));
    json_t *libraries = json_pack("{so so}", "mpi", tm_json_text(machine->mpi), "blas",
                                  tm_json_text(machine->blas));
    json_object_update(libraries, run->job.libraries);
    json_t *env =
        json_pack("{sO si ss ss ss ss so so si sb so}", "command", command, "launched_ranks",
                  run->machine->size, "version", TILEMARK_VERSION, "commit", tm_commit(), "build",
                  TM_BUILD, "date", date, "host", tm_json_text(machine->host), "cpu",
                  tm_json_text(machine->cpu), "threads", run->team->threads, "shared_cores",
                  run->team->share_cores, "libraries", libraries);
    if (strchr(run->plugin->spelling, '/'))
        json_object_set_new(env, "plugin", json_string(run->plugin->spelling));
    if (run->benchmark->takes_sequence && run->c->file_count > 1) {
        json_t *files = json_array();
        for (int64_t k = 0; k < run->c->file_count; k++)
            json_array_append_new(files, json_string(run->c->files[k]));
        json_object_set_new(env, "files", files);
    }
    if (!run->job.on_gpu)
        return env;
    const tm_gpu *gpu = &run->machine->gpu;
    json_object_set_new(libraries, "cuda", cuda_version(gpu->runtime));
    json_object_set_new(env, "gpu", tm_json_text(gpu->name));
    json_object_set_new(env, "driver", tm_json_text(machine->driver));
    json_object_set_new(env, "driver_cuda", cuda_version(gpu->driver));
    json_object_set_new(env, "ranks_per_gpu", json_integer(run->team->ranks_per_gpu));
    return env;
}
