! The body of a module that extends the generic calls to Fortran arrays: a matrix of COEFFICIENT
! and fields of FIELD. With SAME_TYPES it also has the calls that take only one of the two.
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_arrays
  use pascal_tdma_detail_calls
  use pascal_tdma_detail_layout, only: array_layout
  use pascal_tdma_detail_structured_calls
  implicit none
  private
  public :: pascal_tdma_plan_create, pascal_tdma_solve, pascal_tdma_factor, pascal_tdma_residual, &
            pascal_tdma_condition, pascal_tdma_solve_pentadiagonal, pascal_tdma_solve_blocks, &
            pascal_tdma_factor_pentadiagonal, pascal_tdma_factor_blocks, &
            pascal_tdma_residual_pentadiagonal, pascal_tdma_residual_blocks

  interface pascal_tdma_solve
    module procedure solve
  end interface

  interface pascal_tdma_residual
    module procedure measure_residual
  end interface

  interface pascal_tdma_solve_pentadiagonal
    module procedure solve_five
  end interface

  interface pascal_tdma_residual_pentadiagonal
    module procedure residual_five
  end interface

  interface pascal_tdma_solve_blocks
    module procedure solve_blocks
  end interface

  interface pascal_tdma_residual_blocks
    module procedure residual_blocks
  end interface

#ifdef SAME_TYPES
  interface pascal_tdma_factor_pentadiagonal
    module procedure factor_five
  end interface

  interface pascal_tdma_factor_blocks
    module procedure factor_blocks
  end interface

  interface pascal_tdma_plan_create
    module procedure create_local, create_on_handle, create_on_comm
  end interface

  interface pascal_tdma_solve
    module procedure solve_factored
  end interface

  interface pascal_tdma_factor
    module procedure factor
  end interface

  interface pascal_tdma_condition
    module procedure estimate_condition
  end interface
#endif

contains

  ! These stay of no type if the array is absent.
  type(pascal_tdma_array) function any_field(x)
    FIELD, intent(in), target, optional :: x(..)

    if (present(x)) any_field = array_of(x)
  end function

  type(pascal_tdma_array) function any_shift(x)
    COEFFICIENT, intent(in), target, optional :: x(..)

    if (present(x)) any_shift = array_of(x)
  end function

  subroutine solve(plan, lower, diagonal, upper, x, status, rhs, shift, singular, form, first, &
                   last, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    FIELD, intent(inout), target :: x(..)
    FIELD, intent(in), target, optional :: rhs(..)
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    integer(c_int32_t), intent(in), target, optional :: first(..), last(..)
    class(*), intent(in), optional :: scale, keep

    call pascal_tdma_solve(plan, array_of(lower), array_of(diagonal), array_of(upper), array_of(x), &
                           status, any_field(rhs), any_shift(shift), any_marks(singular), &
                           form, any_rows(first), any_rows(last), scale, keep)
  end subroutine

  subroutine measure_residual(plan, lower, diagonal, upper, rhs, x, residual, shift, singular, &
                              status, form, first, last)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    FIELD, intent(in), target :: x(..), rhs(..)
    real(c_double), intent(out) :: residual
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    integer(c_int32_t), intent(in), target, optional :: first(..), last(..)

    call pascal_tdma_residual(plan, array_of(lower), array_of(diagonal), array_of(upper), &
                              array_of(rhs), array_of(x), residual, any_shift(shift), &
                              any_marks(singular), status, form, any_rows(first), any_rows(last))
  end subroutine

#ifdef SAME_TYPES
  subroutine create_local(plan, x, options, status)
    type(pascal_tdma_plan), intent(inout) :: plan
    FIELD, intent(in), target :: x(..)
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status

    call pascal_tdma_plan_create(plan, array_of(x), options, status)
  end subroutine

  subroutine create_on_handle(plan, comm, x, options, status)
    type(pascal_tdma_plan), intent(inout) :: plan
    integer, intent(in) :: comm
    FIELD, intent(in), target :: x(..)
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status

    call pascal_tdma_plan_create(plan, comm, array_of(x), options, status)
  end subroutine

  subroutine create_on_comm(plan, comm, x, options, status)
    type(pascal_tdma_plan), intent(inout) :: plan
    type(MPI_Comm), intent(in) :: comm
    FIELD, intent(in), target :: x(..)
    type(pascal_tdma_options), intent(in), optional :: options
    integer, intent(out), optional :: status

    call pascal_tdma_plan_create(plan, comm, array_of(x), options, status)
  end subroutine

  subroutine solve_factored(plan, factors, x, status, rhs, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_factors), intent(in) :: factors
    FIELD, intent(inout), target :: x(..)
    FIELD, intent(in), target, optional :: rhs(..)
    integer, intent(out), optional :: status
    class(*), intent(in), optional :: scale, keep

    call pascal_tdma_solve(plan, factors, array_of(x), status, any_field(rhs), scale, keep)
  end subroutine

  subroutine factor(plan, lower, diagonal, upper, factors, shift, singular, status, form, first, &
                    last)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    type(pascal_tdma_factors), intent(inout) :: factors
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    integer(c_int32_t), intent(in), target, optional :: first(..), last(..)

    call pascal_tdma_factor(plan, array_of(lower), array_of(diagonal), array_of(upper), factors, &
                            any_shift(shift), any_marks(singular), status, &
                            form, any_rows(first), any_rows(last))
  end subroutine

  subroutine estimate_condition(plan, lower, diagonal, upper, estimate, line, shift, singular, &
                                status, form, first, last)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    real(c_double), intent(out) :: estimate
    integer(c_int64_t), intent(out), optional :: line
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    integer(c_int32_t), intent(in), target, optional :: first(..), last(..)

    call pascal_tdma_condition(plan, array_of(lower), array_of(diagonal), array_of(upper), estimate, &
                               line, any_shift(shift), any_marks(singular), status, &
                               form, any_rows(first), any_rows(last))
  end subroutine
#endif

#include "TypedStructuredCalls.inc"
#undef COEFFICIENT
#undef COEFFICIENT_TYPE
#undef FIELD
#undef SAME_TYPES
