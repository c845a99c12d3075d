/* NCCL that cannot start, or that fails in a call. No rank may be left waiting. */
#include "tests/support/support.h"

#include <string.h>

/* On one GPU, the ranks pose as separate hosts. */
static const launch *links(const char *settings, const char *arguments) {
    const launch *run = shell(
        "timeout 100 %s sh -c 'NCCL_HOSTID=host$$ NCCL_SOCKET_IFNAME=lo OMP_NUM_THREADS=1 %s "
        "exec %s %s %s'",
        launcher(4), settings, built("tests/callers/links"), on_gpu() ? "gpu" : "cpu", arguments);
    expect_exit(run, 0);
    return run;
}

static void mpi_takes_over_if_one_rank_cannot_start_nccl(void **state) {
    (void)state;
    links("", "2 start");
}

static void every_rank_returns_from_a_cut_link(void **state) {
    (void)state;
    links("", "2 cut 01234");
    links("", "1 cut 1");
    links("", "4 cut 5");
}

/* NCCL's log names each connection as it makes it. */
static void a_call_makes_no_connection(void **state) {
    (void)state;
    const launch *run = links("NCCL_DEBUG=INFO", "2 cut 0");
    const char *connection = "via NET/";
    expect_text(run->out, connection);
    expect_text(run->out, "solved");
    const char *call = strstr(run->out, "created");
    for (int others = 0; others < 3; others++)
        call = strstr(call + 1, "created");
    assert_null(strstr(call, connection));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mpi_takes_over_if_one_rank_cannot_start_nccl),
        cmocka_unit_test(every_rank_returns_from_a_cut_link),
    };
    const struct CMUnitTest gpu_tests[] = {cmocka_unit_test(a_call_makes_no_connection)};
    return run_on_both(tests) + run_on("gpu", gpu_tests);
}
