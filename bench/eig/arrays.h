/* tm-eig's arrays. A and B hold one triangle each, and B is empty unless c->generalized.
 *
 * W has n real entries in host memory on every rank, of which the engine must set the first
 * c->values. Z is n x c->nev, in tiles of its own; c->nev is 0 for eigenvalues alone. Another
 * library's engine may destroy A and B. */
#ifndef TM_EIG_ARRAYS_H
#define TM_EIG_ARRAYS_H

#include "bench/harness/engine.h"

enum { TM_W = TM_B + 1, TM_Z, TM_EIG_ARRAYS };

#endif
