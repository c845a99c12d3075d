#include "validate/guards.h"

enum { MARGIN_BYTES = 256, PADDED_MULTIPLE = 32, WORTH_THREADS = 1 << 20 };

/* Signalling NaNs: a quiet one would pass through a stray GEMM unchanged. */
static const uint64_t double_guard = 0x7FF5A5A57FF5A5A5U;
static const uint32_t float_guard = 0x7FA5A5A5U;

tm_guarded tm_guarded_layout(tm_host_matrix array, int64_t i, int64_t j, bool tight) {
    int64_t rows = tm_local_size(array.rows);
    int64_t size = tm_type_size(array.type);
    tm_guarded guarded = {.operand = array, .array_offset = MARGIN_BYTES};
    int64_t ld = tight ? tm_max(rows, 1) : tm_round_up(rows + 1, PADDED_MULTIPLE);
    guarded.operand.ld = ld;
    guarded.operand.rows = tm_axis_range(array.rows, i, array.rows.size - i);
    guarded.operand.cols = tm_axis_range(array.cols, j, array.cols.size - j);
    guarded.operand_offset =
        MARGIN_BYTES + (tm_local(array.rows, i) + tm_local(array.cols, j) * ld) * size;
    /* OpenBLAS 0.3.21's complex GEMV reads an entry past a strided vector. When LAPACK reduces an
     * upper triangle, that is in the column after the last. */
    int64_t cols = tm_local_size(array.cols) + (array.part == TM_UPPER && !tight);
    /* A size past any machine's memory need only be known to be that. */
    double bytes = (double)ld * (double)cols * (double)size;
    guarded.bytes = bytes > 0x1p58 ? (int64_t)1 << 58
                                   : tm_round_up(ld * cols * size, 8) + (int64_t)2 * MARGIN_BYTES;
    return guarded;
}

void tm_guarded_attach(tm_guarded *guarded, void *allocation) {
    guarded->operand.data = (char *)allocation + guarded->operand_offset;
}

static char *allocation_of(const tm_guarded *guarded) {
    return (char *)guarded->operand.data - guarded->operand_offset;
}

void tm_guards_fill(const tm_guarded *guarded) {
    uint64_t pattern =
        tm_is_single(guarded->operand.type) ? float_guard * 0x100000001U : double_guard;
    uint64_t *words = (uint64_t *)allocation_of(guarded);
#pragma omp parallel for if (guarded->bytes > WORTH_THREADS)
    for (int64_t k = 0; k < guarded->bytes / 8; k++)
        words[k] = pattern;
}

static int64_t broken_between(bool single, const void *first, const void *end) {
    int64_t broken = 0;
    if (single)
        for (const uint32_t *word = first; word < (const uint32_t *)end; word++)
            broken += *word != float_guard;
    else
        for (const uint64_t *word = first; word < (const uint64_t *)end; word++)
            broken += *word != double_guard;
    return broken;
}

/* Where the writable entries of a local column start or end. */
static const void *edge(tm_host_matrix a, int64_t j, bool start) {
    int64_t first = 0;
    int64_t end = 0;
    tm_host_rows_in_part(a, j, &first, &end);
    return tm_host_at(a, start ? first : end, j);
}

int64_t tm_guards_broken(const tm_guarded *guarded, tm_part writable) {
    tm_host_matrix a = tm_host_part(guarded->operand, writable, false);
    const char *allocation = allocation_of(guarded);
    int64_t cols = tm_local_size(a.cols);
    int64_t broken = 0;
#pragma omp parallel for schedule(guided) reduction(+ : broken) if (guarded->bytes > WORTH_THREADS)
    for (int64_t gap = 0; gap <= cols; gap++)
        broken +=
            broken_between(tm_is_single(a.type), gap == 0 ? allocation : edge(a, gap - 1, false),
                           gap == cols ? allocation + guarded->bytes : edge(a, gap, true));
    return broken;
}

void tm_guards_spoil(const tm_guarded *guarded) {
    void *before_array = allocation_of(guarded) + guarded->array_offset - 8;
    if (tm_is_single(guarded->operand.type))
        *(uint32_t *)before_array |= 1U << 22;
    else
        *(uint64_t *)before_array |= (uint64_t)1 << 51;
}
