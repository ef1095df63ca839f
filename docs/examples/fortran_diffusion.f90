! The Fortran interface. Takes implicit steps of diffusion along z, in the interior of a haloed
! field whose z is spread over the ranks. The matrix is factored once.
program fortran_diffusion
  use, intrinsic :: iso_c_binding
  use mpi
  use pascal_tdma
  implicit none

  integer, parameter :: dp = c_double, nx = 16, ny = 12, nz = 200, steps = 10
  real(dp), parameter :: r = 50, angle = acos(-1.0_dp)/(nz + 1)
  type(pascal_tdma_plan) :: plan
  type(pascal_tdma_factors) :: factors
  type(c_ptr) :: memory
  real(dp), pointer :: cells(:), u(:, :, :)
  real(dp) :: decay, error
  integer :: rank, ranks, first, rows, k, step, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  first = nz*rank/ranks
  rows = nz*(rank + 1)/ranks - first

  ! On a CPU an ordinary array will do. This memory serves a GPU too.
  call pascal_tdma_allocate(memory, c_sizeof(r)*(nx + 2)*(ny + 2)*(rows + 2))
  call c_f_pointer(memory, cells, [(nx + 2)*(ny + 2)*(rows + 2)])
  u(0:nx + 1, 0:ny + 1, 0:rows + 1) => cells
  do k = 0, rows + 1
    u(:, :, k) = sin((first + k)*angle)
  end do

  ! Without `status`, a call that fails prints why and stops the program.
  call pascal_tdma_plan_create(plan, MPI_COMM_WORLD, u(1:nx, 1:ny, 1:rows), &
                               pascal_tdma_options(axis=3))
  call pascal_tdma_factor(plan, -r, 1 + 2*r, -r, factors)
  do step = 1, steps
    call pascal_tdma_solve(plan, factors, u(1:nx, 1:ny, 1:rows))
  end do
  call pascal_tdma_check(plan)  ! also waits for the solves
  call pascal_tdma_destroy(factors)
  call pascal_tdma_destroy(plan)

  ! The sine is an eigenvector of the matrix.
  decay = (1 + 2*r*(1 - cos(angle)))**(-steps)
  error = maxval([(abs(u(1:nx, 1:ny, k) - decay*sin((first + k)*angle)), k=1, rows)])
  print "(a, i0, a, es9.2)", "rank ", rank, ": largest error", error
  call pascal_tdma_free(memory)
  call MPI_Finalize(ierror)
  if (.not. error < 1e-12_dp) error stop 1
end program
