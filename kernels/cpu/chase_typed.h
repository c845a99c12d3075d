/* The typed half of chase.c. */
#define VECTOR TYPED(vector)
#define COLUMN TYPED(column)
#define WINDOW TYPED(window)
#define VECTORS ((int)(WIDTH * sizeof(T) / VECTOR_BYTES))
#define EACH_VECTOR UNROLLED for (int k = 0; k < VECTORS; k++)

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES)));

typedef union {
    T at[WIDTH];
    VECTOR part[VECTORS];
} COLUMN;

typedef struct {
    _Alignas(64) COLUMN b[WIDTH], d[WIDTH];
    COLUMN v;   /* for the next step */
    COLUMN row; /* for the step before: B's first row, with D's corner in place of beta */
    T tau;
    REAL beta;
} WINDOW;

static T TYPED(band_entry)(tm_view band, int64_t i, int64_t j) {
    int64_t col = tm_min(i, j);
    int64_t depth = tm_max(i, j) - col;
    if (col < 0 || col + depth >= band.cols || depth > WIDTH)
        return 0;
    T entry = ((const T *)band.data)[depth + col * band.ld];
    return i > j ? entry : i < j ? CONJ(entry) : (T)creal(entry);
}

/* Window j as sweep 1 finds it. */
static void TYPED(open_window)(tm_view band, int64_t j, void *windows) {
    WINDOW *window = (WINDOW *)windows + j;
    for (int64_t col = 1 + j * WIDTH; col <= (j + 1) * WIDTH; col++)
        for (int64_t i = 1 + j * WIDTH; i <= (j + 1) * WIDTH; i++) {
            window->b[col % WIDTH].at[i % WIDTH] = TYPED(band_entry)(band, i, col - WIDTH);
            window->d[col % WIDTH].at[i % WIDTH] = TYPED(band_entry)(band, i, col);
        }
}

/* i x. With it, a complex multiple of x is a sum of two real ones. */
INLINED COLUMN TYPED(turned)(const COLUMN *x) {
    COLUMN turned;
    for (int i = 0; i < WIDTH; i++)
        turned.at[i] = NUMBER(-cimag(x->at[i]), creal(x->at[i]));
    return turned;
}

/* y += a x */
INLINED void TYPED(add)(COLUMN *y, T a, const COLUMN *x, const COLUMN *turned) {
    EACH_VECTOR {
        VECTOR term = x->part[k] * (REAL)creal(a);
        y->part[k] += IS_COMPLEX ? term + turned->part[k] * (REAL)cimag(a) : term;
    }
}

/* The real part of x' y. */
INLINED REAL TYPED(dot)(const COLUMN *x, const COLUMN *y) {
    VECTOR sums[2];
    EACH_VECTOR {
        VECTOR term = x->part[k] * y->part[k];
        sums[k % 2] = k < 2 ? term : sums[k % 2] + term;
    }
    VECTOR s = sums[0] + sums[1];
    REAL sum = 0;
    UNROLLED for (int lane = 0; lane < (int)(VECTOR_BYTES / sizeof(REAL)); lane += 4) {
        REAL four = (s[lane] + s[lane + 2]) + (s[lane + 1] + s[lane + 3]);
        sum = lane == 0 ? four : sum + four;
    }
    return sum;
}

/* factor A x */
INLINED COLUMN TYPED(product)(T factor, const COLUMN *a, const COLUMN *x) {
    COLUMN sum[1 + IS_COMPLEX];
    UNROLLED for (int half = 0; half <= IS_COMPLEX; half++) {
        COLUMN running = {0};
        for (int j = 0; j < WIDTH; j++) {
            REAL weight = (REAL)(half ? cimag(x->at[j]) : creal(x->at[j]));
            EACH_VECTOR running.part[k] += a[j].part[k] * weight;
        }
        sum[half] = running;
    }
    COLUMN turned = TYPED(turned)(&sum[IS_COMPLEX]);
    if (IS_COMPLEX)
        EACH_VECTOR sum[0].part[k] += turned.part[k];
    turned = TYPED(turned)(&sum[0]);
    COLUMN result = {0};
    TYPED(add)(&result, factor, &sum[0], &turned);
    return result;
}

/* Moves the window on from the sweep before, whose first place is now the last. */
INLINED void TYPED(advance)(WINDOW *window, const WINDOW *below, int last) {
    window->b[last] = window->d[last];
    for (int k = 0; k < WIDTH; k++) {
        T entry = below ? below->row.at[k] : 0;
        window->b[k].at[last] = 0;
        window->d[k].at[last] = entry;
        window->d[last].at[k] = CONJ(entry);
    }
    window->b[last].at[last] = below ? below->beta : 0;
}

