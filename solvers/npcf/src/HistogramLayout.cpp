#include "HistogramLayout.hpp"

#include <algorithm>
#include <cmath>

namespace PascalTDMA::npcf::detail {

HistogramLayout::HistogramLayout(Mode mode, const Settings& settings)
    : mode_(mode),
      table_(mode, settings.bins),
      mu_bins_(mu_bins_of(mode, settings)),
      multipole_bins_(mode == Mode::pairs && settings.multipoles ? settings.bins : 0),
      hands_(mode == Mode::parity ? hands<true> : 1) {
  // Only a jackknife weighs tuples again, by their number of random points.
  const int merged = settings.regions > 0 ? 0 : vertices_of(mode) - 1;
  shape_ = {(cells() + 2 * multipole_bins_) * hands_, vertices_of(mode) + 1 - merged, merged,
            settings.regions};
}

std::optional<HistogramShape> HistogramLayout::by_digits() const {
  constexpr Index most_words = 3 << 19;
  const Index places = std::ssize(table_.by_digits) * hands_;
  if (mode_ == Mode::pairs || mode_ == Mode::equilateral || mu_bins_ > 1 || places > most_words)
    return std::nullopt;
  const HistogramShape shape{static_cast<int>(places), vertices_of(mode_) + 1, 0, shape_.regions};
  return shape.words() <= most_words ? std::optional(shape) : std::nullopt;
}

std::vector<double> HistogramLayout::folded(std::span<const double> words) const {
  std::vector<double> sums(shape_.words());
  auto word = words.begin();
  for (Index slab = 0; slab < shape_.words(); slab += shape_.slots()) {
    for (int randoms = 0; randoms <= vertices_of(mode_); ++randoms) {
      for (const int entry : table_.by_digits) {
        for (int hand = 0; hand < hands_; ++hand) {
          const int own = hand == flat || entry % 2 == 0 ? hand : right_handed + left_handed - hand;
          sums[slab + shape_.slot(randoms, entry / 2 * hands_ + own)] += *word++;
        }
      }
    }
  }
  return sums;
}

/// A slot's sum over all tuples, and then without those that touch each region.
std::vector<double> HistogramLayout::without_regions(std::span<const double> words,
                                                     int slot) const {
  std::vector<double> sums(shape_.regions + 1);
  for (int region = shape_.regions; region > 0; --region) {
    sums[region] = sums[0];
    sums[0] += words[shape_.of_hubs(region) + slot];
  }
  double before = words[slot];
  sums[0] += before;
  for (int region = 1; region <= shape_.regions; ++region) {
    const double touching = words[shape_.touching(region) + slot];
    const double rest = sums[region] + before - touching;
    // If no tuple is left, the two sums differ only by their rounding.
    sums[region] = std::abs(rest) > 1e-11 * std::abs(touching) ? rest : 0;
    before += words[shape_.of_hubs(region) + slot];
  }
  return sums;
}

void HistogramLayout::add_place(std::span<const double> words, const WeightScales& scales,
                                int place, double share, double odd_share,
                                std::span<Sums> sums) const {
  const int vertices = vertices_of(mode_);
  for (int randoms = shape_.merged; randoms <= vertices; ++randoms) {
    const std::vector<double> own = without_regions(words, shape_.slot(randoms, place));
    const double random_sign = randoms < vertices ? 0 : 1 - 2 * (vertices % 2);
    for (int region = 0; region <= shape_.regions; ++region) {
      const double sum = own[region] * scales.factor(region, vertices - randoms, randoms);
      sums[region].all += share * sum;
      sums[region].randoms += random_sign * share * sum;
      sums[region].all_odd += odd_share * sum;
      sums[region].randoms_odd += random_sign * odd_share * sum;
    }
  }
}

void HistogramLayout::add_cell(std::span<const double> words, const WeightScales& scales, int cell,
                               std::span<Sums> sums) const {
  if (mode_ == Mode::pairs) {
    // A pair's place is the distance from the bin of -|mu| to that of |mu|. Each gets half.
    const int mu = cell % mu_bins_;
    const int to_mirror = std::abs(2 * mu + 1 - mu_bins_);
    for (int distance = std::max(to_mirror - 1, 0); distance < std::min(to_mirror + 2, mu_bins_);
         ++distance) {
      const int upper = (mu_bins_ + distance) / 2;
      const double share = (upper == mu ? 0.5 : 0) + (upper - distance == mu ? 0.5 : 0);
      if (share > 0) add_place(words, scales, cell - mu + distance, share, 0, sums);
    }
    return;
  }
  add_place(words, scales, cell * hands_, 1, 0, sums);
  if (mode_ != Mode::parity) return;
  const double odd = table_.is_achiral[cell] ? 0 : 1;
  add_place(words, scales, cell * hands_ + right_handed, 1, odd, sums);
  add_place(words, scales, cell * hands_ + left_handed, 1, -odd, sums);
}

Counts HistogramLayout::counts(std::span<const double> words, const WeightScales& scales) const {
  Counts result;
  result.cells.reserve(cells());
  result.sums.reserve(cells());
  result.jackknife.reserve(Index{cells()} * shape_.regions);
  for (int cell = 0; cell < cells(); ++cell) {
    std::vector<Sums> sums(shape_.regions + 1);
    add_cell(words, scales, cell, sums);
    result.cells.push_back(
        {table_.cells[cell / mu_bins_].bins, static_cast<std::uint8_t>(cell % mu_bins_)});
    result.sums.push_back(sums[0]);
    result.jackknife.insert(result.jackknife.end(), sums.begin() + 1, sums.end());
  }
  for (int bin = 0; bin < multipole_bins_; ++bin) {
    std::vector<Sums> second(shape_.regions + 1);
    std::vector<Sums> fourth(shape_.regions + 1);
    add_place(words, scales, cells() + 2 * bin, 1, 0, second);
    add_place(words, scales, cells() + 2 * bin + 1, 1, 0, fourth);
    result.multipoles.push_back({second[0].all, fourth[0].all});
    for (int region = 1; region <= shape_.regions; ++region)
      result.jackknife_multipoles.push_back({second[region].all, fourth[region].all});
  }
  return result;
}

}  // namespace PascalTDMA::npcf::detail
