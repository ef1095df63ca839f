#include "Cosmology.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>

#include <cmath>

namespace test::cosmology {

using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using gramsci::Cosmology;

TEST_CASE("Distances equal a plain integral of c dz / H") {
  for (const double omega_m : {0.001, 0.25, 0.3111, 1.0}) {
    for (const double redshift : {1e-12, 1e-3, 0.1, 0.57, 2.4, 10.0, 1100.0}) {
      constexpr int steps = 20000;
      const double step = std::log1p(redshift) / steps;
      double sum = 0;
      for (int k = 0; k < steps; ++k) {
        const double growth = std::exp((k + 0.5) * step);
        sum += growth * step / std::sqrt(omega_m * std::pow(growth, 3) + 1 - omega_m);
      }
      CAPTURE(omega_m, redshift);
      CHECK_THAT(Cosmology(omega_m).distance(redshift), WithinRel(299792.458 / 100 * sum, 1e-7));
    }
  }
}

TEST_CASE("Right ascension turns from x to y, and declination rises to z") {
  // With matter alone, redshift 3 lies at c / H0.
  const auto [x, y, z] = Cosmology(1).position({120, -30, 3});
  CHECK_THAT(x / 2997.92458, WithinAbs(-std::sqrt(3) / 4, 1e-12));
  CHECK_THAT(y / 2997.92458, WithinAbs(0.75, 1e-12));
  CHECK_THAT(z / 2997.92458, WithinAbs(-0.5, 1e-12));
}

}  // namespace test::cosmology
