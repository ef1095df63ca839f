! What becomes of the C interface's codes and texts.
module pascal_tdma_detail_errors
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private
  public :: pascal_tdma_message, pascal_tdma_version, report

  integer, parameter, public :: pascal_tdma_success = 0, pascal_tdma_refused = 1, &
                                pascal_tdma_bad_solve = 2, pascal_tdma_failed = 3

  interface
    type(c_ptr) function c_message() bind(c, name="pascal_tdma_message")
      import
    end function

    type(c_ptr) function c_version() bind(c, name="pascal_tdma_version")
      import
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end function

  ! Why this thread's latest call failed; empty if it did not.
  function pascal_tdma_message() result(message)
    character(:), allocatable :: message

    message = text_at(c_message())
  end function

  function pascal_tdma_version() result(version)
    character(:), allocatable :: version

    version = text_at(c_version())
  end function

  ! Without `status`, a failure ends the program.
  subroutine report(code, status)
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status

    if (present(status)) then
      status = code
    else if (code /= pascal_tdma_success) then
      write (error_unit, "(2a)") "PascalTDMA: ", pascal_tdma_message()
      flush (error_unit)
      error stop 1
    end if
  end subroutine
end module
