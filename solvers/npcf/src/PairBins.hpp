#pragma once

// Bins the pairs among a hub's neighbours on a CPU. Their offsets from the hub are small, so floats
// decide nearly all pairs, twice as many at a time. A pair that is nearer to an edge than their
// rounding errors is measured again in double, so the result is that of doubles throughout.

#include "Distances.hpp"
#include "RadialBins.hpp"

namespace PascalTDMA::npcf::detail {

class PairBins {
 public:
  /// `offsets` has room for three floats per point of the list's capacity.
  PairBins(const Metric& metric, const RadialBins& bins, const Vector& hub, const PointList& list,
           int count, float* offsets);

  /// As test_distances does from point `a`, but `found[k]` gets the bin of a linked point.
  std::uint64_t test(int a, Index first, int count, int* found) const;

 private:
  struct Marks {
    std::uint64_t linked = 0, doubtful = 0;
  };

  template <int Lanes>
  Marks estimate(int a, Index first, int count, int* found) const;
  Marks estimate_with_avx2(int a, Index first, int count, int* found) const;

  Metric metric_;
  RadialBins bins_;
  PointList list_;
  float* offsets_;  // in widths of a bin
  float first_edge_, doubt_;
  bool estimates_;
};

}  // namespace PascalTDMA::npcf::detail
