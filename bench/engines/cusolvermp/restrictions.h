/* The cases that cuSOLVERMp 0.8 takes. Each function gives the reason for one that it does not. */
#ifndef TM_CUSOLVERMP_RESTRICTIONS_H
#define TM_CUSOLVERMP_RESTRICTIONS_H

#include "bench/harness/case.h"
#include "kernels/core/message.h"

typedef bool tm_mp_restriction(const tm_case *c, tm_message *why);

tm_mp_restriction tm_mp_takes_cholesky, tm_mp_takes_lu, tm_mp_takes_qr, tm_mp_takes_eig;

#endif
