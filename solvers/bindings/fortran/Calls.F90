! The C interface's calls, on arrays that are given as pascal_tdma_array.
module pascal_tdma_detail_calls
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_arrays, only: pascal_tdma_array, any_number
  use pascal_tdma_detail_errors, only: report
  implicit none
  private
  public :: pascal_tdma_plan_create, pascal_tdma_solve, pascal_tdma_factor, pascal_tdma_check, &
            pascal_tdma_residual, pascal_tdma_destroy, pascal_tdma_allocate, pascal_tdma_free, &
            pascal_tdma_finalize, pascal_tdma_condition, c_form, c_into, form_of

  integer, parameter, public :: &
    pascal_tdma_pivoting_none = 0, pascal_tdma_pivoting_partial = 1, &
    pascal_tdma_precision_native = 0, pascal_tdma_precision_extended = 1, &
    pascal_tdma_exchange_alltoallv = 0, pascal_tdma_exchange_automatic = 1, &
    pascal_tdma_exchange_tree = 2, pascal_tdma_exchange_neighbour = 3, &
    pascal_tdma_transport_automatic = 0, pascal_tdma_transport_host = 1, &
    pascal_tdma_transport_device = 2, pascal_tdma_transport_nccl = 3, &
    pascal_tdma_structure_tridiagonal = 0, &
    pascal_tdma_structure_pentadiagonal = 1, pascal_tdma_structure_block = 2

  type, public :: pascal_tdma_options
    integer :: axis = -1  ! counts from 1; negative counts from the end
    logical :: cyclic = .false.
    integer :: pivoting = pascal_tdma_pivoting_none
    integer :: precision = pascal_tdma_precision_native
    integer :: exchange = pascal_tdma_exchange_alltoallv
    integer :: transport = pascal_tdma_transport_automatic
    type(c_ptr) :: stream = c_null_ptr
    integer :: structure = pascal_tdma_structure_tridiagonal
  end type

  ! With `diffusion`, the arguments lower, diagonal and upper are below, mass and above.
  type, public :: pascal_tdma_form
    logical :: diffusion = .false.
    logical :: transposed = .false.
    logical :: pin_last_row = .false.
    logical :: pin_zero_shift = .false.
  end type

  type, public :: pascal_tdma_plan
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: pascal_tdma_factors
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! Two bind(c) types of one name and content are the same type, so this is that of mpi_f08.
  type, bind(c), public :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  type, bind(c) :: c_options
    integer(c_int) :: cyclic, pivoting, precision, exchange, transport
    type(c_ptr) :: stream
    integer(c_int64_t) :: structure
  end type

  type, bind(c) :: c_matrix
    type(pascal_tdma_array) :: lower, diagonal, upper, shift, singular
  end type

  type, bind(c) :: c_form
    integer(c_int) :: flags(4) = 0
    type(pascal_tdma_array) :: first, last
    integer(c_int) :: counts_from_one = 1
  end type

  type, bind(c) :: c_into
    type(pascal_tdma_array) :: scale, keep
  end type

  interface pascal_tdma_plan_create
    module procedure create_local, create_on_handle, create_on_comm
  end interface

  interface pascal_tdma_solve
    module procedure solve, solve_factored
  end interface

  interface pascal_tdma_factor
    module procedure factor
  end interface

  interface pascal_tdma_residual
    module procedure measure_residual
  end interface

  interface pascal_tdma_condition
    module procedure estimate_condition
  end interface

  interface pascal_tdma_destroy
    module procedure destroy_plan, destroy_factors
  end interface

#include "CFunctions.inc"

