/* libtilemark: dense linear solvers for block-cyclic matrices, on GPUs or CPUs.
 *
 * The library returns a status and never prints, aborts or exits. docs/library.md has examples.
 * Define TILEMARK_NO_MPI to leave out everything that needs <mpi.h>. */
#ifndef TILEMARK_H
#define TILEMARK_H

#include <stdint.h>
#ifndef TILEMARK_NO_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define TILEMARK_VERSION "0.1.0"

typedef enum {
    TILEMARK_OK,
    TILEMARK_BAD_ARGUMENT,  /* the caller's arrays are unchanged */
    TILEMARK_OUT_OF_MEMORY, /* the caller's arrays are unchanged */
    TILEMARK_UNAVAILABLE,   /* the device or transport that was asked for is not here */
    TILEMARK_FAILED         /* a call to MPI, CUDA or NCCL failed; destroy the context */
} tilemark_status;

/* float, double, float complex, double complex */
typedef enum { TILEMARK_S, TILEMARK_D, TILEMARK_C, TILEMARK_Z } tilemark_type;

typedef enum { TILEMARK_CPU, TILEMARK_GPU } tilemark_device;

/* How data in GPU memory travels. AUTO is NCCL where each rank has its own GPU and NCCL can start,
 * and else MPI. */
typedef enum { TILEMARK_COMM_AUTO, TILEMARK_COMM_NCCL, TILEMARK_COMM_MPI } tilemark_transport;

/* Where an array is: in the memory of the context's device, or in any memory of the host. On the
 * CPU the two are the same. */
typedef enum { TILEMARK_DEVICE_MEMORY, TILEMARK_HOST_MEMORY } tilemark_memory;

typedef struct tilemark_context tilemark_context;

/* An operand as ScaLAPACK describes it: a submatrix of a block-cyclic array. */
typedef struct {
    tilemark_type type;
    void *data;   /* this rank's column-major array */
    int64_t i, j; /* where the operand starts in the array, 1-based */
    int desc[9];  /* ScaLAPACK's descriptor; its BLACS context is ignored */
    tilemark_memory memory;
} tilemark_matrix;

/* A zeroed struct, with the grid's shape filled in, asks for the CPU. */
typedef struct {
    int grid_rows, grid_cols; /* their product is the size of the communicator */
    int row_major;            /* nonzero if consecutive ranks fill a grid row */
    tilemark_device device;
    int gpu;      /* the CUDA device number of this rank */
    void *stream; /* a cudaStream_t; each call starts after the work that is already on it */
    tilemark_transport transport;
} tilemark_setup;

/* The CUDA devices that this process sees; 0 without a driver, or in a build without CUDA. */
int tilemark_gpu_count(void);

#ifndef TILEMARK_NO_MPI
/* Collective over comm, which is duplicated. Even a failed call yields a context, unless host
 * memory ran out: it holds the message, and is good only for tilemark_destroy. */
tilemark_status tilemark_create(MPI_Comm comm, const tilemark_setup *setup,
                                tilemark_context **context);

/* The same with a Fortran handle. docs/examples/tilemark.f90 is a module with the interfaces. */
tilemark_status tilemark_create_fortran(MPI_Fint comm, const tilemark_setup *setup,
                                        tilemark_context **context);
#endif

/* Collective. */
void tilemark_destroy(tilemark_context *context);

/* Gives back the workspace that the context keeps between calls. */
void tilemark_release_workspace(tilemark_context *context);

/* Why the last call did not return TILEMARK_OK. After a tilemark_create that did, it is empty, or
 * says why NCCL gave way to MPI. */
const char *tilemark_message(const tilemark_context *context);

/* ---- Solvers ----
 * Each is collective, has finished when it returns, and gives every rank the same status and the
 * same LAPACK info. Operands may have any tiles, offsets and source ranks. */

/* A = L L' (uplo 'L') or U' U ('U'). The other triangle is left as it is. */
tilemark_status tilemark_potrf(tilemark_context *context, char uplo, int64_t n,
                               const tilemark_matrix *a, int64_t *info);

