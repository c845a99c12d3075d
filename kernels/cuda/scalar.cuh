/* The element types inside kernels, and what every kernel file needs to launch one. */
#ifndef TM_SCALAR_CUH
#define TM_SCALAR_CUH

#include "kernels/cuda/cuda.h"

#define TM_INLINE static __device__ __forceinline__
#define EACH_OF(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

template <typename R>
struct alignas(2 * sizeof(R)) Complex {
    R re, im;
};

/* Real is T's real type, and Wide the double-precision type of the same field. */
template <typename T>
struct Traits {
    using Real = T;
    using Wide = double;
    static constexpr bool is_complex = false;
};
template <typename R>
struct Traits<Complex<R>> {
    using Real = R;
    using Wide = Complex<double>;
    static constexpr bool is_complex = true;
};
template <typename T>
using RealOf = typename Traits<T>::Real;
template <typename T>
using WideOf = typename Traits<T>::Wide;

/* The instance of a function template for a run-time type. */
#define TM_FOR_TYPE(type, name)                                                                    \
    ((type) == TILEMARK_S   ? name<float>                                                          \
     : (type) == TILEMARK_D ? name<double>                                                         \
     : (type) == TILEMARK_C ? name<Complex<float>>                                                 \
                            : name<Complex<double>>)

template <typename T>
TM_INLINE T real_part(T x) {
    return x;
}
template <typename R>
TM_INLINE R real_part(Complex<R> x) {
    return x.re;
}
template <typename T>
TM_INLINE T imaginary_part(T) {
    return 0;
}
template <typename R>
TM_INLINE R imaginary_part(Complex<R> x) {
    return x.im;
}

/* Converts between any two types; a real one drops the imaginary part. */
template <typename To, typename From>
TM_INLINE To as(From x) {
    if constexpr (Traits<To>::is_complex)
        return {RealOf<To>(real_part(x)), RealOf<To>(imaginary_part(x))};
    else
        return To(real_part(x));
}

template <typename T>
TM_INLINE T from_parts(double re, double im) {
    return as<T>(Complex<double>{re, im});
}

template <typename T>
TM_INLINE T conjugate(T x, bool wanted = true) {
    if constexpr (Traits<T>::is_complex)
        x.im = wanted ? -x.im : x.im;
    return x;
}

template <typename R>
TM_INLINE Complex<R> operator+(Complex<R> a, Complex<R> b) {
    return {a.re + b.re, a.im + b.im};
}
template <typename R>
TM_INLINE Complex<R> operator-(Complex<R> a, Complex<R> b) {
    return {a.re - b.re, a.im - b.im};
}
template <typename R>
TM_INLINE Complex<R> operator-(Complex<R> a) {
    return {-a.re, -a.im};
}
template <typename R>
TM_INLINE Complex<R> operator*(Complex<R> a, Complex<R> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <typename R>
TM_INLINE Complex<R> operator*(Complex<R> a, R b) {
    return {a.re * b, a.im * b};
}

/* c + a b, in fused operations only */
template <typename T>
TM_INLINE T multiply_add(T a, T b, T c) {
    if constexpr (Traits<T>::is_complex)
        return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
    else
        return fma(a, b, c);
}

template <typename T>
TM_INLINE RealOf<T> abs_squared(T x) {
    return real_part(x * conjugate(x));
}

template <typename T>
TM_INLINE T reciprocal(T x) {
    if constexpr (Traits<T>::is_complex) {
        RealOf<T> scale = 1 / fmax(fabs(x.re), fabs(x.im));
        T scaled = x * scale;
        return conjugate(scaled) * (scale / abs_squared(scaled));
    } else {
        return 1 / x;
    }
}

enum { WARP = 32 };

/* The value of another lane, counted within aligned groups of `width` lanes. */
template <typename T>
TM_INLINE T from_lane(T x, int lane, int width = WARP) {
    if constexpr (Traits<T>::is_complex)
        return {from_lane(x.re, lane, width), from_lane(x.im, lane, width)};
    else
        return __shfl_sync(~0U, x, lane, width);
}

/* The sum over an aligned group of WIDTH lanes, in each of them. */
template <int WIDTH, typename T>
TM_INLINE T sum_of_lanes(T x) {
#pragma unroll
    for (int distance = WIDTH / 2; distance > 0; distance /= 2)
        x = x + from_lane(x, (int)(threadIdx.x % WARP) ^ distance);
    return x;
}

template <typename T>
TM_INLINE T *address(const tm_strided &a, int64_t i, int64_t j) {
    return (T *)a.data + i * a.row_step + j * a.col_step;
}

/* Launches a kernel on a queue, and records any failure. */
template <typename... Parameters, typename... Arguments>
static void launch(tm_device *device, tm_queue queue, void (*kernel)(Parameters...), int64_t blocks,
                   int threads, int shared_bytes, Arguments... arguments) {
    if (shared_bytes > 0)
        TM_CUDA(device, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             shared_bytes));
    cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), (size_t)shared_bytes,
                                 tm_cuda_stream(device, queue)};
    TM_CUDA(device, cudaLaunchKernelEx(&config, kernel, arguments...));
}

#endif
