/* Made-up records, for testing what reads them. JSON is written here with ' for ". */
#ifndef TM_TEST_MADE_UP_H
#define TM_TEST_MADE_UP_H

#include "tests/support/support.h"

/* A line: a passed case of tm-cholesky, native on one GPU, type d, n = 1000, nb = 64, with errors
 * of 2e-16 and no times. The members that the format spells are merged into it. */
__attribute__((format(printf, 1, 2))) const char *made_up(const char *format, ...);

/* The member `phases`, for made_up: three repetitions, 2% apart, of 1e9 flops. The factor takes
 * three quarters of the time. */
const char *taking(double seconds);

/* A line: the machine record of as many GPUs as `gflops` has rates before a 0. */
const char *made_up_machine(const double *gflops);

/* A scratch file of the lines. */
#define file_of(name, ...) file_of_lines(name, (const char *[]){__VA_ARGS__, NULL})
const char *file_of_lines(const char *name, const char *const *lines);

#endif
