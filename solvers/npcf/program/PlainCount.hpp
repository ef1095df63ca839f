#pragma once

// The definitions, counted serially with no grid and no table. It shares no code with the kernels.

#include "Inputs.hpp"

#include <map>

namespace gramsci {

struct PlainSums {
  Sums sums;
  std::array<double, 2> multipoles{};
  double size = 0;  ///< the sum of the terms' sizes, by which their rounding errors grow
};

/// The six bins of a Cell, and its mu bin.
using CellKey = std::array<int, 7>;

/// Only the cells that have tuples.
using PlainCells = std::map<CellKey, PlainSums>;

/// Of the whole catalogues, and then of those without each region of the jackknife.
std::vector<PlainCells> plain_count(Mode mode, const Inputs& inputs, const Settings& settings);

/// The largest difference of a sum, beside the size of its cell. It is infinite if the cells
/// differ, or if an empty sum is not 0.
double largest_error(const Counts& counts, const std::vector<PlainCells>& expected);

}  // namespace gramsci
