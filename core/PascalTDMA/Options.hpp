#pragma once

#include <string_view>

namespace PascalTDMA {

enum class Pivoting { none, partial };

enum class Precision { native, extended };

enum class Exchange { alltoallv, automatic };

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
