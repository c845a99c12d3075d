/* make's choice of tools, and the set-up, on mock machines. A machine is a folder that is the
 * whole PATH: a few real tools, and mocks that tests/mocks/tool plays. */
#include "tests/support/support.h"

#include <string.h>
#include <unistd.h>

static const char *machine;

/* A new machine with these mocks. It has no package installed, and its user is root. */
static void boot(const char *mocks) {
    if (access("scripts/setup", X_OK) != 0) {
        print_message("# skipped: it needs the sources\n");
        skip();
    }
    static int count;
    machine = scratch_path(text("machine%d", count++));
    expect_exit(shell("set -e; mock=$PWD/tests/mocks/tool; mkdir -p %s; cd %s; touch log packages;"
                      "for tool in make bash env sed tr grep head tail cat cmp cp rm mkdir mktemp "
                      "timeout printf dirname nproc; do ln -s $(type -P $tool); done;"
                      "for name in id %s; do mkdir -p $(dirname $name); ln -s $mock $name; done",
                      machine, machine, mocks),
                0);
}

/* `command` may start with variables, in which $M is the machine's folder. */
static const launch *there(const char *command) {
    return shell("M=%s; env -i MACHINE=$M PATH=$M %s BUILD=$M/build DEPS=$M/deps", machine,
                 command);
}

static const char *logged(void) {
    return shell("cat %s/log", machine)->out;
}

static void expect_setting(const char *command, const char *setting) {
    const launch *run = there(text("%s settings", command));
    expect_exit(run, 0);
    expect_text(text("\n%s", run->out), text("\n%s\n", setting));
}

static void mpich_wins_of_debians_two_unless_it_is_broken(void **state) {
    (void)state;
    boot("mpicc.mpich mpiexec.mpich mpicc.openmpi mpiexec.openmpi");
    expect_setting("make", "MPICC=mpicc.mpich");
    expect_setting("make", text("MPIEXEC=%s/mpiexec.mpich", machine));
    expect_setting("WORLD_SIZE=1 make", "MPICC=mpicc.openmpi");
    expect_setting("WORLD_SIZE=1 make", text("MPIEXEC=%s/mpiexec.openmpi", machine));
}

static void a_modules_mpi_wins(void **state) {
    (void)state;
    boot("mpicc.mpich mpiexec.mpich srun module/mpicc module/mpiexec slurm-only/mpicc");
    expect_setting("PATH=$M/module:$M make", "MPICC=mpicc");
    expect_setting("PATH=$M/module:$M make", text("MPIEXEC=%s/module/mpiexec", machine));
    expect_setting("PATH=$M/slurm-only:$M make", "MPIEXEC=srun");
    expect_setting("make MPICC=$M/module/mpicc", text("MPIEXEC=%s/module/mpiexec", machine));
    expect_setting("make MPIEXEC='srun --mpi=pmix'", "MPIEXEC=srun --mpi=pmix");
}

static void a_cray_uses_cc_srun_and_libsci(void **state) {
    (void)state;
    boot("cc srun");
    const char *make = "CRAYPE_VERSION=2.7 CRAY_LIBSCI_VERSION=23.12 make";
    expect_setting(make, "MPICC=cc");
    expect_setting(make, "MPIEXEC=srun");
    expect_setting(make, "BLAS_LIBS=");
}

static void cuda_is_used_if_it_is_recent_enough(void **state) {
    (void)state;
    boot("mpicc.mpich cuda/bin/nvcc");
    assert_non_null(strstr(there("RELEASE=12.4 CUDA_HOME=$M/cuda make settings")->out, "cusolver"));
    const launch *old = there("RELEASE=11.8 CUDA_HOME=$M/cuda make settings");
    assert_null(strstr(old->out, "cusolver"));
    expect_text(old->err, "for the CPU alone");
    expect_refusal(there("make settings CUDA_HOME=$M/typo"), "typo has no bin/nvcc");
}

static void the_build_folder_is_never_the_checkout_nor_condas_platform(void **state) {
    (void)state;
    boot("mpicc");
    const char *make = text("env -i MACHINE=%s PATH=%s make -n", machine, machine);
    const char *const folders[] = {"", ".", "..", "/"};
    for (int k = 0; k < 4; k++)
        expect_refusal(shell("%s settings BUILD=%s", make, folders[k]), "for the build alone");
    const launch *run = shell("cp -R Makefile scripts %s; cd %s; env -i PATH=$PWD BUILD=x86 "
                              "CONDA_TOOLCHAIN_BUILD=x86 make -n clean",
                              machine, machine);
    expect_text(run->out, "rm -rf build/");
}

