program one_rank
  use, intrinsic :: iso_c_binding
  use pascal_tdma
  implicit none
  type(c_ptr) :: memory
  real(c_double), pointer :: x(:)
  type(pascal_tdma_plan) :: plan

  call pascal_tdma_allocate(memory, 16_c_size_t)
  call c_f_pointer(memory, x, [2])
  x = [8, 10]
  call pascal_tdma_plan_create(plan, x)
  call pascal_tdma_solve(plan, 2d0, 4d0, 2d0, x)
  call pascal_tdma_check(plan)
  if (.not. all(abs(x - [1, 2]) < 1d-14)) error stop 1
end program
