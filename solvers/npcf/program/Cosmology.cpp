// With t = 1 - 1 / sqrt(1 + z), the distance is 2 c / H0 times the integral from 0 to t of
// 1 / sqrt(Omega_m + (1 - Omega_m) (1 - t)^6). That is smooth, and t stays below 1.

#include "Cosmology.hpp"

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <cmath>
#include <numbers>

namespace gramsci {
namespace {

constexpr double hubble_distance = 2997.92458;
constexpr int distance_steps = 1024;

/// That of the microwave background. A larger number is likely a velocity or a distance.
constexpr double largest_redshift = 1100;

}  // namespace

Cosmology::Cosmology(double omega_m) : omega_m_(omega_m), distances_{0} {
  for (int step = 0; step < distance_steps; ++step) {
    distances_.push_back(distances_.back() +
                         integral(1.0 * step / distance_steps, (step + 1.0) / distance_steps));
  }
}

/// By Simpson's rule, over one step at most.
double Cosmology::integral(double from, double to) const {
  const auto slope = [&](double t) {
    const double cube = (1 - t) * (1 - t) * (1 - t);
    return 2 * hubble_distance / std::sqrt(omega_m_ + (1 - omega_m_) * cube * cube);
  };
  return (to - from) / 6 * (slope(from) + 4 * slope((from + to) / 2) + slope(to));
}

double Cosmology::distance(double redshift) const {
  const double root = std::sqrt(1 + redshift);
  const double t = redshift / (root * (1 + root));  // without cancellation at small redshifts
  const auto step = static_cast<int>(t * distance_steps);
  return distances_[step] + integral(1.0 * step / distance_steps, t);
}

std::array<double, 3> Cosmology::position(const std::array<double, 3>& sky) const {
  const auto require = [](const char* name, double value, double least, double most) {
    if (value < least || value > most)
      PascalTDMA::detail::fail(name, " is ", value, " but must be from ", least, " to ", most);
  };
  const auto [ra, dec, redshift] = sky;
  require("the right ascension", ra, -360, 360);
  require("the declination", dec, -90, 90);
  require("the redshift", redshift, 0, largest_redshift);
  constexpr double degree = std::numbers::pi / 180;
  const double length = distance(redshift);
  const double across = length * std::cos(dec * degree);
  return {across * std::cos(ra * degree), across * std::sin(ra * degree),
          length * std::sin(dec * degree)};
}

}  // namespace gramsci
