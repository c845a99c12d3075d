#include "kernels/scalapack/request.h"

#include "kernels/dist/mpi_wait.h"

#include <ctype.h>
#include <fenv.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLACS_GET_COMMUNICATOR = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tm_routine *called;
static int world_rank;

static bool is_on(const char *variable) {
    const char *value = getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

static int name_length(const tm_routine *routine) {
    return (int)strlen(routine->symbol) - 1;
}

__attribute__((destructor)) static void print_counts(void) {
    for (const tm_routine *r = called; r && is_on("TILEMARK_VERBOSE"); r = r->next) {
        int64_t on_gpu = r->served[TILEMARK_GPU];
        int64_t all = on_gpu + r->served[TILEMARK_CPU];
        if (all > 0)
            fprintf(stderr,
                    "tilemark: %.*s: %" PRId64 " call%s, %" PRId64 " on the GPU (rank %d)\n",
                    name_length(r), r->symbol, all, all == 1 ? "" : "s", on_gpu, world_rank);
    }
}

/* ScaLAPACK has no info for these. It ends the job too when BLACS or memory fails. */
static _Noreturn void give_up(const tm_routine *routine, const char *why) {
    fprintf(stderr, "tilemark: %.*s: %s\n", name_length(routine), routine->symbol, why);
    MPI_Abort(MPI_COMM_WORLD, 1);
    abort();
}

static void look_up(tm_routine *routine) {
    pthread_mutex_lock(&lock);
    if (!routine->looked_up) {
        routine->looked_up = true;
        routine->real = tm_hidden_routine(routine->symbol);
        routine->next = called;
        called = routine;
    }
    pthread_mutex_unlock(&lock);
}

tm_request tm_request_open(tm_routine *routine, const int *desc, int place) {
    look_up(routine);
    tm_request r = {routine, desc[TM_CTXT], {MPI_COMM_NULL, -1, -1}};
    const tm_tools *tools = tm_real_tools();
    if (!tools && !routine->real)
        give_up(routine, "the program has no ScaLAPACK and no BLACS");
    if (tools)
        tools->gridinfo(r.blacs_context, &r.grid.rows, &r.grid.cols, &r.row, &r.col);
    if (r.grid.rows < 1) {
        r.wrong = 100 * place + TM_CTXT + 1;
        return r;
    }
    int handle = 0;
    int size = 0;
    tools->get(r.blacs_context, BLACS_GET_COMMUNICATOR, &handle);
    MPI_Comm comm = tools->communicator(handle);
    MPI_Comm_size(comm, &size);
    if (size == r.grid.rows * r.grid.cols)
        r.grid.comm = comm;
    return r;
}

void tm_require(tm_request *request, bool holds, int wrong) {
    if (!holds && request->wrong == 0)
        request->wrong = wrong;
}

void tm_require_letter(tm_request *request, const char *letter, const char *choices, int place) {
    request->letter = (char)toupper((unsigned char)*letter);
    tm_require(request, *letter && strchr(choices, request->letter), place);
}

tm_given tm_require_matrix(tm_request *request, tm_size m, tm_size n, TM_MATRIX(x), int place) {
    tm_given given = {{request->routine->type, x, 1, 1, .memory = TILEMARK_HOST_MEMORY}, place};
    given.rows = given.cols = (tm_axis){.tile = 1, .procs = 1};
    if (request->grid.rows < 1)
        return given;
    int info = -request->wrong;
    if (descx[TM_CTXT] == request->blacs_context)
        tm_real_tools()->chk1mat(&m.value, &m.place, &n.value, &n.place, ix, jx, descx, &place,
                                 &info);
    request->wrong = -info;
    tm_require(request, descx[TM_CTXT] == request->blacs_context, tm_entry_of(&given, TM_CTXT));
    if (request->wrong)
        return given;
    given.matrix.i = *ix;
    given.matrix.j = *jx;
    memcpy(given.matrix.desc, descx, sizeof given.matrix.desc);
    tm_grid_axes(request->grid.rows, request->grid.cols, true,
                 request->row * request->grid.cols + request->col, &given.rows, &given.cols);
    given.rows = tm_axis_tiled(given.rows, descx[TM_M], descx[TM_MB], descx[TM_RSRC]);
    given.cols = tm_axis_tiled(given.cols, descx[TM_N], descx[TM_NB], descx[TM_CSRC]);
    return given;
}

void tm_require_aligned(tm_request *request) {
    const tm_given *a = &request->a;
    tm_require(request, tm_into_tile(a->rows, a->matrix.i) == 0, a->place - 2);
    tm_require(request, tm_into_tile(a->cols, a->matrix.j) == 0, a->place - 1);
    tm_require(request, a->rows.tile == a->cols.tile, tm_entry_of(a, TM_NB));
}

void tm_require_rows_alike(tm_request *request) {
    const tm_given *a = &request->a;
    const tm_given *b = &request->b;
    tm_require(request,
               tm_into_tile(b->rows, b->matrix.i) == 0 &&
                   tm_owner(b->rows, b->matrix.i - 1) == tm_owner(a->rows, a->matrix.i - 1),
               b->place - 2);
    tm_require(request, b->rows.tile == a->cols.tile, tm_entry_of(b, TM_NB));
}

static bool refuse(const tm_request *request, int wrong, int *info) {
    char name[16] = "";
    int length = name_length(request->routine);
    for (int k = 0; k < length; k++)
        name[k] = (char)toupper((unsigned char)request->routine->symbol[k]);
    tm_real_tools()->pxerbla(&request->blacs_context, name, &wrong, length);
    *info = -wrong;
    return true;
}

/* Unless it returns TILEMARK_OK, the caller's matrices are as they were. */
static tilemark_status attempt(tm_request *request, tm_server *server, tilemark_device device) {
    tilemark_context *context = tm_context_for(request->grid, device);
    if (!context)
        return TILEMARK_UNAVAILABLE;
    tilemark_status status = server(request, context);
    if (status == TILEMARK_FAILED && tilemark_last_report(context).wrote_to_host)
        give_up(request->routine, tilemark_message(context));
    tm_context_used(request->grid, device, status);
    if (status == TILEMARK_OK && request->row == 0 && request->col == 0) {
        request->routine->served[device]++;
        MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    }
    return status;
}

/* What a rank would do with a call. The least of all ranks' holds. */
typedef enum { PASS_ON, GPU_ONLY, ANY_DEVICE } wish;

static wish wish_of(const tm_request *request) {
    int rank = 0;
    MPI_Comm_rank(request->grid.comm, &rank);
    if (request->wrong || request->is_query ||
        rank != request->row * request->grid.cols + request->col)
        return PASS_ON;
    if (!request->routine->real || is_on("TILEMARK_FORCE"))
        return ANY_DEVICE;
    return request->gains ? GPU_ONLY : PASS_ON;
}

static tilemark_status serve_as_wished(tm_request *request, tm_server *server, wish agreed) {
    if (agreed == PASS_ON)
        return TILEMARK_UNAVAILABLE;
    /* The application may trap exceptions that CUDA's libraries, or ours, raise in passing. */
    fenv_t callers;
    feholdexcept(&callers);
    tilemark_status status = attempt(request, server, TILEMARK_GPU);
    if (status != TILEMARK_OK && status != TILEMARK_BAD_ARGUMENT && agreed == ANY_DEVICE)
        status = attempt(request, server, TILEMARK_CPU);
    fesetenv(&callers);
    return status;
}

typedef struct {
    wish wish;
    int wrong;
} vote;

/* Collective. Even a tiny call votes, or ranks that disagree on a size could part ways. */
static vote take_vote(tm_request *r) {
    if (r->grid.comm == MPI_COMM_NULL)
        return (vote){PASS_ON, r->wrong};
    wish mine = wish_of(r);
    r->scratch = mine == PASS_ON ? NULL : calloc(r->scratch_bytes + 1, 1);
    int64_t sizes = 4 * r->n + (r->nrhs > 0 ? 2 : 0) + r->is_query;
    int64_t least[] = {r->scratch ? mine : PASS_ON, r->wrong ? r->wrong : INT_MAX, sizes, -sizes};
    tm_allreduce(r->grid.comm, least, TM_COUNT(least), MPI_INT64_T, MPI_MIN);
    if (least[1] != INT_MAX)
        return (vote){PASS_ON, (int)least[1]};
    return least[2] == -least[3] ? (vote){least[0], 0} : (vote){PASS_ON, r->a.place - 3};
}

bool tm_serve(tm_request *request, tm_server *server, int *info) {
    vote agreed = take_vote(request);
    tilemark_status status = serve_as_wished(request, server, agreed.wish);
    free(request->scratch);
    if (status != TILEMARK_OK && request->routine->real)
        return false;
    /* What the library refuses is put down to A: the ranks disagree on it, or on its pivots. */
    if (agreed.wrong || status == TILEMARK_BAD_ARGUMENT)
        return refuse(request, agreed.wrong ? agreed.wrong : request->a.place - 3, info);
    if (status != TILEMARK_OK && !request->is_query)
        give_up(request->routine, "it cannot be served, and there is no routine to pass it to");
    *info = (int)request->info;
    return true;
}

void tm_tell_size(void *work, tilemark_type type, int64_t size) {
    double wide[] = {(double)size, 0};
    float narrow[] = {(float)size, 0};
    if ((int64_t)narrow[0] < size)
        narrow[0] = nextafterf(narrow[0], INFINITY);
    memcpy(work, tm_is_single(type) ? (void *)narrow : (void *)wide, tm_type_size(type));
}