contains

  ! Replaces the plan, unless it fails.
  subroutine create(plan, x, options, status, comm)
    type(pascal_tdma_plan), intent(inout) :: plan
    type(pascal_tdma_array), intent(in) :: x
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status
    integer(c_int), intent(in), optional :: comm
    type(pascal_tdma_options) :: o
    type(c_ptr) :: made

    if (present(options)) o = options
    call report(c_plan_create(made, comm, x, o%axis, &
                              c_options(merge(1, 0, o%cyclic), o%pivoting, o%precision, o%exchange, &
                                        o%transport, o%stream, o%structure)), status)
    if (.not. c_associated(made)) return
    call destroy_plan(plan)
    plan%handle = made
  end subroutine

  subroutine create_local(plan, x, options, status)
    type(pascal_tdma_plan), intent(inout) :: plan
    type(pascal_tdma_array), intent(in) :: x
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status

    call create(plan, x, options, status)
  end subroutine

  subroutine create_on_handle(plan, comm, x, options, status)
    type(pascal_tdma_plan), intent(inout) :: plan
    integer, intent(in) :: comm
    type(pascal_tdma_array), intent(in) :: x
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status

    call create(plan, x, options, status, int(comm, c_int))
  end subroutine

  subroutine create_on_comm(plan, comm, x, options, status)
    type(pascal_tdma_plan), intent(inout) :: plan
    type(MPI_Comm), intent(in) :: comm
    type(pascal_tdma_array), intent(in) :: x
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status

    call create(plan, x, options, status, comm%MPI_VAL)
  end subroutine

  function matrix_of(lower, diagonal, upper, shift, singular) result(matrix)
    type(pascal_tdma_array), intent(in) :: lower, diagonal, upper
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    type(c_matrix) :: matrix

    matrix%lower = lower
    matrix%diagonal = diagonal
    matrix%upper = upper
    if (present(shift)) matrix%shift = shift
    if (present(singular)) matrix%singular = singular
  end function

  function form_of(form, first, last) result(given)
    type(pascal_tdma_form), intent(in), optional :: form
    type(pascal_tdma_array), intent(in), optional :: first, last
    type(c_form) :: given
    if (present(form)) given%flags = merge(1, 0, [form%diffusion, form%transposed, &
                                                  form%pin_last_row, form%pin_zero_shift])
    if (present(first)) given%first = first
    if (present(last)) given%last = last
  end function

  ! `status` comes first, so that C's order "rhs, x" does not compile.
  subroutine solve(plan, lower, diagonal, upper, x, status, rhs, shift, singular, form, first, &
                   last, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower, diagonal, upper, x
    type(pascal_tdma_array), intent(in), optional :: rhs, shift, singular
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    type(pascal_tdma_array), intent(in), optional :: first, last
    class(*), intent(in), optional :: scale, keep

    call report(c_solve(plan%handle, matrix_of(lower, diagonal, upper, shift, singular), &
                        form_of(form, first, last), rhs, x, &
                        c_into(any_number(scale), any_number(keep))), status)
  end subroutine

  subroutine solve_factored(plan, factors, x, status, rhs, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_factors), intent(in) :: factors
    type(pascal_tdma_array), intent(in) :: x
    type(pascal_tdma_array), intent(in), optional :: rhs
    integer, intent(out), optional :: status
    class(*), intent(in), optional :: scale, keep

    call report(c_solve_factored(plan%handle, factors%handle, rhs, x, &
                                 c_into(any_number(scale), any_number(keep))), status)
  end subroutine

  ! Factors that are already filled get the new values in their storage.
  subroutine factor(plan, lower, diagonal, upper, factors, shift, singular, status, form, first, &
                    last)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower, diagonal, upper
    type(pascal_tdma_factors), intent(inout) :: factors
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    type(pascal_tdma_array), intent(in), optional :: first, last
    type(c_matrix) :: matrix

    matrix = matrix_of(lower, diagonal, upper, shift, singular)
    if (c_associated(factors%handle)) then
      call report(c_refactor(plan%handle, matrix, form_of(form, first, last), factors%handle), &
                  status)
    else
      call report(c_factor(plan%handle, matrix, form_of(form, first, last), factors%handle), &
                  status)
    end if
  end subroutine

  subroutine pascal_tdma_check(plan, status)
    type(pascal_tdma_plan), intent(in) :: plan
    integer, intent(out), optional :: status

    call report(c_check(plan%handle), status)
  end subroutine

  subroutine measure_residual(plan, lower, diagonal, upper, rhs, x, residual, shift, singular, &
                              status, form, first, last)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower, diagonal, upper, x, rhs
    real(c_double), intent(out) :: residual
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    type(pascal_tdma_array), intent(in), optional :: first, last

    residual = huge(residual)
    call report(c_residual(plan%handle, matrix_of(lower, diagonal, upper, shift, singular), &
                           form_of(form, first, last), rhs, x, residual), status)
  end subroutine

  ! `line` counts from 1, with the first index fastest.
  subroutine estimate_condition(plan, lower, diagonal, upper, estimate, line, shift, singular, &
                                status, form, first, last)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower, diagonal, upper
    real(c_double), intent(out) :: estimate
    integer(c_int64_t), intent(out), optional :: line
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    type(pascal_tdma_array), intent(in), optional :: first, last
    integer(c_int64_t) :: number

    estimate = huge(estimate)
    number = -1
    call report(c_condition(plan%handle, matrix_of(lower, diagonal, upper, shift, singular), &
                            form_of(form, first, last), estimate, number), status)
    if (present(line)) line = number + 1
  end subroutine

  subroutine destroy_plan(plan)
    type(pascal_tdma_plan), intent(inout) :: plan

    call c_plan_destroy(plan%handle)
    plan%handle = c_null_ptr
  end subroutine

  subroutine destroy_factors(factors)
    type(pascal_tdma_factors), intent(inout) :: factors

    call c_factors_destroy(factors%handle)
    factors%handle = c_null_ptr
  end subroutine

  subroutine pascal_tdma_allocate(memory, bytes, status)
    type(c_ptr), intent(out) :: memory
    integer(c_size_t), intent(in) :: bytes
    integer, intent(out), optional :: status

    call report(c_allocate(memory, bytes), status)
  end subroutine
end module
