! The calls of PaScaL_TDMA 1.0, 2.0 and 2.1.
module compat_tests
  use mpi_f08
  use support
  implicit none
  private
  public :: calls_of_1_0, cuda_calls_of_2_0, calls_of_2_1, plans_are_values

  real(dp), parameter :: lower = 1, diagonal = 5, upper = -2

  interface
    subroutine para_range(low, high, nranks, rank, first, last)
      integer, intent(in) :: low, high, nranks, rank
      integer, intent(out) :: first, last
    end subroutine
  end interface

contains

  elemental real(dp) function solution(line, row)
    integer, intent(in) :: line, row

    solution = line + cos(real(line*row, dp))
  end function

  ! Sets d to rows `first` on of the right-hand side for `solution`, on lines of `rows` rows.
  subroutine pose(d, first, rows, cyclic)
    real(dp), intent(out) :: d(:, :, :)
    integer, intent(in) :: first, rows
    logical, intent(in) :: cyclic
    integer :: k, row

    do k = 1, size(d, 3)
      row = first + k - 1
      d(:, :, k) = diagonal*solution(lines_of(d), row) &
                   + merge(lower, 0.0_dp, cyclic .or. row > 1)*solution(lines_of(d), modulo(row - 2, rows) + 1) &
                   + merge(upper, 0.0_dp, cyclic .or. row < rows)*solution(lines_of(d), modulo(row, rows) + 1)
    end do
  end subroutine

  function lines_of(d) result(lines)
    real(dp), intent(in) :: d(:, :, :)
    integer :: lines(size(d, 1), size(d, 2)), k

    lines = reshape([(k, k=1, size(lines))], shape(lines))
  end function

  subroutine expect_solution(d, first, what)
    real(dp), intent(in) :: d(:, :, :)
    integer, intent(in) :: first
    character(*), intent(in) :: what
    type(pascal_tdma_plan) :: waiting
    integer :: k

    ! On a GPU this waits for the default stream.
    call pascal_tdma_plan_create(waiting, d)
    call pascal_tdma_check(waiting)
    call pascal_tdma_destroy(waiting)
    call expect(all([(abs(d(:, :, k) - solution(lines_of(d), first + k - 1)) < 1e-13_dp, &
                      k=1, size(d, 3))]), what)
  end subroutine

  ! As on a staggered grid, the last rank alone has one row more in some solves.
  subroutine calls_of_1_0()
    real(dp), pointer :: a(:, :, :), b(:, :, :), c(:, :, :), d(:, :, :)
    type(ptdma_plan_many) :: many
    type(ptdma_plan_single) :: single
    integer :: first, last, n_row, run, more
    logical :: cyclic

    call para_range(1, 20, ranks, rank, first, last)
    a => new_field(3, 2, 21, lower)
    b => new_field(3, 2, 21, diagonal)
    c => new_field(3, 2, 21, upper)
    call PaScaL_TDMA_plan_many_create(many, 6, rank, ranks, MPI_COMM_WORLD%MPI_VAL)
    call PaScaL_TDMA_plan_single_create(single, rank, ranks, MPI_COMM_WORLD%MPI_VAL, 0)
    do run = 0, 11
      more = mod(run, 2)
      cyclic = mod(run/3, 2) == 1
      n_row = last - first + 1 + merge(more, 0, rank == ranks - 1)
      d => new_field(3, 2, n_row, 0.0_dp)
      call pose(d, first, 20 + more, cyclic)
      if (cyclic) call PaScaL_TDMA_many_solve_cycle(many, a, b, c, d, 6, n_row)
      if (.not. cyclic) call PaScaL_TDMA_many_solve(many, a, b, c, d, 6, n_row)
      call expect_solution(d, first, "many lines of 1.0")
      d => new_field(1, 1, n_row, 0.0_dp)
      call pose(d, first, 20 + more, cyclic)
      if (cyclic) call PaScaL_TDMA_single_solve_cycle(single, a, b, c, d, n_row)
      if (.not. cyclic) call PaScaL_TDMA_single_solve(single, a, b, c, d, n_row)
      call expect_solution(d, first, "a single line of 1.0")
    end do
    call PaScaL_TDMA_plan_many_destroy(many, many%nprocs)
    call PaScaL_TDMA_plan_single_destroy(single)
  end subroutine

  subroutine cuda_calls_of_2_0()
    type :: dim3
      integer :: x, y, z
    end type
    real(dp), pointer :: a(:, :, :), b(:, :, :), c(:, :, :), d(:, :, :)
    type(ptdma_plan_many_cuda) :: plan
    integer :: first, last, rows

    call para_range(1, 20, ranks, rank, first, last)
    rows = last - first + 1
    a => new_field(3, 2, rows, lower)
    b => new_field(3, 2, rows, diagonal)
    c => new_field(3, 2, rows, upper)
    d => new_field(5, 2, rows, 0.0_dp)
    call PaScaL_TDMA_plan_many_create_cuda(plan, 3, 2, rows, rank, ranks, MPI_COMM_WORLD%MPI_VAL, &
                                           dim3(32, 4, 1))
    call pose(d(2:4, :, :), first, 20, .false.)
    call PaScaL_TDMA_many_solve_cuda(plan, a, b, c, d(2:4, :, :))
    call expect_solution(d(2:4, :, :), first, "open lines of 2.0")
    call pose(d(2:4, :, :), first, 20, .true.)
    call PaScaL_TDMA_many_solve_cycle_cuda(plan, a, b, c, d(2:4, :, :))
    call expect_solution(d(2:4, :, :), first, "cyclic lines of 2.0")
    call PaScaL_TDMA_plan_many_destroy_cuda(plan)
  end subroutine

  ! 1, -2, 1 with -i at both ends of system i gives x = i.
  subroutine calls_of_2_1()
    use PaScaL_TDMA_cuda, only: para
    real(dp), pointer :: a(:, :, :), b(:, :, :), d(:, :, :)
    real(dp) :: expected(3, 2)
    type(ptdma_plan_cuda) :: plan
    type(ptdma_timing_cuda) :: timing
    integer :: first, last, nrow, run, status

    call para(1, 10, 3, 1, first, last)
    call expect(first == 5 .and. last == 7, "para")
    call para(0, 49, ranks, rank, first, last)
    nrow = last - first + 1
    a => new_field(3, 2, nrow, 1.0_dp)
    b => new_field(3, 2, nrow, -2.0_dp)
    expected = reshape([1, 2, 3, 4, 5, 6], [3, 2])

    call pascal_plan_create(plan, 6, MPI_COMM_WORLD, rank, ranks + 1, 128, 128, status)
    call expect_failure(status, pascal_tdma_refused, "must be those of comm")
    call pascal_plan_create(plan, 6, MPI_COMM_WORLD, rank, ranks, 128, 128)
    do run = 1, 2
      d => new_field(3, 2, nrow, 0.0_dp)
      if (first == 0) d(:, :, 1) = -expected
      if (last == 49) d(:, :, nrow) = -expected
      if (run == 1) call pascal_solver(plan, a, b, a, d, 6, nrow)
      if (run == 2) call pascal_solver_profiled(plan, a, b, a, d, 6, nrow, timing)
      call pascal_check(plan)
      call expect(maxval(abs(d - spread(expected, 3, nrow))) < 1e-12_dp, "pascal_solver")
    end do
    call expect(timing%local_compute > 0 .and. timing%total > timing%local_compute, "timing")
    call expect((timing%update_compute > 0) .eqv. (ranks > 1), "the last phase")
    call pascal_solver(plan, a, b, a, d, merge(5, 6, rank == 0), nrow, status)
    call expect_failure(status, pascal_tdma_refused, "nsys is 5 but the plan's is 6")
    call pascal_plan_clean(plan)
  end subroutine

  ! MPICH has about 2,000 communicators, and a plan that has solved holds two.
  subroutine plans_are_values()
    use PaScaL_TDMA_cuda
    real(dp), pointer :: zero(:, :, :), b(:, :, :), d(:, :, :)
    integer :: step

    zero => new_field(1, 1, 2, 0.0_dp)
    b => new_field(1, 1, 2, -1.0_dp)
    d => new_field(1, 1, 2, 3.0_dp)
    do step = 1, 1100
      call leave_plans()
    end do
    call expect(all(abs(d - 3) < 1e-15_dp), "solves with copies of a plan")

  contains

    subroutine leave_plans()
      type(ptdma_plan_cuda) :: plan, copy, copies(2)
      type(ptdma_plan_many_cuda) :: older

      call pascal_plan_create(plan, 1, MPI_COMM_SELF, 0, 1)
      call pascal_plan_create(copy, 1, MPI_COMM_SELF, 0, 1)
      call pascal_solver(copy, zero, b, zero, d, 1, 2)
      copy = plan
      copies(2) = copy
      call pascal_plan_clean(plan)
      call pascal_solver(copies(2), zero, b, zero, d, 1, 2)
      call PaScaL_TDMA_plan_many_create_cuda(older, 1, 1, 2, mpi_world=MPI_COMM_SELF%MPI_VAL)
      call PaScaL_TDMA_many_solve_cuda(older, zero, b, zero, d)
      call PaScaL_TDMA_many_solve_cycle_cuda(older, zero, b, zero, d)
    end subroutine
  end subroutine
end module
