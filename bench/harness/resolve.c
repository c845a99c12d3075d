/* Gives a case the defaults that depend on other options, and refuses what cannot go together. */
#include "bench/harness/cases.h"
#include "bench/harness/inputs.h"

#include <inttypes.h>
#include <math.h>

static int64_t or_else(int64_t value, int64_t otherwise) {
    return value == TM_UNSET ? otherwise : value;
}

static tilemark_type element_of(const char *type) {
    static const char letters[] = "sdcz";
    return (tilemark_type)(strchr(letters, type[0]) - letters);
}

static bool resolve_grid(const tm_cases *cases, tm_case *c, tm_message *why) {
    c->p = 1;
    c->q = cases->benchmark->shares_cases ? 1 : cases->machine->size;
    if (c->grid) {
        tm_parse_grid(c->grid, &c->p, &c->q);
        if (c->p * c->q > cases->machine->size)
            return tm_refuse(why, "--grid %s needs %" PRId64 " ranks, and the launch has %d",
                             c->grid, c->p * c->q, cases->machine->size);
        if (c->rsrc >= c->p || c->csrc >= c->q)
            return tm_refuse(why, "--%s %" PRId64 " is outside the %s grid",
                             c->rsrc >= c->p ? "rsrc" : "csrc", c->rsrc >= c->p ? c->rsrc : c->csrc,
                             c->grid);
    }
    return true;
}

static bool agrees_with_file(const char *option, int64_t *size, int64_t in_file, const char *path,
                             tm_message *why) {
    if (*size != TM_UNSET && *size != in_file)
        return tm_refuse(why, "--%s %" PRId64 " contradicts %s, which makes it %" PRId64, option,
                         *size, path, in_file);
    *size = in_file;
    return true;
}

/* Reads an m x n operand. */
static bool read_operand(const tm_benchmark *benchmark, tm_case *c, const char *path,
                         const tm_sparse **matrix, tm_message *why) {
    const tm_sparse *a = *matrix = tm_input(path, why);
    if (!a)
        return false;
    if (benchmark->square && a->rows != a->cols)
        return tm_refuse(why, "%s is %" PRId64 " x %" PRId64 ", and tm-%s needs a square matrix",
                         path, a->rows, a->cols, benchmark->name);
    tm_message cause;
    if (benchmark->hermitian && !tm_input_is_hermitian(a, &cause))
        return tm_refuse(why, "%s is not %s, as tm-%s needs: %s", path,
                         a->is_complex ? "Hermitian" : "symmetric", benchmark->name, cause.text);
    return agrees_with_file("m", &c->m, a->rows, path, why) &&
           agrees_with_file("n", &c->n, a->cols, path, why);
}

static bool read_files(const tm_benchmark *benchmark, tm_case *c, tm_message *why) {
    if (c->file && c->matrix)
        return tm_refuse(why, "--file cannot go with --matrix");
    if ((c->file || c->file_b) && c->mem_fraction != TM_UNSET)
        return tm_refuse(why, "--%s cannot go with --mem-fraction", c->file ? "file" : "file-b");
    if (c->file && !read_operand(benchmark, c, c->file, &c->file_matrix, why))
        return false;
    c->matrix = c->file ? "file" : c->matrix;
    const tm_sparse *b = c->file && c->file_b ? tm_input(c->file_b, why) : NULL;
    if (b && b->rows != c->m)
        return tm_refuse(why, "%s has %" PRId64 " rows, and %s has %" PRId64, c->file_b, b->rows,
                         c->file, c->m);
    if (c->file_b && !read_operand(benchmark, c, c->file_b, &c->b_matrix, why))
        return false;
    c->rhs_matrix = c->rhs ? tm_input(c->rhs, why) : NULL;
    return !c->rhs || c->rhs_matrix;
}

static bool resolve_type(tm_case *c, tm_message *why) {
    bool complex_file = (c->file_matrix && c->file_matrix->is_complex) ||
                        (c->rhs_matrix && c->rhs_matrix->is_complex) ||
                        (c->b_matrix && c->b_matrix->is_complex);
    if (!c->type)
        c->type = complex_file ? "z" : "d";
    c->element = element_of(c->type);
    return tm_type_holds(c, c->file_matrix, c->file, why) &&
           tm_type_holds(c, c->rhs_matrix, c->rhs, why) &&
           tm_type_holds(c, c->b_matrix, c->file_b, why);
}

/* A batch grows with the ranks, and a matrix's sides with their square root. */
static bool scale_weakly(tm_case *c, tm_message *why) {
    if (c->file || c->file_b || c->mem_fraction != TM_UNSET)
        return tm_refuse(why, "--weak cannot go with --%s",
                         c->file     ? "file"
                         : c->file_b ? "file-b"
                                     : "mem-fraction");
    if (!c->grid && c->batch == TM_UNSET)
        return tm_refuse(why, "--weak needs --batch");
    int64_t ranks = c->p * c->q;
    if (c->grid) {
        c->m = llrint((double)c->m * sqrt((double)ranks));
        c->n = llrint((double)c->n * sqrt((double)ranks));
    } else {
        c->batch *= ranks;
    }
    double most = tm_option_named("n")->most;
    return (double)tm_max(c->batch, tm_max(c->m, c->n)) <= most ||
           tm_refuse(why, "--weak makes a size above %.0f", most);
}

