/* --save and --verbose: a case's matrices, for people. */
#ifndef TM_SAVE_H
#define TM_SAVE_H

#include "bench/harness/run.h"

#include <limits.h>

/* Whether --verbose prints this case. */
bool tm_is_printed(const tm_case *c);

/* Whether either needs this case gathered. */
bool tm_wants_matrices(const tm_case *c);

/* Collective, once the outputs are in host memory. A file that cannot be written is an error. */
void tm_show_matrices(tm_run *run);

/* Prints and saves one whole matrix of this rank, as the options ask. */
bool tm_show_matrix(const tm_case *c, const char *name, tm_host_matrix a, bool integers,
                    tm_message *why);

/* Where --save puts a matrix. False if that would overwrite an input. */
bool tm_saved_path(const tm_case *c, const char *name, char path[PATH_MAX], tm_message *why);

/* Makes the folder of --save, with its parents. */
bool tm_make_folder(const char *path, tm_message *why);

#endif
