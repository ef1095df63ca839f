#include "Histogram.hpp"

namespace PascalTDMA::npcf::detail {

HistogramLayout::HistogramLayout(Mode mode, const Settings& settings)
    : mode_(mode),
      table_(mode, settings.bins),
      mu_bins_(mu_bins_of(mode, settings)),
      regions_(settings.regions),
      multipole_bins_(mode == Mode::pairs && settings.multipoles ? settings.bins : 0),
      is_invariant_(settings.invariant) {}

Index HistogramLayout::slots() const {
  return (cells() + 2 * Index{multipole_bins_}) * slots_per_cell(mode_);
}

Index HistogramLayout::words() const {
  return regions_ > 0 ? 2 * slots() * (regions_ + 1) : slots();
}

Sums HistogramLayout::sums(std::span<const double> words, Index cell, int without_region) const {
  const auto sum = [&](int own) {
    const Index slot = cell * slots_per_cell(mode_) + own;
    if (without_region == 0) return words[regions_ > 0 ? 2 * slot : slot];
    const Index touching = 2 * (without_region * slots() + slot);
    return words[2 * slot + 1] == words[touching + 1] ? 0 : words[2 * slot] - words[touching];
  };
  const double random_sign = vertices_of(mode_) == 3 ? -1 : 1;
  Sums result;
  for (int own = 0; own < slots_per_cell(mode_); own += 2) {
    result.all += sum(own) + sum(own + 1);
    result.randoms += random_sign * sum(own + 1);
  }
  if (mode_ != Mode::parity || (is_invariant_ && table_.is_achiral[cell])) return result;
  const auto odd = [&](bool all_random) {
    return sum(slot_of(0, right_handed, all_random)) - sum(slot_of(0, left_handed, all_random));
  };
  result.randoms_odd = odd(true);
  result.all_odd = odd(false) + odd(true);
  return result;
}

Counts HistogramLayout::counts(std::span<const double> words) const {
  Counts result;
  result.cells.reserve(cells());
  result.sums.reserve(cells());
  result.jackknife.reserve(cells() * regions_);
  for (Index cell = 0; cell < cells(); ++cell) {
    result.cells.push_back(
        {table_.cells[cell / mu_bins_].bins, static_cast<std::uint8_t>(cell % mu_bins_)});
    result.sums.push_back(sums(words, cell, 0));
    for (int region = 1; region <= regions_; ++region)
      result.jackknife.push_back(sums(words, cell, region));
  }
  for (Index bin = 0; bin < multipole_bins_; ++bin) {
    result.multipoles.push_back(
        {sums(words, cells() + 2 * bin, 0).all, sums(words, cells() + 2 * bin + 1, 0).all});
  }
  return result;
}

}  // namespace PascalTDMA::npcf::detail
