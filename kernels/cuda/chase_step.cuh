/* The parts of a step that one or two warps do for their block: those that work on vectors, and
 * trade them with the neighbouring steps. Places are turned by SIDE every SIDE sweeps, so that the
 * first is always below SIDE. */
#ifndef TM_CHASE_STEP_CUH
#define TM_CHASE_STEP_CUH

#include "kernels/cuda/chase.cuh"
#include "kernels/cuda/letter.cuh"

/* A thread has every SIDE-th row and column. When one warp works alone, a lane has TWO places. */
enum { SIDE = 16, THREADS = SIDE * SIDE, EACH = WIDTH / SIDE, TWO = WIDTH / WARP };

/* What a step posts, with the sweep as the round. Only a row can be posted again before its
 * reader has it. */
template <typename T>
struct alignas(128) Outbox {
    Letter<T> v[WIDTH];      /* with tau in place of the leading 1 */
    Letter<T> row[2][WIDTH]; /* B's first, with D's corner in place of beta */
    Letter<RealOf<T>> beta;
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
struct Step {
    unsigned sweep, number;
    bool has_below; /* step number + 1 took part in the sweep before */
    Outbox<T> *outbox;
    double *d, *e;

    __device__ __forceinline__ int first() const {
        return sweep % SIDE;
    }
    __device__ __forceinline__ int last() const {
        return (unsigned)(first() - 1) % WIDTH;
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

template <typename T>
TM_INLINE T total(const T (&partial)[SIDE][WIDTH + 1], int place) {
    T sums[4];
    EACH_OF(k, SIDE) sums[k % 4] = k < 4 ? partial[k][place] : sums[k % 4] + partial[k][place];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The sum of both numbers over all lanes. Two products with ones are quicker than five shuffles. */
TM_INLINE double sum_of_warp(Pair<double> x) {
    EACH_OF(round, 2) {
        Fragment<double> sums = {};
        add_product(sums, {{{1, 1}, {1, 1}}}, x);
        x = sums.row[0];
    }
    return x.first;
}

/* Step 0 has no reflector above it, and clears B's last column: B u, if u picks that. */
template <typename T>
TM_INLINE void receive_reflector(Vectors<T> &shared, const Step<T> &step) {
    Letter<T> u[TWO];
    Letter<RealOf<T>> beta;
    for (bool complete = false; !complete;) {
        EACH_OF(k, TWO) u[k] = step.outbox[-1].v[my_place(k)].peek();
        beta = step.outbox[1].beta.peek();
        bool has_u = (step.number == 0) | (u[0].is_of(step.sweep) & u[1].is_of(step.sweep));
        complete = __all_sync(~0U, has_u & (!step.has_below | beta.is_of(step.sweep - 1)));
    }
    EACH_OF(k, TWO) {
        bool is_one = my_place(k) == (step.number > 0 ? step.first() : step.last());
        shared.u[my_place(k)] = is_one ? as<T>(1.0) : u[k].value();
        if (is_one) {
            shared.tau_u = u[k].value();
            shared.beta = step.has_below ? beta.value() : 0;
        }
    }
}

template <typename T>
TM_INLINE void receive_row(Vectors<T> &shared, const Step<T> &step) {
    Letter<T> row[TWO] = {};
    for (bool complete = !step.has_below; !complete;) {
        EACH_OF(k, TWO) row[k] = step.outbox[1].row[(step.sweep - 1) & 1][my_place(k)].peek();
        complete = __all_sync(~0U, row[0].is_of(step.sweep - 1) & row[1].is_of(step.sweep - 1));
    }
    int turned = step.first() == 0 ? SIDE : 0; /* since the row was posted */
    EACH_OF(k, TWO) shared.entering[(my_place(k) - turned) & (WIDTH - 1)] = row[k].value();
}

template <typename T>
TM_INLINE void make_reflector(Vectors<T> &shared, const Step<T> &step) {
    using W = WideOf<T>;
    W x[TWO];
    EACH_OF(k, TWO) {
        int i = my_place(k);
        T b_u = total(shared.partial[0], i);
        if (i == step.last())
            b_u = b_u + shared.u[i] * shared.beta;
        T y = shared.y[i] = -shared.tau_u * b_u;
        x[k] = as<W>(step.number > 0 ? shared.leaving[i] + y : b_u);
    }
    bool leads = my_place(0) == step.first();
    W alpha = from_lane(x[0], step.first());
    tm_reflection h = tm_reflect(real_part(alpha), imaginary_part(alpha),
                                 sum_of_warp({leads ? 0 : abs_squared(x[0]), abs_squared(x[1])}));
    if (leads)
        step.outbox->beta.post(RealOf<T>(h.beta), step.sweep);
    T tau = from_parts<T>(h.tau_re, h.tau_im);
    EACH_OF(k, TWO) {
        T v = as<T>(x[k] * from_parts<W>(h.scale_re, h.scale_im));
        bool is_first = k == 0 && leads;
        step.outbox->v[my_place(k)].post(is_first ? tau : v, step.sweep);
        shared.v[my_place(k)] = is_first ? as<T>(1.0) : v;
    }
    if (leads)
        shared.tau = tau;
    if (leads && step.number == 0)
        step.e[step.sweep - 1] = RealOf<T>(h.beta);
}

template <typename T>
TM_INLINE void finish_w(Vectors<T> &shared, const Step<T> &step) {
    using R = RealOf<T>;
    T v[TWO], d_v[TWO], w[TWO];
    T tau = shared.tau;
    R corner = shared.corner;
    EACH_OF(k, TWO) {
        v[k] = shared.v[my_place(k)];
        d_v[k] = total(shared.partial[0], my_place(k));
    }
    R shift =
        abs_squared(tau) / 2 *
        R(sum_of_warp({real_part(conjugate(v[0]) * d_v[0]), real_part(conjugate(v[1]) * d_v[1])}));
    EACH_OF(k, TWO) w[k] = shared.w[my_place(k)] = v[k] * shift - tau * d_v[k];
    corner += 2 * real_part(w[0]);
    bool leads = my_place(0) == step.first();
    if (leads)
        step.outbox->row[step.sweep & 1][my_place(0)].post(as<T>(corner), step.sweep);
    if (leads && step.number == 0)
        step.d[step.sweep] = corner;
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
    put_in_record(record, row / STAIRS * SQUARE + place_in_square<T>(row % STAIRS, stair),
                  shared.v[(step.first() - stair + row) & (WIDTH - 1)]);
    if (row == 0)
        put_in_record(record, place_in_triangle(stair, stair), shared.tau);
}

#endif
