! The procedures of TypedCalls.inc for pentadiagonal and block lines.

  ! Stays of no type unless x has rank 3 to 5 and some unknowns.
  type(pascal_tdma_blocks) function blocks_of(x)
    COEFFICIENT, intent(in), target :: x(..)
    type(array_layout) :: layout

    layout = layout_of(x)
    if (layout%rank < 3 .or. layout%rank > size(layout%extents)) return
    blocks_of%unknowns = layout%extents(layout%rank)
    blocks_of%unknown_stride = layout%strides(layout%rank)
    layout%rank = layout%rank - 1
    if (blocks_of%unknowns > 0) blocks_of%column = from_layout(layout, COEFFICIENT_TYPE)
  end function

  subroutine solve_five(plan, lower2, lower, diagonal, upper, upper2, x, status, rhs, shift, &
                        singular, form, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower2(..), lower(..), diagonal(..), upper(..), upper2(..)
    FIELD, intent(inout), target :: x(..)
    integer, intent(out), optional :: status
    FIELD, intent(in), target, optional :: rhs(..)
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    type(pascal_tdma_form), intent(in), optional :: form
    class(*), intent(in), optional :: scale, keep

    call pascal_tdma_solve_pentadiagonal(plan, array_of(lower2), array_of(lower), array_of(diagonal), &
                                         array_of(upper), array_of(upper2), array_of(x), status, &
                                         any_field(rhs), any_shift(shift), any_marks(singular), &
                                         form, scale, keep)
  end subroutine

  subroutine residual_five(plan, lower2, lower, diagonal, upper, upper2, rhs, x, residual, shift, &
                           singular, status, form)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower2(..), lower(..), diagonal(..), upper(..), upper2(..)
    FIELD, intent(in), target :: rhs(..), x(..)
    real(c_double), intent(out) :: residual
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form

    call pascal_tdma_residual_pentadiagonal(plan, array_of(lower2), array_of(lower), &
                                            array_of(diagonal), array_of(upper), array_of(upper2), &
                                            array_of(rhs), array_of(x), residual, any_shift(shift), &
                                            any_marks(singular), status, form)
  end subroutine

  subroutine solve_blocks(plan, lower, diagonal, upper, x, status, rhs, scale, keep)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    FIELD, intent(inout), target :: x(..)
    integer, intent(out), optional :: status
    FIELD, intent(in), target, optional :: rhs(..)
    class(*), intent(in), optional :: scale, keep

    call pascal_tdma_solve_blocks(plan, blocks_of(lower), blocks_of(diagonal), blocks_of(upper), &
                                  array_of(x), status, any_field(rhs), scale, keep)
  end subroutine

  subroutine residual_blocks(plan, lower, diagonal, upper, rhs, x, residual, status)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    FIELD, intent(in), target :: rhs(..), x(..)
    real(c_double), intent(out) :: residual
    integer, intent(out), optional :: status

    call pascal_tdma_residual_blocks(plan, blocks_of(lower), blocks_of(diagonal), blocks_of(upper), &
                                     array_of(rhs), array_of(x), residual, status)
  end subroutine

#ifdef SAME_TYPES
  subroutine factor_five(plan, lower2, lower, diagonal, upper, upper2, factors, shift, singular, &
                         status, form)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower2(..), lower(..), diagonal(..), upper(..), upper2(..)
    type(pascal_tdma_factors), intent(inout) :: factors
    COEFFICIENT, intent(in), target, optional :: shift(..)
    logical(c_bool), intent(in), target, optional :: singular(..)
    integer, intent(out), optional :: status
    type(pascal_tdma_form), intent(in), optional :: form

    call pascal_tdma_factor_pentadiagonal(plan, array_of(lower2), array_of(lower), array_of(diagonal), &
                                          array_of(upper), array_of(upper2), factors, &
                                          any_shift(shift), any_marks(singular), status, form)
  end subroutine

  subroutine factor_blocks(plan, lower, diagonal, upper, factors, status)
    type(pascal_tdma_plan), intent(in) :: plan
    COEFFICIENT, intent(in), target :: lower(..), diagonal(..), upper(..)
    type(pascal_tdma_factors), intent(inout) :: factors
    integer, intent(out), optional :: status

    call pascal_tdma_factor_blocks(plan, blocks_of(lower), blocks_of(diagonal), blocks_of(upper), &
                                   factors, status)
  end subroutine
#endif
