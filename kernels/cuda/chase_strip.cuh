/* The columns of Z that a warp takes through a group of sweeps. It holds their transpose as the
 * tensor cores' accumulators, which also serve as operands. */
#ifndef TM_CHASE_STRIP_CUH
#define TM_CHASE_STRIP_CUH

#include "kernels/cuda/chase.cuh"

#include <type_traits>

enum { WARPS = 4, THREADS = WARPS * WARP };

/* A fragment has 16 real columns of Z, or the real and imaginary parts of 8 complex ones. */
template <typename T>
constexpr int COLUMNS = 16 / PARTS<T>;

static_assert(TM_CHASE_GROUP == 2 * WIDTH);

/* A step acts on three tiles of WIDTH rows: its later sweeps on the lower two, and then its earlier
 * ones on the upper two. The two in use are in registers, and the third is set aside. */
template <typename T>
struct Strip {
    using R = RealOf<T>;
    using Aside = Pair<double>[SQUARES][2][THREADS];
    static constexpr int HALVES = 2 / PARTS<T>; /* the lane's columns */
    struct alignas(IN_PAIRS<T> ? 2 * sizeof(T) : sizeof(T)) Two {
        T entry[2];
    };

    Fragment<double> z[2 * SQUARES];
    T *corner; /* the lane's first entry of the top tile */
    int64_t ld;
    int rows, cols; /* from there on */
    bool paired;    /* the lane's pairs of rows are aligned */

    TM_INLINE T get(const Fragment<double> &f, int half, int k) {
        return from_parts<T>(k ? f.row[half].second : f.row[half].first,
                             k ? f.row[1].second : f.row[1].first);
    }

    TM_INLINE void set(Fragment<double> &f, int half, int k, T x) {
        (k ? f.row[half].second : f.row[half].first) = real_part(x);
        if constexpr (Traits<T>::is_complex)
            (k ? f.row[1].second : f.row[1].first) = x.im;
    }

    /* Reads past the first-level cache, since another block may just have written there. */
    template <typename V>
    TM_INLINE V fresh(const V *place) {
        using Bits = std::conditional_t<sizeof(V) == 16, double2,
                                        std::conditional_t<sizeof(V) == 8, double, float>>;
        Bits bits = __ldcg((const Bits *)place);
        V value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }

    /* Loads the lower tile in registers, or stores the upper one, at a tile of Z. */
    template <bool STORE>
    __device__ __forceinline__ void move(int tile) {
        T *first = corner + tile * WIDTH;
        int height = rows - tile * WIDTH;
        Fragment<double> *fragments = z + (STORE ? 0 : SQUARES);
        if constexpr (IN_PAIRS<T>)
            if (__all_sync(~0U, paired && height > WIDTH - STAIRS + 1 && cols > 8 * (HALVES - 1))) {
                EACH_OF(k, SQUARES * HALVES) {
                    int half = k % HALVES;
                    Fragment<double> &f = fragments[k / HALVES];
                    Two *place = (Two *)(first + 8 * half * ld + k / HALVES * STAIRS);
                    if (STORE) {
                        *place = {{get(f, half, 0), get(f, half, 1)}};
                    } else {
                        Two two = fresh(place);
                        set(f, half, 0, two.entry[0]);
                        set(f, half, 1, two.entry[1]);
                    }
                }
                return;
            }
        EACH_OF(k, 2 * SQUARES * HALVES) {
            int half = k / (2 * SQUARES);
            int row = k / 2 % SQUARES * STAIRS + row_of_lane<T>(0, k % 2);
            Fragment<double> &f = fragments[k / 2 % SQUARES];
            T *place = first + 8 * half * ld + row;
            bool exists = row < height && 8 * half < cols;
            if (!STORE)
                set(f, half, k % 2, exists ? fresh(place) : T{});
            else if (exists)
                *place = get(f, half, k % 2);
        }
    }

    __device__ __forceinline__ void load_lower(int tile) {
        move<false>(tile);
    }

    __device__ __forceinline__ void store_and_descend() {
        move<true>(0);
        corner += WIDTH;
        rows -= WIDTH;
    }

    /* The tile that is aside becomes the upper one, and the lower one goes aside. */
    template <bool UPPER_TO_LOWER>
    __device__ __forceinline__ void rotate(Aside &aside) {
        EACH_OF(k, 2 * SQUARES) {
            Pair<double> &upper = z[k / 2].row[k % 2];
            Pair<double> &lower = z[SQUARES + k / 2].row[k % 2];
            Pair<double> taken = aside[k / 2][k % 2][threadIdx.x];
            aside[k / 2][k % 2][threadIdx.x] = lower;
            if (UPPER_TO_LOWER)
                lower = upper;
            upper = taken;
        }
    }

    /* Asks for the tile below the third to be brought to the second-level cache. */
    __device__ __forceinline__ void prefetch() const {
        EACH_OF(k, 2) {
            int col = k % HALVES * 8;
            int row = 3 * WIDTH + threadIdx.x % 4 * (WIDTH / 4) + k / HALVES * (WIDTH / 8);
            if (row < rows && col < cols)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(corner + col * ld + row));
        }
    }

    /* Z = Z - V T V' Z, from fragment `top` on. */
    __device__ __forceinline__ void reflect(const R *record, int top) {
        Fragment<double> w = project<T>(record, [&](int k) { return z[top + k]; });
        Fragment<double> t_w = {};
        const R *t = record + place_in_triangle(lane_row(), lane_col());
        add_product(t_w, w, read_pair(t));
        if constexpr (Traits<T>::is_complex)
            add_product(t_w, turned(w), read_pair(t + RECORD));
        EACH_OF(k, PARTS<T> * (SQUARES + 1)) {
            int part = k / (SQUARES + 1);
            int square = k % (SQUARES + 1);
            add_product(z[top + square], part ? turned(t_w) : t_w,
                        read_square<T, true>(record + part * RECORD, square));
        }
    }
};

#endif
