/* The cases of a launch: the product of the options' values, completed and checked. */
#ifndef TM_CASES_H
#define TM_CASES_H

#include "bench/harness/engines.h"
#include "bench/harness/machine.h"
#include "bench/harness/options.h"

/* --check auto is full while A and B have at most this many entries each. */
enum { TM_FULL_CHECK_ENTRIES = 2048 * 2048 };

typedef struct {
    const tm_benchmark *benchmark;
    tm_options *options;
    tm_machine *machine;
    json_t *named_engines; /* those that were asked for by name */
    const char **files;
    bool any_gpu;        /* some of these cases run on one */
    int64_t memory;      /* of all ranks together, for --mem-fraction */
    double combinations; /* it may be past any limit */
    int64_t count;       /* of the combinations, those that are cases */
} tm_cases;

typedef struct {
    tm_case c;
    const tm_plugin *plugin;
    bool must_run; /* a skip spoils the exit code */
} tm_planned;

/* Both are collective. The first expands `all` and `auto`, and counts the combinations; call
 * tm_cases_free whatever it returns. The second reads the files, and checks and counts the cases.
 */
bool tm_cases_expand(tm_cases *cases, const tm_benchmark *benchmark, tm_options *options,
                     tm_machine *machine, tm_message *why);
bool tm_cases_check(tm_cases *cases, tm_message *why);
void tm_cases_free(tm_cases *cases);

/* False if combination `index` is not a case, as for a one-rank engine on a second grid. */
bool tm_case_at(const tm_cases *cases, int64_t index, tm_planned *planned);

/* Completes a case whose fields hold the options' values. */
bool tm_case_resolve(const tm_cases *cases, tm_planned *planned, tm_message *why);

/* Whether --cond changes a matrix of the case. */
bool tm_uses_cond(const tm_benchmark *benchmark, const tm_case *c);

bool tm_fits_full_check(const tm_case *c);

/* The rows of the squarest grid of so many ranks. */
int64_t tm_squarest_rows(int64_t ranks);

#endif
