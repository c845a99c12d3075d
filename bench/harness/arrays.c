#include "bench/harness/arrays.h"

#include "validate/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WORTH_THREADS = 1 << 20 };

tm_array tm_array_layout(const tm_array_spec *spec, const tm_case *c, const tm_engine *engine,
                         const tm_team *team) {
    bool in_host = tm_is(c->memory, "host");
    tm_array array = {.spec = *spec,
                      .on_gpu = tm_is(c->device, "gpu") && !spec->replicated &&
                                !(in_host && engine->ours)};
    array.carried = array.on_gpu && in_host;
    tm_array_spec *s = &array.spec;
    s->i = tm_max(s->i, 1);
    s->j = tm_max(s->j, 1);
    s->mb = tm_max(s->mb, 1);
    s->nb = tm_max(s->nb, 1);
    tm_host_matrix all = {
        .comm = s->replicated ? MPI_COMM_SELF : team->comm, .type = s->type, .part = s->part};
    all.batch = s->batch;
    if (s->replicated)
        tm_grid_axes(1, 1, false, 0, &all.rows, &all.cols);
    else
        tm_grid_axes((int)c->p, (int)c->q, tm_is(c->order, "row"), team->rank, &all.rows,
                     &all.cols);
    all.rows = tm_axis_tiled(all.rows, s->i - 1 + s->rows, s->mb, (int)tm_max(c->rsrc, 0));
    all.cols = tm_axis_tiled(all.cols, s->j - 1 + s->cols, s->nb, (int)tm_max(c->csrc, 0));
    array.guarded = tm_guarded_layout(all, s->i - 1, s->j - 1, s->tight);
    return array;
}

tm_argument tm_array_argument(const tm_array *array, const tm_case *c) {
    const tm_array_spec *s = &array->spec;
    const tm_guarded *g = &array->guarded;
    char *live = array->live;
    return (tm_argument){
        .matrix = {s->type,
                   live ? live + g->array_offset : NULL,
                   s->i,
                   s->j,
                   {1, -1, (int)(s->i - 1 + s->rows), (int)(s->j - 1 + s->cols), (int)s->mb,
                    (int)s->nb, (int)tm_max(c->rsrc, 0), (int)tm_max(c->csrc, 0),
                    (int)g->operand.ld},
                   array->on_gpu ? TILEMARK_DEVICE_MEMORY : TILEMARK_HOST_MEMORY},
        .first = live ? live + g->operand_offset : NULL,
        .rows = s->rows,
        .cols = s->cols,
        .ld = g->operand.ld,
    };
}

static bool is_root(const tm_array *array) {
    int rank = 0;
    MPI_Comm_rank(array->guarded.operand.comm, &rank);
    return rank == 0;
}

bool tm_array_create(tm_array *array, bool gathered, bool keep_pristine, tm_message *why) {
    const tm_array_spec *spec = &array->spec;
    int64_t bytes = array->guarded.bytes;
    array->host = tm_allocate(bytes, 1);
    tm_guarded_attach(&array->guarded, array->host);
    array->live = array->on_gpu ? tm_gpu_allocate(bytes) : array->host;
    if (keep_pristine)
        array->pristine = array->on_gpu ? tm_gpu_allocate(bytes) : tm_allocate(bytes, 1);
    if (!array->live || (keep_pristine && !array->pristine))
        return tm_refuse(why, "%" PRId64 " bytes of GPU memory could not be allocated", bytes);
    if (!spec->input_name)
        return true;
    array->source = spec->file       ? tm_source_from_file(spec->file)
                    : spec->generate ? spec->generate(&spec->recipe)
                                     : tm_source_generate(&spec->recipe);
    if (!array->source)
        return tm_refuse(why, "no host memory is left to make %s", spec->input_name);
    array->gathered = gathered;
    if (gathered && is_root(array)) {
        array->whole = tm_host_whole(spec->type, spec->rows, spec->cols);
        tm_host_generate(array->whole, array->source);
    }
    return true;
}

void tm_array_free(tm_array *array) {
    if (array->on_gpu) {
        tm_gpu_release(array->live);
        tm_gpu_release(array->pristine);
    } else {
        free(array->pristine);
    }
    free(array->host);
    free(array->whole.data);
    tm_source_free(array->source);
}

static void copy(const tm_array *array, void *to, const void *from) {
    if (array->on_gpu)
        tm_gpu_copy(to, from, array->guarded.bytes);
    else if (to != from)
        memcpy(to, from, array->guarded.bytes);
}

void tm_array_load(const tm_array *array) {
    tm_guards_fill(&array->guarded);
    if (array->gathered)
        tm_host_scatter(array->guarded.operand, array->whole);
    else if (array->source)
        tm_host_generate(array->guarded.operand, array->source);
    tm_array_send(array);
    if (array->pristine)
        copy(array, array->pristine, array->live);
}

void tm_array_refresh(const tm_array *array) {
    if (!array->pristine) {
        tm_array_load(array);
        return;
    }
    copy(array, array->live, array->pristine);
    if (array->carried)
        tm_array_fetch(array);
}

void tm_array_send(const tm_array *array) {
    copy(array, array->live, array->host);
}

void tm_array_fetch(const tm_array *array) {
    copy(array, array->host, array->live);
}

uint64_t tm_array_fingerprint(const tm_array *array) {
    int64_t bytes = array->guarded.bytes;
    if (array->on_gpu)
        return tm_gpu_fingerprint(array->live, bytes);
    uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (bytes > WORTH_THREADS)
    for (int64_t k = 0; k < bytes / 8; k++)
        sum += tm_fingerprint_term(((const uint64_t *)array->live)[k], k);
    return sum;
}

tm_host_matrix tm_array_gather(const tm_array *array) {
    const tm_array_spec *spec = &array->spec;
    tm_host_matrix whole = {0};
    if (is_root(array))
        whole = array->whole.data ? tm_host_duplicate(array->whole)
                                  : tm_host_whole(spec->type, spec->rows, spec->cols);
    tm_host_gather(whole, array->guarded.operand);
    return tm_host_part(whole, spec->part, false);
}
