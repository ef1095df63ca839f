#pragma once

// From counts to correlation functions.

#include "CellTable.hpp"
#include "Inputs.hpp"

#include <functional>
#include <map>

namespace gramsci {

struct Estimate {
  Sums sums;
  double value = 0;         ///< xi or zeta
  double odd = 0;           ///< of a tetrahedron's parity
  double disconnected = 0;  ///< the part of a tetrahedron's zeta that pairs explain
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

  /// Without the tuples that touch `region`, unless that is 0.
  Estimate of(Mode mode, std::size_t cell, int region) const;

 private:
  const Counts& counts_of(Mode mode) const;
  Sums sums_of(const Counts& counts, std::size_t cell, int region) const;
  void set_analytic_randoms(const Catalogue& galaxies);
  void estimate_pairs();
  double lower_orders(Mode mode, const Cell& cell) const;
  double disconnected(const Cell& cell, int region) const;

  Settings settings_;
  bool is_analytic_;
  std::map<Mode, Counts> counts_;
  CellTable triangles_;
  std::vector<double> midpoints_;
  std::vector<std::vector<double>> monopoles_;     // [region][bin]
  std::vector<std::array<double, 2>> multipoles_;  // xi_2 and xi_4 of each bin
};

}  // namespace gramsci