/* Overwrites the n x nrhs matrix B with the solution of A X = B, from tilemark_potrf's factor. */
tilemark_status tilemark_potrs(tilemark_context *context, char uplo, int64_t n, int64_t nrhs,
                               const tilemark_matrix *a, const tilemark_matrix *b);

/* P A = L U of an m x n matrix, with row pivoting. ipiv has min(m, n) entries in host memory, and
 * receives LAPACK's 1-based row numbers, counted from the operand's first row, on every rank. */
tilemark_status tilemark_getrf(tilemark_context *context, int64_t m, int64_t n,
                               const tilemark_matrix *a, int64_t *ipiv, int64_t *info);

/* Overwrites B with the solution of A X = B (trans 'N'), of the transposed system ('T') or of the
 * conjugate transposed one ('C'), from tilemark_getrf's factors. */
tilemark_status tilemark_getrs(tilemark_context *context, char trans, int64_t n, int64_t nrhs,
                               const tilemark_matrix *a, const int64_t *ipiv,
                               const tilemark_matrix *b);

/* Mixed precision: each overwrites B with X, from factors in low precision and refinement to the
 * backward error of a solve in double. A and ipiv are then left as they are. Where that would fail
 * or would not pay, each falls back to its two routines above, with their info: the report says so,
 * and A and ipiv receive the factors. docs/mixed.md has the details. */
tilemark_status tilemark_posv_mixed(tilemark_context *context, char uplo, int64_t n, int64_t nrhs,
                                    const tilemark_matrix *a, const tilemark_matrix *b,
                                    int64_t *info);
tilemark_status tilemark_gesv_mixed(tilemark_context *context, char trans, int64_t n, int64_t nrhs,
                                    const tilemark_matrix *a, int64_t *ipiv,
                                    const tilemark_matrix *b, int64_t *info);

/* A = Q R of an m x n matrix, stored as LAPACK's geqrf stores it. tau has min(m, n) entries of A's
 * type in host memory, and receives all of them on every rank. */
tilemark_status tilemark_geqrf(tilemark_context *context, int64_t m, int64_t n,
                               const tilemark_matrix *a, void *tau);

/* Overwrites the m x n matrix C with Q C (trans 'N') or Q' C ('C', or 'T' for a real type), where Q
 * is the product of the first k reflectors that tilemark_geqrf left in A and tau. */
tilemark_status tilemark_ormqr(tilemark_context *context, char trans, int64_t m, int64_t n,
                               int64_t k, const tilemark_matrix *a, const void *tau,
                               const tilemark_matrix *c);

/* Least squares for m >= n, from tilemark_geqrf's factors. B is m x nrhs, and its first n rows
 * receive X. If R(i, i) is 0, info is the least such i. */
tilemark_status tilemark_geqrs(tilemark_context *context, int64_t m, int64_t n, int64_t nrhs,
                               const tilemark_matrix *a, const void *tau, const tilemark_matrix *b,
                               int64_t *info);

/* A z = w z, for a symmetric or Hermitian A, which is left as it is. w has n entries of the real
 * type of A's precision in host memory, and receives all eigenvalues in ascending order, bit for
 * bit the same on every rank. The n x nev matrix Z receives the vectors of the lowest nev; z may be
 * NULL if nev is 0. If an entry that is read is not finite, the status is TILEMARK_BAD_ARGUMENT. */
tilemark_status tilemark_syevd(tilemark_context *context, char uplo, int64_t n, int64_t nev,
                               const tilemark_matrix *a, void *w, const tilemark_matrix *z,
                               int64_t *info);

/* The same for A z = w B z, with Z' B Z = I. B is left as it is too. If its leading minor of order
 * i is not positive definite, info is n + i. */
tilemark_status tilemark_sygvd(tilemark_context *context, char uplo, int64_t n, int64_t nev,
                               const tilemark_matrix *a, const tilemark_matrix *b, void *w,
                               const tilemark_matrix *z, int64_t *info);

/* ---- Tiny systems ----
 * These need no context and no MPI. docs/batched.md has the details. */

enum { TILEMARK_BATCH_LARGEST_N = 128 };

/* `count` systems A X = B of one size. System k has its column-major matrices at a + k stride_a and
 * b + k stride_b, counted in elements. A and B may share one array of records. */
