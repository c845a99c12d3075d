/* p?syevx for few vectors or none, and else p?syevd. p?syevr misses the bounds. A generalized
 * problem is first reduced by p?potrf and p?syngst, as applications do it. */
#include "bench/eig/arrays.h"
#include "bench/engines/scalapack/common.h"

#include <limits.h>
#include <math.h>

#define WORK void *work, const int *lwork
#define INTEGERS int *iwork, const int *liwork
#define ALL                                                                                        \
    const char *job, const char *uplo, const int *n, TM_OPERAND_TYPES, void *w, TM_OPERAND_TYPES,  \
        WORK
#define FEW                                                                                        \
    const char *job, const char *range, const char *uplo, const int *n, TM_OPERAND_TYPES,          \
        const void *vl, const void *vu, const int *il, const int *iu, const void *tolerance,       \
        int *values, int *vectors, void *w, const void *cluster_width, TM_OPERAND_TYPES, WORK
#define REPORT int *failed, int *clusters, void *gaps, int *info

typedef void real_all(ALL, INTEGERS, int *info, size_t, size_t);
typedef void complex_all(ALL, void *rwork, const int *lrwork, INTEGERS, int *info, size_t, size_t);
typedef void real_few(FEW, INTEGERS, REPORT, size_t, size_t, size_t);
typedef void complex_few(FEW, void *rwork, const int *lrwork, INTEGERS, REPORT, size_t, size_t,
                         size_t);
real_all pssyevd_, pdsyevd_;
complex_all pcheevd_, pzheevd_;
real_few pssyevx_, pdsyevx_;
complex_few pcheevx_, pzheevx_;

TM_SCALAPACK_DECLARE(lacpy, lacpy, const char *part, const int *m, const int *n, TM_OPERAND_TYPES,
                     TM_OPERAND_TYPES, size_t);
TM_SCALAPACK_DECLARE(syngst, hengst, const int *type, const char *uplo, const int *n,
                     TM_OPERAND_TYPES, TM_OPERAND_TYPES, void *scale, void *work, const int *lwork,
                     int *info, size_t);

static const int one = 1;

/* Beyond this, orthogonalizing them on one rank costs more than finding all the vectors. */
static bool wants_few(const tm_case *c) {
    return 8 * c->nev <= c->n;
}

/* The parts of the workspace, in order: entries of A's type, then reals, then integers. */
typedef struct {
    int64_t ld, all_vectors; /* of a Z with room for all, if the caller's has not */
    int64_t entries, reals, gaps, integers, report;
} space;

/* Above the documented best of every routine here, on the rank that owns most. p?syevd's query
 * leaves out what its p?ormtr needs, and in single precision the answers are rounded. */
static space space_of(const tm_case *c) {
    int64_t n = c->n, nb = c->nb, ranks = c->p * c->q;
    int64_t rows = tm_round_up(tm_ceil_div(n, c->p), nb),
            cols = tm_round_up(tm_ceil_div(n, c->q), nb);
    int64_t side = n / (int64_t)sqrt((double)ranks) + 128; /* on p?syntrd's square grid */
    int64_t panels = (3 * nb + 2) * (2 * nb + rows + cols) + 32 * (n + ranks);
    int64_t reduction = wants_few(c) ? side * (side + 1024) : 0;
    int64_t vectors = !wants_few(c) ? 3 * rows * cols
                      : c->nev > 0  ? rows * cols + 2 * c->nev * n
                                    : 0;
    bool is_complex = tm_is_complex(c->element);
    return (space){.ld = rows,
                   .all_vectors = wants_few(c) || c->nev == n ? 0 : rows * cols,
                   .entries = panels + reduction + (is_complex ? 0 : vectors),
                   .reals = is_complex ? panels + vectors : 0,
                   .gaps = ranks,
                   .integers = 16 * (n + ranks + 4),
                   .report = n + 2 * ranks};
}

static const char *unfit_layout(const tm_case *c) {
    if (c->ia != 1 || c->ja != 1 || (c->nev > 0 && (c->iz != 1 || c->jz != 1)) ||
        (c->generalized && (c->ib != 1 || c->jb != 1)))
        return "matrices that start at their arrays' corners";
    if (c->rsrc != 0 || c->csrc != 0)
        return "the first tile on grid row and column 0";
    if (c->nev > 0 && (c->mb_z != c->mb || c->nb_z != c->nb))
        return "Z tiled as A is";
    if (c->generalized && (c->mb_b != c->mb || c->nb_b != c->nb))
        return "B tiled as A is";
    return NULL;
}

static tm_outcome plan(tm_job *job) {
    const tm_case *c = job->c;
    if (unfit_layout(c))
        return tm_give_up(job, TM_SKIPPED, "ScaLAPACK's eigensolvers need %s", unfit_layout(c));
    space need = space_of(c);
    if (tm_max(need.entries, need.reals) > INT_MAX)
        return tm_give_up(job, TM_SKIPPED, "the workspace is beyond ScaLAPACK's 32-bit indices");
    job->workspace_bytes =
        (need.all_vectors + need.entries + tm_ceil_div(need.reals, 2) + need.gaps) *
            tm_type_size(c->element) +
        (need.integers + need.report) * (int64_t)sizeof(int);
    tm_note(job, "routine", json_string(wants_few(c) ? "syevx" : "syevd"));
    return tm_scalapack_open_aligned(job);
}

typedef struct {
    char *z, *work, *rwork, *gaps;
    int *iwork, *report;
    int z_desc[9], entries, reals, integers;
} buffers;

