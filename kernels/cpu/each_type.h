/* Includes the file named by TM_TEMPLATE once for each element type, with
 *   T            the type,                 REAL     its real type,
 *   TYPED(name)  name_s, name_d and so on, CONJ(x)  the conjugate,
 *   BLAS(name)   cblas_?name,              LAPACK(name)  LAPACKE_?name_work,
 *   SCALAR(x)    a real number as CBLAS takes alpha and beta,
 *   IS_COMPLEX   0 or 1,                   TAG      its tilemark_type.
 * TM_FOR_TYPE(type, name) then picks the right function. */
#include "kernels/core/host_blas.h"
#include "kernels/core/type.h"

#ifndef TM_FOR_TYPE
#define TM_FOR_TYPE(type, name)                                                                    \
    ((__typeof__(&name##_s)[]){name##_s, name##_d, name##_c, name##_z})[type]
#define TM_PASTE(a, b, c) TM_PASTE_NOW(a, b, c)
#define TM_PASTE_NOW(a, b, c) a##b##c
#define TYPED(name) TM_PASTE(name, _, LETTER)
#define TAG ((tilemark_type)(2 * IS_COMPLEX + (sizeof(REAL) == sizeof(double))))
#define BLAS(name) TM_PASTE(cblas_, LETTER, name)
#define LAPACK(name) TM_PASTE(LAPACKE_, LETTER, name##_work)
#endif

#define IS_COMPLEX 0
#define T REAL
#define CONJ(x) (x)
#define SCALAR(x) ((T)(x))

#define LETTER s
#define REAL float
#include TM_TEMPLATE
#undef LETTER
#undef REAL

#define LETTER d
#define REAL double
#include TM_TEMPLATE
#undef LETTER
#undef REAL

#undef IS_COMPLEX
#undef T
#undef CONJ
#undef SCALAR
#define IS_COMPLEX 1
#define T REAL _Complex
#define CONJ(x) _Generic((x), float _Complex : conjf, default : conj)(x)
#define SCALAR(x) (&(T){(REAL)(x)})

#define LETTER c
#define REAL float
#include TM_TEMPLATE
#undef LETTER
#undef REAL

#define LETTER z
#define REAL double
#include TM_TEMPLATE
#undef LETTER
#undef REAL

#undef IS_COMPLEX
#undef T
#undef CONJ
#undef SCALAR
#undef TM_TEMPLATE
