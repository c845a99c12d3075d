/* For the CPU's kernels that are written in GCC's vector types. */
#ifndef TM_CPU_VECTOR_H
#define TM_CPU_VECTOR_H

#include <stdlib.h> /* for __GLIBC__ */

enum { VECTOR_BYTES = 32 };

/* The build's own flags need not allow AVX: the loader picks the version that the CPU can run. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define FOR_EACH_CPU __attribute__((target_clones("fma", "default")))
#define FOR_WIDE_VECTORS __attribute__((target("avx512f")))
#define HAS_WIDE_VECTORS __builtin_cpu_supports("avx512f")
#else
#define FOR_EACH_CPU
#define FOR_WIDE_VECTORS
#define HAS_WIDE_VECTORS 0
#endif
#define INLINED static inline __attribute__((always_inline))

/* With a check on every access, unrolled code takes long to compile. */
#ifdef __SANITIZE_ADDRESS__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 24")
#endif

#endif
