! The C interface's calls for pentadiagonal and block lines, on arrays that are given by descriptors.
module pascal_tdma_detail_structured_calls
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_arrays, only: pascal_tdma_array, any_number
  use pascal_tdma_detail_calls, only: pascal_tdma_plan, pascal_tdma_factors, pascal_tdma_form, &
                                      c_form, c_into, form_of
  use pascal_tdma_detail_errors, only: report
  implicit none
  private
  public :: pascal_tdma_solve_pentadiagonal, pascal_tdma_factor_pentadiagonal, &
            pascal_tdma_residual_pentadiagonal, pascal_tdma_solve_blocks, &
            pascal_tdma_factor_blocks, pascal_tdma_residual_blocks

  ! `column` has x's indices, and is that of the first unknown. The stride counts cells.
  type, bind(c), public :: pascal_tdma_blocks
    type(pascal_tdma_array) :: column
    integer(c_int64_t) :: unknowns = 0, unknown_stride = 0
  end type

  type, bind(c) :: c_pentadiagonal
    type(pascal_tdma_array) :: diagonals(5), shift, singular
  end type

  type, bind(c) :: c_block_tridiagonal
    type(pascal_tdma_blocks) :: lower, diagonal, upper
  end type

  interface pascal_tdma_solve_pentadiagonal
    module procedure solve_five
  end interface

  interface pascal_tdma_factor_pentadiagonal
    module procedure factor_five
  end interface

  interface pascal_tdma_residual_pentadiagonal
    module procedure residual_five
  end interface

  interface pascal_tdma_solve_blocks
    module procedure solve_blocks
  end interface

  interface pascal_tdma_factor_blocks
    module procedure factor_blocks
  end interface

  interface pascal_tdma_residual_blocks
    module procedure residual_blocks
  end interface

#include "StructuredCFunctions.inc"

contains

  function five_of(diagonals, shift, singular) result(matrix)
    type(pascal_tdma_array), intent(in) :: diagonals(5)
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    type(c_pentadiagonal) :: matrix

    matrix%diagonals = diagonals
    if (present(shift)) matrix%shift = shift
    if (present(singular)) matrix%singular = singular
  end function

  subroutine solve_five(plan, lower2, lower, diagonal, upper, upper2, x, status, rhs, shift, &
                        singular, form, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower2, lower, diagonal, upper, upper2, x
    integer, intent(out), optional :: status
    type(pascal_tdma_array), intent(in), optional :: rhs, shift, singular
    type(pascal_tdma_form), intent(in), optional :: form
    class(*), intent(in), optional :: scale, keep

    call report(c_solve_five(plan%handle, &
                             five_of([lower2, lower, diagonal, upper, upper2], shift, singular), &
                             form_of(form), rhs, x, c_into(any_number(scale), any_number(keep))), &
                status)
  end subroutine

  subroutine factor_five(plan, lower2, lower, diagonal, upper, upper2, factors, shift, singular, &
                         status, form)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower2, lower, diagonal, upper, upper2
    type(pascal_tdma_factors), intent(inout) :: factors
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form
    type(c_pentadiagonal) :: matrix

    matrix = five_of([lower2, lower, diagonal, upper, upper2], shift, singular)
    if (c_associated(factors%handle)) then
      call report(c_refactor_five(plan%handle, matrix, form_of(form), factors%handle), status)
    else
      call report(c_factor_five(plan%handle, matrix, form_of(form), factors%handle), status)
    end if
  end subroutine

  subroutine residual_five(plan, lower2, lower, diagonal, upper, upper2, rhs, x, residual, shift, &
                           singular, status, form)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_array), intent(in) :: lower2, lower, diagonal, upper, upper2, rhs, x
    real(c_double), intent(out) :: residual
    type(pascal_tdma_array), intent(in), optional :: shift, singular
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form

    residual = huge(residual)
    call report(c_residual_five(plan%handle, &
                                five_of([lower2, lower, diagonal, upper, upper2], shift, singular), &
                                form_of(form), rhs, x, residual), status)
  end subroutine

  subroutine solve_blocks(plan, lower, diagonal, upper, x, status, rhs, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_blocks), intent(in) :: lower, diagonal, upper
    type(pascal_tdma_array), intent(in) :: x
    integer, intent(out), optional :: status
    type(pascal_tdma_array), intent(in), optional :: rhs
    class(*), intent(in), optional :: scale, keep

    call report(c_solve_blocks(plan%handle, c_block_tridiagonal(lower, diagonal, upper), rhs, x, &
                               c_into(any_number(scale), any_number(keep))), status)
  end subroutine

  subroutine factor_blocks(plan, lower, diagonal, upper, factors, status)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_blocks), intent(in) :: lower, diagonal, upper
    type(pascal_tdma_factors), intent(inout) :: factors
    integer, intent(out), optional :: status
    type(c_block_tridiagonal) :: matrix

    matrix = c_block_tridiagonal(lower, diagonal, upper)
    if (c_associated(factors%handle)) then
      call report(c_refactor_blocks(plan%handle, matrix, factors%handle), status)
    else
      call report(c_factor_blocks(plan%handle, matrix, factors%handle), status)
    end if
  end subroutine

  subroutine residual_blocks(plan, lower, diagonal, upper, rhs, x, residual, status)
    type(pascal_tdma_plan), intent(in) :: plan
    type(pascal_tdma_blocks), intent(in) :: lower, diagonal, upper
    type(pascal_tdma_array), intent(in) :: rhs, x
    real(c_double), intent(out) :: residual
    integer, intent(out), optional :: status

    residual = huge(residual)
    call report(c_residual_blocks(plan%handle, c_block_tridiagonal(lower, diagonal, upper), rhs, x, &
                                  residual), status)
  end subroutine
end module
