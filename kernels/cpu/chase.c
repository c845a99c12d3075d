/* Bulge chasing on the CPU. Sums have a fixed order and products are not fused, so the bits depend
 * neither on the number of threads nor on the processor. */
#include "kernels/cpu/chase.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

/* A complex number from its parts, or a real one from the first. */
#define NUMBER(re, im) (IS_COMPLEX ? (T)__builtin_complex((REAL)(re), (REAL)(im)) : (T)(re))

/* A train is a few sweeps, each a step behind the one before, whose windows stay in cache. */
enum { TRAIN = 8, WORTH_THREADS = 1024 };

/* How many turns a train has taken. */
typedef struct {
    _Alignas(64) _Atomic int64_t turns;
} progress;

typedef struct {
    tm_chase_share share;
    void *windows;
    double *d, *e;
} chase_job;

#define TM_TEMPLATE "kernels/cpu/chase_typed.h"
#include "kernels/cpu/each_type.h"

static int64_t windows_bytes(tilemark_type type, int64_t n) {
    size_t sizes[] = {sizeof(window_s), sizeof(window_d), sizeof(window_c), sizeof(window_z)};
    return tm_ceil_div(n, WIDTH) * (int64_t)sizes[type];
}

static int64_t scratch_bytes(tilemark_type type, int64_t n) {
    return tm_max(windows_bytes(type, n) + tm_ceil_div(n, TRAIN) * (int64_t)sizeof(progress),
                  tm_cpu_chase_reflect_bytes(type, n));
}

static void run_train(const chase_job *job, int64_t train, progress *trains) {
    int64_t n = job->share.n;
    int64_t first = train * TRAIN;
    char *slabs = tm_chase_kept(&job->share, first / TM_CHASE_GROUP);
    for (int64_t turn = 0; turn < tm_ceil_div(n - first, WIDTH) + TRAIN; turn++) {
        while (train > 0 && trains[train - 1].turns <= turn + TRAIN)
            sched_yield();
        for (int64_t s = first, j = turn; s < first + TRAIN && j >= 0; s++, j--)
            if (s > 0 && s + j * WIDTH < n)
                TM_FOR_TYPE(job->share.type, step)(job, s, j, slabs);
        trains[train].turns = turn + 1;
    }
    trains[train].turns = INT64_MAX;
}

static void chase(tm_device *device, tm_queue queue, tm_view band, tm_chase_share share,
                  void *scratch, double *d, double *e) {
    tm_cpu_begin(device, queue);
    chase_job job = {share, scratch, d, e};
    int64_t n = share.n;
    int64_t count = tm_ceil_div(n, TRAIN);
    progress *trains = (progress *)((char *)scratch + windows_bytes(share.type, n));
    memset(trains, 0, count * sizeof *trains);
    for (int64_t j = 0; j * WIDTH < n; j++)
        TM_FOR_TYPE(share.type, open_window)(band, j, scratch);
    d[0] = tm_cpu_real(band, 0, 0);
    e[n - 1] = 0;
    _Atomic int64_t next = 0;
#pragma omp parallel if (n >= WORTH_THREADS)
    for (int64_t train = next++; train < count; train = next++)
        run_train(&job, train, trains);
}

const tm_chase_kernels tm_cpu_chase = {WIDTH, SLAB, scratch_bytes, chase, tm_cpu_chase_reflect};