typedef struct {
    tilemark_type type; /* TILEMARK_S or TILEMARK_D */
    char uplo;          /* 'L' or 'U': the triangle of A that is read and written */
    int64_t n, nrhs, count;
    void *a;
    int64_t lda, stride_a;
    void *b; /* unused, with its two sizes, if nrhs is 0 */
    int64_t ldb, stride_b;
    int *info; /* `count` entries, in the same device's memory */
} tilemark_batch;

/* Overwrites each A with its Cholesky factor and each B with X. If pivot i of system k is not
 * positive and finite, info[k] is i and that system is left as it was; otherwise info[k] is 0.
 * On the GPU this is one kernel on `stream`, a cudaStream_t of the current device, and it neither
 * allocates nor waits. Unless `why` is NULL, a failure sets it to a constant message. */
tilemark_status tilemark_posv_batched(tilemark_device device, void *stream,
                                      const tilemark_batch *batch, const char **why);

/* ---- Tuning and measurement ---- */

enum { TILEMARK_TILE_AUTO = 0, TILEMARK_TILE_SAME = -1 };

/* Receives one operation of a finished call. Times are MPI_Wtime's. */
typedef void tilemark_tracer(void *user, const char *name, int queue, double begin, double end);

/* A zeroed struct is the default. Every rank must set the same work_tile and dry_run. */
typedef struct {
    int64_t work_tile; /* the tile to compute in: a size, TILEMARK_TILE_AUTO or _SAME */
    int dry_run;       /* nonzero: calls check their arguments, fill the report, and stop there */
    tilemark_tracer *tracer;
    void *tracer_user;
} tilemark_settings;

void tilemark_configure(tilemark_context *context, const tilemark_settings *settings);

/* The stages of the eigensolver. */
typedef enum {
    TILEMARK_STAGE_PREPARE,     /* copy and scale A; factor B, and reduce to the standard problem */
    TILEMARK_STAGE_BAND,        /* reduce A to a band */
    TILEMARK_STAGE_TRIDIAGONAL, /* reduce the band to a tridiagonal matrix */
    TILEMARK_STAGE_SOLVE,       /* find its eigenpairs */
    TILEMARK_STAGE_TO_BAND,     /* turn its vectors into the band's */
    TILEMARK_STAGE_TO_DENSE,    /* and those into A's */
    TILEMARK_STAGE_FINISH,      /* solve with B's factor, and bring Z to the caller's layout */
    TILEMARK_STAGES
} tilemark_stage;

/* What the last call did on this rank. */
typedef struct {
    int64_t work_tile;
    int redistributed; /* nonzero if an operand was copied to another layout */
    int wrote_to_host; /* zero if every matrix in host memory is unchanged, even after a failure */
    int64_t workspace_bytes;
    int64_t bytes_sent, messages_sent; /* with each collective counted as a ring sends it */
    const char *transport;             /* "nccl", "mpi", or "none" on one rank */
    int64_t fallbacks;                 /* how often a fast method gave way to a safer one */
    const char *handed_to; /* "cusolver" or "lapack" if that did all the solving, or else NULL */
    double stage_seconds[TILEMARK_STAGES]; /* a hand-over counts as TILEMARK_STAGE_SOLVE */
    /* Of the mixed-precision calls, and the same on every rank but for the time: */
    int64_t steps;         /* solves with low-precision factors */
    const char *precision; /* of the last factorization: "half", "split", "single" or "double" */
    const char *fell_back; /* why A itself was factored, or NULL if it was not */
    double solve_seconds;  /* in refinement and solves; the rest of the call went to factoring */
} tilemark_report;

tilemark_report tilemark_last_report(const tilemark_context *context);

typedef struct {
    double dgemm, sgemm; /* FLOP/s of this rank's device, on n x n matrices */
    double row, column;  /* bytes/s of a broadcast along its grid row and column; 0 on one rank */
} tilemark_rates;

/* Collective. All ranks measure at once, and broadcast `bytes` by the context's transport. */
tilemark_status tilemark_measure_rates(tilemark_context *context, int64_t n, int64_t bytes,
                                       tilemark_rates *rates);

#ifdef __cplusplus
}
#endif
#endif
