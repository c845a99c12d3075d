/* The typed half of eig.c. */

static lapack_int TYPED(syevd)(tm_view a, bool vectors, REAL *w, work_sizes sizes, T *work,
                               REAL *real_work, lapack_int *integers) {
    char job = vectors ? 'V' : 'N';
    lapack_int n = (lapack_int)a.rows;
#if IS_COMPLEX
    return LAPACK(heevd)(LAPACK_COL_MAJOR, job, 'L', n, a.data, (lapack_int)a.ld, w, work,
                         sizes.work, real_work, sizes.real_work, integers, sizes.integers);
#else
    (void)real_work;
    return LAPACK(syevd)(LAPACK_COL_MAJOR, job, 'L', n, a.data, (lapack_int)a.ld, w, work,
                         sizes.work, integers, sizes.integers);
#endif
}

/* LAPACK's answer leaves its back-transformation no room to work in blocks, and a float may have
 * rounded it down. */
static work_sizes TYPED(sizes_for)(tm_view a, bool vectors) {
    T work = 0;
    REAL real_work = 0;
    lapack_int integers = 0;
    TYPED(syevd)(a, vectors, NULL, (work_sizes){-1, -1, -1}, &work, &real_work, &integers);
    lapack_int more = 64 * ((lapack_int)a.rows + 128);
    return (work_sizes){(lapack_int)(REAL)work + more,
                        IS_COMPLEX ? (lapack_int)real_work + more : 0, integers};
}

static lapack_int TYPED(solve)(tm_view a, bool vectors, void *w, void *scratch) {
    work_sizes sizes = TYPED(sizes_for)(a, vectors);
    T *work = scratch;
    REAL *real_work = (REAL *)(work + sizes.work);
    return TYPED(syevd)(a, vectors, w, sizes, work, real_work,
                        (lapack_int *)(real_work + sizes.real_work));
}
