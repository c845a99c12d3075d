#include "bench/harness/engines.h"

#include "bench/harness/exchange.h"
#include "bench/harness/json.h"
#include "validate/memory.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static tm_plugin *plugins;

static json_t *folders(const tm_benchmark *benchmark) {
    json_t *all = json_array();
    for (const char *rest = getenv("TILEMARK_ENGINE_PATH"); rest && *rest;) {
        int length = (int)strcspn(rest, ":");
        if (length > 0)
            json_array_append_new(all, json_sprintf("%.*s/%s", length, rest, benchmark->name));
        rest += length + (rest[length] == ':');
    }
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        json_array_append_new(
            all, json_sprintf("%s/../lib/tilemark/%s", dirname(program), benchmark->name));
    return all;
}

static bool locate(const tm_benchmark *benchmark, const char *spelling, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s", spelling);
    bool found = strchr(spelling, '/') != NULL;
    json_t *all = folders(benchmark);
    for (size_t k = 0; k < json_array_size(all) && !found; k++) {
        snprintf(path, PATH_MAX, "%s/%s.so", tm_json_text_at(all, k), spelling);
        found = access(path, F_OK) == 0;
    }
    json_decref(all);
    return found;
}

static bool open_plugin(const tm_benchmark *benchmark, tm_plugin *plugin) {
    char path[PATH_MAX];
    if (!locate(benchmark, plugin->spelling, path))
        return tm_refuse(&plugin->why, "this build has no such engine");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    plugin->engine = library ? dlsym(library, "tilemark_engine") : NULL;
    if (!plugin->engine)
        return tm_refuse(&plugin->why, "%s", dlerror());
    return plugin->engine->abi == TM_ENGINE_ABI ||
           tm_refuse(&plugin->why, "it was built for another version of Tilemark");
}

static char *name_in(const char *path) {
    const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *ending = strstr(file, ".so");
    return strndup(file, ending ? (size_t)(ending - file) : strlen(file));
}

const tm_plugin *tm_plugin_load(const tm_benchmark *benchmark, const char *spelling) {
    for (const tm_plugin *known = plugins; known; known = known->next)
        if (known->benchmark == benchmark && tm_is(known->spelling, spelling))
            return known;
    tm_plugin *plugin = tm_allocate(1, sizeof *plugin);
    *plugin = (tm_plugin){.benchmark = benchmark,
                          .name = name_in(spelling),
                          .spelling = strdup(spelling),
                          .next = plugins};
    plugins = plugin;
    if (!tm_all_content(MPI_COMM_WORLD, open_plugin(benchmark, plugin), &plugin->why))
        plugin->engine = NULL;
    return plugin;
}

void tm_plugins_unload(void) {
    while (plugins) {
        tm_plugin *plugin = plugins;
        plugins = plugin->next;
        if (plugin->engine && plugin->engine->unload)
            plugin->engine->unload();
        free(plugin->name);
        free(plugin->spelling);
        free(plugin);
    }
}

json_t *tm_engine_names(const tm_benchmark *benchmark) {
    json_t *names = json_array();
    for (const char *const *name = benchmark->engines; *name; name++)
        tm_json_add_once(names, *name);
    json_t *all = folders(benchmark);
    for (size_t k = 0; k < json_array_size(all); k++) {
        char pattern[PATH_MAX];
        snprintf(pattern, sizeof pattern, "%s/*.so", tm_json_text_at(all, k));
        glob_t found = {0};
        glob(pattern, 0, NULL, &found);
        for (size_t file = 0; file < found.gl_pathc; file++) {
            char *name = name_in(found.gl_pathv[file]);
            tm_json_add_once(names, name);
            free(name);
        }
        globfree(&found);
    }
    json_decref(all);
    return tm_json_broadcast(MPI_COMM_WORLD, 0, names);
}

void tm_list_engines(const tm_benchmark *benchmark, bool has_gpu, bool print) {
    json_t *names = tm_engine_names(benchmark);
    for (size_t k = 0; k < json_array_size(names); k++) {
        const tm_plugin *plugin = tm_plugin_load(benchmark, tm_json_text_at(names, k));
        const tm_engine *e = plugin->engine;
        if (print && !e)
            printf("%-14s not here: %s\n", plugin->name, plugin->why.text);
        else if (print)
            printf("%-14s %s%s\n", plugin->name, e->summary,
                   e->runs_on_cpu || has_gpu ? "" : "; not here: it needs a GPU");
    }
    json_decref(names);
}
