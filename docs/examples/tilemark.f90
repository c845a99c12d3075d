! The Fortran interfaces of tilemark.h, which says what each call does. Compile this file with your
! application. Sizes and offsets are integer(c_int64_t); a matrix holds c_loc of its local array,
! and tau and w are passed as c_loc too. No matrix is intent(in), which would let the compiler assume
! that its entries stay as they are.
module tilemark
    use, intrinsic :: iso_c_binding
    implicit none

    enum, bind(c)
        enumerator :: TILEMARK_OK = 0, TILEMARK_BAD_ARGUMENT, TILEMARK_OUT_OF_MEMORY, &
                      TILEMARK_UNAVAILABLE, TILEMARK_FAILED
        enumerator :: TILEMARK_S = 0, TILEMARK_D, TILEMARK_C, TILEMARK_Z
        enumerator :: TILEMARK_CPU = 0, TILEMARK_GPU
        enumerator :: TILEMARK_COMM_AUTO = 0, TILEMARK_COMM_NCCL, TILEMARK_COMM_MPI
        enumerator :: TILEMARK_DEVICE_MEMORY = 0, TILEMARK_HOST_MEMORY
    end enum

    type, bind(c) :: tilemark_matrix
        integer(c_int) :: type
        type(c_ptr) :: data
        integer(c_int64_t) :: i = 1, j = 1
        integer(c_int) :: desc(9)
        integer(c_int) :: memory
    end type

    type, bind(c) :: tilemark_setup
        integer(c_int) :: grid_rows, grid_cols
        integer(c_int) :: row_major = 0
        integer(c_int) :: device = TILEMARK_CPU, gpu = 0
        type(c_ptr) :: stream = c_null_ptr
        integer(c_int) :: transport = TILEMARK_COMM_AUTO
    end type

    interface
        integer(c_int) function tilemark_gpu_count() bind(c)
            import
        end function

        ! With mpi_f08, pass comm%MPI_VAL.
        integer(c_int) function tilemark_create(comm, setup, context) bind(c, name='tilemark_create_fortran')
            import
            integer(c_int), value :: comm
            type(tilemark_setup), intent(in) :: setup
            type(c_ptr), intent(out) :: context
        end function

        subroutine tilemark_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        subroutine tilemark_release_workspace(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        integer(c_int) function tilemark_potrf(context, uplo, n, a, info) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n
            type(tilemark_matrix) :: a
            integer(c_int64_t), intent(out) :: info
        end function

        integer(c_int) function tilemark_potrs(context, uplo, n, nrhs, a, b) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nrhs
            type(tilemark_matrix) :: a, b
        end function

        integer(c_int) function tilemark_getrf(context, m, n, a, ipiv, info) bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int64_t), value :: m, n
            type(tilemark_matrix) :: a
            integer(c_int64_t) :: ipiv(*)
            integer(c_int64_t), intent(out) :: info
        end function

        integer(c_int) function tilemark_getrs(context, trans, n, nrhs, a, ipiv, b) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: n, nrhs
            type(tilemark_matrix) :: a, b
            integer(c_int64_t) :: ipiv(*)
        end function

        integer(c_int) function tilemark_geqrf(context, m, n, a, tau) bind(c)
            import
            type(c_ptr), value :: context, tau
            integer(c_int64_t), value :: m, n
            type(tilemark_matrix) :: a
        end function

        integer(c_int) function tilemark_ormqr(context, trans, m, n, k, a, tau, c) bind(c)
            import
            type(c_ptr), value :: context, tau
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: m, n, k
            type(tilemark_matrix) :: a, c
        end function

        integer(c_int) function tilemark_geqrs(context, m, n, nrhs, a, tau, b, info) bind(c)
            import
            type(c_ptr), value :: context, tau
            integer(c_int64_t), value :: m, n, nrhs
            type(tilemark_matrix) :: a, b
            integer(c_int64_t), intent(out) :: info
        end function

        integer(c_int) function tilemark_syevd(context, uplo, n, nev, a, w, z, info) bind(c)
            import
            type(c_ptr), value :: context, w
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nev
            type(tilemark_matrix) :: a, z
            integer(c_int64_t), intent(out) :: info
        end function

        integer(c_int) function tilemark_sygvd(context, uplo, n, nev, a, b, w, z, info) bind(c)
            import
            type(c_ptr), value :: context, w
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nev
            type(tilemark_matrix) :: a, b, z
            integer(c_int64_t), intent(out) :: info
        end function

        integer(c_int) function tilemark_posv_mixed(context, uplo, n, nrhs, a, b, info) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), value :: uplo
            integer(c_int64_t), value :: n, nrhs
            type(tilemark_matrix) :: a, b
            integer(c_int64_t), intent(out) :: info
        end function

        integer(c_int) function tilemark_gesv_mixed(context, trans, n, nrhs, a, ipiv, b, info) bind(c)
            import
            type(c_ptr), value :: context
            character(kind=c_char), value :: trans
            integer(c_int64_t), value :: n, nrhs
            type(tilemark_matrix) :: a, b
            integer(c_int64_t) :: ipiv(*)
            integer(c_int64_t), intent(out) :: info
        end function
    end interface

contains

    function tilemark_message(context) result(message)
        type(c_ptr), intent(in) :: context
        character(:), allocatable :: message
        interface
            type(c_ptr) function c_message(context) bind(c, name='tilemark_message')
                import
                type(c_ptr), value :: context
            end function
            integer(c_size_t) function strlen(text) bind(c)
                import
                type(c_ptr), value :: text
            end function
        end interface
        character(kind=c_char), pointer :: letters(:)
        call c_f_pointer(c_message(context), letters, [strlen(c_message(context))])
        message = transfer(letters, repeat(' ', size(letters)))
    end function
end module
