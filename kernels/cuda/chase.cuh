/* What the two halves of the GPU's bulge chasing share: the form of a slab.
 *
 * One step's reflectors in 8 sweeps form a 72 x 8 staircase V, and their product is I - V T V'. Its
 * record has 8 squares of V, the last rows being wrapped into the first square, and one of -T. A
 * complex one has its real parts and then its imaginary parts. Later sweeps come first. */
#ifndef TM_CHASE_CUH
#define TM_CHASE_CUH

#include "kernels/cuda/fragment.cuh"
#include "kernels/dense/chase_kernels.h"

enum {
    WIDTH = 64,
    STAIRS = 8,
    SQUARE = STAIRS * STAIRS,
    SQUARES = WIDTH / STAIRS,
    RECORD = (SQUARES + 1) * SQUARE,
    RECORDS = TM_CHASE_GROUP / STAIRS,
    SLAB = RECORDS * RECORD
};

template <typename T>
constexpr int PARTS = sizeof(T) / sizeof(RealOf<T>);

/* Of each 8 rows of Z, lane t of 4 has two. They are neighbours if one access can take both. */
template <typename T>
constexpr bool IN_PAIRS = sizeof(T) <= 8;

template <typename T>
TM_INLINE int row_of_lane(int t, int k) {
    return IN_PAIRS<T> ? 2 * t + k : t + 4 * k;
}

/* Where a square of V has an entry. A lane's two rows are neighbours, and a warp hits each bank
 * once whether it reads the square or its transpose. */
template <typename T>
TM_INLINE int place_in_square(int row, int sweep) {
    int slot = IN_PAIRS<T> ? row : 2 * (row % 4) + row / 4;
    return 16 * (sweep / 2) + ((8 * (sweep % 2) + slot) ^ 4 * (sweep / 2));
}

TM_INLINE int place_in_triangle(int row, int col) {
    return SQUARES * SQUARE + row * STAIRS + col;
}

template <typename T>
TM_INLINE RealOf<T> *record_of(void *slabs, int64_t step, unsigned sweep) {
    return (RealOf<T> *)((T *)slabs + step * SLAB +
                         (RECORDS - 1 - sweep % TM_CHASE_GROUP / STAIRS) * RECORD);
}

template <typename T>
TM_INLINE void put_in_record(RealOf<T> *record, int place, T x) {
    record[place] = real_part(x);
    if constexpr (Traits<T>::is_complex)
        record[RECORD + place] = x.im;
}

template <typename R>
TM_INLINE Pair<double> read_pair(const R *place) {
    struct alignas(2 * sizeof(R)) Two {
        R first, second;
    } two = *(const Two *)place;
    return {two.first, two.second};
}

/* The lane's part of a staircase's square, for the product with V or with its transpose. */
template <typename T, bool TRANSPOSED>
TM_INLINE Pair<double> read_square(const RealOf<T> *record, int square) {
    using R = RealOf<T>;
    int g = lane_row();
    int t = threadIdx.x % 4;
    int row[2] = {TRANSPOSED ? row_of_lane<T>(g / 2, g % 2) : row_of_lane<T>(t, 0),
                  TRANSPOSED ? row_of_lane<T>(g / 2, g % 2) : row_of_lane<T>(t, 1)};
    int sweep[2] = {TRANSPOSED ? 2 * t : g, TRANSPOSED ? 2 * t + 1 : g};
    const R *numbers = record + square % SQUARES * SQUARE;
    Pair<double> v = TRANSPOSED ? Pair<double>{numbers[place_in_square<T>(row[0], sweep[0])],
                                               numbers[place_in_square<T>(row[1], sweep[1])]}
                                : read_pair(numbers + place_in_square<T>(row[0], sweep[0]));
    if (square % SQUARES != 0)
        return v;
    return {(row[0] >= sweep[0]) == (square == 0) ? v.first : 0,
            (row[1] >= sweep[1]) == (square == 0) ? v.second : 0};
}

/* i A, for a fragment of real and imaginary parts. */
TM_INLINE Fragment<double> turned(Fragment<double> a) {
    return {{{-a.row[1].first, -a.row[1].second}, a.row[0]}};
}

/* Z' conj(V), where z(k) is the fragment of Z' beside square k. */
template <typename T, typename Rows>
TM_INLINE Fragment<double> project(const RealOf<T> *record, Rows z) {
    Fragment<double> sum[2] = {};
    EACH_OF(k, SQUARES + 1) {
        add_product(sum[0], z(k), read_square<T, false>(record, k));
        if constexpr (Traits<T>::is_complex)
            add_product(sum[1], z(k), read_square<T, false>(record + RECORD, k));
    }
    if constexpr (Traits<T>::is_complex) {
        Fragment<double> other = turned(sum[1]);
        EACH_OF(r, 2) {
            sum[0].row[r].first -= other.row[r].first;
            sum[0].row[r].second -= other.row[r].second;
        }
    }
    return sum[0];
}

void tm_cuda_chase_reflect(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                           const void *slabs, void *scratch, tm_view z);

#endif
