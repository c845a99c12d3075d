/* A ScaLAPACK application for 4 ranks, to be run with libtilemark_scalapack preloaded. It makes
 * each call twice, once by the real routine, and prints where the two differ. application
 * forced|alone|unforced The second says that the library cannot find the real routines. */

#include "bench/harness/finalize.h"
#include "kernels/dist/layout.h"
#include "tests/callers/expect.h"
#include "tests/scalapack/call.h"

#include <dlfcn.h>
#include <malloc.h>
#include <math.h>
#include <string.h>

static bool forced, alone, with_mkl;

static int grid_of(MPI_Comm comm, const char *order, int rows, int cols) {
    int context = Csys2blacs_handle(comm);
    Cblacs_gridinit(&context, order, rows, cols);
    return context;
}

static MPI_Comm communicator_of(int context) {
    int handle = 0;
    Cblacs_get(context, 10, &handle);
    return Cblacs2sys_handle(handle);
}

static bool are_close(const call *c, const double complex *x, const double complex *y, int count) {
    bool close = true;
    for (int k = 0; k < count; k++)
        close &= cabs(x[k] - y[k]) <= 2000 * tm_unit_roundoff(c->type) * (1 + cabs(y[k]));
    return close;
}

/* Replaces Z by the magnitudes of all its entries, and returns whether the rest is untouched. */
static bool gather_magnitudes(const call *c, double complex *z) {
    static double complex whole[MOST * MOST];
    memset(whole, 0, sizeof whole);
    tm_axis rows;
    tm_axis cols;
    axes_of(&c->b, &rows, &cols);
    bool untouched = true;
    for (int k = 0; k < MOST * MOST; k++) {
        int64_t i = tm_global(rows, k % MOST) - (c->b.i - 1);
        int64_t j = tm_global(cols, k / MOST) - (c->b.j - 1);
        if (i >= 0 && i < c->n && j >= 0 && j < c->n)
            whole[i + j * MOST] = cabs(z[k]);
        else
            untouched &= z[k] == 77;
    }
    MPI_Allreduce(whole, z, 2 * MOST * MOST, MPI_DOUBLE, MPI_SUM, communicator_of(c->a.desc[CTXT]));
    return untouched;
}

/* The real routines use entries past the operand's as workspace. */
static bool pivots_agree(const call *c, const int *ours, const int *real) {
    tm_axis rows;
    tm_axis cols;
    axes_of(&c->a, &rows, &cols);
    bool agree = true;
    for (int k = 0; k < MOST; k++) {
        int64_t i = tm_global(rows, k) - (c->a.i - 1);
        agree &= ours[k] == real[k] || (ours[k] == 77 && (i < 0 || i >= tm_min(c->m, c->n)));
    }
    return agree;
}

static void blame(const call *c, int broken_before, int variant) {
    if (broken > broken_before)
        printf("    in routine %d, type %c, n = %d, variant %d\n", c->routine, "sdcz"[c->type],
               c -> n, variant);
}

static void expect_same_result(call c, bool served) {
    int before = broken;
    outcome ours = perform(&c, false);
    EXPECT(ours.passed_on == !served && ours.complained == 0);
    call plain = c;
    if (c.routine == SYEVD) { /* the real one mishandles offsets, and a matrix of one tile */
        plain = make_call(SYEVD, c.type, c.a.desc[CTXT], c.n, c.n > 2 ? 3 : 1, 0, 0);
        plain.letter = c.letter;
    }
    outcome real = perform(&plain, true);
    EXPECT(ours.info == real.info);
    if (c.routine == SYEVD) {
        EXPECT(gather_magnitudes(&c, ours.b));
        gather_magnitudes(&plain, real.b);
    } else if (c.routine != POTRF || real.info == 0) {
        EXPECT(are_close(&c, ours.a, real.a, MOST * MOST) && ours.sizes[0] == real.sizes[0]);
    }
    EXPECT(are_close(&c, ours.b, real.b, MOST * MOST));
    EXPECT(are_close(&c, ours.vector, real.vector, MOST));
    EXPECT(pivots_agree(&c, ours.ipiv, real.ipiv));
    blame(&c, before, c.a.i);
}

/* The query's answer is the real routine's, and is enough for a call that is served. */
static call with_least_workspace(call c) {
    if (c.routine != GEQRF && c.routine != SYEVD)
        return c;
    c.lwork = c.lrwork = c.liwork = -1;
    outcome ours = perform(&c, false);
    outcome real = perform(&c, true);
    EXPECT(ours.info == 0 && real.sizes[0] > 0);
    /* Alone, the library gives the reference's answer, and MKL asks for more. */
    for (int k = 0; k < 3 && !(alone && with_mkl); k++)
        EXPECT(ours.sizes[k] == real.sizes[k]);
    EXPECT(are_close(&c, ours.a, real.a, MOST * MOST));
    c.lwork = (int)ours.sizes[0];
    c.lrwork = (int)ours.sizes[1];
    c.liwork = (int)ours.sizes[2];
    return c;
}

