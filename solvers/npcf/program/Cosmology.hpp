#pragma once

#include <array>
#include <vector>

namespace gramsci {

/// Flat Lambda-CDM without radiation. Lengths are comoving, in Mpc/h.
class Cosmology {
 public:
  explicit Cosmology(double omega_m);

  double distance(double redshift) const;

  /// From right ascension and declination in degrees, and redshift. Throws if one is out of range.
  std::array<double, 3> position(const std::array<double, 3>& sky) const;

 private:
  double integral(double from, double to) const;

  double omega_m_;
  std::vector<double> distances_;  ///< at equal steps of t
};

}  // namespace gramsci
