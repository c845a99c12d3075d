/* The registry. The command line, --help, the product of cases and the records all follow it. */
#include "bench/harness/options.h"

#include "validate/source.h"

#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Reads digits and nothing else, up to `stop`. */
static bool whole_number(const char *text, char stop, int64_t *value) {
    char *end = NULL;
    *value = *text >= '0' && *text <= '9' ? strtoll(text, &end, 10) : 0;
    return end && *end == stop && *value >= 1 && *value <= INT_MAX;
}

bool tm_parse_grid(const char *text, int64_t *p, int64_t *q) {
    return whole_number(text, 'x', p) && whole_number(strchr(text, 'x') + 1, '\0', q);
}

static bool valid_grid(const char *text) {
    int64_t p = 0;
    int64_t q = 0;
    return tm_is(text, "all") || tm_parse_grid(text, &p, &q);
}

static bool valid_work_tile(const char *text) {
    int64_t tile = 0;
    return tm_is(text, "auto") || tm_is(text, "same") || whole_number(text, '\0', &tile);
}

static bool valid_expectation(const char *text) {
    int64_t info = 0;
    size_t length = strlen("breakdown:");
    return tm_is(text, "breakdown") ||
           (strncmp(text, "breakdown:", length) == 0 && whole_number(text + length, '\0', &info));
}

static bool valid_kind(const char *text) {
    for (const char *const *kind = tm_matrix_kinds; *kind; kind++)
        if (tm_is(text, *kind))
            return true;
    return false;
}

#define OPTION(spelling, member, its_kind, its_traits)                                             \
    .name = (spelling), .field = offsetof(tm_case, member), .kind = (its_kind),                    \
    .traits = (its_traits)
#define FROM(lowest) .least = (lowest), .most = INT_MAX / 2
#define DENSE "cholesky,lu,qr,eig"
#define SOLVERS "cholesky,lu,qr,batched,sparse"

