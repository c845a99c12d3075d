#include "kernels/scalapack/real.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

static tm_tools tools;

static bool is_ours(const void *symbol) {
    Dl_info ours;
    Dl_info theirs;
    return dladdr(&tools, &ours) && dladdr(symbol, &theirs) && ours.dli_fbase == theirs.dli_fbase;
}

/* An interpreter loads its modules privately, and their ScaLAPACK is then in no scope of ours. */
static void *find_in_private_libraries(const char *name) {
    struct link_map *program = NULL;
    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, (void *)&program);
    for (const struct link_map *loaded = program->l_next; loaded; loaded = loaded->l_next) {
        void *library = dlopen(loaded->l_name, RTLD_LAZY | RTLD_NOLOAD);
        void *symbol = library ? dlsym(library, name) : NULL;
        if (symbol && !is_ours(symbol))
            return symbol; /* the library stays open, since its address is kept */
        if (library)
            dlclose(library);
    }
    return NULL;
}

static tm_function *find(void *scope, const char *name) {
    void *symbol = dlsym(scope, name);
    return (tm_function *)(symbol ? symbol : find_in_private_libraries(name));
}

tm_function *tm_hidden_routine(const char *name) {
    return find(RTLD_NEXT, name);
}

#define FIND(member, name) (tools.member = (__typeof__(tools.member))find(RTLD_DEFAULT, name))

/* Undefined symbols without a relocation. They make a static link keep and export the tools, and
 * the loader never has to find them. */
__asm__(".globl Cblacs_gridinfo, Cblacs_get, Cblacs2sys_handle, chk1mat_, pxerbla_");

static bool complete;

static void find_tools(void) {
    complete = FIND(gridinfo, "Cblacs_gridinfo") && FIND(get, "Cblacs_get") &&
               FIND(communicator, "Cblacs2sys_handle") && FIND(chk1mat, "chk1mat_") &&
               FIND(pxerbla, "pxerbla_");
}

const tm_tools *tm_real_tools(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_tools);
    return complete ? &tools : NULL;
}
