#pragma once

#include <string_view>

namespace PascalTDMA {

/// What happens to a line that is unsafe to eliminate row by row.
enum class Pivoting {
  automatic,  ///< a stable method solves it, in the same call
  none,       ///< it becomes NaN, or if it is only a little unsafe it loses a few digits
  partial,    ///< the same as `automatic`
};

/// The precision of the arithmetic.
enum class Precision {
  native,    ///< arithmetic in the precision of x
  extended,  ///< arithmetic, factors and interface rows in double, also for a float x
};

/// How the ranks of a line trade their interface rows.
enum class Exchange {
  alltoallv,  ///< two collectives, in which each rank sends to all others
  automatic,  ///< one of the others, by the number of ranks and their rows
  tree,       ///< about 2 log2(ranks) messages per rank
  neighbour,  ///< two messages per rank if the coupling decays within each; else one of the above
};

/// How interface rows reach the other ranks.
enum class Transport {
  automatic,  ///< `device` where every rank's MPI can, else `host`
  host,       ///< staged through pinned host memory
  device,     ///< MPI works directly on the memory of the execution space
  nccl,       ///< queued on the GPU's stream, so that a solve never waits for the host
};

/// The matrices that a plan solves.
enum class Structure {
  tridiagonal,    ///< a Tridiagonal or a Diffusion
  pentadiagonal,  ///< a Pentadiagonal
  block,          ///< a BlockTridiagonal; one index of x counts the components
  banded,         ///< a Banded
};

/// What a Plan is for, and how it works.
struct Options {
  int axis = -1;        ///< the index that runs along a line; negative counts from the end
  bool cyclic = false;  ///< whether the lines are periodic
  Pivoting pivoting = Pivoting::automatic;       ///< for the lines that need it
  Precision precision = Precision::native;       ///< of the arithmetic
  Exchange exchange = Exchange::alltoallv;       ///< the pattern of messages
  Transport transport = Transport::automatic;    ///< what carries them
  Structure structure = Structure::tridiagonal;  ///< of the matrices
  int diagonals = 0;                             ///< with Structure::banded: 3, 5, 7 or 9
  /// With blocks: x(p, ...) and B(p, q, ...), not x(..., p) and B(..., p, q).
  bool components_first = false;
};

/// \{
/// The enumerator's name, for messages and logs.
std::string_view name(Pivoting pivoting);
std::string_view name(Precision precision);
std::string_view name(Exchange exchange);
std::string_view name(Transport transport);
std::string_view name(Structure structure);
/// \}

}  // namespace PascalTDMA
