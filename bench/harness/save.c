#include "bench/harness/save.h"

#include "bench/harness/exchange.h"
#include "bench/harness/inputs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PRINTED = 32 };

bool tm_is_printed(const tm_case *c) {
    return c->verbose && tm_max(tm_max(c->m, c->n), tm_max(c->nrhs, c->batch)) <= LARGEST_PRINTED;
}

bool tm_wants_matrices(const tm_case *c) {
    return c->save || tm_is_printed(c);
}

bool tm_make_folder(const char *path, tm_message *why) {
    char parent[PATH_MAX];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
    snprintf(parent, sizeof parent, "%s/.", path);
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || access(parent, W_OK) != 0)
        return tm_refuse(why, "--save %s: %s", path, strerror(errno));
    return true;
}

bool tm_saved_path(const tm_case *c, const char *name, char path[PATH_MAX], tm_message *why) {
    snprintf(path, PATH_MAX, "%s/%s.mtx", c->save, name);
    return tm_spares_inputs(c, "save", path, why);
}

static void print(const char *name, tm_host_matrix a, bool integers) {
    printf("%s =\n", name);
    for (int64_t i = 0; i < a.rows.size; i++) {
        for (int64_t j = 0; j < a.cols.size; j++) {
            double complex value = tm_entry(a.type, tm_host_at(a, i, j));
            if (integers)
                printf(" %6" PRId64, *(const int64_t *)tm_host_at(a, i, j));
            else if (tm_is_complex(a.type))
                printf(" %10.4g%+10.4gi", creal(value), cimag(value));
            else
                printf(" %11.5g", creal(value));
        }
        putchar('\n');
    }
}

bool tm_show_matrix(const tm_case *c, const char *name, tm_host_matrix a, bool integers,
                    tm_message *why) {
    if (!name || (a.cols.size == 0 && a.rows.size > 0))
        return true;
    if (tm_is_printed(c))
        print(name, a, integers);
    if (!c->save)
        return true;
    char path[PATH_MAX];
    if (!tm_saved_path(c, name, path, why))
        return false;
    return integers ? tm_market_write_integers(path, a.rows.size, a.data, why)
                    : tm_market_write(path, a.type, a.rows.size, a.cols.size, a.data, a.ld, why);
}

void tm_show_matrices(tm_run *run) {
    if (!tm_wants_matrices(run->c))
        return;
    tm_message why;
    bool shown = true;
    for (const tm_array *a = run->array; a < run->array + run->problem.arrays; a++) {
        tm_host_matrix output = tm_array_gather(a);
        output.rows.size -= a->spec.unsaved_rows;
        if (run->team->rank == 0 && shown)
            shown = tm_show_matrix(run->c, a->spec.input_name, a->whole, false, &why) &&
                    (run->result.info != 0 || (run->job.only_solved && a != &run->array[TM_B]) ||
                     tm_show_matrix(run->c, a->spec.output_name, output, a->spec.integers, &why));
        free(output.data);
    }
    if (!tm_all_content(run->team->comm, shown, &why))
        tm_conclude(run, TM_STATUS_ERROR, "rank 0, save: %s", why.text);
}