/* Makes the reflector that leaves only place `first` of x. */
INLINED void TYPED(make_reflector)(WINDOW *window, const COLUMN *column, int first) {
    COLUMN x = *column;
    T alpha = x.at[first];
    x.at[first] = 0;
    double squares[4] = {0};
    for (int i = 0; i < WIDTH; i += 4)
        UNROLLED for (int k = 0; k < 4; k++) {
            T entry = x.at[i + k];
            squares[k] += IS_COMPLEX ? creal(entry) * creal(entry) + cimag(entry) * cimag(entry)
                                     : creal(entry) * creal(entry);
        }
    tm_reflection h = tm_reflect(creal(alpha), cimag(alpha),
                                 (squares[0] + squares[1]) + (squares[2] + squares[3]));
    for (int i = 0; i < WIDTH; i++) {
        double re = creal(x.at[i]) * h.scale_re;
        window->v.at[i] = NUMBER(IS_COMPLEX ? re - cimag(x.at[i]) * h.scale_im : re,
                                 creal(x.at[i]) * h.scale_im + cimag(x.at[i]) * h.scale_re);
    }
    window->v.at[first] = 1;
    window->tau = NUMBER(h.tau_re, h.tau_im);
    window->beta = (REAL)h.beta;
}

/* B = H' B G, where G is the reflector of the step above, and H is made to clear a column. */
INLINED void TYPED(move_bulge)(WINDOW *window, const WINDOW *above, int first) {
    COLUMN y = TYPED(product)(-above->tau, window->b, &above->v);
    COLUMN turned_y = TYPED(turned)(&y);
    COLUMN x;
    EACH_VECTOR x.part[k] = window->b[first].part[k] + y.part[k];
    TYPED(make_reflector)(window, &x, first);
    COLUMN v = window->v;
    COLUMN turned_v = TYPED(turned)(&v);
    T factor = -CONJ(window->tau);
    T z[WIDTH];
    for (int j = 0; j < WIDTH; j++) {
        TYPED(add)(&window->b[j], CONJ(above->v.at[j]), &y, &turned_y);
        z[j] = factor * NUMBER(TYPED(dot)(&v, &window->b[j]), TYPED(dot)(&turned_v, &window->b[j]));
    }
    for (int j = 0; j < WIDTH; j++)
        TYPED(add)(&window->b[j], z[j], &v, &turned_v);
}

/* D = H' D H = D + v w' + w v' */
INLINED void TYPED(reflect_diagonal)(WINDOW *window) {
    COLUMN v = window->v;
    COLUMN turned_v = TYPED(turned)(&v);
    COLUMN w = TYPED(product)(-window->tau, window->d, &v);
    T v_w = NUMBER(TYPED(dot)(&v, &w), TYPED(dot)(&turned_v, &w));
    REAL shift = (REAL)creal(CONJ(window->tau) * v_w) / 2;
    EACH_VECTOR w.part[k] -= v.part[k] * shift;
    COLUMN turned_w = TYPED(turned)(&w);
    for (int j = 0; j < WIDTH; j++) {
        COLUMN column = window->d[j];
        TYPED(add)(&column, CONJ(w.at[j]), &v, &turned_v);
        TYPED(add)(&column, CONJ(v.at[j]), &w, &turned_w);
        EACH_VECTOR window->d[j].part[k] = column.part[k];
    }
}

FOR_EACH_CPU static void TYPED(step)(const chase_job *job, int64_t s, int64_t j, void *slabs) {
    WINDOW *window = (WINDOW *)job->windows + j;
    int first = (int)(s % WIDTH);
    int last = (int)((s - 1) % WIDTH);
    if (s > 1)
        TYPED(advance)(window, s + (j + 1) * WIDTH <= job->share.n ? window + 1 : NULL, last);
    if (j == 0)
        TYPED(make_reflector)(window, &window->b[last], first);
    else
        TYPED(move_bulge)(window, window - 1, first);
    TYPED(reflect_diagonal)(window);
    for (int k = 0; k < WIDTH; k++)
        window->row.at[k] = window->b[k].at[first];
    window->row.at[first] = (T)creal(window->d[first].at[first]);
    if (j == 0) {
        job->d[s] = creal(window->row.at[first]);
        job->e[s - 1] = window->beta;
    }
    if (slabs) {
        T *kept = (T *)slabs + j * SLAB + s % TM_CHASE_GROUP * WIDTH;
        for (unsigned i = 0; i < WIDTH; i++)
            kept[i] = window->v.at[(first + i) % WIDTH];
        kept[0] = window->tau;
    }
}

#undef VECTOR
#undef COLUMN
#undef WINDOW
#undef VECTORS
#undef EACH_VECTOR