static void results_are_scalapacks(int context) {
    for (int k = 0; k < 4 * ROUTINES; k++) {
        routine which = k % ROUTINES;
        tilemark_type type = k / ROUTINES;
        call c = make_call(which, type, context, 11, 3, 0, 0);
        expect_same_result(forced ? with_least_workspace(c) : c, forced);
        if (!forced)
            continue;
        c = make_call(which, type, context, 13, 2, 1 + k % 2, 3);
        c.letter = (which == GETRS ? "tCcT" : "lLuL")[type];
        if (which == GETRF)
            c.m += tm_is_single(type) ? 4 : -4;
        c.a.i += which == GEQRF;
        c.a.j += which == GEQRF;
        expect_same_result(with_least_workspace(c), true);
    }
    for (routine which = 0; which < (forced ? ROUTINES : SYEVD); which++)
        expect_same_result(make_call(which, TILEMARK_D, context, 2, 4, 0, 0), forced);
    for (routine which = POTRF; which <= GETRF; which += GETRF - POTRF) {
        call c = make_call(which, TILEMARK_D, context, 9, 2, 2, 1);
        c.singular = true;
        expect_same_result(c, forced);
    }
}

enum { LETTER, JOB, ONE_RANKS_LLD, ONE_RANKS_WORK, OTHER_WORK, ONE_RANKS_SIZE, NUMBERS };

/* False once there are no more ways. Some are wrong for a few routines only. */
static bool spoil(call *c, int way) {
    int *a = c->a.desc;
    int *b = c->b.desc;
    const struct {
        int *place, value;
    } numbers[] = {{&c->n, -1},    {&c->nrhs, -1}, {&c->a.i, 0},   {&c->a.j, 99},
                   {&c->a.i, 2},   {&c->a.j, 2},   {&a[DTYPE], 2}, {&a[M], 5},
                   {&a[MB], 0},    {&a[MB], 4},    {&a[NB], 0},    {&a[RSRC], 2},
                   {&a[CSRC], -1}, {&c->b.i, 2},   {&b[MB], 4},    {&b[LLD], 1}};
    if (way == LETTER)
        c->letter = 'X';
    else if (way == JOB)
        c->jobz = 'N';
    else if (way == ONE_RANKS_LLD)
        a[LLD] = rank == 3 ? 1 : MOST;
    else if (way == ONE_RANKS_WORK)
        c->lwork = with_least_workspace(*c).lwork - (rank == 2);
    else if (way == OTHER_WORK)
        *(tm_is_complex(c->type) ? &c->lrwork : &c->liwork) = 5;
    else if (way == ONE_RANKS_SIZE)
        c->n -= rank == 1 && !alone; /* alone, the library blames A */
    else if (way - NUMBERS < TM_COUNT(numbers))
        *numbers[way - NUMBERS].place = numbers[way - NUMBERS].value;
    return way - NUMBERS < TM_COUNT(numbers);
}

static void refusals_are_scalapacks(int context) {
    /* MKL's eigensolvers use a descriptor before they check it, and crash. */
    for (int k = 0; k <= (with_mkl ? GEQRF : ROUTINES); k++)
        for (int way = 0;; way++) {
            call c = make_call(tm_min(k, SYEVD), k == ROUTINES ? TILEMARK_Z : TILEMARK_D, context,
                               9, 3, 0, 0);
            if (!spoil(&c, way))
                break;
            if (c.a.i == 2 || c.a.j == 2 || c.b.i == 2)
                c.a.desc[M] = c.a.desc[N] = c.b.desc[M] = c.b.desc[N] = 12;
            /* The real pzheevd misses this one, and goes on with rubbish. */
            if (k == ROUTINES && c.a.j == 2)
                continue;
            int before = broken;
            outcome real = perform(&c, true);
            outcome ours = perform(&c, false);
            /* After a fault in a descriptor, the real routine goes by variables that it has not
             * set, and may blame a sound uplo. */
            bool blames_uplo =
                way != LETTER && (real.info == -2 || (ours.passed_on && ours.info == -2));
            if (k >= SYEVD && (way == ONE_RANKS_LLD || blames_uplo))
                EXPECT(ours.info < 0 && ours.complained == -ours.info);
            else
                EXPECT(ours.info == real.info && ours.complained == real.complained);
            EXPECT(real.info >= 0 || (are_close(&c, ours.a, real.a, MOST * MOST) &&
                                      are_close(&c, ours.b, real.b, MOST * MOST)));
            blame(&c, before, way);
        }
}

