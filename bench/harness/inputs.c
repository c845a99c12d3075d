#include "bench/harness/inputs.h"

#include "bench/harness/exchange.h"
#include "kernels/dist/mpi_wait.h"
#include "validate/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct input {
    tm_sparse matrix; /* first, so that a pointer to it is one to the input */
    char *path;
    bool known_hermitian, sought_eigenvalues;
    tm_sparse eigenvalues;
    struct input *next;
} input;

static input *inputs;

static void *share_array(void *array, int64_t count, int64_t size, bool root) {
    array = root ? array : tm_allocate(count, size);
    tm_bcast(MPI_COMM_WORLD, 0, array, count * size);
    return array;
}

static void share(tm_sparse *a, bool root) {
    tm_bcast(MPI_COMM_WORLD, 0, a, sizeof *a);
    a->col_start = share_array(a->col_start, a->cols + 1, sizeof *a->col_start, root);
    int64_t entries = a->col_start[a->cols];
    a->row = share_array(a->row, entries, sizeof *a->row, root);
    a->values = share_array(a->values, entries * (a->is_complex ? 2 : 1), sizeof *a->values, root);
}

const tm_sparse *tm_input(const char *path, tm_message *why) {
    for (const input *known = inputs; known; known = known->next)
        if (strcmp(known->path, path) == 0)
            return &known->matrix;
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    tm_sparse matrix = {0};
    if (!tm_all_content(MPI_COMM_WORLD, rank != 0 || tm_market_read(path, &matrix, why), why))
        return NULL;
    share(&matrix, rank == 0);
    input *added = tm_allocate(1, sizeof *added);
    *added = (input){.matrix = matrix, .path = strdup(path), .next = inputs};
    inputs = added;
    return &added->matrix;
}

bool tm_input_is_hermitian(const tm_sparse *matrix, tm_message *why) {
    input *file = (input *)matrix;
    file->known_hermitian = file->known_hermitian || tm_sparse_is_hermitian(matrix, why);
    return file->known_hermitian;
}

static bool read_eigenvalues(input *file, tm_message *why) {
    const char *ending = strcasestr(basename(file->path), ".mtx");
    if (!ending)
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.eig", (int)(ending - file->path), file->path);
    return access(path, F_OK) != 0 ||
           tm_read_eigenvalues(path, file->matrix.rows, &file->eigenvalues, why);
}

bool tm_input_eigenvalues(const tm_sparse *matrix, const tm_sparse **eigenvalues, tm_message *why) {
    input *file = (input *)matrix;
    if (!file->sought_eigenvalues) {
        int rank = 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (!tm_all_content(MPI_COMM_WORLD, rank != 0 || read_eigenvalues(file, why), why))
            return false;
        tm_bcast(MPI_COMM_WORLD, 0, &file->eigenvalues.cols, sizeof file->eigenvalues.cols);
        if (file->eigenvalues.cols > 0)
            share(&file->eigenvalues, rank == 0);
        file->sought_eigenvalues = true;
    }
    *eigenvalues = file->eigenvalues.cols > 0 ? &file->eigenvalues : NULL;
    return true;
}

bool tm_is_same_file(const char *one, const char *other) {
    struct stat a;
    struct stat b;
    return one && other && stat(one, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool tm_spares_inputs(const tm_case *c, const char *option, const char *path, tm_message *why) {
    bool is_input = tm_is_same_file(path, c->config);
    for (const input *known = inputs; known; known = known->next)
        is_input |= tm_is_same_file(path, known->path);
    return !is_input || tm_refuse(why, "--%s would write to %s, which is an input", option, path);
}

void tm_inputs_free(void) {
    while (inputs) {
        input *file = inputs;
        inputs = file->next;
        tm_sparse_free(&file->matrix);
        tm_sparse_free(&file->eigenvalues);
        free(file->path);
        free(file);
    }
}
