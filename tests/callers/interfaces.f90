! Calls each solver of the Fortran module on one rank, and stops with a number if one is wrong.
program interfaces
    use mpi
    use tilemark
    implicit none

    integer(c_int64_t), parameter :: one = 1, two = 2
    real(c_double), target :: entries(2, 2), x(2, 2), weights(2, 2), vector(2)
    type(tilemark_matrix) :: a, b, weight
    type(c_ptr) :: context
    integer(c_int64_t) :: info, ipiv(2)
    integer :: ierr

    call MPI_Init(ierr)
    a = tilemark_matrix(TILEMARK_D, c_loc(entries), desc=[1, 0, 2, 2, 2, 2, 0, 0, 2], memory=TILEMARK_HOST_MEMORY)
    b = a
    b%data = c_loc(x)
    weight = a
    weight%data = c_loc(weights)
    call ok(tilemark_create(MPI_COMM_SELF, tilemark_setup(1, 1), context))

    call refill()
    call ok(tilemark_potrf(context, 'U', two, a, info))
    call solved(tilemark_potrs(context, 'U', two, one, a, b))
    call ok(tilemark_getrf(context, two, two, a, ipiv, info))
    call solved(tilemark_getrs(context, 'T', two, one, a, ipiv, b))
    call ok(tilemark_geqrf(context, two, two, a, c_loc(vector)))
    call ok(tilemark_ormqr(context, 'T', two, one, two, a, c_loc(vector), b))
    call ok(tilemark_ormqr(context, 'N', two, one, two, a, c_loc(vector), b))
    call solved(tilemark_geqrs(context, two, two, one, a, c_loc(vector), b, info))
    call solved(tilemark_posv_mixed(context, 'L', two, one, a, b, info))
    call solved(tilemark_gesv_mixed(context, 'N', two, one, a, ipiv, b, info))
    weights = reshape([2, 0, 0, 2], [2, 2])
    call ok(tilemark_sygvd(context, 'L', two, one, a, weight, c_loc(vector), b, info))
    if (.not. all(abs([vector, abs(x(:, 1))] - [0.5d0, 1.5d0, 0.5d0, 0.5d0]) < 1d-14)) stop 3

    call tilemark_release_workspace(context)
    if (tilemark_potrf(context, 'X', two, a, info) /= TILEMARK_BAD_ARGUMENT) stop 4
    print '(a)', tilemark_message(context)
    call tilemark_destroy(context)
    call MPI_Finalize(ierr)

contains

    subroutine refill()
        entries = reshape([2, 1, 1, 2], [2, 2])
        x(:, 1) = [4, 5]
    end subroutine

    subroutine ok(status)
        integer(c_int), intent(in) :: status
        if (status /= TILEMARK_OK) stop 1
    end subroutine

    subroutine solved(status)
        integer(c_int), intent(in) :: status
        call ok(status)
        if (info /= 0 .or. .not. all(abs(x(:, 1) - [1, 2]) < 1d-14)) stop 2
        call refill()
    end subroutine
end program