static void a_fresh_machine_gets_its_packages(void **state) {
    (void)state;
    boot("apt-get dpkg-query");
    const launch *run = there("make setup CUDA_HOME=");
    expect_exit(run, 0);
    const char *packages = "gcc libc6-dev mpich libmpich-dev liblapacke-dev libopenblas-openmp-dev "
                           "libjansson-dev libinih-dev zlib1g-dev librandom123-dev\n";
    expect_text(run->err, text("installing with apt-get: %s", packages));
    expect_text(logged(), text("install -y --no-install-recommends %s", packages));
    assert_null(strstr(logged(), "openmpi"));
}

static void only_what_is_missing_is_installed(void **state) {
    (void)state;
    boot("apt-get dpkg-query mpicc pkg-config python3 gfortran");
    expect_exit(there("make setup FOR=test CUDA_HOME="), 0);
    assert_string_equal(logged(), "");
    expect_exit(there("MISSING=cmocka.h make setup CUDA_HOME="), 0);
    assert_string_equal(logged(), "");
    expect_exit(there("MISSING=cmocka.h make setup FOR=test CUDA_HOME="), 0);
    expect_text(logged(), "--no-install-recommends libcmocka-dev\n");
}

static void any_openblas_will_do(void **state) {
    (void)state;
    boot("apt-get dpkg-query mpicc");
    shell("echo libopenblas-pthread-dev >%s/packages", machine);
    expect_exit(there("MISSING=host_blas.h make setup CUDA_HOME="), 0);
    expect_text(logged(), "--no-install-recommends liblapacke-dev\n");
}

static void open_mpi_replaces_an_mpich_whose_ranks_are_alone(void **state) {
    (void)state;
    boot("apt-get dpkg-query mpicc.mpich mpiexec.mpich");
    const launch *run = there("WORLD_SIZE=1 make setup CUDA_HOME=");
    expect_exit(run, 0);
    expect_text(run->err, "starts every process as rank 0");
    expect_text(logged(), "--no-install-recommends openmpi-bin libopenmpi-dev\n");
}

static void without_the_right_or_apt_it_lists_the_packages(void **state) {
    (void)state;
    const char *const machines[][2] = {{"mpicc apt-get", "needs root"}, {"mpicc", "no apt-get"}};
    for (int k = 0; k < 2; k++) {
        boot(machines[k][0]);
        const launch *run = there("USER_ID=1000 MISSING=jansson.h make run CUDA_HOME=");
        expect_refusal(run, machines[k][1]);
        expect_text(run->err, "apt-get install --no-install-recommends libjansson-dev\n");
        assert_string_equal(logged(), "");
        /* An optional library stops nothing. */
        expect_exit(there("USER_ID=1000 MISSING=klu.h make setup CUDA_HOME="), 0);
    }
}

static void a_wrong_setting_is_named_and_not_replaced(void **state) {
    (void)state;
    boot("apt-get dpkg-query mpicc");
    expect_refusal(there("make setup CUDA_HOME= MPICC=typo"), "MPICC=typo");
    expect_refusal(there("MISSING=host_blas.h make setup CUDA_HOME= BLAS_LIBS=-lmkl_rt"),
                   "BLAS_LIBS=-lmkl_rt");
    assert_string_equal(logged(), "");
}

static void run_all_takes_a_rank_for_each_gpu_and_fails_with_a_benchmark(void **state) {
    (void)state;
    boot("mpiexec nvidia-smi");
    const char *run_all = text("env -i MACHINE=%s PATH=%s", machine, machine);
    const launch *run = shell("%s scripts/run-all sparse lu", run_all);
    expect_exit(run, 0);
    expect_text(run->out, "tm-sparse is left out");
    expect_text(run->out, "mpiexec -n 3 build/bin/tm-lu");
    run = shell("%s CUDA_VISIBLE_DEVICES=0,2 FAILING=tm-lu scripts/run-all lu qr", run_all);
    expect_exit(run, 1);
    expect_text(run->out, "mpiexec -n 2 build/bin/tm-qr");
    expect_text(run->err, "Failed: tm-lu\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mpich_wins_of_debians_two_unless_it_is_broken),
        cmocka_unit_test(a_modules_mpi_wins),
        cmocka_unit_test(a_cray_uses_cc_srun_and_libsci),
        cmocka_unit_test(cuda_is_used_if_it_is_recent_enough),
        cmocka_unit_test(the_build_folder_is_never_the_checkout_nor_condas_platform),
        cmocka_unit_test(a_fresh_machine_gets_its_packages),
        cmocka_unit_test(only_what_is_missing_is_installed),
        cmocka_unit_test(any_openblas_will_do),
        cmocka_unit_test(open_mpi_replaces_an_mpich_whose_ranks_are_alone),
        cmocka_unit_test(without_the_right_or_apt_it_lists_the_packages),
        cmocka_unit_test(a_wrong_setting_is_named_and_not_replaced),
        cmocka_unit_test(run_all_takes_a_rank_for_each_gpu_and_fails_with_a_benchmark),
    };
    return run_on("cpu", tests);
}
