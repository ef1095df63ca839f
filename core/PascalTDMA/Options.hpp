#pragma once

#include <string_view>

namespace PascalTDMA {

enum class Pivoting {
  none,     ///< fast; for dominant, positive definite and compact-scheme matrices
  partial,  ///< row swaps; for any nonsingular matrix
};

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

/// How interface rows reach MPI.
enum class Transport {
  automatic,  ///< `device` where every rank's MPI can, else `host`
  host,       ///< staged through pinned host memory
  device,     ///< MPI works directly on the memory of the execution space
};

struct Options {
  int axis = -1;  ///< the index that runs along a line; negative counts from the end
  bool cyclic = false;
  Pivoting pivoting = Pivoting::none;
  Precision precision = Precision::native;
  Exchange exchange = Exchange::alltoallv;
  Transport transport = Transport::automatic;
};

/// The enumerator's name, for messages and logs.
std::string_view name(Pivoting pivoting);
std::string_view name(Precision precision);
std::string_view name(Exchange exchange);
std::string_view name(Transport transport);

}  // namespace PascalTDMA