// clang-format off
const tm_option tm_option_table[] = {
    {OPTION("file", file, TM_TEXT, TM_REPEATS | TM_PROBLEM), DENSE ",sparse", NULL,
     "PATH", "the matrix, in Matrix Market form, plain or gzipped; may be repeated"},
    {OPTION("rhs", rhs, TM_TEXT, TM_PROBLEM), "cholesky,lu,qr,sparse", NULL,
     "PATH", "the right-hand sides, in the same form"},
    {OPTION("file-b", file_b, TM_TEXT, TM_PROBLEM), "eig", NULL,
     "PATH", "the B of A z = w B z, in the same form"},
    {OPTION("matrix", matrix, TM_TEXT, TM_LIST | TM_PROBLEM), NULL, NULL,
     "KIND", "a generated matrix; the kinds are listed below", .valid = valid_kind},
    {OPTION("cond", cond, TM_REAL, TM_LIST | TM_PROBLEM), NULL, "1e3",
     "X", "its condition number, for the kinds that take one", .least = 1, .most = 1e100},
    {OPTION("seed", seed, TM_INTEGER, TM_PROBLEM), NULL, "1",
     "N", "the seed of its entries", .least = 0, .most = 0x1p53},
    {OPTION("type", type, TM_CHOICE, TM_LIST | TM_PROBLEM | TM_SHOWN), NULL, NULL,
     "s,d,c,z", "the element type; d by default, or z for a complex file"},
    {OPTION("m", m, TM_INTEGER, TM_LIST | TM_PROBLEM), NULL, NULL,
     "N", "rows; n by default", FROM(0)},
    {OPTION("n", n, TM_INTEGER, TM_LIST | TM_PROBLEM | TM_SHOWN), NULL, NULL,
     "N", "columns", FROM(0)},
    {OPTION("mem-fraction", mem_fraction, TM_REAL, 0), DENSE, NULL,
     "F", "pick n so that the matrix fills this share of the memory", .least = 1e-12, .most = 1},
    {OPTION("weak", weak, TM_FLAG, 0), DENSE ",batched", NULL,
     NULL, "the sizes are one rank's, and grow so that each rank keeps as much"},
    {OPTION("batch", batch, TM_INTEGER, TM_LIST | TM_PROBLEM | TM_SHOWN), "batched", NULL,
     "N", "systems in all, split over the ranks", FROM(0)},
    {OPTION("steps", steps, TM_INTEGER, TM_PROBLEM), "sparse", NULL,
     "N", "refactorizations of one matrix, its diagonal shifted by 0.1 each time", FROM(0)},
    {OPTION("nrhs", nrhs, TM_INTEGER, TM_LIST | TM_PROBLEM | TM_SHOWN), SOLVERS, NULL,
     "N", "right-hand sides; 1 by default, and 0 factors only", FROM(0)},
    {OPTION("generalized", generalized, TM_FLAG, TM_LIST | TM_PROBLEM), "eig", "0",
     NULL, "solve A z = w B z; B is spd with --cond, or --file-b"},
    {OPTION("vectors", vectors, TM_CHOICE, TM_LIST | TM_PROBLEM), "eig", "yes",
     "yes,no", "compute eigenvectors too"},
    {OPTION("nev", nev, TM_INTEGER, TM_LIST | TM_PROBLEM | TM_SHOWN), "eig", NULL,
     "N", "the vectors of the lowest so many eigenvalues only; n by default", FROM(0)},
    {OPTION("uplo", uplo, TM_CHOICE, TM_LIST | TM_PROBLEM | TM_SHOWN), "cholesky,eig,batched", "L",
     "L,U", "the triangle that is read"},
    {OPTION("trans", trans, TM_CHOICE, TM_LIST | TM_PROBLEM), "lu", "N",
     "N,T,C", "solve with A, its transpose or its conjugate transpose"},

    {OPTION("grid", grid, TM_TEXT, TM_LIST | TM_LAYOUT | TM_SHOWN), DENSE, NULL,
     "PxQ,all", "the process grid; by default the squarest of all ranks", .valid = valid_grid},
    {OPTION("p", p, TM_INTEGER, 0), DENSE, NULL, "N", NULL, FROM(1)},
    {OPTION("q", q, TM_INTEGER, 0), DENSE, NULL, "N", NULL, FROM(1)},
    {OPTION("order", order, TM_CHOICE, TM_LIST | TM_LAYOUT), DENSE, "col",
     "col,row", "how ranks fill the grid", "grid_layout"},
    {OPTION("nb", nb, TM_INTEGER, TM_LIST | TM_LAYOUT | TM_SHOWN), DENSE, NULL,
     "N", "the columns of a tile; 256 by default, or 512 on a GPU", "nbA", FROM(1)},
    {OPTION("mb", mb, TM_INTEGER, TM_LIST | TM_LAYOUT), DENSE, NULL,
     "N", "the rows of a tile; nb by default", "mbA", FROM(1)},
    {OPTION("nb-b", nb_b, TM_INTEGER, TM_LAYOUT), DENSE, NULL,
     "N", "the columns of B's tiles; nb by default", "nbB", FROM(1)},
    {OPTION("mb-b", mb_b, TM_INTEGER, TM_LAYOUT), DENSE, NULL,
     "N", "the rows of B's tiles; mb by default", "mbB", FROM(1)},
    {OPTION("rsrc", rsrc, TM_INTEGER, TM_LAYOUT), DENSE, "0",
     "N", "the grid row that owns the first tile", FROM(0)},
    {OPTION("csrc", csrc, TM_INTEGER, TM_LAYOUT), DENSE, "0",
     "N", "the grid column that owns the first tile", FROM(0)},
    {OPTION("ia", ia, TM_INTEGER, TM_RECORDED), DENSE, "1",
     "N", "the first row of A in a larger array", FROM(1)},
    {OPTION("ja", ja, TM_INTEGER, TM_RECORDED), DENSE, "1", "N", "its first column", FROM(1)},
    {OPTION("ib", ib, TM_INTEGER, TM_RECORDED), DENSE, "1",
     "N", "the first row of B in a larger array", FROM(1)},
    {OPTION("jb", jb, TM_INTEGER, TM_RECORDED), DENSE, "1", "N", "its first column", FROM(1)},
    /* NVIDIA's samples all take the layout of an eigenvector matrix, whether they have one or not. */
    {OPTION("nb-z", nb_z, TM_INTEGER, TM_LAYOUT), DENSE, NULL,
     "N", "the columns of the tiles of Z, the eigenvectors; nb by default", "nbQ,nbZ", FROM(1)},
    {OPTION("mb-z", mb_z, TM_INTEGER, TM_LAYOUT), DENSE, NULL,
     "N", "the rows of Z's tiles; mb by default", "mbQ,mbZ", FROM(1)},
    {OPTION("iz", iz, TM_INTEGER, TM_RECORDED), DENSE, "1",
     "N", "the first row of Z in a larger array", "iq", FROM(1)},
    {OPTION("jz", jz, TM_INTEGER, TM_RECORDED), DENSE, "1",
     "N", "its first column", "jq", FROM(1)},

    {OPTION("work-tile", work_tile, TM_TEXT, TM_LIST | TM_OURS), DENSE, "auto",
     "auto,same,N", "the tile that native computes in", .valid = valid_work_tile},
    {OPTION("comm", comm, TM_CHOICE, TM_OURS), DENSE, "auto",
     "auto,nccl,mpi", "how native's GPU data travels"},
    {OPTION("engine", engine, TM_TEXT, TM_LIST), NULL, NULL,
     "NAME,all", "what to time; a path loads a plug-in from there", "solver"},
    {OPTION("device", device, TM_CHOICE, TM_LIST), NULL, "auto",
     "auto,gpu,cpu", "auto takes the GPU if the machine has one"},
    {OPTION("memory", memory, TM_CHOICE, TM_LIST | TM_RECORDED), DENSE, "device",
     "device,host", "where the caller's arrays live; host times include the copies"},
    {OPTION("repeat", repeat, TM_INTEGER, 0), NULL, "3",
     "N", "timed repetitions, each from fresh input", .least = 1, .most = 1e6},
    {OPTION("warmup", warmup, TM_INTEGER, 0), NULL, "1",
     "N", "repetitions before those", .least = 0, .most = 1e6},
    {OPTION("timeout", timeout, TM_REAL, 0), NULL, NULL,
     "SECONDS", "for each case; by default 300, and more for large ones", .least = 1e-3, .most = 1e9},
    /* The rank counts of scripts/sweep. */
    {OPTION("np", np, TM_INTEGER, TM_LIST | TM_ASIDE), NULL, "1", "N", NULL, FROM(1)},

    {OPTION("check", check, TM_CHOICE, TM_RECORDED), NULL, "auto",
     "auto,full,probe,none", "auto is full up to 2048 x 2048 entries, and probe above"},
    {OPTION("tolerance", tolerance, TM_REAL, TM_RECORDED), NULL, "1",
     "X", "multiplies the bounds", .least = 0, .most = DBL_MAX},
    {OPTION("expect", expect, TM_TEXT, TM_RECORDED), NULL, NULL,
     "breakdown[:INFO]", "pass on that outcome alone", .valid = valid_expectation},
    {OPTION("corrupt", corrupt, TM_CHOICE, TM_LIST | TM_RECORDED), NULL, NULL,
     "entry,nan,guard", "spoil the result, to show that the check bites"},
    {OPTION("allow-skip", allow_skip, TM_FLAG, 0), NULL, NULL,
     NULL, "a skip does not spoil the exit code"},

    {OPTION("config", config, TM_TEXT, TM_COMMAND), NULL, NULL,
     "FILE", "run this benchmark's sections of an INI file; the command line wins"},
    {OPTION("section", section, TM_TEXT, TM_COMMAND | TM_LIST | TM_ASIDE), NULL, NULL,
     "NAME", "only the sections with this label or number"},
    {OPTION("out", out, TM_TEXT, TM_LAUNCH), NULL, NULL,
     "FILE", "append a JSON record for each case"},
    {OPTION("resume", resume, TM_FLAG, TM_LAUNCH), NULL, NULL,
     NULL, "leave out the cases that FILE holds"},
    {OPTION("retry", retry, TM_FLAG, TM_LAUNCH), NULL, NULL,
     NULL, "resume, but run its errors and timeouts again"},
    {OPTION("machine", machine, TM_FLAG, TM_LAUNCH), NULL, NULL,
     NULL, "first record each rank's GEMM rate, and the broadcast bandwidth"},
    {OPTION("save", save, TM_TEXT, TM_LAUNCH), NULL, NULL,
     "DIR", "write one case's matrices there"},
    {OPTION("trace", trace, TM_TEXT, TM_LAUNCH), NULL, NULL,
     "FILE", "write a timeline for Perfetto"},
    {OPTION("dry-run", dry_run, TM_FLAG, TM_LAUNCH), NULL, NULL,
     NULL, "list the cases, with the memory that each needs"},
    {OPTION("list-engines", list_engines, TM_FLAG, TM_COMMAND), NULL, NULL,
     NULL, "list the engines"},
    {OPTION("list-sections", list_sections, TM_FLAG, TM_COMMAND), NULL, NULL,
     NULL, "check the config, and list its sections"},
    {OPTION("verbose", verbose, TM_FLAG, 0), NULL, NULL, NULL, "print small matrices"},
    /* scripts/sweep gives these, and reads the lines that start with "@sweep". The first counts what
     * is left to run. The second runs it, and is the lines that --out had when the sweep began. */
    {OPTION("sweep-plan", sweep_plan, TM_FLAG, TM_COMMAND), NULL, NULL, NULL, NULL},
    {OPTION("sweep", sweep, TM_INTEGER, TM_COMMAND), NULL, NULL, "N", NULL, FROM(0)},
    /* The times are always printed; NVIDIA's sample has a flag for it. */
    {OPTION("timer", timer, TM_FLAG, 0), "sparse", NULL, NULL, NULL},
    {OPTION("version", version, TM_FLAG, TM_COMMAND), NULL, NULL, NULL, "print the version"},
    {OPTION("help", help, TM_FLAG, TM_COMMAND), NULL, NULL, NULL, "print this", "h"},
};
// clang-format on

const int tm_option_count = TM_COUNT(tm_option_table);
_Static_assert(TM_COUNT(tm_option_table) <= TM_MOST_OPTIONS, "raise TM_MOST_OPTIONS");

const char *tm_word_in(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        if (strcspn(at, ",") == length && strncasecmp(at, word, length) == 0)
            return at;
    return NULL;
}

const tm_option *tm_option_named(const char *name) {
    for (const tm_option *option = tm_option_table; option < tm_option_table + tm_option_count;
         option++)
        if (tm_word_in(option->name, name) || tm_word_in(option->aliases, name))
            return option;
    return NULL;
}

const tm_option *tm_option_of_key(const char *key) {
    char name[32];
    snprintf(name, sizeof name, "%s", key);
    for (char *joint = strpbrk(name, "_ "); joint; joint = strpbrk(joint, "_ "))
        *joint = '-';
    return tm_option_named(name);
}

bool tm_option_applies(const tm_option *option, const char *benchmark) {
    return !option->benchmarks || !benchmark || tm_word_in(option->benchmarks, benchmark);
}

bool tm_option_is_recorded(const tm_option *option) {
    return option->traits & (TM_PROBLEM | TM_LAYOUT | TM_OURS | TM_RECORDED);
}
