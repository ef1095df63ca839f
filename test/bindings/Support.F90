! Verdicts, and arrays that the solver can use on every back end.
module support
  use, intrinsic :: iso_c_binding
  use pascal_tdma
  implicit none

  integer, parameter :: dp = c_double, sp = c_float
  integer :: failures = 0, rank = 0, ranks = 1

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what

    if (condition) return
    failures = failures + 1
    print "(a, i0, 4a)", "rank ", rank, " failed: ", what, "; ", pascal_tdma_message()
  end subroutine

  subroutine expect_failure(status, expected, reason)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: reason

    call expect(status == expected, reason)
    call expect(index(pascal_tdma_message(), reason) > 0, reason)
  end subroutine

  ! Room for `cells` cells of any type. It is freed at exit.
  type(c_ptr) function room(cells)
    integer, intent(in) :: cells

    call pascal_tdma_allocate(room, 16*int(cells, c_size_t))
  end function

  function new_field(n1, n2, n3, value) result(field)
    integer, intent(in) :: n1, n2, n3
    real(dp), intent(in) :: value
    real(dp), pointer :: field(:, :, :)

    call c_f_pointer(room(n1*n2*n3), field, [n1, n2, n3])
    field = value
  end function
end module