/* Grids of the same number follow one another, on other ranks and in other shapes. */
static void grids_come_and_go(void) {
    static const int maps[][6] = {{2, 2, 3, 1, 0, 2}, {1, 3, 2, 0, 3}, {3, 1, 2, 0, 3},
                                  {2, 1, 1, 2},       {1, 1, 3},       {1, 4, 0, 1, 2, 3},
                                  {4, 1, 0, 1, 2, 3}, {1, 2, 3, 0},    {2, 1, 0, 3},
                                  {1, 3, 3, 1, 0},    {1, 3, 2, 0, 3}};
    for (int k = 0; k < TM_COUNT(maps); k++) {
        int context = Csys2blacs_handle(MPI_COMM_WORLD);
        Cblacs_gridmap(&context, maps[k] + 2, maps[k][0], maps[k][0], maps[k][1]);
        call c = make_call(k % ROUTINES, TILEMARK_D, context, 11, 2, 0, 0);
        if (context >= 0) {
            expect_same_result(c, forced);
            Cblacs_gridexit(context);
        } else if (k % 2) { /* a rank outside the grid may call, or not */
            outcome ours = perform(&c, false);
            EXPECT(ours.info < 0 && ours.info == perform(&c, true).info);
        }
    }
}

/* Two halves work at once, with a BLACS message under way and receives posted for any other. */
static void the_applications_messages_are_its_own(void) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &half);
    int context = grid_of(half, "R", 1, 2);
    MPI_Comm comms[] = {MPI_COMM_WORLD, half};
    MPI_Request requests[2];
    int got[3] = {-1, -1, -1};
    for (int k = 0; k < 2; k++)
        MPI_Irecv(&got[k], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[k], &requests[k]);
    Cigesd2d(context, 1, 1, &rank, 1, 0, 1 - rank % 2);
    call c = make_call(rank < 2 ? POTRF : GEQRF, TILEMARK_D, context, 11, 2, 0, 0);
    EXPECT(!perform(&c, false).passed_on);
    Cigerv2d(context, 1, 1, &got[2], 1, 0, 1 - rank % 2);
    MPI_Send(&rank, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD);
    MPI_Send(&rank, 1, MPI_INT, 1 - rank % 2, 0, half);
    MPI_Waitall(2, requests, (MPI_Status[2]){0});
    EXPECT(got[0] == (rank ^ 1) && got[1] == got[0] && got[2] == got[0]);
    Cblacs_gridexit(context);
    MPI_Comm_free(&half);
}

/* A new grid has no workspace yet. */
static void one_rank_without_memory_sends_all_to_scalapack(void) {
    int context = grid_of(MPI_COMM_WORLD, "R", 2, 2);
    starved = rank == 2;
    for (routine which = 0; which < ROUTINES; which++)
        expect_same_result(make_call(which, TILEMARK_D, context, 11, 3, 0, 0), false);
    starved = false;
    expect_same_result(make_call(GETRF, TILEMARK_D, context, 11, 3, 0, 0), true);
    Cblacs_gridexit(context);
}

static void repeated_calls_take_no_more_memory(void) {
    enum { SETTLED = 3, ROUNDS = 15, SLACK = 16 << 10 };
    size_t settled = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int context = grid_of(MPI_COMM_WORLD, "R", 2, 2);
        int64_t first = 0;
        for (int k = 0; k < 2 * ROUTINES; k++) {
            first = k == ROUTINES ? allocations : first;
            call c = make_call(k % ROUTINES, TILEMARK_D, context, 5, 2, 0, 0);
            EXPECT(!perform(&c, false).passed_on);
        }
        EXPECT(allocations == first);
        Cblacs_gridexit(context);
        settled = round == SETTLED ? mallinfo2().uordblks : settled;
    }
    EXPECT(mallinfo2().uordblks <= settled + SLACK);
}

static void a_nan_gives_nans_and_an_info(int context) {
    for (tilemark_type type = TILEMARK_S; type <= TILEMARK_Z; type++) {
        call c = make_call(SYEVD, type, context, 9, 2, 0, 0);
        c.with_nan = true;
        outcome ours = perform(&c, false);
        EXPECT(ours.info == -4 && !ours.passed_on);
        EXPECT(isnan(creal(ours.vector[0])) && isnan(creal(ours.vector[8])) && ours.vector[9] == 0);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    alone = strcmp(argv[1], "alone") == 0;
    forced = strcmp(argv[1], "unforced") != 0;
    with_mkl = dlsym(RTLD_DEFAULT, "MKLMPI_Get_wrappers");
    int context = grid_of(MPI_COMM_WORLD, "C", 2, 2);
    results_are_scalapacks(context);
    refusals_are_scalapacks(context);
    if (forced) {
        a_nan_gives_nans_and_an_info(context);
        the_applications_messages_are_its_own();
    }
    if (forced && !alone) {
        repeated_calls_take_no_more_memory();
        one_rank_without_memory_sends_all_to_scalapack();
    }
    grids_come_and_go();
    tm_finalize_mpi(); /* with one grid still alive */
    return broken > 0;
}
