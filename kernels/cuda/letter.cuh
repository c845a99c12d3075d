/* A value that one block of a launch posts to others, through the second-level cache.
 *
 * Every 8-byte word holds 4 bytes of the value and the number of the round. A word arrives whole,
 * so a reader that sees the right number in each has the value, and no fence or flag is needed. */
#ifndef TM_LETTER_CUH
#define TM_LETTER_CUH

#include "kernels/cuda/scalar.cuh"

struct alignas(16) Cell {
    unsigned long long word[2];
};

TM_INLINE void store_cell(Cell *place, Cell cell) {
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(place), "l"(cell.word[0]),
                 "l"(cell.word[1]));
}

TM_INLINE Cell load_cell(const Cell *place) {
    Cell cell;
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(cell.word[0]), "=l"(cell.word[1])
                 : "l"(place));
    return cell;
}

template <typename V>
struct Letter {
    static constexpr int CELLS = (sizeof(V) + 7) / 8;
    Cell cell[CELLS];

    __device__ __forceinline__ void post(V value, unsigned round) {
        unsigned parts[2 * CELLS] = {};
        memcpy(parts, &value, sizeof value);
        unsigned long long stamp = (unsigned long long)round << 32;
#pragma unroll
        for (int k = 0; k < CELLS; k++)
            store_cell(&cell[k], {{stamp | parts[2 * k], stamp | parts[2 * k + 1]}});
    }

    __device__ __forceinline__ Letter peek() const {
        Letter copy;
#pragma unroll
        for (int k = 0; k < CELLS; k++)
            copy.cell[k] = load_cell(&cell[k]);
        return copy;
    }

    /* These two are for the copy. */
    __device__ __forceinline__ bool is_of(unsigned round) const {
        bool whole = true;
#pragma unroll
        for (int k = 0; k < 2 * CELLS; k++)
            whole &= (unsigned)(cell[k / 2].word[k % 2] >> 32) == round;
        return whole;
    }

    __device__ __forceinline__ V value() const {
        unsigned parts[2 * CELLS];
#pragma unroll
        for (int k = 0; k < 2 * CELLS; k++)
            parts[k] = (unsigned)cell[k / 2].word[k % 2];
        V value;
        memcpy(&value, parts, sizeof value);
        return value;
    }
};

#endif
