/* Row interchanges, and the table of the LU kernels. */
#include "kernels/cuda/lu.h"
#include "kernels/cuda/lu_moves.cuh"

enum { THREADS = 128, MOST_BLOCKS = 1 << 16, COLUMNS_AT_ONCE = 2, CACHED_BYTES = 24 << 20 };
enum { MOST_THREADS = 1024, MOVES_EACH = TM_SWAP_GROUP / MOST_THREADS };
enum { BLOCKS_IN_GROUP = TM_SWAP_GROUP / THREADS };

/* Each thread follows one row through its group's exchanges, forwards and backwards. */
static __global__ void list_group(const int32_t *pivots, int64_t rows, tm_moves moves) {
    __shared__ int32_t partner[TM_SWAP_GROUP];
    tm_moves group = tm_group_at(moves, blockIdx.x / BLOCKS_IN_GROUP);
    int first = (int)group.steps.first;
    int count = (int)group.steps.end - first;
    for (int k = threadIdx.x; k < count; k += THREADS)
        partner[k] = tm_pivot_of(pivots, first + k, rows);
    __syncthreads();
    int row = first + blockIdx.x % BLOCKS_IN_GROUP * THREADS + threadIdx.x;
    if (row >= first + count)
        return;
    int source = row;
    int target = row;
#pragma unroll 8
    for (int k = 0, back = count - 1; k < count; k++, back--) {
        target = tm_after_exchange(target, first + k, partner[k]);
        source = tm_after_exchange(source, first + back, partner[back]);
    }
    group.source[row] = source;
    group.target[row] = target;
}

static void list_moves(tm_device *device, tm_queue queue, const int32_t *pivots, int64_t rows,
                       tm_moves moves) {
    launch(device, queue, list_group, tm_group_count(moves.steps) * BLOCKS_IN_GROUP, THREADS, 0,
           pivots, rows, moves);
}

TM_INLINE void find_moves(Move (&mine)[MOVES_EACH], tm_moves moves, int64_t turn) {
    tm_moves group = tm_group_at(moves, turn);
#pragma unroll
    for (int k = 0; k < MOVES_EACH; k++)
        mine[k] = move_of((int)group.steps.first + k * blockDim.x + threadIdx.x, group);
}

/* A block takes `width` columns through all the groups. */
template <typename T>
static __global__ void __launch_bounds__(MOST_THREADS)
    move_columns(tm_view a, tm_moves moves, int width) {
    int groups = (int)tm_group_count(moves.steps);
    Move mine[MOVES_EACH], coming[MOVES_EACH];
    find_moves(coming, moves, 0);
    for (int64_t j = (int64_t)blockIdx.x * width; j < a.cols; j += gridDim.x * width) {
        T *columns = (T *)a.data + j * a.ld;
        int count = (int)tm_min(width, a.cols - j);
        for (int turn = 0; turn < groups; turn++) {
            memcpy(mine, coming, sizeof mine);
            if (groups > 1)
                find_moves(coming, moves, turn + 1 < groups ? turn + 1 : 0);
            make_moves<COLUMNS_AT_ONCE>(mine, columns, a.ld, count);
            if (groups > 1)
                __syncthreads();
        }
    }
}

/* Several groups hit each line of a column many times, so few columns are under way at once, and
 * those stay in the second-level cache. */
static void move_rows(tm_device *device, tm_queue queue, tm_view a, tm_moves moves) {
    bool several = tm_group_count(moves.steps) > 1;
    int64_t multiprocessors = tm_cuda_of(device)->multiprocessors;
    int64_t in_cache = CACHED_BYTES / ((a.rows - moves.steps.first) * tm_type_size(a.type));
    int64_t at_once = tm_min(a.cols, several ? in_cache : a.cols);
    int width = (int)tm_min(tm_max(at_once / multiprocessors, 1), COLUMNS_AT_ONCE);
    int64_t blocks = tm_min(tm_ceil_div(a.cols, width), several ? multiprocessors : MOST_BLOCKS);
    int threads =
        (int)tm_round_up(tm_min(tm_length(moves.steps), TM_SWAP_GROUP), MOVES_EACH * WARP) /
        MOVES_EACH;
    launch(device, queue, TM_FOR_TYPE(a.type, move_columns), blocks, threads, 0, a, moves, width);
}

template <typename T>
static __global__ void copy_listed(tm_view buffer, tm_view a, tm_axis axis, tm_row_list rows,
                                   bool taking) {
    for (int i = threadIdx.x; i < buffer.rows; i += THREADS) {
        int64_t local = tm_listed_row(axis, rows, i);
        for (int64_t j = blockIdx.x; j < buffer.cols; j += gridDim.x) {
            T &in_buffer = ((T *)buffer.data)[i + j * buffer.ld];
            if (taking)
                in_buffer = local < 0 ? T{} : ((T *)a.data)[local + j * a.ld];
            else if (local >= 0)
                ((T *)a.data)[local + j * a.ld] = in_buffer;
        }
    }
}

template <bool TAKING>
static void copy_rows(tm_device *device, tm_queue queue, tm_view buffer, tm_view a, tm_axis axis,
                      tm_row_list rows) {
    launch(device, queue, TM_FOR_TYPE(a.type, copy_listed),
           tm_min(tm_ceil_div(buffer.cols, COLUMNS_AT_ONCE), MOST_BLOCKS), THREADS, 0, buffer, a,
           axis, rows, TAKING);
}

template <typename T>
static __global__ void conjugate_entries(tm_view a) {
    for (int64_t k = blockIdx.x * THREADS + threadIdx.x; k < a.rows * a.cols;
         k += gridDim.x * THREADS) {
        T &entry = ((T *)a.data)[k % a.rows + k / a.rows * a.ld];
        entry = conjugate(entry);
    }
}

static void conjugate_all(tm_device *device, tm_queue queue, tm_view a) {
    launch(device, queue, TM_FOR_TYPE(a.type, conjugate_entries),
           tm_min(tm_ceil_div(a.rows * a.cols, THREADS), MOST_BLOCKS), THREADS, 0, a);
}

const tm_lu_kernels tm_cuda_lu = {tm_cuda_widest_leaf, tm_cuda_factor_leaf, tm_cuda_solve_rows,
                                  list_moves,          move_rows,           copy_rows<true>,
                                  copy_rows<false>,    conjugate_all};
