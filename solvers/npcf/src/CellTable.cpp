#include "CellTable.hpp"

#include <algorithm>
#include <numeric>

namespace PascalTDMA::npcf::detail {
namespace {

struct Renumbering {
  std::array<int, 6> edge{};  ///< the old edge that each new one is
  bool is_odd = false;
};

std::vector<Renumbering> renumberings(int vertices) {
  std::vector<std::pair<int, int>> edges;
  for (int p = 0; p < vertices; ++p) {
    for (int q = p + 1; q < vertices; ++q) edges.emplace_back(p, q);
  }
  std::vector<int> vertex(vertices);
  std::iota(vertex.begin(), vertex.end(), 0);
  std::vector<Renumbering> all;
  do {
    Renumbering own;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      const int p = vertex[edges[e].first];
      const int q = vertex[edges[e].second];
      own.edge[e] = static_cast<int>(
          std::ranges::find(edges, std::pair(std::min(p, q), std::max(p, q))) - edges.begin());
      own.is_odd = own.is_odd != (p > q);
    }
    all.push_back(own);
  } while (std::ranges::next_permutation(vertex).found);

  return all;
}

}  // namespace

CellTable::CellTable(Mode mode, int radial_bins) : bins(radial_bins), edges(edges_of(mode)) {
  const std::vector<Renumbering> all = renumberings(vertices_of(mode));
  int count = 1;
  for (int e = 0; e < edges; ++e) count *= bins;
  by_digits.assign(count, -1);
  // From the digits 000 to 111.
  const int step = mode == Mode::equilateral ? (bins + 1) * bins + 1 : 1;
  for (int digits = 0; digits < count; digits += step) {
    if (by_digits[digits] >= 0) continue;
    Cell cell;
    for (int e = edges - 1, rest = digits; e >= 0; --e, rest /= bins)
      cell.bins[e] = static_cast<std::uint8_t>(rest % bins);
    numberings.push_back(0);
    is_achiral.push_back(false);
    for (const Renumbering& own : all) {
      int image = 0;
      for (int e = 0; e < edges; ++e) image = image * bins + cell.bins[own.edge[e]];
      if (image == digits && own.is_odd) is_achiral.back() = true;
      if (by_digits[image] >= 0) continue;
      by_digits[image] = 2 * static_cast<int>(cells.size()) + (own.is_odd ? 1 : 0);
      ++numberings.back();
    }
    cells.push_back(cell);
  }
}

int CellTable::find(const std::array<int, 6>& edge_bins) const {
  int digits = 0;
  for (int e = 0; e < edges; ++e) digits = digits * bins + edge_bins[e];
  return by_digits[digits] / 2;
}

}  // namespace PascalTDMA::npcf::detail
