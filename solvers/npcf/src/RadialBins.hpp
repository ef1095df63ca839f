#pragma once

#include "Common.hpp"

namespace PascalTDMA::npcf::detail {

/// Edge 0 is rmin, and edge `settings.bins` is rmax.
double radial_edge(const Settings& settings, int edge);

/// Bins a squared distance without a root or a logarithm. The leading bits of a positive double
/// grow with it, and select an interval that holds at most one edge.
struct RadialBins {
  struct Interval {
    double edge;  ///< the least square of the next bin
    int bin;
  };

  /// The square must be that of a linked pair.
  KOKKOS_FORCEINLINE_FUNCTION int operator()(double square) const {
    const Index above = Kokkos::bit_cast<Index>(square) - first_bits;
    const Interval& own = intervals[(above > 0 ? above : 0) >> shift];
    return own.bin + (square >= own.edge ? 1 : 0);
  }

  const Interval* intervals = nullptr;
  Index first_bits = 0;
  int shift = 0;
  int count = 0;
  bool are_linear = false;
};

/// Owns the intervals. Their edges are where the defining formula changes its value, to the bit.
class RadialTable {
 public:
  RadialTable(const Exec& exec, const Settings& settings);
  const RadialBins& bins() const { return bins_; }

 private:
  Kokkos::View<RadialBins::Interval*> intervals_;
  RadialBins bins_;
};

}  // namespace PascalTDMA::npcf::detail
