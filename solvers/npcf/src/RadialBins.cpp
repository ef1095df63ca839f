#include "RadialBins.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace PascalTDMA::npcf::detail {
namespace {

double scaled(const Settings& settings, double r) {
  return settings.logarithmic ? std::log10(r) : r;
}

double bin_width(const Settings& settings) {
  return (scaled(settings, settings.rmax) - scaled(settings, settings.rmin)) / settings.bins;
}

/// The bits of the least square in `bin`.
Index first_square(const Settings& settings, int bin) {
  auto below = std::bit_cast<Index>(settings.rmin * settings.rmin);
  auto within = std::bit_cast<Index>(settings.rmax * settings.rmax);
  while (within - below > 1) {
    const Index middle = below + (within - below) / 2;
    const double r = std::sqrt(std::bit_cast<double>(middle));
    const double place =
        (scaled(settings, r) - scaled(settings, settings.rmin)) * (1 / bin_width(settings));
    (place >= bin ? within : below) = middle;
  }
  return within;
}

}  // namespace

double radial_edge(const Settings& settings, int edge) {
  const double place = scaled(settings, settings.rmin) + edge * bin_width(settings);
  return settings.logarithmic ? std::pow(10.0, place) : place;
}

RadialTable::RadialTable(const Exec& exec, const Settings& settings) {
  std::vector<Index> ends;
  for (int bin = 1; bin < settings.bins; ++bin) ends.push_back(first_square(settings, bin));
  ends.push_back(std::bit_cast<Index>(settings.rmax * settings.rmax));
  Index narrowest = std::numeric_limits<Index>::max();
  for (std::size_t k = 1; k < ends.size(); ++k)
    narrowest = std::min(narrowest, ends[k] - ends[k - 1]);
  const int shift = std::ilogb(static_cast<double>(narrowest) * 0.75);

  std::vector<RadialBins::Interval> intervals(((ends.back() - ends[0]) >> shift) + 1);
  for (Index k = 0; k < std::ssize(intervals); ++k) {
    const auto end = std::ranges::lower_bound(ends, ends[0] + (k << shift));
    intervals[k] = {std::bit_cast<double>(*end), static_cast<int>(end - ends.begin())};
  }
  intervals_ = on_device(exec, "PascalTDMA::npcf::radial bins", intervals);
  bins_ = {intervals_.data(), ends[0], shift, settings.bins, !settings.logarithmic};
}

}  // namespace PascalTDMA::npcf::detail
