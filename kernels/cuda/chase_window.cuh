/* One step of one sweep, by a block that has the step's window in its registers. */
#ifndef TM_CHASE_WINDOW_CUH
#define TM_CHASE_WINDOW_CUH

#include "kernels/cuda/chase.cuh"
#include "kernels/cuda/lu_mailbox.cuh"

/* A thread has every SIDE-th row and column. When one warp works alone, a lane has TWO places. */
enum { SIDE = 16, THREADS = SIDE * SIDE, EACH = WIDTH / SIDE, TWO = WIDTH / WARP };

#define EACH_OF(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

/* What a step posts, with the sweep as the round. Only a row can be posted again before its
 * reader has it. */
template <typename T>
struct alignas(128) Outbox {
    Letter<T> v[WIDTH];      /* with tau in place of the leading 1 */
    Letter<T> row[2][WIDTH]; /* B's first, with D's corner in place of beta */
    Letter<RealOf<T>> beta;
};

template <typename T>
struct Step {
    int sweep, number;
    bool has_below; /* step number + 1 took part in the sweep before */
    Outbox<T> *outbox;
    double *d, *e;

    __device__ __forceinline__ int first() const {
        return (unsigned)sweep % WIDTH;
    }
    __device__ __forceinline__ int last() const {
        return (unsigned)(sweep - 1) % WIDTH;
    }
};

/* With the reflector I - tau_u u u' from the step above, B gains y u' and then v z; D gains
 * v w' + w v'. */
template <typename T>
struct Vectors {
    T partial[2][SIDE][WIDTH + 1];
    T u[WIDTH], y[WIDTH], v[WIDTH], z[WIDTH], w[WIDTH];
    T leaving[WIDTH];  /* B's first column, and later its first row */
    T entering[WIDTH]; /* D's last row */
    T tau_u, tau;
    RealOf<T> beta, corner; /* B's last entry, and D's first */
    void *slabs;
};

TM_INLINE int my_row(int k) {
    return threadIdx.x % SIDE + SIDE * k;
}
TM_INLINE int my_col(int k) {
    return threadIdx.x / SIDE + SIDE * k;
}
TM_INLINE int my_place(int k) {
    return threadIdx.x % WARP + WARP * k;
}

