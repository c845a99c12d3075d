/* Matrix Market files whose entries are given by a function. */
#ifndef TM_TEST_ARRAYS_H
#define TM_TEST_ARRAYS_H

typedef double entry_at(int i, int j);

/* Returns the path, in the scratch folder. */
const char *array_file(const char *name, int m, int n, entry_at *entry);

entry_at ones, noise;
/* QR takes its panels to Householder's method. */
entry_at sparse_with_zero_columns;

#endif
