/* How the blocks of one launch agree on a pivot. Odd and even rounds have their own boxes: no block
 * can be two rounds ahead of another. */
#ifndef TM_LU_MAILBOX_CUH
#define TM_LU_MAILBOX_CUH

#include "kernels/cuda/letter.cuh"
#include "kernels/cuda/lu_pivot.cuh"

enum { MOST_BLOCKS = 128 };

/* Zeroed before the launch. Rounds count from 1. One whole warp calls each function. */
template <typename T>
struct Mailbox {
    Letter<Candidate> offers[2][MOST_BLOCKS];
    Letter<T> rows[MOST_BLOCKS][2][WARP];

    __device__ __forceinline__ void offer(Candidate best, unsigned round) {
        if (threadIdx.x % WARP == 0)
            offers[round % 2][blockIdx.x].post(best, round);
    }

    /* Waits for every block's offer. */
    __device__ __forceinline__ Candidate best_offer(unsigned round) const {
        const Letter<Candidate> *box = offers[round % 2];
        return best_of_warp(gridDim.x <= WARP       ? best_among<1>(box, round)
                            : gridDim.x <= 2 * WARP ? best_among<2>(box, round)
                                                    : best_among<MOST_BLOCKS / WARP>(box, round));
    }

    template <int EACH>
    TM_INLINE Candidate best_among(const Letter<Candidate> *box, unsigned round) {
        Letter<Candidate> seen[EACH];
        for (bool complete = false; !complete;) {
            complete = true;
#pragma unroll
            for (int k = 0; k < EACH; k++)
                seen[k] = box[min(k * WARP + threadIdx.x % WARP, gridDim.x - 1)].peek();
#pragma unroll
            for (int k = 0; k < EACH; k++)
                complete &= seen[k].is_of(round);
            complete = __all_sync(~0U, complete);
        }
        Candidate best = threadIdx.x % WARP < gridDim.x ? seen[0].value() : no_candidate();
#pragma unroll
        for (int k = 1; k < EACH; k++)
            best = k * WARP + threadIdx.x % WARP < gridDim.x ? better(best, seen[k].value()) : best;
        return best;
    }

    /* The row behind an offer, an entry to each lane. */
    __device__ __forceinline__ void post_row(T entry, unsigned round) {
        rows[blockIdx.x][round % 2][threadIdx.x % WARP].post(entry, round);
    }

    __device__ __forceinline__ T row_from(int block, unsigned round) const {
        for (;;) {
            Letter<T> seen = rows[block][round % 2][threadIdx.x % WARP].peek();
            if (__all_sync(~0U, seen.is_of(round)))
                return seen.value();
        }
    }
};

#endif
