#include "tests/scalapack/call.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Arguments that a routine does not have are harmless. */
typedef void any_routine(const void *, ...);

static outcome current;
int64_t allocations;
bool starved;

/* The program's own definitions come before those of any library. */

void pxerbla_(const int *context, const char *name, const int *place) {
    (void)context, (void)name;
    current.complained = *place;
}

/* Each real routine calls one of these two, and ours do not. */
void pchk1mat_(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i,
               void *j, void *k, void *l) {
    current.passed_on = true;
    ((any_routine *)dlsym(RTLD_NEXT, __func__))(a, b, c, d, e, f, g, h, i, j, k, l);
}

void pchk2mat_(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i,
               void *j, void *k, void *l, void *m, void *n, void *o, void *p, void *q, void *r,
               void *s, void *t) {
    current.passed_on = true;
    ((any_routine *)dlsym(RTLD_NEXT, __func__))(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q,
                                                r, s, t);
}

static bool is_refused(const void *caller) {
    Dl_info library;
    if (!dladdr(caller, &library) || !strstr(library.dli_fname, "libtilemark"))
        return false;
    allocations++;
    return starved;
}

void *aligned_alloc(size_t alignment, size_t size) {
    void *block = NULL;
    if (is_refused(__builtin_return_address(0)) || posix_memalign(&block, alignment, size) != 0)
        return NULL;
    return block;
}

int cudaMalloc(void **block, size_t size) {
    enum { OUT_OF_MEMORY = 2 };
    if (is_refused(__builtin_return_address(0)))
        return OUT_OF_MEMORY;
    return ((int (*)(void **, size_t))dlsym(RTLD_NEXT, __func__))(block, size);
}

static any_routine *find(const call *c, bool real) {
    static const char *const names[] = {"potrf", "potrs", "getrf", "getrs", "geqrf", "syevd"};
    char name[16];
    snprintf(name, sizeof name, "p%c%s_", "sdcz"[c->type],
             c -> routine == SYEVD && tm_is_complex(c->type) ? "heevd" : names[c->routine]);
    Dl_info scalapack;
    dladdr(dlsym(RTLD_NEXT, "pchk1mat_"), &scalapack);
    return (any_routine *)dlsym(real ? dlopen(scalapack.dli_fname, RTLD_LAZY) : RTLD_DEFAULT, name);
}

void axes_of(const operand *x, tm_axis *rows, tm_axis *cols) {
    *rows = (tm_axis){0};
    *cols = (tm_axis){0};
    Cblacs_gridinfo(x->desc[CTXT], &rows->procs, &cols->procs, &rows->me, &cols->me);
    *rows = tm_axis_tiled(*rows, x->desc[M], x->desc[MB], x->desc[RSRC]);
    *cols = tm_axis_tiled(*cols, x->desc[N], x->desc[NB], x->desc[CSRC]);
}

call make_call(routine which, tilemark_type type, int context, int n, int tile, int down,
               int across) {
    int rows = 0;
    int cols = 0;
    Cblacs_gridinfo(context, &rows, &cols, &(int){0}, &(int){0});
    bool shifted = down + across > 0;
    operand a = {1 + down * tile,
                 1 + across * tile,
                 {1, context, n + down * tile + 5 * shifted, n + across * tile + shifted, tile,
                  tile, shifted ? rows - 1 : 0, shifted ? cols - 1 : 0, MOST}};
    call c = {which, type, 'U', 'V', n, n, n < 3 ? n : 3, a, a, ROOM, ROOM, ROOM};
    if (which == GETRS)
        c.letter = 'N';
    /* A reflector of one entry could have either sign. */
    c.m += which == GEQRF;
    c.a.desc[M] += which == GEQRF;
    return c;
}

/* Hermitian and positive definite, with well separated eigenvalues; or else in need of pivoting. */
static double complex entry(const call *c, int64_t i, int64_t j) {
    if (c->singular && (i == 4 || j == 4))
        return 0;
    if (c->with_nan && i == 1 && j == 1)
        return NAN;
    if (c->routine == GETRF || c->routine == GEQRF)
        i = (5 * i + 2) % tm_max(c->m, 1);
    double complex off = (1 + sin((double)(i * j)) + I * sin((double)(i - j))) / 8;
    return i == j ? (double)(4 + i) : off / (double)llabs(i - j);
}

