/* Image correlation: in each sector of an image, fits the 6 parameters of an affine warp of a known
 * pattern by Gauss-Newton steps. Exits with 1 unless it recovers the warps that made the image.
 *
 *     cc -O2 gauss_newton.c $(pkg-config --cflags --libs tilemark) -lm           on the CPU
 *     nvcc -x cu gauss_newton.c $(pkg-config --cflags --libs tilemark)           on the GPU
 *
 * On the GPU a step is three kernels, captured once in a graph. */
#define TILEMARK_NO_MPI
#include <tilemark.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__
#define SHARED static __host__ __device__
#else
#define SHARED static
#endif

enum { N = 6, SIDE = 15, ACROSS = 32, SECTORS = ACROSS * ACROSS, STEPS = 6 };

/* The solver works on the first two members in place, and leaves the others alone. */
typedef struct {
    float normal[N * N], step[N];
    float chi_squared;
    float warp[N]; /* u, du/dx, du/dy, v, dv/dx, dv/dy, for x and y from -1 to 1 in the sector */
} record;

typedef struct {
    record sector[SECTORS];
    int info[SECTORS];
    float image[SECTORS][SIDE * SIDE];
} fit;

/* The warped pattern at a pixel, and its derivatives by the parameters. */
SHARED float model(int sector, int pixel, const float *warp, float *slope) {
    int row = pixel / SIDE, col = pixel % SIDE;
    int top = sector / ACROSS * SIDE, left = sector % ACROSS * SIDE;
    float basis[3] = {1, 2 * (float)col / (SIDE - 1) - 1, 2 * (float)row / (SIDE - 1) - 1};
    float x = (float)(left + col) + (warp[0] + warp[1] * basis[1] + warp[2] * basis[2]);
    float y = (float)(top + row) + (warp[3] + warp[4] * basis[1] + warp[5] * basis[2]);
    float first = 0.7F * x + 0.2F * y, second = 0.6F * y - 0.3F * x;
    for (int k = 0; k < 3; k++) {
        slope[k] = (0.7F * cosf(first) - 0.3F * cosf(second)) * basis[k];
        slope[3 + k] = (0.2F * cosf(first) + 0.6F * cosf(second)) * basis[k];
    }
    return sinf(first) + sinf(second);
}

/* J'J step = J'r. Only the lower triangle is needed. */
SHARED void form_equations(fit *f, int sector) {
    record *r = &f->sector[sector];
    float normal[N * N] = {0}, step[N] = {0}, chi_squared = 0;
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++) {
        float slope[N];
        float residual = f->image[sector][pixel] - model(sector, pixel, r->warp, slope);
        chi_squared += residual * residual;
        for (int j = 0; j < N; j++) {
            step[j] += slope[j] * residual;
            for (int i = j; i < N; i++)
                normal[i + j * N] += slope[i] * slope[j];
        }
    }
    memcpy(r->normal, normal, sizeof normal);
    memcpy(r->step, step, sizeof step);
    r->chi_squared = chi_squared;
}

/* A sector without enough texture has a nonzero info, and stays where it is. */
SHARED void take_step(fit *f, int sector) {
    for (int k = 0; k < N && f->info[sector] == 0; k++)
        f->sector[sector].warp[k] += f->sector[sector].step[k];
}

static void require(int succeeded, const char *why) {
    if (!succeeded) {
        fprintf(stderr, "gauss_newton: %s\n", why);
        exit(1);
    }
}

static void solve(fit *f, tilemark_device device, void *stream) {
    const int64_t stride = sizeof(record) / sizeof(float);
    tilemark_batch batch = {.type = TILEMARK_S,
                            .uplo = 'L',
                            .n = N,
                            .nrhs = 1,
                            .count = SECTORS,
                            .a = f->sector[0].normal,
                            .lda = N,
                            .stride_a = stride,
                            .b = f->sector[0].step,
                            .ldb = N,
                            .stride_b = stride,
                            .info = f->info};
    const char *why = NULL;
    tilemark_status status = tilemark_posv_batched(device, stream, &batch, &why);
    require(status == TILEMARK_OK, why);
}

#ifdef __CUDACC__
template <void (*work)(fit *, int)>
__global__ void for_each_sector(fit *f) {
    work(f, blockIdx.x * ACROSS + threadIdx.x);
}

static void cuda(cudaError_t error) {
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static void iterate(fit *on_host) {
    fit *f;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t step;
    cuda(cudaMalloc(&f, sizeof *f));
    cuda(cudaStreamCreate(&stream));
    cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for_each_sector<form_equations><<<ACROSS, ACROSS, 0, stream>>>(f);
    solve(f, TILEMARK_GPU, stream);
    for_each_sector<take_step><<<ACROSS, ACROSS, 0, stream>>>(f);
    cuda(cudaStreamEndCapture(stream, &graph));
    cuda(cudaGraphInstantiate(&step, graph, 0));

    cuda(cudaMemcpyAsync(f, on_host, sizeof *f, cudaMemcpyDefault, stream));
    for (int k = 0; k < STEPS; k++)
        cuda(cudaGraphLaunch(step, stream));
    cuda(cudaMemcpyAsync(on_host, f, sizeof *f, cudaMemcpyDefault, stream));
    cuda(cudaStreamSynchronize(stream));
    cuda(cudaGraphExecDestroy(step));
    cuda(cudaGraphDestroy(graph));
    cuda(cudaStreamDestroy(stream));
    cuda(cudaFree(f));
}
#else
static void iterate(fit *f) {
    for (int k = 0; k < STEPS; k++) {
        for (int sector = 0; sector < SECTORS; sector++)
            form_equations(f, sector);
        solve(f, TILEMARK_CPU, NULL);
        for (int sector = 0; sector < SECTORS; sector++)
            take_step(f, sector);
    }
}
#endif

int main(void) {
    static fit f;
    static float known[SECTORS][N];
    for (int sector = 0; sector < SECTORS; sector++) {
        float unused[N];
        for (int k = 0; k < N; k++)
            known[sector][k] = 0.4F * sinf((float)(sector * (k + 1) + k));
        for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
            f.image[sector][pixel] = model(sector, pixel, known[sector], unused);
    }
    iterate(&f);
    int recovered = 0;
    float worst_chi_squared = 0;
    for (int sector = 0; sector < SECTORS; sector++) {
        int close = 0;
        for (int k = 0; k < N; k++)
            close += fabsf(f.sector[sector].warp[k] - known[sector][k]) < 1e-3F;
        recovered += close == N;
        worst_chi_squared = fmaxf(worst_chi_squared, f.sector[sector].chi_squared);
    }
    printf("%d of %d warps recovered to 0.001 pixel; the largest chi-squared is %.1e\n", recovered,
           SECTORS, worst_chi_squared);
    return recovered != SECTORS;
}
