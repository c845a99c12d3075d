/* Linked with --wrap, in place of the search for the routines that libtilemark_scalapack hides. */
#include "kernels/scalapack/real.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
tm_function *__wrap_tm_hidden_routine(const char *name) {
    (void)name;
    return NULL;
}
