/* C -= A B in single precision, as cuBLAS's real products of copies in half precision. */
#include "kernels/cuda/cuda.h"
#include "kernels/cuda/mixed.h"

#include <cublas_v2.h>

/* The staircase goes in strips of this width, each from its diagonal down. */
enum { STRIP = 2048, TILE = 256, ALIGNED_ROWS = 8 };

typedef struct {
    tm_halves_array left, right;
    tm_view c, array; /* stored */
    float alpha;
} product;

/* It keeps the operand's order in memory, so that rounding transposes nothing. */
static tm_halves_array lay_out(void *room, tm_view a, bool split, bool left) {
    int64_t reals = tm_is_complex(a.type) ? 2 : 1;
    tm_halves_array h = {room, a.rows * (left ? reals : 1), a.cols * reals * (split ? 3 : 1), 0,
                         a.adjoint};
    h.ld = tm_round_up(h.transposed ? h.cols : h.rows, TM_HALVES_PADDING);
    return h;
}

static product round_operands(tm_device *device, tm_queue queue, tm_halving how, tm_view c,
                              tm_view a, tm_view b_adjoint) {
    product p = {.left = lay_out(how.room, a, how.split, true), .c = c, .array = how.array};
    p.alpha = -1 / (how.left * how.right);
    tm_cuda_round_to_halves(device, queue, p.left, a, how.left, how.split, true);
    bool same = a.data == b_adjoint.data && a.adjoint == b_adjoint.adjoint &&
                a.rows >= b_adjoint.rows && how.left == how.right;
    if (same && !how.split && !tm_is_complex(a.type)) {
        p.right = p.left;
        return p;
    }
    uint16_t *rest = p.left.data + p.left.ld * (p.left.transposed ? p.left.rows : p.left.cols);
    p.right = lay_out(rest, b_adjoint, how.split, false);
    tm_cuda_round_to_halves(device, queue, p.right, b_adjoint, how.right, how.split, false);
    return p;
}

static const uint16_t *from_row(tm_halves_array h, int64_t row) {
    return h.data + row * (h.transposed ? h.ld : 1);
}

/* cuBLAS is several times slower unless C's rows come in eights. So a block that ends where the
 * array does takes in some of its padding, for which the operands have room too. */
static int64_t padded_rows(tm_view c, tm_view array) {
    int64_t entry = ((char *)c.data - (char *)array.data) / tm_type_size(c.type);
    int64_t top = entry % array.ld;
    int64_t rows = tm_round_up(c.rows, ALIGNED_ROWS);
    bool at_end = entry >= 0 && entry / array.ld < array.cols && top + c.rows == array.rows;
    return at_end && top % ALIGNED_ROWS == 0 && top + rows <= array.ld ? rows : c.rows;
}

static void multiply(tm_device *device, cublasHandle_t blas, const product *p, tm_range rows,
                     tm_range cols) {
    int64_t reals = tm_is_complex(p->c.type) ? 2 : 1;
    tm_view c = tm_block(p->c, rows, cols);
    const float one = 1;
    if (!tm_is_empty(c))
        TM_CUBLAS(device,
                  cublasGemmEx(blas, p->left.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                               p->right.transposed ? CUBLAS_OP_N : CUBLAS_OP_T,
                               (int)(padded_rows(c, p->array) * reals), (int)c.cols,
                               (int)p->left.cols, &p->alpha, from_row(p->left, rows.first * reals),
                               CUDA_R_16F, (int)p->left.ld, from_row(p->right, cols.first),
                               CUDA_R_16F, (int)p->right.ld, &one, c.data, CUDA_R_32F,
                               (int)(c.ld * reals), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

/* cuBLAS's blocks keep their multiprocessors until the product ends. So the first columns of a bulk
 * product leave some to the panel that runs beside them, and the others take the whole card. */
void tm_cuda_subtract_halves(tm_device *device, tm_queue queue, tm_halving how, tm_matrix c,
                             tm_part part, tm_view a, tm_view b) {
    const tm_cuda *cuda = tm_cuda_of(device);
    cublasHandle_t blas = cuda->queue[queue].blas;
    bool turned = c.local.adjoint; /* then C' -= B' A' */
    product p = round_operands(device, queue, how, tm_stored(c.local), turned ? tm_adjoint(b) : a,
                               turned ? a : tm_adjoint(b));
    int products = (how.split ? 3 : 1) * (tm_is_complex(a.type) ? 2 : 1);
    double crowded = queue == TM_BULK ? how.spare_entries / products : 0;
    int shared = (int)tm_max(cuda->multiprocessors - how.spare, cuda->multiprocessors / 2);
    for (int64_t j = 0, width = 0; j < c.local.cols; j += width) {
        int64_t top = part == TM_ALL ? 0 : tm_top_of(&c, j);
        tm_range rows = tm_span(top, c.local.rows);
        width = part == TM_ALL ? c.local.cols : STRIP;
        if (part == TM_ALL && crowded > 0)
            width = tm_round_up((int64_t)(crowded / (double)c.local.rows) + 1, TILE);
        tm_range cols = tm_span(j, tm_min(j + width, c.local.cols));
        TM_CUBLAS(device, cublasSetSmCountTarget(blas, crowded > 0 ? shared : 0));
        multiply(device, blas, &p, turned ? cols : rows, turned ? rows : cols);
        crowded -= (double)tm_length(rows) * (double)tm_length(cols);
    }
    TM_CUBLAS(device, cublasSetSmCountTarget(blas, 0));
}
