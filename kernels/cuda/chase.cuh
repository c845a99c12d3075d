/* What the two halves of the GPU's bulge chasing share: the form of a slab.
 *
 * One step's reflectors in 8 sweeps form a 72 x 8 staircase V, and their product is I - V T V'. Its
 * record has 8 squares of V, the last rows being wrapped into the first square, and one of -T. A
 * complex one has its real parts and then its imaginary parts. The last sweeps' record comes first.
 */
#ifndef TM_CHASE_CUH
#define TM_CHASE_CUH

#include "kernels/cuda/scalar.cuh"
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

/* Where a square of V has an entry. Rows r and r + 4 are neighbours, and a warp hits each bank once
 * whether it reads the square or its transpose. */
TM_INLINE int place_in_square(int row, int sweep) {
    return 16 * (sweep / 2) + ((8 * (sweep % 2) + 2 * (row % 4) + row / 4) ^ 4 * (sweep / 2));
}

TM_INLINE int place_in_triangle(int row, int col) {
    return SQUARES * SQUARE + row * STAIRS + col;
}

template <typename T>
TM_INLINE RealOf<T> *record_of(void *slabs, int64_t step, int sweep) {
    return (RealOf<T> *)((T *)slabs + step * SLAB +
                         (RECORDS - 1 - sweep % TM_CHASE_GROUP / STAIRS) * RECORD);
}

template <typename T>
TM_INLINE void put_in_record(RealOf<T> *record, int place, T x) {
    record[place] = real_part(x);
    if constexpr (Traits<T>::is_complex)
        record[RECORD + place] = x.im;
}

template <typename T>
TM_INLINE T from_parts(double re, double im) {
    return as<T>(Complex<double>{re, im});
}

/* The chase leaves V and tau, on T's diagonal. This completes the records. */
void tm_cuda_chase_couple(tm_device *device, tm_queue queue, tm_chase_share share);
void tm_cuda_chase_reflect(tm_device *device, tm_queue queue, tm_chase_share share, tm_range groups,
                           const void *slabs, void *scratch, tm_view z);

#endif
