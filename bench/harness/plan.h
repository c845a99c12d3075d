/* All that a launch will run: the command line's cases, or those of a config's sections. */
#ifndef TM_PLAN_H
#define TM_PLAN_H

#include "bench/harness/cases.h"
#include "bench/harness/config.h"

typedef struct {
    const tm_section *section; /* NULL without --config */
    tm_options options;
    tm_cases cases;
    bool *done; /* for each combination, whether --resume leaves it out; or NULL */
} tm_part_of_plan;

typedef struct {
    tm_config config;
    tm_part_of_plan *part;
    int parts;
    int64_t count; /* of cases, in all */
    tm_case given; /* for the options that hold for the whole launch */
} tm_plan;

/* Collective. Checks every case, so that bad input stops the launch before anything runs. Call
 * tm_plan_free whatever either of these returns. */
bool tm_plan_make(tm_plan *plan, const tm_benchmark *benchmark, tm_options *command_line,
                  tm_machine *machine, tm_message *why);

/* Collective. Prints a line for each section and rank count. */
bool tm_plan_list_sections(tm_plan *plan, tm_options *command_line, bool print, tm_message *why);

void tm_plan_free(tm_plan *plan);

/* Moves `index` on to the first case from there that is not done. False if there is none. */
bool tm_next_case(const tm_part_of_plan *part, int64_t *index, tm_planned *planned);

/* A rough guess at a case's time on ordinary hardware, for its timeout and the time left. */
double tm_expected_seconds(const tm_benchmark *benchmark, const tm_case *c);

typedef struct {
    int64_t cases;
    double seconds; /* by tm_expected_seconds */
} tm_work;

tm_work tm_work_left(const tm_plan *plan);
tm_work tm_work_left_in(const tm_part_of_plan *part);

#endif
