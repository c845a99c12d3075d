/* Reading and writing Matrix Market files. */
#include "tests/support/support.h"
#include "validate/market/reader.h"
#include "validate/source.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"
#define SYMMETRIC BANNER "coordinate real symmetric\n"

static tm_sparse read_path(const char *path) {
    tm_sparse a;
    tm_message why;
    if (!tm_market_read(path, &a, &why))
        fail_msg("%s", why.text);
    return a;
}

static tm_sparse read_text(const char *content) {
    return read_path(scratch_file("a.mtx", content));
}

static uint64_t hash_of(tm_sparse a) {
    uint64_t hash = a.hash;
    tm_sparse_free(&a);
    return hash;
}

static void expect_unreadable(const char *path, const char *place, const char *cause) {
    tm_sparse a;
    tm_message why;
    if (tm_market_read(path, &a, &why))
        fail_msg("read a file that should give \"%s\"", cause);
    expect_text(why.text, text("%s%s: ", path, place));
    expect_text(why.text, cause);
    assert_null(a.col_start);
}

/* Compares through tm_source_column, as the benchmarks see the matrix, and frees it. */
static void expect_matrix(tm_sparse a, int rows, int cols, const double complex *by_column) {
    const int64_t all[] = {0, 1, 2};
    assert_true(a.rows == rows && a.cols == cols);
    tm_source *source = tm_source_from_file(&a);
    for (int j = 0; j < cols; j++)
        for (int first = 0; first < rows; first++) {
            double complex column[3];
            tm_source_column(source, j, all + first, rows - first, column);
            for (int i = first; i < rows; i++)
                assert_true(column[i - first] == by_column[i + j * rows]);
        }
    tm_source_free(source);
    tm_sparse_free(&a);
}

