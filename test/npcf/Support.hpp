#pragma once

#include "PlainCount.hpp"
#include "Sample.hpp"
#include "support/World.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace test {

using namespace gramsci;
using Catch::Matchers::ContainsSubstring;

/// A cell's sum may differ from the plain count's by this part of the sum of its terms' sizes.
inline constexpr double rounding = 1e-11;

/// In a cube of side 50, with the regions 1 to 3 and some points in none.
inline Inputs labelled_sample(int galaxies, int randoms, unsigned seed) {
  Inputs inputs = make_sample(galaxies, randoms, 50, seed);
  for (Catalogue* const own : std::array{&inputs.galaxies, &inputs.randoms}) {
    for (const auto& x : own->positions) own->regions.push_back(static_cast<int>(x[1] / 10) % 4);
  }
  return inputs;
}

/// Each takes another path through the kernels.
inline std::vector<Settings> varied_settings() {
  return {{.rmax = 12, .bins = 1},
          {.rmin = 2, .rmax = 14, .bins = 4},
          {.rmin = 3, .rmax = 14, .bins = 3, .logarithmic = true, .mu_bins = 5, .multipoles = true},
          {.rmax = 13, .bins = 3, .mu_bins = 4, .regions = 3, .multipoles = true},
          {.rmax = 12, .bins = 2, .mu_bins = 3, .box = {50, 48, 52}, .multipoles = true},
          {.rmin = 1, .rmax = 12, .bins = 2, .box = {50, 50, 50}, .regions = 3}};
}

inline Counts count_alone(Mode mode, const Inputs& inputs, const Settings& settings) {
  return count(Exec(), mode, inputs.galaxies, inputs.randoms, settings);
}

}  // namespace test
