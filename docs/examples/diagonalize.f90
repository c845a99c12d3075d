! diagonalize.c in Fortran: a distributed matrix in host memory is diagonalized in each step of a
! loop, as CP2K does it, on a row-major grid, from the upper triangle, in tiles of 32.
!
!     mpifort tilemark.f90 diagonalize.f90 $(pkg-config --libs tilemark) -o diagonalize
!     mpiexec -n 4 ./diagonalize [N]
!
! The default size is one tile, so the ranks outside the first grid row own no rows.
program diagonalize
    use, intrinsic :: iso_fortran_env, only: error_unit
    use mpi
    use tilemark
    implicit none

    integer, parameter :: tile = 32, steps = 3
    real(c_double), allocatable, target :: hamiltonian(:, :), orbitals(:, :), energies(:)
    integer, allocatable :: my_rows(:), my_cols(:)
    type(tilemark_setup) :: setup
    type(tilemark_matrix) :: a, z
    type(c_ptr) :: context
    integer(c_int64_t) :: info
    integer :: n, rank, ranks, grid(2), step, j, k, ierr
    real(c_double) :: hopping, angle
    logical :: right, all_right
    character(16) :: argument

    call MPI_Init(ierr)
    n = 30
    call get_command_argument(1, argument)
    if (argument /= '') read (argument, *) n
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
    grid = 0
    call MPI_Dims_create(ranks, 2, grid, ierr)
    my_rows = pack([(k, k=1, n)], [(mod((k - 1)/tile, grid(1)) == rank/grid(2), k=1, n)])
    my_cols = pack([(k, k=1, n)], [(mod((k - 1)/tile, grid(2)) == mod(rank, grid(2)), k=1, n)])

    setup = tilemark_setup(grid(1), grid(2), row_major=1)
    call choose_device()
    call check(tilemark_create(MPI_COMM_WORLD, setup, context))

    ! c_loc needs an array that has entries.
    allocate (hamiltonian(max(size(my_rows), 1), max(size(my_cols), 1)), energies(max(n, 1)))
    allocate (orbitals, mold=hamiltonian)
    a = tilemark_matrix(TILEMARK_D, c_loc(hamiltonian), memory=TILEMARK_HOST_MEMORY, &
                        desc=[1, 0, n, n, tile, tile, 0, 0, size(hamiltonian, 1)])
    z = a
    z%data = c_loc(orbitals)

    all_right = .true.
    do step = 1, steps
        hopping = 1d0/step
        do j = 1, size(my_cols)
            hamiltonian(:size(my_rows), j) = merge(-hopping, 0d0, my_cols(j) - my_rows == 1)
        end do
        call check(tilemark_syevd(context, 'U', int(n, c_int64_t), int(n, c_int64_t), a, c_loc(energies), z, info))

        ! A chain of atoms has known eigenpairs. A vector's sign is free.
        angle = acos(-1d0)/(n + 1)
        right = info == 0 .and. all(abs(energies(:n) + 2*hopping*cos([(k*angle, k=1, n)])) < 1d-12)
        do j = 1, size(my_cols)
            right = right .and. all(abs(abs(orbitals(:size(my_rows), j)) &
                                        - sqrt(2d0/(n + 1))*abs(sin(angle*my_rows*my_cols(j)))) < 1d-13*n*n)
        end do
        call MPI_Allreduce(MPI_IN_PLACE, right, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, ierr)
        all_right = all_right .and. right
        if (rank == 0) print '(a, i0, 3a, f12.9, 2a)', 'step ', step, ' on the ', &
            merge('GPU', 'CPU', setup%device == TILEMARK_GPU), ': lowest energy ', energies(1), ', ', &
            merge('right', 'WRONG', right)
    end do
    deallocate (hamiltonian, orbitals, energies, my_rows, my_cols)
    call tilemark_destroy(context)
    call MPI_Finalize(ierr)
    if (.not. all_right) stop 1

contains

    subroutine check(status)
        integer(c_int), intent(in) :: status
        if (status == TILEMARK_OK) return
        write (error_unit, '(a)') tilemark_message(context)
        call MPI_Abort(MPI_COMM_WORLD, 1, ierr)
    end subroutine

    ! The ranks of a node take its GPUs in turn. If any rank has none, all use the CPU.
    subroutine choose_device()
        integer :: node, rank_on_node
        logical :: has_gpu
        call MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node, ierr)
        call MPI_Comm_rank(node, rank_on_node, ierr)
        call MPI_Comm_free(node, ierr)
        has_gpu = tilemark_gpu_count() > 0
        call MPI_Allreduce(MPI_IN_PLACE, has_gpu, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, ierr)
        if (.not. has_gpu) return
        setup%device = TILEMARK_GPU
        setup%gpu = mod(rank_on_node, tilemark_gpu_count())
    end subroutine
end program
