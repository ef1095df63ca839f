! The four _cuda calls of PaScaL_TDMA 2.0. The directives let CUDA Fortran pass its device arrays.
module pascal_tdma_detail_compat_device
  use, intrinsic :: iso_c_binding
  use pascal_tdma_detail_arrays, only: pascal_tdma_array, pascal_tdma_double, array_of
  use pascal_tdma_detail_calls
  use pascal_tdma_detail_descriptors
  use pascal_tdma_detail_shared_plan
  implicit none
  private
  public :: PaScaL_TDMA_plan_many_create_cuda, PaScaL_TDMA_plan_many_destroy_cuda, &
            PaScaL_TDMA_many_solve_cuda, PaScaL_TDMA_many_solve_cycle_cuda

  ! Only a solve says whether the lines are cyclic, so it makes the plan that it needs.
  type, public :: ptdma_plan_many_cuda
    private
    integer :: comm = 0, extents(3) = 0
    logical :: is_created = .false.
    type(shared_plan) :: open, cyclic
  end type

  interface
    subroutine c_destroy(plan) bind(c, name="pascal_tdma_plan_destroy")
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface

contains

  ! `thread_in` is CUDA Fortran's dim3. The library chooses its own teams, and asks MPI for the ranks.
  subroutine PaScaL_TDMA_plan_many_create_cuda(p, nx_sys, ny_sys, nz_row, myrank, nprocs, &
                                               mpi_world, thread_in)
    type(ptdma_plan_many_cuda), intent(inout) :: p
    integer, intent(in) :: nx_sys, ny_sys, nz_row, mpi_world
    integer, intent(in), optional :: myrank, nprocs
    class(*), intent(in), optional :: thread_in

    if (present(myrank) .or. present(nprocs) .or. present(thread_in)) continue
    call PaScaL_TDMA_plan_many_destroy_cuda(p)
    p%comm = mpi_world
    p%extents = [nx_sys, ny_sys, nz_row]
    p%is_created = .true.
  end subroutine

  subroutine PaScaL_TDMA_plan_many_destroy_cuda(p)
    type(ptdma_plan_many_cuda), intent(inout) :: p

    call release(p%open)
    call release(p%cyclic)
    p%is_created = .false.
  end subroutine

  subroutine PaScaL_TDMA_many_solve_cuda(p, a_d, b_d, c_d, d_d)
    type(ptdma_plan_many_cuda), intent(inout) :: p
    real(c_double), intent(in), target :: a_d(:, :, :), b_d(:, :, :), c_d(:, :, :)
    real(c_double), intent(inout), target :: d_d(:, :, :)
#ifdef __NVCOMPILER
    !dir$ ignore_tkr (d) a_d, (d) b_d, (d) c_d, (d) d_d
#endif

    call pascal_tdma_solve(plan_of(p, cyclic=.false.), &
                           array_of(a_d), array_of(b_d), array_of(c_d), array_of(d_d))
  end subroutine

  subroutine PaScaL_TDMA_many_solve_cycle_cuda(p, a_d, b_d, c_d, d_d)
    type(ptdma_plan_many_cuda), intent(inout) :: p
    real(c_double), intent(in), target :: a_d(:, :, :), b_d(:, :, :), c_d(:, :, :)
    real(c_double), intent(inout), target :: d_d(:, :, :)
#ifdef __NVCOMPILER
    !dir$ ignore_tkr (d) a_d, (d) b_d, (d) c_d, (d) d_d
#endif

    call pascal_tdma_solve(plan_of(p, cyclic=.true.), &
                           array_of(a_d), array_of(b_d), array_of(c_d), array_of(d_d))
  end subroutine

  ! It stays null unless p was created, and the solve then says so.
  function plan_of(p, cyclic) result(plan)
    type(ptdma_plan_many_cuda), intent(inout) :: p
    logical, intent(in) :: cyclic
    type(pascal_tdma_plan) :: plan

    plan%handle = merge(handle_of(p%cyclic), handle_of(p%open), cyclic)
    if (c_associated(plan%handle) .or. .not. p%is_created) return
    call pascal_tdma_plan_create(plan, p%comm, &
                                 pascal_tdma_array(c_null_ptr, pascal_tdma_double, p%extents), &
                                 pascal_tdma_options(cyclic=cyclic))
    if (cyclic) call share(p%cyclic, plan%handle, c_funloc(c_destroy))
    if (.not. cyclic) call share(p%open, plan%handle, c_funloc(c_destroy))
  end function
end module
