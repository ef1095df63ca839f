#pragma once

// From counts to correlation functions.

#include "Inputs.hpp"

#include <functional>
#include <limits>
#include <map>

namespace gramsci {

inline constexpr double no_estimate = std::numeric_limits<double>::quiet_NaN();

struct Estimate {
  Sums sums;
  double value = 0;         ///< xi or zeta
  double odd = 0;           ///< of a tetrahedron's parity
  double disconnected = 0;  ///< the part of a tetrahedron's zeta that pairs explain
  double connected = 0;     ///< the rest
};

inline bool has_analytic_randoms(const Flags& flags) {
  return is_periodic(flags.settings) && flags.randoms.empty();
}

/// Makes the counts that the flags' modes need.
class Estimates {
 public:
  using Count = std::function<Counts(Mode, const Settings&)>;

  Estimates(const Flags& flags, const Inputs& inputs, const Count& count);

  const std::vector<Cell>& cells(Mode mode) const { return counts_of(mode).cells; }

  /// Of the catalogues without `region`, unless that is 0.
  Estimate of(Mode mode, std::size_t cell, int region) const;

 private:
  Mode counted(Mode mode) const { return counts_.contains(mode) ? mode : Mode::parity; }
  const Counts& counts_of(Mode mode) const { return counts_.at(counted(mode)); }
  void find_lower_orders(const Count& count);
  void estimate_pairs();
  double disconnected(const Cell& cell, int region) const;

  Settings settings_;
  bool is_analytic_, has_randoms_;
  std::map<Mode, Counts> counts_;
  std::map<Mode, std::vector<double>> lower_orders_;
  std::vector<double> midpoints_;
  std::vector<std::vector<std::array<double, 3>>> multipoles_;  // [region][bin]: xi_0, xi_2, xi_4
};

}  // namespace gramsci