static void every_format_field_and_symmetry_reads(void **state) {
    (void)state;
    const struct {
        const char *content;
        int rows, cols;
        double complex values[9];
    } cases[] = {
        {"coordinate real general\n2 3 2\n2 3 -1.5\n1 1 2\n", 2, 3, {2, 0, 0, 0, 0, -1.5}},
        {"coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", 2, 2, {0, 1, 1, 1}},
        {"coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", 2, 2, {0, 3, -3, 0}},
        {"coordinate real skew-symmetric\n2 2 2\n1 2 3\n1 1 0\n", 2, 2, {0, -3, 3, 0}},
        {"coordinate complex hermitian\n2 2 2\n1 1 2 0\n2 1 1 3\n",
         2,
         2,
         {2, 1 + 3 * I, 1 - 3 * I}},
        {"coordinate complex hermitian\n2 2 1\n1 2 1 3\n", 2, 2, {0, 1 - 3 * I, 1 + 3 * I}},
        {"coordinate complex symmetric\n2 2 1\n2 1 1 3\n", 2, 2, {0, 1 + 3 * I, 1 + 3 * I}},
        {"array real general\n3 2\n1\n2\n3\n4\n5\n6\n", 3, 2, {1, 2, 3, 4, 5, 6}},
        {"array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, {1, 2, 3, 2, 4, 5, 3, 5, 6}},
        {"array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, {0, 1, 2, -1, 0, 3, -2, -3, 0}},
        {"array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", 2, 2, {1, 2 + 3 * I, 2 - 3 * I, 4}},
        {"array real general\n0 0\n", 0, 0, {0}},
        {"coordinate real general\n2 2 0\n", 2, 2, {0}},
    };
    for (int k = 0; k < TM_COUNT(cases); k++)
        expect_matrix(read_text(text("%s%s", BANNER, cases[k].content)), cases[k].rows,
                      cases[k].cols, cases[k].values);
}

static const char clean[] = SYMMETRIC "3 3 4\n1 1 4\n2 1 -0.5\n3 2 0\n3 3 1e-100\n";

static const char *gzipped(const char *content) {
    const char *path = scratch_path("a.mtx.gz");
    gzFile file = gzopen(path, "wb");
    assert_int_equal(gzputs(file, content), strlen(content));
    assert_int_equal(gzclose(file), Z_OK);
    return path;
}

static void files_as_people_save_them_read_as_the_clean_one(void **state) {
    (void)state;
    const char *variants[] = {
        "\xEF\xBB\xBF" SYMMETRIC "3 3 4\r\n1 1 4\r\n2 1 -0.5\r\n3 2 0\r\n3 3 1e-100\r\n",
        SYMMETRIC "3 3 4\r1 1 4\r2 1 -0.5\r3 2 0\r3 3 1e-100",
        "\n%%matrixmarket MATRIX Coordinate\tREAL Symmetric \n% caf\xE9\n\n 3\t3 4 \n\n1 1 4 % "
        "one\n"
        "%\n\t2\t1\t-.5\n3 2 -0\n3 3 1E-100\n\n\n",
        SYMMETRIC "3 3 4\n1 1 0.4D+01\n2 1 -5.d-1\n3 2 +0.0\n3 3 1.0-100\n",
        SYMMETRIC "3 3 4\n1.0 1.0 4\n2.000e+00 1 -0.5\n03 +2 0\n3 3 1e-100\n",
        SYMMETRIC "3 3 4\n3 3 1e-100\n2 3 0\n1 2 -0.5\n1 1 4\n",
        SYMMETRIC "3 3 4\n3 3 1e-100\n3 2 0\n1 2 -0.5\n1 1 4\n",
        SYMMETRIC "3 3 6\n1 1 1\n2 1 -1\n3 3 1e-100\n3 2 0\n2 1 0.5\n1 1 3\n",
        GENERAL "3 3 6\n1 1 4\n1 2 -0.5\n2 1 -0.5\n2 3 0\n3 2 0\n3 3 1e-100\n",
    };
    /* Stored records hold this hash. */
    const uint64_t hash = 0xe605b47c06bc08b2;
    assert_int_equal(hash_of(read_text(clean)), hash);
    assert_int_equal(hash_of(read_path(gzipped(clean))), hash);
    for (int k = 0; k < TM_COUNT(variants); k++)
        assert_int_equal(hash_of(read_text(variants[k])), hash);
    /* A stored zero is part of the pattern. */
    assert_int_not_equal(hash_of(read_text(SYMMETRIC "3 3 3\n1 1 4\n2 1 -0.5\n3 3 1e-100\n")),
                         hash);
    assert_int_equal(hash_of(read_text(GENERAL "1 1 3\n1 1 1e16\n1 1 1\n1 1 -1e16\n")),
                     hash_of(read_text(GENERAL "1 1 3\n1 1 1e16\n1 1 -1e16\n1 1 1\n")));
}

/* Several buffers long, with one long column in falling order. */
static void a_long_file_keeps_its_order_and_line_numbers(void **state) {
    (void)state;
    enum { ROWS = 200000 };
    const char *path = scratch_path("long.mtx");
    FILE *file = fopen(path, "w");
    fprintf(file, "%s%d 1 %d\r\n", GENERAL, ROWS, ROWS);
    for (int i = ROWS; i > 0; i--)
        fprintf(file, "%d 1 %d\r\n", i, -i);
    fflush(file);
    tm_sparse a = read_path(path);
    for (int i = 0; i < ROWS; i++)
        assert_true(a.row[i] == i && a.values[i] == -1 - i);
    tm_sparse_free(&a);
    fputs("1 1 1\r\n", file);
    fclose(file);
    expect_unreadable(path, text(":%d", ROWS + 3), "more entries");
}

static void bad_files_are_refused_with_their_line(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"", ":1", "empty"},
        {"1 1 1\n1 1 1\n", ":1", "must start with"},
        {"%%MatrixMarket\xC2\xA0matrix array real general\n", ":1",
         "found '%%MatrixMarket??matrix'"},
        {BANNER "coordinate general\n1 1 1\n1 1 1\n", ":1", "field"},
        {BANNER "coordinate real\n1 1 1\n1 1 1\n", ":1", "symmetry"},
        {BANNER "array pattern general\n1 1\n", ":1", "cannot be a pattern"},
        {GENERAL "% nothing\n", ":2", "ends before"},
        {GENERAL "2 2\n1 1 1\n", ":2", "number of entries"},
        {GENERAL "-2 2 1\n1 1 1\n", ":2", "number of rows"},
        {GENERAL "2 2 3\n1 1 1\n2 2 1\n", ":4", "after 2 of its 3"},
        {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n", ":5", "more entries than the 1"},
        {GENERAL "2 2 1\n0 1 1\n", ":3", "row index of 0 is outside 1 to 2"},
        {GENERAL "2 2 1\n1 3 1\n", ":3", "column index of 3"},
        {GENERAL "2 2 1\n1.5 1 1\n", ":3", "'1.5'"},
        {GENERAL "2 2 1\n1 1\n", ":3", "the line ends"},
        {GENERAL "2 2 1\n1 1 1 2\n", ":3", "no more numbers"},
        {GENERAL "2 2 1\n1 1 1,5\n", ":3", "decimal point"},
        {GENERAL "2 2 1\n1 1 NaN\n", ":3", "finite number, but found 'NaN'"},
        {GENERAL "2 2 1\n1 1 -inf\n", ":3", "finite"},
        {GENERAL "2 2 1\n1 1 1e309\n", ":3", "finite"},
        {GENERAL "2 2 1\n1 1 1e\n", ":3", "'1e'"},
        {GENERAL "2 2 1\n1 1 1.0-2\n", ":3", "'1.0-2'"},
        {GENERAL "2 2 1\n1 1 .\n", ":3", "'.'"},
        {GENERAL "2 2 1\n1 1 \x1B[2J\n", ":3", "'?[2J'"},
        {GENERAL "2 2 2\n2 1 1e308\n2 1 1e308\n", "", "(2, 1) add up to infinity"},
        {SYMMETRIC "2 3 1\n1 1 1\n", ":2", "2 x 3"},
        {SYMMETRIC "2 2 2\n2 1 1\n1 2 1\n", "", "both (2, 1) and (1, 2)"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", ":3", "must be zero"},
        {BANNER "array complex hermitian\n1 1\n1 1\n", ":3", "must be real"},
        {GENERAL "9 9 900000000000\n1 1 1\n", ":2", "more than the file holds"},
        {BANNER "array real general\n2000000000 2000000000\n1\n", ":2", "more than the file holds"},
        {GENERAL "2000000000 2000000000 1\n1 1 1\n", ":2", "for only 1 entries"},
        {GENERAL "3000000000 1 1\n1 1 1\n", ":2", "limit of 2147483647"},
    };
    for (int k = 0; k < TM_COUNT(cases); k++)
        expect_unreadable(scratch_file("bad.mtx", cases[k][0]), cases[k][1], cases[k][2]);
}

static void unreadable_bytes_are_refused_with_their_cause(void **state) {
    (void)state;
    expect_unreadable(scratch_path("absent.mtx"), "", "No such file");
    expect_unreadable(scratch_path("."), ":1", "directory");
    expect_unreadable(gzipped(GENERAL "9 9 900000000000\n1 1 1\n"), ":2", "more than the file");
    const char *path = gzipped(clean);
    assert_int_equal(truncate(path, 60), 0);
    expect_unreadable(path, ":1", "cut short");
    path = scratch_file("wide.mtx", "\xFF\xFE%");
    assert_int_equal(truncate(path, 4), 0);
    expect_unreadable(path, ":1", "UTF-16");
    path = scratch_file("line.mtx", text("%s%2000000s", GENERAL, "1"));
    expect_unreadable(path, ":2", "longer than");
}

static void expect_as_strtod(const char *digits) {
    double value = 0, wanted = strtod(digits, NULL);
    const char *end = tm_parse_decimal(digits, &value);
    if (!end || *end || value != wanted)
        fail_msg("%s reads as %a, not %a", digits, value, wanted);
}

static void numbers_are_rounded_as_strtod_rounds_them(void **state) {
    (void)state;
    const char *edges[] = {"9007199254740993",
                           "9007199254740993.00000000000000000001",
                           "1e23",
                           "4.9e-324",
                           "2e-324",
                           "1.7976931348623157e308",
                           "0e999999999999999999999",
                           "1e-99999999999999999999",
                           "0.000000000000000000000000000000123",
                           "123456789012345678901234567890"};
    for (int k = 0; k < TM_COUNT(edges); k++)
        expect_as_strtod(edges[k]);
    unsigned short seed[3] = {1, 2, 3};
    for (int k = 0; k < 100000; k++) {
        char digits[64];
        double x = ldexp(1 + erand48(seed) + erand48(seed) * 0x1p-40, k % 2090 - 1070);
        long double midpoint = ((long double)x + nextafter(x, 0)) / 2;
        snprintf(digits, sizeof digits, "%.*Le", k % 23, k % 2 ? midpoint : -x);
        expect_as_strtod(digits);
    }
}

static void written_files_read_back_the_same(void **state) {
    (void)state;
    const char *path = scratch_path("out.mtx");
    const float s[] = {0.1F, FLT_MAX, NAN, -FLT_MIN, 1 / 3.0F, NAN};
    const double d[] = {0.1, DBL_MAX, NAN, -DBL_TRUE_MIN, 1 / 3.0, NAN};
    const int64_t pivots[] = {2, 3000000000};
    tm_message why;
    assert_true(tm_market_write(path, TILEMARK_S, 2, 2, s, 3, &why));
    expect_matrix(read_path(path), 2, 2, (double complex[]){s[0], s[1], s[3], s[4]});
    assert_true(tm_market_write(path, TILEMARK_D, 2, 2, d, 3, &why));
    expect_matrix(read_path(path), 2, 2, (double complex[]){d[0], d[1], d[3], d[4]});
    assert_true(tm_market_write(path, TILEMARK_C, 1, 1, s, 1, &why));
    expect_matrix(read_path(path), 1, 1, (double complex[]){CMPLX(s[0], s[1])});
    assert_true(tm_market_write(path, TILEMARK_Z, 1, 1, d + 3, 1, &why));
    expect_matrix(read_path(path), 1, 1, (double complex[]){CMPLX(d[3], d[4])});
    assert_true(tm_market_write_integers(path, 2, pivots, &why));
    expect_matrix(read_path(path), 2, 1, (double complex[]){2, 3e9});
    tm_sparse a = read_text(clean);
    assert_true(tm_market_write_sparse(path, &a, &why));
    assert_int_equal(hash_of(read_path(path)), hash_of(a));
    assert_false(tm_market_write_integers(scratch_path("absent/out.mtx"), 2, pivots, &why));
    expect_text(why.text, "absent/out.mtx: No such file");
}

static void hermitian_means_equal_to_rounding(void **state) {
    (void)state;
    const char *cases[][2] = {
        {GENERAL "2 2 2\n1 2 0.3\n2 1 0.30000000000000004\n", NULL},
        {GENERAL "2 2 3\n1 1 1\n2 2 1\n2 1 1e-17\n", NULL},
        {GENERAL "2 2 3\n1 1 1e20\n1 2 1\n2 1 1.000001\n", "entry (2, 1)"},
        {GENERAL "2 2 1\n1 2 1\n", "entry (1, 2) is 1, and (2, 1) is 0"},
        {GENERAL "2 3 0\n", "2 x 3"},
        {BANNER "coordinate complex symmetric\n2 2 1\n2 1 1 3\n",
         "entry (2, 1) is 1+3i, and (1, 2) is 1+3i"},
        {BANNER "coordinate complex general\n1 1 1\n1 1 1 3\n", "entry (1, 1)"},
    };
    for (int k = 0; k < TM_COUNT(cases); k++) {
        tm_sparse a = read_text(cases[k][0]);
        tm_message why;
        assert_int_equal(tm_sparse_is_hermitian(&a, &why), !cases[k][1]);
        if (cases[k][1])
            expect_text(why.text, cases[k][1]);
        tm_sparse_free(&a);
    }
}

static void public_matrices_have_their_listed_norms(void **state) {
    (void)state;
    enum { NAME, ROWS, COLS, SYMMETRY = 5, FROBENIUS = 8, FIELDS };
    FILE *index = fopen(public_matrix("index.tsv"), "r");
    char line[1024];
    int count = 0;
    assert_non_null(fgets(line, sizeof line, index));
    for (; fgets(line, sizeof line, index); count++) {
        char *rest = line, *field[FIELDS];
        for (int k = 0; k < FIELDS; k++)
            field[k] = strsep(&rest, "\t");
        tm_sparse a = read_path(public_matrix(field[NAME]));
        assert_int_equal(a.rows, strtol(field[ROWS], NULL, 10));
        assert_int_equal(a.cols, strtol(field[COLS], NULL, 10));
        long double squares = 0;
        for (int64_t k = 0; k < a.col_start[a.cols] << a.is_complex; k++)
            squares += (long double)a.values[k] * a.values[k];
        assert_true(fabsl(sqrtl(squares) / strtod(field[FROBENIUS], NULL) - 1) < 1e-14);
        tm_message why;
        assert_int_equal(tm_sparse_is_hermitian(&a, &why),
                         !strcmp(field[SYMMETRY], "symmetric") ||
                             !strcmp(field[SYMMETRY], "hermitian"));
        tm_sparse_free(&a);
    }
    fclose(index);
    assert_true(count > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_field_and_symmetry_reads),
        cmocka_unit_test(files_as_people_save_them_read_as_the_clean_one),
        cmocka_unit_test(a_long_file_keeps_its_order_and_line_numbers),
        cmocka_unit_test(bad_files_are_refused_with_their_line),
        cmocka_unit_test(unreadable_bytes_are_refused_with_their_cause),
        cmocka_unit_test(numbers_are_rounded_as_strtod_rounds_them),
        cmocka_unit_test(written_files_read_back_the_same),
        cmocka_unit_test(hermitian_means_equal_to_rounding),
        cmocka_unit_test(public_matrices_have_their_listed_norms),
    };
    return run_on("cpu", tests);
}
