/* Which of the judge's checks a case of tm-eig gets. docs/eig.md says what each can see. */
#ifndef TM_EIG_JUDGE_H
#define TM_EIG_JUDGE_H

#include "bench/harness/benchmark.h"
#include "validate/eig.h"

/* The B of a generalized case that has no --file-b. */
tm_recipe tm_eig_recipe_of_b(const tm_case *c);

tm_checks tm_eig_check(const tm_case *c, const tm_evidence *e);

#endif
