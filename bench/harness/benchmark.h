/* What a benchmark is: its arrays, its phases, and how its results are judged. */
#ifndef TM_BENCHMARK_H
#define TM_BENCHMARK_H

#include "bench/harness/engine.h"
#include "validate/host_matrix.h"

enum { TM_MOST_CHECKS = 6 };

typedef struct {
    /* For --save and --verbose. An array without an input has no recipe, and starts as NaNs. */
    const char *input_name, *output_name;
    tilemark_type type;
    int64_t rows, cols, mb, nb, i, j;
    int64_t unsaved_rows; /* the last so many rows of the output are no part of the result */
    tm_part part;         /* what an engine reads and writes */
    tm_recipe recipe;
    const tm_sparse *file; /* in place of the recipe */
    bool replicated;       /* an output that every rank has whole, in host memory */
    bool integers;         /* its entries are int64_t, and its type is TILEMARK_D */
    bool tight;            /* its columns are not padded */
    bool batch;            /* square matrices lie side by side, and `part` is of each */
    bool kept;             /* an input that our own engines must leave as it was */
    /* Optional. Follows the recipe in place of tm_source_generate. */
    tm_source *(*generate)(const tm_recipe *recipe);
} tm_array_spec;

typedef struct {
    tm_array_spec array[TM_MOST_ARRAYS];
    int arrays;
    int result; /* the array that --corrupt spoils */
    int phases; /* how many of the benchmark's phases this case has */
    double flops[TM_MOST_PHASES];
} tm_problem;

/* With the full check these are whole matrices on rank 0, and with the probe distributed. */
typedef struct {
    tm_host_matrix input[TM_MOST_ARRAYS], output[TM_MOST_ARRAYS];
    bool full;
    bool only_solved; /* as the engine says: there is no factor to check */
} tm_evidence;

typedef struct {
    const char *name;
    double error, bound;
} tm_check;

typedef struct {
    tm_check check[TM_MOST_CHECKS];
    int count;
    char flaw[96]; /* unless empty, why the result is wrong whatever its errors */
} tm_checks;

typedef struct tm_run tm_run;

typedef struct {
    const char *name, *summary;
    const char *const *phases; /* ends with NULL */
    /* Likewise, in the order of --engine all. The first that can run is the default. */
    const char *const *engines;
    const char *default_matrix;
    const char *figure;   /* a note that the table shows in place of GFLOP/s, or NULL */
    int64_t default_n[2]; /* on the CPU, and on a GPU */
    bool square, hermitian;
    bool takes_sequence; /* repeated --file options are one case, not one each */
    bool shares_cases;   /* a case runs on one rank, and the ranks share the cases out */

    /* Optional. Completes or refuses a case, after the harness has done what is common to all. */
    bool (*resolve)(tm_case *c, tm_message *why);
    tm_problem (*describe)(const tm_case *c);
    /* Collective over the matrices' communicator. */
    tm_checks (*check)(const tm_case *c, const tm_evidence *evidence);
    /* Optional. Turns whole copies of the inputs into outputs by LAPACKE; returns the info. */
    int64_t (*reference)(const tm_case *c, const tm_host_matrix *arrays);
    /* Optional, and collective. After each phase, sets the job's info from the arrays. */
    void (*find_info)(tm_run *run);
    /* Optional. Runs a case in place of tm_measure, if the data is not dense arrays. */
    void (*run)(tm_run *run);
} tm_benchmark;

/* The whole of an executable's main. */
int tm_main(const tm_benchmark *benchmark, int argc, char **argv);

/* The m x n matrix A and the right-hand sides B, as the options give them. */
tm_array_spec tm_spec_of_a(const tm_case *c, bool hermitian);
tm_array_spec tm_spec_of_b(const tm_case *c, int64_t rows);

/* Whether the case's type can hold the entries of a file, if there is one. */
bool tm_type_holds(const tm_case *c, const tm_sparse *a, const char *path, tm_message *why);

static inline void tm_add_check(tm_checks *checks, const char *name, double error, double bound) {
    checks->check[checks->count++] = (tm_check){name, error, bound};
}

/* LAPACK's way to count: 6 for a complex product and 2 for a complex sum. */
static inline double tm_flops(tilemark_type type, double products, double sums) {
    return tm_is_complex(type) ? 6 * products + 2 * sums : products + sums;
}

#endif
