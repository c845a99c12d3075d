/* The CPU device: its memory, its two queues, and its table. */
#include "kernels/cpu/cpu.h"
#include "kernels/dense/chase_kernels.h"
#include "kernels/dense/cholesky_kernels.h"
#include "kernels/dense/eig_kernels.h"
#include "kernels/dense/lu_kernels.h"
#include "kernels/dense/mixed_kernels.h"
#include "kernels/dense/qr_kernels.h"
#include "kernels/dense/tridiagonal_kernels.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 256, HUGE_PAGE = 2 << 20, SLICE_COLUMNS = 1024 };

typedef struct {
    tm_device base;
    tm_cpu_product product; /* put off */
    tm_range waiting;       /* its columns that are still to do */
    int first_owed, owed;   /* stamps that fall due when it is done */
    double *stamps;
    int stamp_capacity;
} cpu_device;

static bool progress(tm_device *device) {
    cpu_device *cpu = (cpu_device *)device;
    if (tm_length(cpu->waiting) == 0)
        return false;
    tm_range slice = cpu->waiting;
    slice.end = slice.first + tm_min(SLICE_COLUMNS, tm_length(slice));
    cpu->product.run(&cpu->product, slice);
    cpu->waiting.first = slice.end;
    if (tm_length(cpu->waiting) == 0)
        for (int k = cpu->first_owed; cpu->owed > 0; k++)
            if (cpu->stamps[k] < 0) {
                cpu->stamps[k] = MPI_Wtime();
                cpu->owed--;
            }
    return true;
}

void tm_cpu_begin(tm_device *device, tm_queue queue) {
    /* Slices of one size, however long the waits were, give the same bits in every run. */
    while (queue == TM_BULK && progress(device)) {
    }
}

void tm_cpu_submit(tm_device *device, tm_queue queue, tm_cpu_product product) {
    cpu_device *cpu = (cpu_device *)device;
    tm_range cols = tm_span(0, product.c.local.cols);
    tm_cpu_begin(device, queue);
    if (queue == TM_AHEAD) {
        product.run(&product, cols);
        return;
    }
    cpu->product = product;
    cpu->waiting = cols;
}

static void after(tm_device *device, tm_queue waiter, tm_queue other) {
    (void)waiter;
    tm_cpu_begin(device, other);
}

static void stamp(tm_device *device, tm_queue queue, int number) {
    cpu_device *cpu = (cpu_device *)device;
    if (number >= cpu->stamp_capacity) {
        int capacity = 2 * number + 64;
        double *grown = reallocarray(cpu->stamps, capacity, sizeof *grown);
        if (!grown) {
            tm_fail(device->failure, TILEMARK_FAILED, "no host memory is left for the trace");
            return;
        }
        memset(grown + cpu->stamp_capacity, 0, (capacity - cpu->stamp_capacity) * sizeof *grown);
        cpu->stamps = grown;
        cpu->stamp_capacity = capacity;
    }
    if (queue == TM_AHEAD || tm_length(cpu->waiting) == 0) {
        cpu->stamps[number] = MPI_Wtime();
        return;
    }
    cpu->stamps[number] = -1;
    cpu->first_owed = cpu->owed++ == 0 ? number : (int)tm_min(cpu->first_owed, number);
}

static double seconds_to_stamp(tm_device *device, int number) {
    const cpu_device *cpu = (cpu_device *)device;
    return cpu->stamps[number] - cpu->stamps[0];
}

static void *allocate(tm_device *device, tm_memory memory, size_t bytes) {
    (void)device, (void)memory;
    size_t unit = bytes < HUGE_PAGE ? ALIGNMENT : HUGE_PAGE;
    size_t rounded = (size_t)tm_round_up((int64_t)bytes, (int64_t)unit);
    void *block = aligned_alloc(unit, rounded);
    if (block && unit == HUGE_PAGE)
        madvise(block, rounded, MADV_HUGEPAGE);
    return block;
}

static void release(tm_device *device, tm_memory memory, void *block) {
    (void)device, (void)memory;
    free(block);
}

static void move(tm_device *device, tm_queue queue, void *to, const void *from, size_t bytes) {
    tm_cpu_begin(device, queue);
    memcpy(to, from, bytes);
}

static void fill(tm_device *device, tm_queue queue, tm_view a, tm_part part, double off_diagonal,
                 double diagonal) {
    tm_cpu_begin(device, queue);
    tm_cpu_fill(a, part, off_diagonal, diagonal);
}

static void copy(tm_device *device, tm_queue queue, tm_selection to, tm_selection from,
                 tm_part part, bool add) {
    tm_cpu_begin(device, queue);
    tm_cpu_copy(to, from, part, add);
}

static void gemm_columns(const tm_cpu_product *p, tm_range cols) {
    tm_cpu_gemm(p->alpha, p->a, tm_cols(p->b, cols.first, cols.end), p->beta,
                tm_cols(p->c.local, cols.first, cols.end));
}

static void gemm(tm_device *device, tm_queue queue, double alpha, tm_view a, tm_view b, double beta,
                 tm_view c) {
    tm_cpu_submit(device, queue, (tm_cpu_product){gemm_columns, alpha, beta, a, b, {.local = c}});
}

static void trsm(tm_device *device, tm_queue queue, tm_view t, tm_part part, bool unit, tm_view b) {
    tm_cpu_begin(device, queue);
    tm_cpu_trsm(t, part, unit, b);
}

static void nothing_to_select(tm_device *device) {
    (void)device;
}

static void close_device(tm_device *device) {
    free(((cpu_device *)device)->stamps);
    free(device);
}

static const tm_device_ops cpu_ops = {
    .close = close_device,
    .enter = nothing_to_select,
    .leave = nothing_to_select,
    .allocate = allocate,
    .release = release,
    .move = move,
    .after = after,
    .finish = tm_cpu_begin,
    .progress = progress,
    .stamp = stamp,
    .seconds_to_stamp = seconds_to_stamp,
    .fill = fill,
    .copy = copy,
    .gemm = gemm,
    .trsm = trsm,
    .cholesky = &tm_cpu_cholesky,
    .lu = &tm_cpu_lu,
    .mixed = &tm_cpu_mixed,
    .qr = &tm_cpu_qr,
    .tridiagonal = &tm_cpu_tridiagonal,
    .chase = &tm_cpu_chase,
    .eig = &tm_cpu_eig,
};

tm_device *tm_cpu_open(tm_failure *failure) {
    cpu_device *cpu = calloc(1, sizeof *cpu);
    if (!cpu) {
        tm_fail(failure, TILEMARK_OUT_OF_MEMORY, "no host memory is left");
        return NULL;
    }
    cpu->base = (tm_device){.ops = &cpu_ops, .failure = failure, .kind = TILEMARK_CPU};
    return &cpu->base;
}