static void put(tilemark_type type, void *array, int64_t k, double complex value) {
    float complex narrow = (float complex)value;
    memcpy((char *)array + k * tm_type_size(type), tm_is_single(type) ? (void *)&narrow : &value,
           tm_type_size(type));
}

static double complex get(tilemark_type type, const void *array, int64_t k) {
    float complex narrow = 0;
    double complex wide = 0;
    memcpy(tm_is_single(type) ? (void *)&narrow : &wide,
           (const char *)array + k * tm_type_size(type), tm_type_size(type));
    return wide + narrow;
}

/* All but the operand is 77. A descriptor that is wrong gets nothing else. */
static void fill(const call *c, const operand *x, void *array, int *ipiv) {
    tm_axis rows;
    tm_axis cols;
    axes_of(x, &rows, &cols);
    bool sound = rows.procs > 0 && rows.tile > 0 && cols.tile > 0;
    for (int64_t k = 0; k < (int64_t)MOST * MOST; k++) {
        int64_t i = sound ? tm_global(rows, k % MOST) - (x->i - 1) : -1;
        int64_t j = sound ? tm_global(cols, k / MOST) - (x->j - 1) : -1;
        put(c->type, array, k, i >= 0 && i < c->m && j >= 0 && j < c->n ? entry(c, i, j) : 77);
        if (ipiv && k < MOST)
            ipiv[k] = c->routine == GETRS && i >= 0 && i < c->n
                          ? x->i + (int)tm_min(2 * i + 1, c->n - 1)
                          : 77;
    }
}

outcome perform(const call *c, bool by_real_routine) {
    static double complex a[MOST * MOST], b[MOST * MOST], vector[MOST], work[ROOM], rwork[ROOM];
    static int iwork[ROOM];
    tilemark_type real = tm_is_single(c->type) ? TILEMARK_S : TILEMARK_D;
    tilemark_type vector_type = c->routine == SYEVD ? real : c->type;
    current = (outcome){.info = 77};
    fill(c, &c->a, a, current.ipiv);
    fill(c, &c->b, b, NULL);
    memset(vector, 0, sizeof vector);
    work[0] = rwork[0] = iwork[0] = 0;
    any_routine *run = find(c, by_real_routine);
    int *info = &current.info;
    size_t one = 1;
#define A a, &c->a.i, &c->a.j, c->a.desc
#define B b, &c->b.i, &c->b.j, c->b.desc
    if (c->routine == POTRF)
        run(&c->letter, &c->n, A, info, one);
    else if (c->routine == POTRS)
        run(&c->letter, &c->n, &c->nrhs, A, B, info, one);
    else if (c->routine == GETRF)
        run(&c->m, &c->n, A, current.ipiv, info);
    else if (c->routine == GETRS)
        run(&c->letter, &c->n, &c->nrhs, A, current.ipiv, B, info, one);
    else if (c->routine == GEQRF)
        run(&c->m, &c->n, A, vector, work, &c->lwork, info);
    else if (c->type == real)
        run(&c->jobz, &c->letter, &c->n, A, vector, B, work, &c->lwork, iwork, &c->liwork, info,
            one, one);
    else
        run(&c->jobz, &c->letter, &c->n, A, vector, B, work, &c->lwork, rwork, &c->lrwork, iwork,
            &c->liwork, info, one, one);
    for (int k = 0; k < MOST * MOST; k++) {
        current.a[k] = get(c->type, a, k);
        current.b[k] = get(c->type, b, k);
        current.vector[k % MOST] = get(vector_type, vector, k % MOST);
    }
    current.sizes[0] = creal(get(c->type, work, 0));
    current.sizes[1] = creal(get(real, rwork, 0));
    current.sizes[2] = iwork[0];
    return current;
}
