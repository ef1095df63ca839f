// MPI's profiling interface lets a program stand in for any of its functions. These count what is
// sent, and give the core away while they wait: the tests run more ranks than cores, and a rank
// that spins in MPICH wastes its whole time slice.

#include "WatchedMpi.hpp"

#include <mpi.h>

#include <thread>

test::Sent& test::sent() {
  static Sent total;
  return total;
}

namespace {

void count_message(int count, MPI_Datatype type, int destination, MPI_Comm comm) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Type_size(type, &size);
  if (count == 0 || destination == rank) return;
  ++test::sent().messages;
  test::sent().bytes += test::Index{count} * size;
  test::sent().destinations.insert(destination);
}

template <class Start, class... Arguments>
int yielding(Start start, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  const int code = start(arguments..., &request);
  return code == MPI_SUCCESS ? MPI_Waitall(1, &request, &status) : code;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  int code = MPI_SUCCESS;
  for (int done = 0; code == MPI_SUCCESS && done == 0; std::this_thread::yield()) {
    code = MPI_Testall(count, requests, &done, statuses);
  }
  return code;
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int destination, int tag,
              MPI_Comm comm, MPI_Request* request) {
  count_message(count, type, destination, comm);
  return PMPI_Isend(buffer, count, type, destination, tag, comm, request);
}

int MPI_Alltoallv(const void* send, const int* send_counts, const int* send_offsets,
                  MPI_Datatype send_type, void* receive, const int* receive_counts,
                  const int* receive_offsets, MPI_Datatype receive_type, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  for (int rank = 0; rank < ranks; ++rank) count_message(send_counts[rank], send_type, rank, comm);
  ++test::sent().alltoallv_calls;
#ifdef OPEN_MPI
  // Open MPI yields by itself, so the call that users get can be tested.
  return PMPI_Alltoallv(send, send_counts, send_offsets, send_type, receive, receive_counts,
                        receive_offsets, receive_type, comm);
#else
  return yielding(MPI_Ialltoallv, send, send_counts, send_offsets, send_type, receive,
                  receive_counts, receive_offsets, receive_type, comm);
#endif
}

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm) {
  ++test::sent().allreduce_calls;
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

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) {
  ++test::sent().open_communicators;
  return yielding(MPI_Comm_idup, comm, copy);
}

int MPI_Comm_free(MPI_Comm* comm) {
  --test::sent().open_communicators;
  return PMPI_Comm_free(comm);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
