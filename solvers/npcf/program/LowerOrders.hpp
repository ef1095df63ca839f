#pragma once

// In a box without random points, N / R is 1, plus xi of each edge, plus zeta of each face, plus
// the estimate. The triangle inequality cuts many cells, which then hold only a part of an edge's
// bin. So pairs and triangles are counted again in thin *slices* of the bins, and each slice is
// weighted by its own share of the cell.

#include "Common.hpp"

#include <functional>

namespace gramsci {

class LowerOrders {
 public:
  using Mode = PascalTDMA::npcf::Mode;
  using Settings = PascalTDMA::npcf::Settings;
  using Counts = PascalTDMA::npcf::Counts;
  /// Its Sums::randoms are those of uniform points.
  using Count = std::function<Counts(Mode, const Settings&)>;

  LowerOrders(const Settings& settings, Count count);

  /// For each cell of the counts: all that N / R holds beside 1 and the estimate.
  std::vector<double> of_triangles(const Counts& counts) const;
  std::vector<double> of_tetrahedra() const;

 private:
  double mean_xi(const std::vector<double>& xi, int parts, int own, int first, int second) const;
  double sum_of_xi(const std::vector<double>& xi, int parts,
                   const PascalTDMA::npcf::Cell& cell) const;
  std::vector<double> xi_at_centres() const;

  Settings settings_;
  Count count_;
  int parts_;                                     // of a bin, for triangles
  int slices_;                                    // of a bin, for pairs; a multiple of parts_
  std::vector<double> edges_;                     // of the slices, in units of rmax
  std::vector<double> xi_;                        // of each slice
  std::vector<std::vector<double>> oriented_xi_;  // as the triangles of each orientation hold it
};

}  // namespace gramsci
