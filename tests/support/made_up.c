#include "tests/support/made_up.h"

#include <stdlib.h>
#include <string.h>

static json_t *parsed(const char *members) {
    char *object = strdup(text("{%s}", members));
    for (char *quote = strchr(object, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_error_t error;
    json_t *value = json_loads(object, 0, &error);
    free(object);
    if (!value)
        fail_msg("%s in %s", error.text, members);
    return value;
}

static const char *line_of(json_t *object) {
    char *dumped = json_dumps(object, JSON_REAL_PRECISION(15));
    const char *line = text("%s\n", dumped);
    free(dumped);
    json_decref(object);
    return line;
}

const char *made_up(const char *format, ...) {
    json_t *whole =
        parsed("'format': 1, 'bench': 'cholesky', 'engine': 'native', 'device': 'gpu',"
               "'params': {'matrix': 'spd', 'cond': 1000.0, 'type': 'd', 'n': 1000, 'grid': '1x1',"
               "           'nb': 64, 'check': 'full', 'ranks': 1},"
               "'status': 'pass', 'reason': null, 'info': 0, 'phases': {},"
               "'checks': {'factor': {'error': 2e-16, 'bound': 3e-14, 'reference': 1e-16},"
               "           'solve': {'error': 2e-16, 'bound': 3e-14}},"
               "'notes': {}, 'env': {'cpu': 'Some CPU', 'gpu': 'Some GPU', 'threads': 4}");
    va_list arguments;
    va_start(arguments, format);
    const char *members = text_of_list(format, arguments);
    va_end(arguments);
    json_t *changes = parsed(members);
    json_object_update_recursive(whole, changes);
    json_decref(changes);
    return line_of(whole);
}

static const char *phase(const char *name, double seconds) {
    return text("'%s': {'median': %g, 'seconds': [%g, %g, %g], 'gflops': %g}", name, seconds,
                1.02 * seconds, seconds, 0.98 * seconds, 1 / seconds);
}

const char *taking(double seconds) {
    return text("'phases': {%s, %s, %s}", phase("factor", 0.75 * seconds),
                phase("solve", 0.25 * seconds), phase("total", seconds));
}

const char *made_up_machine(const double *gflops) {
    json_t *machine = parsed("'format': 1, 'bench': 'machine', 'device': 'gpu', 'ranks': [],"
                             "'broadcast': {'rows': [100, 100, 50], 'columns': []},"
                             "'env': {'gpu': 'Some GPU'}");
    for (int k = 0; gflops[k] > 0; k++)
        json_array_append_new(
            member(machine, "ranks"),
            parsed(text("'rank': %d, 'host': 'node%d', 'gpu_uuid': 'GPU-%d', 'dgemm_gflops': %g", k,
                        k / 8, k, gflops[k])));
    return line_of(machine);
}

const char *file_of_lines(const char *name, const char *const *lines) {
    const char *content = "";
    for (; *lines; lines++)
        content = text("%s%s", content, *lines);
    return scratch_file(name, content);
}
