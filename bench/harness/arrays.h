/* The caller's arrays of a case: made, handed to the engine, refreshed and fetched back. */
#ifndef TM_ARRAYS_H
#define TM_ARRAYS_H

#include "bench/harness/benchmark.h"
#include "bench/harness/machine.h"
#include "validate/guards.h"

typedef struct {
    tm_array_spec spec;
    tm_guarded guarded; /* its operand lies in `host` */
    bool on_gpu;
    bool carried;      /* it is on the GPU for the engine's sake alone, and its copies are timed */
    void *host;        /* the input is made here, and the output is judged here */
    void *live;        /* what the engine works on; `host` itself on the CPU */
    void *pristine;    /* a copy of the input beside `live`, if there is room for one */
    tm_source *source; /* of the input */
    bool gathered;     /* rank 0 has the input in `whole`, and scatters it */
    tm_host_matrix whole;
} tm_array;

/* Works out the layout, and allocates nothing. */
tm_array tm_array_layout(const tm_array_spec *spec, const tm_case *c, const tm_engine *engine,
                         const tm_team *team);
tm_argument tm_array_argument(const tm_array *array, const tm_case *c);

/* With `gathered`, rank 0 generates the input and later scatters it; else each rank makes its own.
 */
bool tm_array_create(tm_array *array, bool gathered, bool keep_pristine, tm_message *why);
void tm_array_free(tm_array *array);

/* Collective. The first makes the input, and the second restores it in the quickest way. */
void tm_array_load(const tm_array *array);
void tm_array_refresh(const tm_array *array);

/* Copy `host` to the live array, and back. */
void tm_array_send(const tm_array *array);
void tm_array_fetch(const tm_array *array);
uint64_t tm_array_fingerprint(const tm_array *array);

/* Collective. The output on rank 0, with the input outside its part, as LAPACK would leave it. */
tm_host_matrix tm_array_gather(const tm_array *array);

#endif
