#pragma once

#include "World.hpp"

#include <set>

namespace test {

/// What this rank has handed to MPI for other ranks, seen from outside the library.
struct Sent {
  Index messages = 0;
  Index bytes = 0;
  Index alltoallv_calls = 0;
  Index allreduce_calls = 0;
  Index open_communicators = 0;  ///< duplicated, less those freed
  std::set<int> destinations;
};

Sent& sent();

}  // namespace test
