/* What the mixed engines share. They are native ones in all else. */
#ifndef TM_MIXED_COMMON_H
#define TM_MIXED_COMMON_H

#include "bench/engines/native/common.h"

tm_outcome tm_mixed_collect(tm_job *job);

#define TM_MIXED_ENGINE                                                                            \
    .abi = TM_ENGINE_ABI, .summary = "Tilemark's own solver in low precision, refined to double",  \
    .runs_on_cpu = true, .runs_on_gpu = true, .ours = true, .one_call = true,                      \
    .collect = tm_mixed_collect, .release = tm_native_release, .unload = tm_native_unload

#endif