template <typename T>
TM_INLINE T total(const T (&partial)[SIDE][WIDTH + 1], int place) {
    T sums[4];
    EACH_OF(k, SIDE) sums[k % 4] = k < 4 ? partial[k][place] : sums[k % 4] + partial[k][place];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The functions up to Window are each for one warp. */

/* Step 0 has no reflector above it, and clears B's last column: B u, if u picks that. */
template <typename T>
TM_INLINE void receive_reflector(Vectors<T> &shared, const Step<T> &step) {
    Letter<T> u[TWO] = {};
    Letter<RealOf<T>> beta = {};
    for (bool complete = false; !complete;) {
        if (step.number > 0)
            EACH_OF(k, TWO) u[k] = step.outbox[-1].v[my_place(k)].peek();
        if (step.has_below)
            beta = step.outbox[1].beta.peek();
        complete = __all_sync(
            ~0U, (step.number == 0 || (u[0].is_of(step.sweep) && u[1].is_of(step.sweep))) &&
                     (!step.has_below || beta.is_of(step.sweep - 1)));
    }
    EACH_OF(k, TWO) {
        bool is_one = my_place(k) == (step.number > 0 ? step.first() : step.last());
        shared.u[my_place(k)] = is_one ? as<T>(1.0) : u[k].value();
        if (is_one) {
            shared.tau_u = u[k].value();
            shared.beta = beta.value();
        }
    }
}

template <typename T>
TM_INLINE void receive_row(Vectors<T> &shared, const Step<T> &step) {
    Letter<T> row[TWO] = {};
    for (bool complete = !step.has_below; !complete;) {
        EACH_OF(k, TWO) row[k] = step.outbox[1].row[(step.sweep - 1) & 1][my_place(k)].peek();
        complete = __all_sync(~0U, row[0].is_of(step.sweep - 1) && row[1].is_of(step.sweep - 1));
    }
    EACH_OF(k, TWO) shared.entering[my_place(k)] = row[k].value();
}

template <typename T>
TM_INLINE void make_reflector(Vectors<T> &shared, const Step<T> &step) {
    using W = WideOf<T>;
    W x[TWO];
    double squares = 0;
    EACH_OF(k, TWO) {
        int i = my_place(k);
        T b_u = total(shared.partial[0], i);
        if (i == step.last())
            b_u = b_u + shared.u[i] * shared.beta;
        T y = shared.y[i] = -shared.tau_u * b_u;
        x[k] = as<W>(step.number > 0 ? shared.leaving[i] + y : b_u);
        squares += i == step.first() ? 0 : abs_squared(x[k]);
    }
    W alpha = from_lane(step.first() < WARP ? x[0] : x[1], step.first() % WARP);
    tm_reflection h =
        tm_reflect(real_part(alpha), imaginary_part(alpha), sum_of_lanes<WARP>(squares));
    T tau = from_parts<T>(h.tau_re, h.tau_im);
    EACH_OF(k, TWO) {
        T v = as<T>(x[k] * from_parts<W>(h.scale_re, h.scale_im));
        bool is_first = my_place(k) == step.first();
        step.outbox->v[my_place(k)].post(is_first ? tau : v, step.sweep);
        shared.v[my_place(k)] = is_first ? as<T>(1.0) : v;
    }
    if (threadIdx.x == 0) {
        step.outbox->beta.post(RealOf<T>(h.beta), step.sweep);
        shared.tau = tau;
        if (step.number == 0)
            step.e[step.sweep - 1] = RealOf<T>(h.beta);
    }
}

template <typename T>
TM_INLINE void finish_w(Vectors<T> &shared, const Step<T> &step) {
    using R = RealOf<T>;
    T v[TWO], d_v[TWO];
    R v_d_v = 0;
    EACH_OF(k, TWO) {
        v[k] = shared.v[my_place(k)];
        d_v[k] = total(shared.partial[0], my_place(k));
        v_d_v += real_part(conjugate(v[k]) * d_v[k]);
    }
    R shift = abs_squared(shared.tau) / 2 * sum_of_lanes<WARP>(v_d_v);
    EACH_OF(k, TWO) {
        T w = shared.w[my_place(k)] = v[k] * shift - shared.tau * d_v[k];
        if (my_place(k) == step.first()) {
            R corner = shared.corner + 2 * real_part(w);
            step.outbox->row[step.sweep & 1][my_place(k)].post(as<T>(corner), step.sweep);
            if (step.number == 0)
                step.d[step.sweep] = corner;
        }
    }
}

/* These two take two warps. */

template <typename T>
TM_INLINE void finish_z(Vectors<T> &shared, const Step<T> &step) {
    int j = threadIdx.x % WIDTH;
    T z = shared.z[j] = -conjugate(shared.tau) * total(shared.partial[1], j);
    if (j != step.first())
        step.outbox->row[step.sweep & 1][j].post(shared.leaving[j] + z, step.sweep);
}

template <typename T>
TM_INLINE void keep_reflector(const Vectors<T> &shared, const Step<T> &step) {
    if (!shared.slabs)
        return;
    RealOf<T> *record = record_of<T>(shared.slabs, step.number, step.sweep);
    int row = threadIdx.x % WIDTH;
    int stair = step.first() % STAIRS;
    put_in_record(record, row / STAIRS * SQUARE + place_in_square(row % STAIRS, stair),
                  shared.v[(step.first() - stair + row) % WIDTH]);
    if (row == 0)
        put_in_record(record, place_in_triangle(stair, stair), shared.tau);
}

template <typename T>
struct Window {
    T b[EACH][EACH], d[EACH][EACH];

    __device__ __forceinline__ void multiply_u(Vectors<T> &shared, int first) const {
        T sums[EACH] = {};
        EACH_OF(j, EACH) {
            T u = shared.u[my_col(j)];
            EACH_OF(i, EACH) sums[i] = multiply_add(b[i][j], u, sums[i]);
            if (my_col(j) == first)
                EACH_OF(i, EACH) shared.leaving[my_row(i)] = b[i][j];
        }
        EACH_OF(i, EACH) shared.partial[0][my_col(0)][my_row(i)] = sums[i];
    }

    __device__ __forceinline__ void let_in(const Vectors<T> &shared, int last) {
        EACH_OF(i, EACH) if (my_row(i) == last) EACH_OF(j, EACH) {
            d[i][j] = shared.entering[my_col(j)];
            b[i][j] = as<T>(my_col(j) == last ? shared.beta : 0);
        }
        EACH_OF(j, EACH) if (my_col(j) == last) EACH_OF(i, EACH) {
            d[i][j] = conjugate(shared.entering[my_row(i)]);
        }
    }

    __device__ __forceinline__ void multiply_v(Vectors<T> &shared, int first) {
        T y[EACH], v[EACH], d_v[EACH] = {};
        EACH_OF(i, EACH) {
            y[i] = shared.y[my_row(i)];
            v[i] = conjugate(shared.v[my_row(i)]);
        }
        EACH_OF(j, EACH) {
            T u_j = conjugate(shared.u[my_col(j)]);
            T v_j = shared.v[my_col(j)];
            T v_b = {};
            EACH_OF(i, EACH) {
                b[i][j] = multiply_add(y[i], u_j, b[i][j]);
                v_b = multiply_add(v[i], b[i][j], v_b);
                d_v[i] = multiply_add(d[i][j], v_j, d_v[i]);
            }
            shared.partial[1][my_row(0)][my_col(j)] = v_b;
        }
        EACH_OF(i, EACH) shared.partial[0][my_col(0)][my_row(i)] = d_v[i];
        EACH_OF(i, EACH) if (my_row(i) == first) {
            EACH_OF(j, EACH) shared.leaving[my_col(j)] = b[i][j];
            if (my_col(i) == first)
                shared.corner = real_part(d[i][i]);
        }
    }

    /* D's first column then becomes B's last, but for the corner, which the next sweep brings. */
    __device__ __forceinline__ void update(const Vectors<T> &shared, int first) {
        T v[EACH], w[EACH];
        EACH_OF(i, EACH) {
            v[i] = shared.v[my_row(i)];
            w[i] = shared.w[my_row(i)];
        }
        EACH_OF(j, EACH) {
            T z_j = shared.z[my_col(j)];
            T v_j = conjugate(shared.v[my_col(j)]);
            T w_j = conjugate(shared.w[my_col(j)]);
            EACH_OF(i, EACH) {
                d[i][j] = multiply_add(v[i], w_j, multiply_add(w[i], v_j, d[i][j]));
                b[i][j] = multiply_add(v[i], z_j, b[i][j]);
            }
        }
        EACH_OF(j, EACH) if (my_col(j) == first) EACH_OF(i, EACH) b[i][j] = d[i][j];
        EACH_OF(i, EACH) if (my_row(i) == first) EACH_OF(j, EACH) b[i][j] = T{};
    }

    __device__ __forceinline__ void run(Vectors<T> &shared, const Step<T> &step) {
        int warp = threadIdx.x / WARP;
        if (warp == 0)
            receive_reflector(shared, step);
        __syncthreads();
        multiply_u(shared, step.first());
        __syncthreads();
        if (warp == 0)
            make_reflector(shared, step);
        else if (warp == 1)
            receive_row(shared, step);
        __syncthreads();
        if (step.sweep > 1)
            let_in(shared, step.last());
        multiply_v(shared, step.first());
        __syncthreads();
        if (warp == 0)
            finish_w(shared, step);
        else if (warp / 2 == 1)
            finish_z(shared, step);
        else if (warp / 2 == 3)
            keep_reflector(shared, step);
        __syncthreads();
        update(shared, step.first());
    }
};

#endif
