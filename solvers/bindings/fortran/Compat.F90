! The module for GPUs of PaScaL_TDMA 2.0 and 2.1. docs/migration.md lists what differs.
module PaScaL_TDMA_cuda
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_calls, only: MPI_Comm, pascal_tdma_finalize
  use pascal_tdma_detail_compat_device
  use pascal_tdma_detail_compat_functions
  use pascal_tdma_detail_errors, only: pascal_tdma_message, report
  use pascal_tdma_detail_shared_plan
  implicit none
  private
  public :: pascal_plan_create, pascal_solver, pascal_solver_profiled, pascal_check, &
            pascal_plan_clean, pascal_timing_reset, para, pascal_tdma_message, &
            pascal_tdma_finalize, ptdma_timing_cuda
  public :: ptdma_plan_many_cuda, PaScaL_TDMA_plan_many_create_cuda, &
            PaScaL_TDMA_plan_many_destroy_cuda, PaScaL_TDMA_many_solve_cuda, &
            PaScaL_TDMA_many_solve_cycle_cuda

  type, public :: ptdma_plan_cuda
    integer :: ptdma_world = 0, myrank = 0, nprocs = 1
    type(shared_plan), private :: shared
  end type

  interface pascal_plan_create
    module procedure create_on_handle, create_on_comm
  end interface

contains

  subroutine create_on_handle(plan, nsys, comm, rank, nranks, tdma_threads, reduced_threads, status)
    type(ptdma_plan_cuda), intent(inout) :: plan
    integer, intent(in) :: nsys, comm, rank, nranks
    integer, intent(in), optional :: tdma_threads, reduced_threads
    integer, intent(out), optional :: status
    integer(c_int) :: code

    ! The library chooses its own teams.
    if (present(tdma_threads) .or. present(reduced_threads)) continue
    code = create_plan(plan%shared, nsys, comm, rank, nranks)
    call report(code, status)
    if (code /= 0) return
    plan%ptdma_world = comm
    plan%myrank = rank
    plan%nprocs = nranks
  end subroutine

  subroutine create_on_comm(plan, nsys, comm, rank, nranks, tdma_threads, reduced_threads, status)
    type(ptdma_plan_cuda), intent(inout) :: plan
    integer, intent(in) :: nsys, rank, nranks
    type(MPI_Comm), intent(in) :: comm
    integer, intent(in), optional :: tdma_threads, reduced_threads
    integer, intent(out), optional :: status

    call create_on_handle(plan, nsys, comm%MPI_VAL, rank, nranks, tdma_threads, reduced_threads, &
                          status)
  end subroutine

  ! The arrays may have any rank. The directive lets CUDA Fortran pass its device arrays.
  subroutine pascal_solver(plan, a, b, c, d, nsys, nrow, status)
    type(ptdma_plan_cuda), intent(in) :: plan
    real(c_double), intent(in) :: a(*), b(*), c(*)
    real(c_double), intent(inout) :: d(*)
#ifdef __NVCOMPILER
    !dir$ ignore_tkr (d) a, (d) b, (d) c, (d) d
#endif
    integer, intent(in) :: nsys, nrow
    integer, intent(out), optional :: status

    call report(c_solve(handle_of(plan%shared), a, b, c, d, nsys, nrow, cyclic=0), status)
  end subroutine

  subroutine pascal_solver_profiled(plan, a, b, c, d, nsys, nrow, timing, status)
    type(ptdma_plan_cuda), intent(in) :: plan
    real(c_double), intent(in) :: a(*), b(*), c(*)
    real(c_double), intent(inout) :: d(*)
#ifdef __NVCOMPILER
    !dir$ ignore_tkr (d) a, (d) b, (d) c, (d) d
#endif
    integer, intent(in) :: nsys, nrow
    type(ptdma_timing_cuda), intent(out) :: timing
    integer, intent(out), optional :: status

    call report(c_solve(handle_of(plan%shared), a, b, c, d, nsys, nrow, cyclic=0, timing=timing), &
                status)
  end subroutine

  ! Not in 2.1. Waits for the solves since the last check, and reports a system that failed.
  subroutine pascal_check(plan, status)
    type(ptdma_plan_cuda), intent(in) :: plan
    integer, intent(out), optional :: status

    call report(c_check(handle_of(plan%shared)), status)
  end subroutine

  subroutine pascal_plan_clean(plan)
    type(ptdma_plan_cuda), intent(inout) :: plan

    call release(plan%shared)
  end subroutine

  subroutine pascal_timing_reset(timing)
    type(ptdma_timing_cuda), intent(out) :: timing

    timing = ptdma_timing_cuda()
  end subroutine

  ! A rank's share of the indices from `low` to `high`. Both ranges include their last index.
  subroutine para(low, high, nranks, rank, first, last)
    integer, intent(in) :: low, high, nranks, rank
    integer, intent(out) :: first, last

    first = start_of(rank)
    last = start_of(rank + 1) - 1
  contains
    integer function start_of(share)
      integer, intent(in) :: share

      start_of = low + share*((high + 1 - low)/nranks) + min(share, mod(high + 1 - low, nranks))
    end function
  end subroutine
end module
