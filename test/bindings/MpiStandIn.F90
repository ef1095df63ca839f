! As much of mpi_f08 as the tests use, for a compiler that the MPI was not built with.
module integer_handles
  implicit none
  include "mpif.h"
  external :: MPI_Init, MPI_Finalize, MPI_Comm_rank, MPI_Comm_size
end module

module mpi_f08
  use, intrinsic :: iso_c_binding, only: c_int
  use integer_handles, only: world => MPI_COMM_WORLD, none => MPI_COMM_NULL, old_init => MPI_Init, &
                             old_finalize => MPI_Finalize, old_rank => MPI_Comm_rank, &
                             old_size => MPI_Comm_size, self => MPI_COMM_SELF
  implicit none
  private
  public :: MPI_Init, MPI_Finalize, MPI_Comm_rank, MPI_Comm_size

  type, bind(c), public :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  type(MPI_Comm), parameter, public :: MPI_COMM_WORLD = MPI_Comm(world), MPI_COMM_NULL = MPI_Comm(none)
  type(MPI_Comm), parameter, public :: MPI_COMM_SELF = MPI_Comm(self)
  integer :: code

contains

  subroutine MPI_Init()
    call old_init(code)
  end subroutine

  subroutine MPI_Finalize()
    call old_finalize(code)
  end subroutine

  subroutine MPI_Comm_rank(comm, rank)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(out) :: rank

    call old_rank(comm%MPI_VAL, rank, code)
  end subroutine

  subroutine MPI_Comm_size(comm, ranks)
    type(MPI_Comm), intent(in) :: comm
    integer, intent(out) :: ranks

    call old_size(comm%MPI_VAL, ranks, code)
  end subroutine
end module
