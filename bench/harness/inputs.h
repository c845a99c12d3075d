/* The input files of a launch. Rank 0 reads each once, and every rank keeps it in sparse form. */
#ifndef TM_INPUTS_H
#define TM_INPUTS_H

#include "bench/harness/case.h"

/* Collective the first time for each path. NULL, with a message, if the file is bad. */
const tm_sparse *tm_input(const char *path, tm_message *why);

/* tm_sparse_is_hermitian, worked out once for each input. */
bool tm_input_is_hermitian(const tm_sparse *input, tm_message *why);

/* The eigenvalues that lie beside an input NAME.mtx or NAME.mtx.gz in NAME.eig, as a column; NULL
 * if there is no such file. Collective the first time for each input. */
bool tm_input_eigenvalues(const tm_sparse *input, const tm_sparse **eigenvalues, tm_message *why);

/* Whether two paths, either of which may be NULL, lead to one regular file. */
bool tm_is_same_file(const char *one, const char *other);

/* Refuses an option's output file, if there is one, that is the config or a matrix of the launch.
 */
bool tm_spares_inputs(const tm_case *c, const char *option, const char *path, tm_message *why);

void tm_inputs_free(void);

#endif
