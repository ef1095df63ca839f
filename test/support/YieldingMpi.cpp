// The tests run more ranks than cores, and a rank that spins in MPICH wastes its whole time slice.
// Through MPI's profiling interface, these collectives give the core away while they wait.

#include <mpi.h>

#include <thread>

namespace {

template <class Start, class... Arguments>
int yielding(Start start, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  int code = start(arguments..., &request);
  for (int done = 0; code == MPI_SUCCESS && done == 0; std::this_thread::yield()) {
    code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  return code;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): it knows MPI_Wait, not MPI_Test
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  return yielding(MPI_Iallreduce, send, receive, count, type, operation, comm);
}

int MPI_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive,
                  int receive_count, MPI_Datatype receive_type, MPI_Comm comm) {
  return yielding(MPI_Iallgather, send, send_count, send_type, receive, receive_count, receive_type,
                  comm);
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return yielding(MPI_Ibcast, buffer, count, type, root, comm);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) { return yielding(MPI_Comm_idup, comm, copy); }
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
