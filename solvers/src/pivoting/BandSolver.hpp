#pragma once

// The launches of the one stable solver, on whole lines without callables.

#include <PascalTDMA/detail/input/LineSystem.hpp>
#include <PascalTDMA/detail/pivoting/WholeLines.hpp>

namespace PascalTDMA::detail {

/// Which of the Bands each line has.
struct BandUsers {
  Share lines;
  FaultFlags faults;
  LineMap to_slot{};
  Index first = 0;  ///< added to a line before `to_slot`
};

/// Puts the matrix of the line to_line(slot) in each of the slots.
void factor_bands(const Instance& exec, const SystemType& type, const LineSystem& system,
                  const Bands& bands, const Share& slots, const LineMap& to_line);

/// Flags the lines whose matrices were found wanting.
void flag_bands(const Instance& exec, const Bands& bands, const BandUsers& users);

/// Without `kept` Bands, each worker factors its lines itself.
void solve_bands(const Instance& exec, const SystemType& type, const LineSystem& system,
                 const Bands* kept, const BandUsers& users, const BandWorkers& workers);

}  // namespace PascalTDMA::detail
