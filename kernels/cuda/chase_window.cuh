/* One step of one sweep, by a block that has the step's window in its registers. */
#ifndef TM_CHASE_WINDOW_CUH
#define TM_CHASE_WINDOW_CUH

#include "kernels/cuda/chase_step.cuh"

template <typename T>
struct Window {
    T b[EACH][EACH], d[EACH][EACH];

    __device__ __forceinline__ void multiply_u(Vectors<T> &shared, int first) const {
        T sums[EACH] = {};
        EACH_OF(j, EACH) {
            T u = shared.u[my_col(j)];
            EACH_OF(i, EACH) sums[i] = multiply_add(b[i][j], u, sums[i]);
        }
        if (my_col(0) == first)
            EACH_OF(i, EACH) shared.leaving[my_row(i)] = b[i][0];
        EACH_OF(i, EACH) shared.partial[0][my_col(0)][my_row(i)] = sums[i];
    }

    /* The last place is in the thread's registers number K, if it has it at all. */
    template <int K>
    __device__ __forceinline__ void let_in(const Vectors<T> &shared, int last) {
        bool in_row = my_row(K) == last;
        bool in_col = my_col(K) == last;
        EACH_OF(k, EACH) {
            d[K][k] = in_row ? shared.entering[my_col(k)] : d[K][k];
            d[k][K] = in_col ? conjugate(shared.entering[my_row(k)]) : d[k][K];
        }
        b[K][K] = in_row && in_col ? as<T>(shared.beta) : b[K][K];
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
        if (my_row(0) == first)
            EACH_OF(j, EACH) shared.leaving[my_col(j)] = b[0][j];
        if (my_row(0) == first && my_col(0) == first)
            shared.corner = real_part(d[0][0]);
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
        EACH_OF(i, EACH) b[i][0] = my_col(0) == first ? d[i][0] : b[i][0];
        EACH_OF(j, EACH) b[0][j] = my_row(0) == first ? T{} : b[0][j];
    }

    __device__ __forceinline__ void turn() {
        asm volatile(""); /* keeps this behind a branch */
        Window old = *this;
        EACH_OF(i, EACH) EACH_OF(j, EACH) {
            b[i][j] = old.b[(i + 1) % EACH][(j + 1) % EACH];
            d[i][j] = old.d[(i + 1) % EACH][(j + 1) % EACH];
        }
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
        if (step.first() == 0)
            let_in<EACH - 1>(shared, step.last());
        else
            let_in<0>(shared, step.sweep > 1 ? step.last() : -1);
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
        if (step.first() == SIDE - 1)
            turn();
    }
};

#endif
