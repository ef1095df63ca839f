#include "Covariance.hpp"

#include "Checks.hpp"
#include "Numbers.hpp"

#include <cmath>
#include <numeric>

namespace gramsci {

bool has_covariance(Mode mode, const Settings& settings) {
  return count_cells(mode, settings) <= most_covariance_cells;
}

std::vector<Statistic> statistics_of(Mode mode) {
  if (mode == Mode::parity) {
    return {{"zeta_even", ".jkcov", &Estimate::value},
            {"zeta_odd", ".jkcov_odd", &Estimate::odd},
            {"zeta_conn_even", ".jkcov_conn", &Estimate::connected}};
  }
  std::vector<Statistic> all{{mode == Mode::pairs ? "xi" : "zeta", ".jkcov", &Estimate::value}};
  if (mode == Mode::tetrahedra) all.push_back({"zeta_conn", ".jkcov_conn", &Estimate::connected});
  return all;
}

Spread spread_of(const Statistic& statistic, Mode mode, std::size_t cell, const Settings& settings,
                 const Estimates& estimates) {
  const double count = settings.regions;
  Spread spread;
  for (int region = 1; region <= settings.regions; ++region) {
    const Estimate own = estimates.of(mode, cell, region);
    spread.deviations.push_back(own.sums.randoms == 0 ? no_estimate : own.*statistic.member);
    spread.mean += spread.deviations.back();
  }
  spread.mean /= count;
  for (double& own : spread.deviations) own = (own - spread.mean) * std::sqrt((count - 1) / count);
  return spread;
}

double covariance(const Spread& a, const Spread& b) {
  if (std::isnan(a.mean + b.mean)) return no_estimate;
  return std::transform_reduce(a.deviations.begin(), a.deviations.end(), b.deviations.begin(), 0.0);
}

void write_covariance(std::ostream& file, const Statistic& statistic, Mode mode,
                      const Settings& settings, const Estimates& estimates) {
  std::vector<Spread> spreads(estimates.cells(mode).size());
  for (std::size_t cell = 0; cell < spreads.size(); ++cell)
    spreads[cell] = spread_of(statistic, mode, cell, settings, estimates);
  file << "# delete-one jackknife covariance of " << statistic.name
       << ", njk = " << settings.regions << "\n# a row and a column for each row of the result\n";
  for (std::size_t row = 0; row < spreads.size() && file; ++row) {
    std::string text;
    for (const Spread& column : spreads) {
      append_number(text, covariance(spreads[row], column));
      text += ' ';
    }
    text.back() = '\n';
    file << text;
  }
}

}  // namespace gramsci
