! The four calls on a matrix, for the structure and the types that the macros give. `status` comes
! before `rhs`, so that C's order "rhs, x" does not compile.
  subroutine SOLVE(plan, DIAGONALS, x, &
                   SOLVE_OPTIONS)
#include "MatrixArguments.inc"
    FIELD, intent(WRITTEN) :: x
    FIELD, intent(in), optional :: rhs
    class(*), intent(in), optional :: scale, keep

    call solve_described(plan, description(STRUCTURE, &
                         DESCRIBED, &
                         any_shift(shift), any_marks(singular), form, any_rows(first), any_rows(last)), &
                         any_field(rhs), any_field(x), scale, keep, status)
  end subroutine

  subroutine MEASURE(plan, DIAGONALS, rhs, x, residual, &
                     OPTIONS)
#include "MatrixArguments.inc"
    FIELD, intent(in) :: rhs, x
    real(c_double), intent(out) :: residual

    call residual_described(plan, description(STRUCTURE, &
                            DESCRIBED, &
                            any_shift(shift), any_marks(singular), form, any_rows(first), any_rows(last)), &
                            any_field(rhs), any_field(x), residual, status)
  end subroutine

#ifndef MIXED_TYPES
  subroutine FACTOR(plan, DIAGONALS, factors, &
                    OPTIONS)
#include "MatrixArguments.inc"
    type(pascal_tdma_factors), intent(inout) :: factors

    call factor_described(plan, description(STRUCTURE, &
                          DESCRIBED, &
                          any_shift(shift), any_marks(singular), form, any_rows(first), any_rows(last)), &
                          factors, status)
  end subroutine

  subroutine ESTIMATE_CONDITION(plan, DIAGONALS, estimate, line, &
                                OPTIONS)
#include "MatrixArguments.inc"
    real(c_double), intent(out) :: estimate
    integer(c_int64_t), intent(out), optional :: line

    call condition_described(plan, description(STRUCTURE, &
                             DESCRIBED, &
                             any_shift(shift), any_marks(singular), form, any_rows(first), any_rows(last)), &
                             estimate, line, status)
  end subroutine
#endif
#undef SOLVE
#undef MEASURE
#undef FACTOR
#undef ESTIMATE_CONDITION
#undef STRUCTURE
#undef DIAGONAL
#undef DIAGONALS
#undef DESCRIBED
#undef SOLVE_OPTIONS
#undef OPTIONS
