! The functions of pascal_tdma.h. An absent argument is a null pointer.
  interface
    integer(c_int) function c_plan_create(plan, comm, x, axis, options) &
      bind(c, name="pascal_tdma_detail_plan_create")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), intent(in), optional :: comm
      type(pascal_tdma_array), intent(in) :: x
      integer(c_int), value :: axis
      type(c_options), intent(in) :: options
    end function

    subroutine c_plan_destroy(plan) bind(c, name="pascal_tdma_plan_destroy")
      import
      type(c_ptr), value :: plan
    end subroutine

    integer(c_int) function c_solve(plan, matrix, rhs, x, into) &
      bind(c, name="pascal_tdma_solve_described")
      import
      type(c_ptr), value :: plan
      type(c_description) :: matrix
      type(pascal_tdma_array) :: rhs, x
      type(c_into) :: into
    end function

    integer(c_int) function c_factor(plan, matrix, factors) &
      bind(c, name="pascal_tdma_factor_described")
      import
      type(c_ptr), value :: plan
      type(c_description) :: matrix
      type(c_ptr), intent(out) :: factors
    end function

    integer(c_int) function c_refactor(plan, matrix, factors) &
      bind(c, name="pascal_tdma_refactor_described")
      import
      type(c_ptr), value :: plan, factors
      type(c_description) :: matrix
    end function

    integer(c_int) function c_solve_factored(plan, factors, rhs, x, into) &
      bind(c, name="pascal_tdma_solve_factored_ex")
      import
      type(c_ptr), value :: plan, factors
      type(pascal_tdma_array) :: rhs, x
      type(c_into) :: into
    end function

    subroutine c_factors_destroy(factors) bind(c, name="pascal_tdma_factors_destroy")
      import
      type(c_ptr), value :: factors
    end subroutine

    integer(c_int) function c_check(plan, lines) bind(c, name="pascal_tdma_check_ex")
      import
      type(c_ptr), value :: plan
      integer(c_int64_t), intent(inout) :: lines(3)
    end function

    integer(c_int) function c_residual(plan, matrix, rhs, x, residual) &
      bind(c, name="pascal_tdma_residual_described")
      import
      type(c_ptr), value :: plan
      type(c_description) :: matrix
      type(pascal_tdma_array) :: rhs, x
      real(c_double), intent(inout) :: residual
    end function

    integer(c_int) function c_condition(plan, matrix, estimate, line) &
      bind(c, name="pascal_tdma_condition_described")
      import
      type(c_ptr), value :: plan
      type(c_description) :: matrix
      real(c_double), intent(inout) :: estimate
      integer(c_int64_t), intent(inout) :: line
    end function

    integer(c_int) function c_allocate(memory, bytes) bind(c, name="pascal_tdma_allocate")
      import
      type(c_ptr), intent(out) :: memory
      integer(c_size_t), value :: bytes
    end function

    subroutine pascal_tdma_free(memory) bind(c)
      import
      type(c_ptr), value :: memory
    end subroutine

    subroutine pascal_tdma_finalize() bind(c)
    end subroutine
  end interface
