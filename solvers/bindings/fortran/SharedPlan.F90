! A handle that its copies share, and that the last of them frees.
module pascal_tdma_detail_shared_plan
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: share, release, handle_of

  type, public :: shared_plan
    integer(c_int64_t), private :: number = 0
  contains
    procedure, private :: assign
    generic :: assignment(=) => assign
    final :: release
  end type

  interface
    integer(c_int64_t) function c_share(handle, destroy) bind(c, name="pascal_tdma_detail_share")
      import
      type(c_ptr), value :: handle
      type(c_funptr), value :: destroy
    end function

    type(c_ptr) function c_add_owners(number, change) bind(c, name="pascal_tdma_detail_add_owners")
      import
      integer(c_int64_t), value :: number
      integer(c_int), value :: change
    end function
  end interface

contains

  ! `destroy` is the C function that frees the handle.
  subroutine share(plan, handle, destroy)
    type(shared_plan), intent(inout) :: plan
    type(c_ptr), intent(in) :: handle
    type(c_funptr), intent(in) :: destroy

    call release(plan)
    plan%number = c_share(handle, destroy)
  end subroutine

  impure elemental subroutine release(plan)
    type(shared_plan), intent(inout) :: plan
    type(c_ptr) :: handle

    handle = c_add_owners(plan%number, -1)
    plan%number = 0
  end subroutine

  impure elemental subroutine assign(plan, other)
    class(shared_plan), intent(inout) :: plan
    type(shared_plan), intent(in) :: other
    type(c_ptr) :: handle
    integer(c_int64_t) :: number

    number = other%number
    handle = c_add_owners(number, 1)
    handle = c_add_owners(plan%number, -1)
    plan%number = number
  end subroutine

  type(c_ptr) function handle_of(plan)
    type(shared_plan), intent(in) :: plan

    handle_of = c_add_owners(plan%number, 0)
  end function
end module
