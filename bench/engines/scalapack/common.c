#include "bench/engines/scalapack/common.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_pinfo(int *rank, int *ranks);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridexit(int context);
void Cblacs_exit(int keep_mpi);
/* Releases before 2.1 lack it. */
void pilaver_(int *major, int *minor, int *patch) __attribute__((weak));

static bool blacs_started;

static void *mkl_blacs(void) {
    return dlsym(RTLD_DEFAULT, "MKLMPI_Get_wrappers");
}

static void start_blacs(void) {
    /* MKL looks for its BLACS among the global symbols, and a plug-in's libraries are not there. */
    Dl_info library;
    if (mkl_blacs() && dladdr(mkl_blacs(), &library))
        dlopen(library.dli_fname, RTLD_NOW | RTLD_GLOBAL);
    Cblacs_pinfo(&(int){0}, &(int){0});
    blacs_started = true;
}

/* The process that owns the first tile has the most. */
static int64_t most_owned(int size, int tile, int64_t procs) {
    return tm_local_size((tm_axis){.size = size, .tile = tile, .procs = (int)procs});
}

static int64_t largest_local_array(const tm_job *job, int k) {
    int64_t ld = job->array[k].ld;
    tm_allreduce(job->comm, &ld, 1, MPI_INT64_T, MPI_MAX);
    const int *desc = job->array[k].matrix.desc;
    return ld * most_owned(desc[TM_DESC_N], desc[TM_DESC_NB], job->c->q);
}

static void note_version(tm_job *job) {
    int version[3] = {0};
    if (pilaver_)
        pilaver_(&version[0], &version[1], &version[2]);
    json_object_set_new(job->libraries, "scalapack",
                        pilaver_ ? json_sprintf("%d.%d.%d%s", version[0], version[1], version[2],
                                                mkl_blacs() ? " (MKL)" : "")
                                 : json_string("unknown"));
}

tm_outcome tm_scalapack_open(tm_job *job) {
    const tm_case *c = job->c;
    note_version(job);
    if (c->nrhs > 0 && c->mb_b != c->mb)
        return tm_give_up(job, TM_SKIPPED, "ScaLAPACK needs B's tiles as tall as A's");
    if (c->nrhs > 0 && (c->ib - c->ia) % (c->mb * c->p) != 0)
        return tm_give_up(
            job, TM_SKIPPED,
            "ScaLAPACK needs B to start as far into a tile as A, in the same grid row");
    int64_t entries = largest_local_array(job, TM_A);
    entries = tm_max(entries, largest_local_array(job, TM_B));
    if (entries > INT_MAX)
        return tm_give_up(
            job, TM_SKIPPED,
            "a rank would hold %" PRId64 " entries, beyond ScaLAPACK's 32-bit indices", entries);
    tm_scalapack *s = job->state = calloc(1, sizeof *s);
    if (!s)
        return tm_give_up(job, TM_ERROR, "out of host memory");
    if (!blacs_started)
        start_blacs();
    s->context = s->system_handle = Csys2blacs_handle(job->comm);
    Cblacs_gridinit(&s->context, tm_is(c->order, "row") ? "R" : "C", (int)c->p, (int)c->q);
    s->m = (int)c->m;
    s->n = (int)c->n;
    s->nrhs = (int)c->nrhs;
    for (int k = 0; k < TM_COUNT(s->operand); k++) {
        const tilemark_matrix *matrix = &job->array[k].matrix;
        s->operand[k].i = (int)matrix->i;
        s->operand[k].j = (int)matrix->j;
        memcpy(s->operand[k].desc, matrix->desc, sizeof matrix->desc);
        s->operand[k].desc[TM_DESC_CONTEXT] = s->context;
    }
    return TM_DONE;
}

tm_outcome tm_scalapack_open_aligned(tm_job *job) {
    const tm_case *c = job->c;
    if (c->mb != c->nb)
        return tm_give_up(job, TM_SKIPPED, "ScaLAPACK needs square tiles");
    if ((c->ia - 1) % c->mb != 0 || (c->ja - 1) % c->nb != 0)
        return tm_give_up(job, TM_SKIPPED, "ScaLAPACK needs A to start on a tile boundary");
    return tm_scalapack_open(job);
}

tm_outcome tm_scalapack_prepare(tm_job *job) {
    tm_scalapack *s = job->state;
    s->work = calloc(tm_max(job->workspace_bytes, 1), 1);
    return s->work ? TM_DONE : tm_give_up(job, TM_SKIPPED, "no host memory for the workspace");
}

tm_outcome tm_scalapack_collect(tm_job *job) {
    job->info = tm_scalapack_of(job)->info;
    return TM_DONE;
}

void tm_scalapack_release(tm_job *job) {
    tm_scalapack *s = job->state;
    if (!s)
        return;
    Cblacs_gridexit(s->context);
    Cfree_blacs_system_handle(s->system_handle);
    free(s->work);
    free(s);
}

void tm_scalapack_unload(void) {
    if (blacs_started)
        Cblacs_exit(1);
}
