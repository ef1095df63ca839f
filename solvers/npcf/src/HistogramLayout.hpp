#pragma once

// From the words of a Histogram to the sums of cells.

#include "CellTable.hpp"
#include "Histogram.hpp"
#include "Weights.hpp"

#include <span>

namespace PascalTDMA::npcf::detail {

class HistogramLayout {
 public:
  HistogramLayout(Mode mode, const Settings& settings);

  const CellTable& table() const { return table_; }

  /// With a place for each cell and hand. Pairs have two more for each radial bin's multipoles.
  const HistogramShape& by_cells() const { return shape_; }

  /// With a place for each value of the bins' digits, so that a tuple need not look up its cell.
  /// None where that would outgrow a core's cache, or where a place needs more than the digits.
  std::optional<HistogramShape> by_digits() const;

  /// From the words by digits to those by cells.
  std::vector<double> folded(std::span<const double> words) const;

  Counts counts(std::span<const double> words, const WeightScales& scales) const;

 private:
  int cells() const { return static_cast<int>(table_.cells.size()) * mu_bins_; }
  std::vector<double> without_regions(std::span<const double> words, int slot) const;
  void add_place(std::span<const double> words, const WeightScales& scales, int place, double share,
                 double odd_share, std::span<Sums> sums) const;
  void add_cell(std::span<const double> words, const WeightScales& scales, int cell,
                std::span<Sums> sums) const;

  Mode mode_;
  CellTable table_;
  int mu_bins_, multipole_bins_, hands_;
  HistogramShape shape_;
};

}  // namespace PascalTDMA::npcf::detail