static bool resolve_size(const tm_cases *cases, tm_case *c, tm_message *why) {
    const tm_benchmark *benchmark = cases->benchmark;
    if (c->mem_fraction != TM_UNSET) {
        if (c->n != TM_UNSET || c->m != TM_UNSET)
            return tm_refuse(why, "--mem-fraction cannot go with --n or --m");
        double share = (double)(c->p * c->q) / cases->machine->size;
        double bytes = c->mem_fraction * share * (double)cases->memory;
        c->n = (int64_t)sqrt(bytes / (double)tm_type_size(c->element));
    }
    /* The launch's device, not the engine's, so that every engine gets the same problem. */
    c->n = or_else(c->n, or_else(c->m, benchmark->default_n[cases->any_gpu]));
    c->m = or_else(c->m, c->n);
    if (c->weak && !scale_weakly(c, why))
        return false;
    if (benchmark->square && c->m != c->n)
        return tm_refuse(
            why, "--m %" PRId64 " differs from --n %" PRId64 ", and tm-%s needs a square matrix",
            c->m, c->n, benchmark->name);
    if (c->rhs_matrix && c->rhs_matrix->rows != c->m)
        return tm_refuse(why, "%s has %" PRId64 " rows, and the matrix has %" PRId64, c->rhs,
                         c->rhs_matrix->rows, c->m);
    if (c->rhs_matrix && !agrees_with_file("nrhs", &c->nrhs, c->rhs_matrix->cols, c->rhs, why))
        return false;
    c->nrhs = or_else(c->nrhs, 1);
    return true;
}

bool tm_uses_cond(const tm_benchmark *benchmark, const tm_case *c) {
    return (c->generalized && !c->file_b) ||
           (!c->file && tm_kind_uses_cond(c->matrix ? c->matrix : benchmark->default_matrix));
}

static bool resolve_problem(const tm_cases *cases, tm_case *c, tm_message *why) {
    const tm_benchmark *benchmark = cases->benchmark;
    c->files = cases->files;
    c->file_count = (int64_t)json_array_size(*tm_values_of(cases->options, "file"));
    c->part = !c->uplo ? TM_ALL : tm_is(c->uplo, "L") ? TM_LOWER : TM_UPPER;
    if (!read_files(benchmark, c, why) || !resolve_type(c, why) || !resolve_size(cases, c, why))
        return false;
    c->matrix = c->matrix ? c->matrix : benchmark->default_matrix;
    tm_recipe recipe = tm_spec_of_a(c, benchmark->hermitian).recipe;
    tm_message cause;
    if (!c->file && !tm_recipe_check(&recipe, &cause))
        return tm_refuse(why, "--matrix %s: %s", c->matrix, cause.text);
    if (!tm_uses_cond(benchmark, c))
        c->cond = TM_UNSET;
    return true;
}

static void resolve_layout(const tm_engine *engine, tm_case *c) {
    if (!engine->ours)
        c->work_tile = c->comm = NULL;
    if (engine->one_rank)
        c->p = c->q = 1;
    if (!c->grid)
        return;
    if (engine->one_rank) { /* the matrix is one tile */
        c->grid = "1x1";
        c->order = "col";
        c->rsrc = c->csrc = 0;
        c->mb = c->nb = c->mb_b = c->nb_b = c->mb_z = c->nb_z = tm_max(c->n, 1);
    }
    c->nb = or_else(c->nb, or_else(c->mb, tm_is(c->device, "gpu") ? 512 : 256));
    c->mb = or_else(c->mb, c->nb);
    c->nb_b = or_else(c->nb_b, c->nb);
    c->mb_b = or_else(c->mb_b, c->mb);
    c->nb_z = or_else(c->nb_z, c->nb);
    c->mb_z = or_else(c->mb_z, c->mb);
    if (!c->vectors) /* the benchmark has no Z */
        c->mb_z = c->nb_z = c->iz = c->jz = TM_UNSET;
}

bool tm_fits_full_check(const tm_case *c) {
    int64_t most = TM_FULL_CHECK_ENTRIES / tm_max(c->batch, 1);
    return c->m * c->n <= most && tm_max(c->m, c->n) * c->nrhs <= most;
}

bool tm_case_resolve(const tm_cases *cases, tm_planned *planned, tm_message *why) {
    tm_case *c = &planned->c;
    if (!resolve_grid(cases, c, why) || !resolve_problem(cases, c, why))
        return false;
    resolve_layout(planned->plugin->engine, c);
    if (tm_is(c->comm, "nccl") && !tm_is(c->device, "gpu"))
        return tm_refuse(why, "--comm nccl needs a GPU, and this case runs on the CPU");
    if (c->corrupt && tm_is(c->check, "none"))
        return tm_refuse(why, "--corrupt cannot go with --check none");
    /* Other libraries' routines for a few eigenvectors find only their eigenvalues. */
    bool few = !planned->plugin->engine->ours && tm_is(c->vectors, "yes") && c->nev > 0;
    c->values = few ? c->nev : c->n;
    if (cases->benchmark->resolve && !cases->benchmark->resolve(c, why))
        return false;
    if (tm_is(c->check, "auto"))
        c->check = tm_fits_full_check(c) ? "full" : "probe";
    return true;
}
