! The functions of Compat.cpp, on which PaScaL_TDMA's plans rest.
module pascal_tdma_detail_compat_functions
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_shared_plan
  implicit none
  private
  public :: create_plan, c_solve, c_check

  ! This rank's seconds in one solve. Nothing is packed or unpacked, so those four stay 0.
  type, bind(c), public :: ptdma_timing_cuda
    real(c_double) :: total = 0, local_compute = 0
    real(c_double) :: pack_forward = 0, mpi_forward = 0, unpack_forward = 0
    real(c_double) :: reduced_compute = 0
    real(c_double) :: pack_backward = 0, mpi_backward = 0, unpack_backward = 0
    real(c_double) :: update_compute = 0
  end type

  interface
    integer(c_int) function c_create(plan, nsys, comm, rank, nranks) &
      bind(c, name="pascal_tdma_detail_compat_create")
      import
      type(c_ptr), intent(out) :: plan
      integer(c_int), value :: nsys, comm, rank, nranks
    end function

    integer(c_int) function c_solve(plan, a, b, c, d, nsys, nrow, cyclic, timing) &
      bind(c, name="pascal_tdma_detail_compat_solve")
      import
      type(c_ptr), value :: plan
      real(c_double), intent(in) :: a(*), b(*), c(*)
      real(c_double), intent(inout) :: d(*)
      integer(c_int), value :: nsys, nrow, cyclic
      type(ptdma_timing_cuda), intent(inout), optional :: timing
    end function

    integer(c_int) function c_check(plan) bind(c, name="pascal_tdma_detail_compat_check")
      import
      type(c_ptr), value :: plan
    end function

    subroutine c_destroy(plan) bind(c, name="pascal_tdma_detail_compat_destroy")
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface

contains

  ! Replaces the plan, unless it fails.
  integer(c_int) function create_plan(plan, nsys, comm, rank, nranks) result(code)
    type(shared_plan), intent(inout) :: plan
    integer, intent(in) :: nsys, comm, rank, nranks
    type(c_ptr) :: handle

    code = c_create(handle, nsys, comm, rank, nranks)
    if (code == 0) call share(plan, handle, c_funloc(c_destroy))
  end function
end module