/* The routines want Z described as n x n, and touch only the columns that they fill. */
static buffers buffers_of(const tm_job *job) {
    const tm_scalapack *s = job->state;
    space room = space_of(job->c);
    int64_t size = tm_type_size(job->c->element);
    buffers b = {.z = room.all_vectors ? s->work : job->array[TM_Z].matrix.data,
                 .work = (char *)s->work + room.all_vectors * size,
                 .entries = (int)room.entries,
                 .reals = (int)room.reals,
                 .integers = (int)room.integers};
    b.rwork = b.work + room.entries * size;
    b.gaps = b.rwork + tm_ceil_div(room.reals, 2) * size;
    b.iwork = (int *)(b.gaps + room.gaps * size);
    b.report = b.iwork + room.integers;
    memcpy(b.z_desc, s->operand[TM_A].desc, sizeof b.z_desc);
    if (job->c->nev > 0)
        b.z_desc[TM_DESC_LD] = (int)(room.all_vectors ? room.ld : job->array[TM_Z].ld);
    return b;
}

static void find_all(tm_job *job, const buffers *b) {
    const tm_case *c = job->c;
    tm_scalapack *s = job->state;
    const tm_argument *w = &job->array[TM_W];
    bool single = tm_is_single(c->element);
#define START                                                                                      \
    "V", c->uplo, &s->n, TM_OPERAND(job, TM_A), w->first, b->z, &one, &one, b->z_desc, b->work,    \
        &b->entries
#define END b->iwork, &b->integers, &s->info, 1, 1
    if (tm_is_complex(c->element))
        (single ? pcheevd_ : pzheevd_)(START, b->rwork, &b->reals, END);
    else
        (single ? pssyevd_ : pdsyevd_)(START, END);
#undef START
#undef END
    /* The eigenvalues of a single tile reach only its owner. */
    if (c->n <= c->nb)
        tm_bcast(job->comm, 0, w->first, c->n * tm_type_size(w->matrix.type));
}

/* Clusters are as wide as the norm: with the default of 1e-3, vectors are 1000 u from orthogonal.
 */
static void find_few(tm_job *job, const buffers *b) {
    const tm_case *c = job->c;
    tm_scalapack *s = job->state;
    bool single = tm_is_single(c->element);
    int last = (int)c->values, found[2] = {0};
    const double zero = 0;
#define START                                                                                      \
    c->nev > 0 ? "V" : "N", c->nev > 0 ? "I" : "A", c->uplo, &s->n, TM_OPERAND(job, TM_A), &zero,  \
        &zero, &one, &last, &zero, &found[0], &found[1], job->array[TM_W].first,                   \
        tm_one(c->element), b->z, &one, &one, b->z_desc, b->work, &b->entries
#define END b->iwork, &b->integers, b->report, b->report + c->n, b->gaps, &s->info, 1, 1, 1
    if (tm_is_complex(c->element))
        (single ? pcheevx_ : pzheevx_)(START, b->rwork, &b->reals, END);
    else
        (single ? pssyevx_ : pdsyevx_)(START, END);
#undef START
#undef END
}

/* A = inverse(L) A inverse(L'), where B = L L'. The scale that p?syngst returns is always 1. */
static void reduce(tm_job *job, const buffers *b) {
    tm_scalapack *s = job->state;
    const char *uplo = job->c->uplo;
    TM_SCALAPACK(job, potrf, potrf)(uplo, &s->n, TM_OPERAND(job, TM_B), &s->info, 1);
    if (s->info != 0) {
        s->info += s->info > 0 ? s->n : 0;
        return;
    }
    TM_SCALAPACK(job, syngst, hengst)
    (&one, uplo, &s->n, TM_OPERAND(job, TM_A), TM_OPERAND(job, TM_B), &(double){0}, b->work,
     &b->entries, &s->info, 1);
}

static void finish_vectors(tm_job *job, const buffers *b) {
    const tm_case *c = job->c;
    const tm_scalapack *s = job->state;
    int nev = (int)c->nev;
    void *z = job->array[TM_Z].matrix.data;
    int z_desc[9];
    memcpy(z_desc, b->z_desc, sizeof z_desc);
    z_desc[TM_DESC_LD] = (int)job->array[TM_Z].ld;
    if (b->z != z)
        TM_SCALAPACK(job, lacpy, lacpy)
    ("A", &s->n, &nev, b->z, &one, &one, b->z_desc, z, &one, &one, z_desc, 1);
    if (c->generalized)
        TM_SCALAPACK(job, trsm, trsm)
    ("L", c->uplo, c->part == TM_LOWER ? "C" : "N", "N", &s->n, &nev, tm_one(c->element),
     TM_OPERAND(job, TM_B), z, &one, &one, z_desc);
}

static tm_outcome solve(tm_job *job) {
    const tm_case *c = job->c;
    tm_scalapack *s = job->state;
    buffers b = buffers_of(job);
    s->info = 0;
    if (c->generalized)
        reduce(job, &b);
    if (s->info == 0 && c->n > 0)
        (wants_few(c) ? find_few : find_all)(job, &b);
    if (s->info == 0 && c->nev > 0)
        finish_vectors(job, &b);
    return TM_DONE;
}

const tm_engine tilemark_engine = {
    TM_SCALAPACK_ENGINE, .overwrites_triangle = true,     .plan = plan,
    .phase = {solve},    .collect = tm_scalapack_collect,
};
