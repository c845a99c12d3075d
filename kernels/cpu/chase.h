/* What the two halves of the CPU's bulge chasing share. A slab holds its reflectors one after
 * another, each with tau in place of its leading 1. */
#ifndef TM_CPU_CHASE_H
#define TM_CPU_CHASE_H

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"
#include "kernels/dense/chase_kernels.h"

enum { WIDTH = 32, SLAB = TM_CHASE_GROUP * WIDTH };

int64_t tm_cpu_chase_reflect_bytes(tilemark_type type, int64_t n);
void tm_cpu_chase_reflect(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                          const void *slabs, void *scratch, tm_view z);

#endif
