#include "UniformPoints.hpp"

#include "BallVolumes.hpp"
#include "CellTable.hpp"
#include "RadialBins.hpp"

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace PascalTDMA::npcf::detail {
namespace {

struct Node {
  double place, weight;
};

/// Gauss-Legendre, from 0 to 1.
std::vector<Node> gauss_nodes(int count) {
  std::vector<Node> nodes;
  for (int k = 0; k < count; ++k) {
    double x = std::cos(pi * (k + 0.75) / (count + 0.5));
    double slope = 1;
    for (int newton = 0; newton < 8; ++newton) {
      double value = 1;
      double before = 0;
      for (int l = 1; l <= count; ++l)
        before = std::exchange(value, ((2 * l - 1) * x * value - (l - 1) * before) / l);
      slope = count * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    nodes.push_back({(1 - x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return nodes;
}

/// For a cell and one node of its first edge: the integral of r12 r13 r23 over the triangles 123,
/// times the volume in which a fourth point fits if there is one.
struct CellIntegral {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Kokkos::Array<Shell, 6>& shells = cells[item / count];
    const Shell& a = shells[1];
    const Shell& b = shells[has_apex ? 3 : 2];
    const Kokkos::Array<double, 8> kinks{a.inner + b.inner,
                                         a.inner + b.outer,
                                         a.outer + b.inner,
                                         a.outer + b.outer,
                                         Kokkos::abs(a.inner - b.inner),
                                         Kokkos::abs(a.inner - b.outer),
                                         Kokkos::abs(a.outer - b.inner),
                                         Kokkos::abs(a.outer - b.outer)};
    double sum = 0;
    for_each_piece(shells[0], kinks, [&](const Shell& piece) {
      const Node r12 = node_in(piece, static_cast<int>(item % count));
      sum += r12.weight * r12.place * over_third_vertex(shells, r12.place, b);
    });
    sums[item] = sum;
  }

  /// Between the kinks of the triangle inequality, the integrand of a triangle is a polynomial.
  template <class Kinks, class Visit>
  KOKKOS_FUNCTION static void for_each_piece(const Shell& all, const Kinks& kinks,
                                             const Visit& visit) {
    const double least = 1e-12 * all.outer;
    for (double from = all.inner; from < all.outer;) {
      double to = all.outer;
      for (std::size_t k = 0; k < kinks.size(); ++k)
        to = kinks[k] > from + least && kinks[k] < to - least ? kinks[k] : to;
      visit(Shell{from, to});
      from = to;
    }
  }

  KOKKOS_FUNCTION Node node_in(const Shell& piece, int k) const {
    const double width = piece.outer - piece.inner;
    return {piece.inner + width * nodes[k].place, width * nodes[k].weight};
  }

  KOKKOS_FUNCTION double over_third_vertex(const Kokkos::Array<Shell, 6>& shells, double r12,
                                           const Shell& b) const {
    const Kokkos::Array<double, 4> kinks{r12 + b.inner, r12 + b.outer, Kokkos::abs(r12 - b.inner),
                                         Kokkos::abs(r12 - b.outer)};
    double sum = 0;
    for_each_piece(shells[1], kinks, [&](const Shell& piece) {
      for (int k = 0; k < count; ++k) {
        const Node r13 = node_in(piece, k);
        const Shell third{Kokkos::max(b.inner, Kokkos::abs(r12 - r13.place)),
                          Kokkos::min(b.outer, r12 + r13.place)};
        for (int l = 0; l < count && third.inner < third.outer; ++l) {
          const Node r23 = node_in(third, l);
          sum += r13.weight * r13.place * r23.weight * r23.place *
                 (has_apex ? apex_volume({r12, r13.place, r23.place}, shells) : 1);
        }
      }
    });
    return sum;
  }

  /// What three shells share, by inclusion and exclusion of their balls.
  KOKKOS_FUNCTION static double apex_volume(const ThreeCentres& centres,
                                            const Kokkos::Array<Shell, 6>& shells) {
    double volume = 0;
    for (int corner = 0; corner < 8; ++corner) {
      const auto radius = [&](int bit, int edge) {
        return (corner & bit) != 0 ? shells[edge].inner : shells[edge].outer;
      };
      const int sign = ((corner ^ corner >> 1 ^ corner >> 2) & 1) != 0 ? -1 : 1;
      volume += sign * centres.shared_volume({radius(1, 2), radius(2, 4), radius(4, 5)});
    }
    // Less is rounding, and an impossible cell must get exactly 0.
    const double largest = Kokkos::max({shells[2].outer, shells[4].outer, shells[5].outer});
    return volume > 1e-13 * largest * largest * largest ? volume : 0;
  }

  const Kokkos::Array<Shell, 6>* cells;
  const Node* nodes;
  int count;
  bool has_apex;
  double* sums;
};

using CellShells = std::vector<Kokkos::Array<Shell, 6>>;

std::vector<double> integrate(const Exec& exec, const CellShells& cells, int count, bool has_apex) {
  const auto shells = on_device(exec, "PascalTDMA::npcf::shells", cells);
  const auto nodes = on_device(exec, "PascalTDMA::npcf::nodes", gauss_nodes(count));
  const Kokkos::View<double*> sums("PascalTDMA::npcf::integrals", cells.size() * count);
  // Keeps a launch short.
  const Index most = std::max<Index>(Index{exec.concurrency()} * 4000 / count / count / count, 64);
  for (Index first = 0; first < std::ssize(cells); first += most) {
    PascalTDMA::detail::for_each_index("PascalTDMA::npcf::integrate cells", exec,
                                       std::min(most, std::ssize(cells) - first) * count,
                                       CellIntegral{shells.data() + first, nodes.data(), count,
                                                    has_apex, sums.data() + first * count});
  }
  exec.fence("PascalTDMA::npcf::cells integrated");
  const auto parts = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), sums);
  std::vector<double> integrals(cells.size());
  for (std::size_t k = 0; k < parts.size(); ++k) integrals[k / count] += 8 * pi * pi * parts(k);
  return integrals;
}

/// Adds nodes for each cell until its integral has settled.
std::vector<double> integrate_tetrahedra(const Exec& exec, const CellShells& cells) {
  std::vector<double> integrals = integrate(exec, cells, 6, true);
  std::vector<std::size_t> open(cells.size());
  std::iota(open.begin(), open.end(), 0);
  for (const int count : std::array{9, 14, 21, 32, 48}) {
    CellShells own;
    for (const std::size_t cell : open) own.push_back(cells[cell]);
    const std::vector<double> finer = integrate(exec, own, count, true);
    std::vector<std::size_t> unsettled;
    for (std::size_t k = 0; k < open.size(); ++k) {
      if (std::abs(finer[k] - integrals[open[k]]) > 1e-5 * finer[k]) unsettled.push_back(open[k]);
      integrals[open[k]] = finer[k];
    }
    open = unsettled;
  }
  return integrals;
}

}  // namespace

std::vector<double> uniform_probabilities(const Exec& exec, Mode mode, const Settings& settings) {
  // In units of rmax, so that no power overflows.
  const double unit = settings.rmax;
  const double volume =
      settings.box[0] / unit * (settings.box[1] / unit) * (settings.box[2] / unit);
  const auto shell_of = [&](int bin) {
    return Shell{radial_edge(settings, bin) / unit, radial_edge(settings, bin + 1) / unit};
  };
  std::vector<double> measures;
  // Pairs may have more bins than a Cell can name.
  if (mode == Mode::pairs) {
    for (int bin = 0; bin < settings.bins; ++bin)
      measures.push_back(shell_volume(shell_of(bin)) / volume);
    return measures;
  }
  const CellTable table(mode, settings.bins);
  CellShells cells(table.cells.size());
  for (std::size_t k = 0; k < cells.size(); ++k) {
    for (int edge = 0; edge < 6; ++edge) cells[k][edge] = shell_of(table.cells[k].bins[edge]);
  }
  measures =
      vertices_of(mode) == 3 ? integrate(exec, cells, 3, false) : integrate_tetrahedra(exec, cells);
  for (std::size_t k = 0; k < cells.size(); ++k)
    measures[k] *= table.numberings[k] / std::pow(volume, vertices_of(mode) - 1);
  return measures;
}

}  // namespace PascalTDMA::npcf::detail
