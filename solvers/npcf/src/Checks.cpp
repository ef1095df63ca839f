#include "Checks.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <string_view>

namespace PascalTDMA::npcf::detail {
namespace {

void require_range(const char* name, int value, int least, int most) {
  if (value < least || value > most)
    fail(name, " is ", value, " but must be from ", least, " to ", most);
}

void require_bins(const Settings& settings) {
  const double rmin = settings.rmin;
  const double rmax = settings.rmax;
  require_range("the number of bins", settings.bins, 1, most_bins);
  require_range("the number of mu bins", settings.mu_bins, 1, most_bins);
  if (!(rmin >= 0)) fail("rmin is ", rmin, " but must be at least 0");
  if (!(rmax > rmin)) fail("rmax is ", rmax, " but must be above rmin, which is ", rmin);
  if (rmax > largest_length || rmax < 1 / largest_length)
    fail("rmax is ", rmax, " but must be from ", 1 / largest_length, " to ", largest_length);
  if (rmax - rmin < 1e-9 * rmax * settings.bins)
    fail("rmin and rmax are too close: a bin must be at least 1e-9 of rmax wide");
  if (settings.logarithmic && rmin < 1 / largest_length)
    fail("rmin is ", rmin, " but logarithmic bins need one above 0, of at least ",
         1 / largest_length);
}

void require_box(Mode mode, const Settings& settings) {
  if (settings.box == std::array<double, 3>{}) return;
  for (const double side : settings.box) {
    if (!(side > 0) || side > largest_length)
      fail("a side of the box is ", side, " but must be above 0 and at most ", largest_length);
  }
  const double least = std::ranges::min(settings.box);

  if (settings.rmax >= least / 2)
    fail("rmax is ", settings.rmax, " but must be below half the box, which is ", least / 2);
  if (mode != Mode::pairs && settings.rmax > least / 4) {
    fail("rmax is ", settings.rmax,
         " but for triangles and tetrahedra must be at most a quarter of the box, which is ",
         least / 4);
  }
}

template <class T>
Index hash_of(const std::vector<T>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(T));
  return static_cast<Index>(std::hash<std::string_view>()(bytes) >> 1);
}

}  // namespace

double count_cells(Mode mode, const Settings& settings) {
  const double n = settings.bins;
  if (mode == Mode::triangles) return n * (n + 1) * (n + 2) / 6 * settings.mu_bins;
  if (vertices_of(mode) < 4) return n * settings.mu_bins;
  return (std::pow(n, 6) + 9 * std::pow(n, 4) + 14 * n * n) / 24;
}

double cell_bytes(Mode mode, const Settings& settings) {
  const double words =
      (mode == Mode::parity ? 3 : 1) * (settings.regions > 0 ? 2 * (vertices_of(mode) + 1) : 2);
  const double per_cell =
      sizeof(Cell) + 2 + (settings.regions + 1) * (words * sizeof(double) + sizeof(Sums));
  return count_cells(mode, settings) * per_cell +
         std::pow(settings.bins, edges_of(mode)) * sizeof(int);
}

void require_countable(Mode mode, const Settings& settings) {
  require_range("the mode", static_cast<int>(mode), 0, static_cast<int>(Mode::parity));
  require_bins(settings);
  require_box(mode, settings);
  if (settings.regions != 0)
    require_range("the number of jackknife regions", settings.regions, 2, most_regions);

  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (cell_bytes(mode, settings) > memory) {
    fail(std::fixed, std::setprecision(0), "the ", count_cells(mode, settings), " cells need ",
         cell_bytes(mode, settings), " bytes but this machine has ", memory,
         "; take fewer bins or regions");
  }
  if (vertices_of(mode) == 4)
    require_range("the number of bins for tetrahedra", settings.bins, 1, most_tetrahedron_bins);
}

double sum_of_weights(const Catalogue& catalogue, const std::string& name) {
  const auto& [positions, weights, regions] = catalogue;
  for (const auto& [size, what] :
       std::array{std::pair(weights.size(), " weights"), std::pair(regions.size(), " regions")}) {
    if (size != 0 && size != positions.size())
      fail(name, ": ", positions.size(), " points have ", size, what);
  }
  double sum = 0;
  double size = 0;
  for (std::size_t k = 0; k < positions.size(); ++k) {
    const double weight = weights.empty() ? 1 : weights[k];
    for (const double value :
         std::array{positions[k][0], positions[k][1], positions[k][2], weight}) {
      if (!(std::abs(value) <= largest_length))
        fail(name, ": point ", k, " has the value ", value, ", beyond the limit of ",
             largest_length);
    }
    sum += weight;
    size += std::abs(weight);
  }
  if (!positions.empty() && std::abs(sum) <= 1e-14 * size) fail(name, ": the weights sum to zero");
  return sum;
}

void require_filled_box(const Catalogue& galaxies, const Settings& settings) {
  for (int axis = 0; axis < 3 && is_periodic(settings); ++axis) {
    const auto along = [axis](const auto& x) { return x[axis]; };
    const auto [least, most] = std::ranges::minmax(galaxies.positions, {}, along);
    const double gap = 1 - (most[axis] - least[axis]) / settings.box[axis];
    // Chance leaves no such gap, even between clumps of several points.
    if (gap > 0.1 && gap * static_cast<double>(galaxies.positions.size()) > 50) {
      fail("the points reach only from ", least[axis], " to ", most[axis], " in ", "xyz"[axis],
           ", but the side of the box is ", settings.box[axis],
           "; check its units, or give randoms");
    }
  }
}

void require_agreement(const Communicator& comm, Mode mode, const Catalogue& galaxies,
                       const Catalogue& randoms, const Settings& settings) {
  if (comm.size() == 1) return;
  const Settings& s = settings;
  std::vector<Index> hashes{
      hash_of(std::vector{s.rmin, s.rmax, s.box[0], s.box[1], s.box[2]}),
      hash_of(std::vector{static_cast<int>(mode), s.bins, s.mu_bins, s.regions,
                          s.logarithmic ? 1 : 0, s.multipoles ? 1 : 0})};
  for (const Catalogue* own : std::array{&galaxies, &randoms})
    hashes.insert(hashes.end(),
                  {hash_of(own->positions), hash_of(own->weights), hash_of(own->regions)});
  std::vector<Index> least = hashes;
  comm.minimum(least);
  comm.together([&] {
    if (least != hashes)
      fail("ranks disagree: all must have the same settings and whole catalogues");
  });
}

}  // namespace PascalTDMA::npcf::detail
