#pragma once

// The jackknife's errors and covariance matrices.

#include "Estimates.hpp"

#include <ostream>

namespace gramsci {

/// A matrix of this side is a file of 94 MB.
inline constexpr int most_covariance_cells = 2500;

bool has_covariance(Mode mode, const Settings& settings);

/// An estimate that gets errors.
struct Statistic {
  const char* name;
  const char* ending;  ///< of its covariance's file
  double Estimate::* member;
};

/// In the order of the columns of a .jkerr file.
std::vector<Statistic> statistics_of(Mode mode);

/// A cell's realisations. All is NaN if one of them has no estimate.
struct Spread {
  double mean = 0;
  /// From the mean, and scaled so that the sum of their squares is the variance.
  std::vector<double> deviations;
};

Spread spread_of(const Statistic& statistic, Mode mode, std::size_t cell, const Settings& settings,
                 const Estimates& estimates);

double covariance(const Spread& a, const Spread& b);

/// A row and a column for each row of the result.
void write_covariance(std::ostream& file, const Statistic& statistic, Mode mode,
                      const Settings& settings, const Estimates& estimates);

}  // namespace gramsci
