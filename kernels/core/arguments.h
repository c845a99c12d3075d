/* Checks of a caller's arguments. Each records what is wrong and returns false, and adds what every
 * rank must agree on to the context's digest. */
#ifndef TM_ARGUMENTS_H
#define TM_ARGUMENTS_H

#include "kernels/core/context.h"

bool tm_accept_setup(tm_context *context, const tilemark_setup *setup);
bool tm_accept_settings(tm_context *context);

/* A letter out of `choices`, in either case. `chosen` receives its place among them. */
bool tm_accept_letter(tm_context *context, const char *name, char letter, const char *choices,
                      int *chosen);
bool tm_accept_uplo(tm_context *context, char uplo, tm_part *part);

/* A rows x cols operand, of which the routine uses `part` as `intent` says. `matrix` is in the
 * device's memory, wherever the caller's is. */
bool tm_accept_matrix(tm_context *context, const char *name, const tilemark_matrix *given,
                      int64_t rows, int64_t cols, tm_part part, tm_intent intent,
                      tm_matrix *matrix);

bool tm_accept_same_type(tm_context *context, tm_matrix a, tm_matrix b);
bool tm_accept_pointer(tm_context *context, const char *name, const void *pointer);
/* A host array of `count` entries. It may be NULL if it is empty, or in a dry run. */
bool tm_accept_vector(tm_context *context, const char *name, const void *vector, int64_t count);

#endif
