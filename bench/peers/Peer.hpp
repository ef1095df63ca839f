#pragma once

#include "../Problem.hpp"
#include "../Timing.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace bench {

/// Another solver, ready to solve one Problem in place. It may overwrite the coefficients.
struct Peer {
  std::string name;
  Work solve;
  std::size_t workspace_bytes = 0;
  bool needs_positive_diagonal = false;
};

using Peers = std::vector<Peer>;

// Each gives the routines that suit the problem's layout and this build's back end, maybe none.
template <class T>
Peers baseline_peers(const Problem<T>& problem);
template <class T>
Peers cusparse_peers(const Problem<T>& problem);
template <class T>
Peers kokkos_kernels_peers(const Problem<T>& problem);
template <class T>
Peers lapack_peers(const Problem<T>& problem);

}  // namespace bench
