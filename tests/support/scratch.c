/* Strings, paths and files that last as long as the test program. */
#include "tests/support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *text_of_list(const char *format, va_list arguments) {
    static json_t *kept;
    if (!kept)
        kept = json_array();
    char *formatted = NULL;
    assert_true(vasprintf(&formatted, format, arguments) >= 0);
    json_t *copy = json_string_nocheck(formatted);
    free(formatted);
    json_array_append_new(kept, copy);
    return json_string_value(copy);
}

const char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *formatted = text_of_list(format, arguments);
    va_end(arguments);
    return formatted;
}

static char folder[] = "/tmp/tilemark-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
        made = true;
    }
    return text("%s/%s", folder, name);
}

const char *scratch_file(const char *name, const char *content) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *content_of(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        fail_msg("cannot read %s", path);
    char *content = NULL;
    size_t capacity = 0;
    const char *kept = getdelim(&content, &capacity, '\0', file) > 0 ? text("%s", content) : "";
    free(content);
    fclose(file);
    return kept;
}

const char *public_matrix(const char *name) {
    /* Beside a checkout, or inside a packed build. */
    const char *folders[] = {"../shared/matrices", "shared/matrices"};
    for (int k = 0; k < 2; k++)
        if (access(folders[k], R_OK) == 0)
            return text("%s/%s", folders[k], name);
    printf("# skipped: %s needs ../shared/matrices\n", name);
    skip();
    return NULL;
}

const char *built(const char *name) {
    const char *build = getenv("BUILD");
    return text("%s/%s", build ? build : "build", name);
}
