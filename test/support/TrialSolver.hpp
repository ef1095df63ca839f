#pragma once

#include "Placement.hpp"
#include "Trial.hpp"

namespace test {

// Powers of two, so that `into` can be undone almost exactly. A wider matrix has a smaller
// solution.
inline constexpr double into_scale = 256;
inline constexpr double into_keep = -0.5;

/// This rank's arrays.
struct Images {
  std::vector<Image> diagonals;  ///< the lowest first
  Image rhs, x, shifts, pinned, begin, end;
};

/// Calls the library as the trial says, and leaves the solution in images.x.
Outcome solve_on_device(const Trial& trial, const Batch& batch, Images& images);

}  // namespace test
