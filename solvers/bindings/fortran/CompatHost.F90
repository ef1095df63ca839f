! The calls of PaScaL_TDMA 1.0, which 2.0 has too. The arrays may have any rank.
module pascal_tdma_detail_compat_host
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_compat_functions, only: create_plan, c_solve
  use pascal_tdma_detail_errors, only: report
  use pascal_tdma_detail_shared_plan
  implicit none
  private
  public :: PaScaL_TDMA_plan_many_create, PaScaL_TDMA_plan_many_destroy, &
            PaScaL_TDMA_many_solve, PaScaL_TDMA_many_solve_cycle, &
            PaScaL_TDMA_plan_single_create, PaScaL_TDMA_plan_single_destroy, &
            PaScaL_TDMA_single_solve, PaScaL_TDMA_single_solve_cycle

  type, public :: ptdma_plan_many
    integer :: ptdma_world = 0, nprocs = 1
    type(shared_plan), private :: shared
  end type

  type, public :: ptdma_plan_single
    integer :: ptdma_world = 0, gather_rank = 0, myrank = 0, nprocs = 1
    type(shared_plan), private :: shared
  end type

contains

  subroutine PaScaL_TDMA_plan_many_create(plan, n_sys, myrank, nprocs, mpi_world)
    type(ptdma_plan_many), intent(inout) :: plan
    integer, intent(in) :: n_sys, myrank, nprocs, mpi_world

    call report(create_plan(plan%shared, n_sys, mpi_world, myrank, nprocs))
    plan%ptdma_world = mpi_world
    plan%nprocs = nprocs
  end subroutine

  subroutine PaScaL_TDMA_plan_many_destroy(plan, nprocs)
    type(ptdma_plan_many), intent(inout) :: plan
    integer, intent(in), optional :: nprocs

    if (present(nprocs)) continue
    call release(plan%shared)
  end subroutine

  subroutine PaScaL_TDMA_many_solve(plan, a, b, c, d, n_sys, n_row)
    type(ptdma_plan_many), intent(in) :: plan
    real(c_double), intent(in) :: a(*), b(*), c(*)
    real(c_double), intent(inout) :: d(*)
    integer, intent(in) :: n_sys, n_row

    call report(c_solve(handle_of(plan%shared), a, b, c, d, n_sys, n_row, cyclic=0))
  end subroutine

  subroutine PaScaL_TDMA_many_solve_cycle(plan, a, b, c, d, n_sys, n_row)
    type(ptdma_plan_many), intent(in) :: plan
    real(c_double), intent(in) :: a(*), b(*), c(*)
    real(c_double), intent(inout) :: d(*)
    integer, intent(in) :: n_sys, n_row

    call report(c_solve(handle_of(plan%shared), a, b, c, d, n_sys, n_row, cyclic=1))
  end subroutine

  ! The library chooses the rank that solves the reduced system.
  subroutine PaScaL_TDMA_plan_single_create(plan, myrank, nprocs, mpi_world, gather_rank)
    type(ptdma_plan_single), intent(inout) :: plan
    integer, intent(in) :: myrank, nprocs, mpi_world, gather_rank

    call report(create_plan(plan%shared, 1, mpi_world, myrank, nprocs))
    plan%ptdma_world = mpi_world
    plan%gather_rank = gather_rank
    plan%myrank = myrank
    plan%nprocs = nprocs
  end subroutine

  subroutine PaScaL_TDMA_plan_single_destroy(plan)
    type(ptdma_plan_single), intent(inout) :: plan

    call release(plan%shared)
  end subroutine

  subroutine PaScaL_TDMA_single_solve(plan, a, b, c, d, n_row)
    type(ptdma_plan_single), intent(in) :: plan
    real(c_double), intent(in) :: a(*), b(*), c(*)
    real(c_double), intent(inout) :: d(*)
    integer, intent(in) :: n_row

    call report(c_solve(handle_of(plan%shared), a, b, c, d, 1, n_row, cyclic=0))
  end subroutine

  subroutine PaScaL_TDMA_single_solve_cycle(plan, a, b, c, d, n_row)
    type(ptdma_plan_single), intent(in) :: plan
    real(c_double), intent(in) :: a(*), b(*), c(*)
    real(c_double), intent(inout) :: d(*)
    integer, intent(in) :: n_row

    call report(c_solve(handle_of(plan%shared), a, b, c, d, 1, n_row, cyclic=1))
  end subroutine
end module
