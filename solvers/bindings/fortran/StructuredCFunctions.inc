! The functions of pascal_tdma.h for pentadiagonal and block lines.
  interface
    integer(c_int) function c_solve_five(plan, matrix, form, rhs, x, into) &
      bind(c, name="pascal_tdma_solve_pentadiagonal")
      import
      type(c_ptr), value :: plan
      type(c_pentadiagonal) :: matrix
      type(c_form) :: form
      type(pascal_tdma_array), optional :: rhs
      type(pascal_tdma_array) :: x
      type(c_into) :: into
    end function

    integer(c_int) function c_factor_five(plan, matrix, form, factors) &
      bind(c, name="pascal_tdma_factor_pentadiagonal")
      import
      type(c_ptr), value :: plan
      type(c_pentadiagonal) :: matrix
      type(c_form) :: form
      type(c_ptr), intent(out) :: factors
    end function

    integer(c_int) function c_refactor_five(plan, matrix, form, factors) &
      bind(c, name="pascal_tdma_refactor_pentadiagonal")
      import
      type(c_ptr), value :: plan
      type(c_pentadiagonal) :: matrix
      type(c_form) :: form
      type(c_ptr), value :: factors
    end function

    integer(c_int) function c_residual_five(plan, matrix, form, rhs, x, residual) &
      bind(c, name="pascal_tdma_residual_pentadiagonal")
      import
      type(c_ptr), value :: plan
      type(c_pentadiagonal) :: matrix
      type(c_form) :: form
      type(pascal_tdma_array) :: rhs, x
      real(c_double), intent(inout) :: residual
    end function

    integer(c_int) function c_solve_blocks(plan, matrix, rhs, x, into) &
      bind(c, name="pascal_tdma_solve_blocks")
      import
      type(c_ptr), value :: plan
      type(c_block_tridiagonal) :: matrix
      type(pascal_tdma_array), optional :: rhs
      type(pascal_tdma_array) :: x
      type(c_into) :: into
    end function

    integer(c_int) function c_factor_blocks(plan, matrix, factors) &
      bind(c, name="pascal_tdma_factor_blocks")
      import
      type(c_ptr), value :: plan
      type(c_block_tridiagonal) :: matrix
      type(c_ptr), intent(out) :: factors
    end function

    integer(c_int) function c_refactor_blocks(plan, matrix, factors) &
      bind(c, name="pascal_tdma_refactor_blocks")
      import
      type(c_ptr), value :: plan
      type(c_block_tridiagonal) :: matrix
      type(c_ptr), value :: factors
    end function

    integer(c_int) function c_residual_blocks(plan, matrix, rhs, x, residual) &
      bind(c, name="pascal_tdma_residual_blocks")
      import
      type(c_ptr), value :: plan
      type(c_block_tridiagonal) :: matrix
      type(pascal_tdma_array) :: rhs, x
      real(c_double), intent(inout) :: residual
    end function
  end interface
