! The libraries of PaScaL_TDMA 1.0 and 2.0 have this outside any module, and their examples call it.
! It is alone in its file, so that a program may bring its own.
subroutine para_range(low, high, nranks, rank, first, last)
  use PaScaL_TDMA_cuda, only: para
  implicit none
  integer, intent(in) :: low, high, nranks, rank
  integer, intent(out) :: first, last

  call para(low, high, nranks, rank, first, last)
end subroutine
