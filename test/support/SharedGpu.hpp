#pragma once

#include <mpi.h>

#include <cstdlib>
#include <string>

namespace test {

/// NCCL allows that only if it takes them for different hosts, which talk by sockets.
inline void let_ranks_share_a_gpu() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  setenv("NCCL_HOSTID", std::to_string(rank).c_str(), 0);
  setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  setenv("NCCL_IB_DISABLE", "1", 0);
}

}  // namespace test
