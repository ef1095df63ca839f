#pragma once

// Weighted counts of the pairs, triangles and tetrahedra of a galaxy catalogue. docs/gramsci.md
// defines them.

#include <PascalTDMA/Error.hpp>
#include <PascalTDMA/detail/group/Mpi.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace PascalTDMA::npcf {

/// What is counted.
enum class Mode {
  pairs,        ///< for the 2-point function
  triangles,    ///< for the 3-point function
  equilateral,  ///< triangles whose three sides are in one bin
  tetrahedra,   ///< for the 4-point function
  parity,       ///< tetrahedra, and their sums with the sign of their handedness
};

/// The bins and the definitions of a count.
struct Settings {
  double rmin = 0;              ///< two points are linked if rmin < r < rmax
  double rmax = 0;              ///< a tuple counts if all its pairs are linked
  int bins = 0;                 ///< in r
  bool logarithmic = false;     ///< whether their edges are evenly spaced in log r
  int mu_bins = 1;              ///< of a pair's cosine to the line of sight, or of an orientation
  std::array<double, 3> box{};  ///< the sides of a periodic box, seen along z; or zeros
  int regions = 0;              ///< of the jackknife, or 0
  bool multipoles = false;      ///< whether pairs also get Counts::multipoles
  /// Called after each launch with the part of this rank's work that is done, from 0 to 1.
  std::function<void(double)> progress{};
};

/// A copy of some points, on the host.
struct Catalogue {
  std::vector<std::array<double, 3>> positions{};  ///< x, y and z of each point
  std::vector<double> weights{};                   ///< empty if all are 1
  std::vector<int> regions{};  ///< from 1; a point with 0 or less is never left out
};

/// Over a cell's tuples, of the product of their points' weights. A weight is divided by the sum of
/// its catalogue's, and that of a random point is negated.
struct Sums {
  double all = 0;          ///< over all tuples
  double randoms = 0;      ///< over tuples of random points only, without their signs
  double all_odd = 0;      ///< `all` with each tetrahedron's handedness; 0 in an achiral cell
  double randoms_odd = 0;  ///< the same of `randoms`
};

/// One row of a result.
struct Cell {
  /// Of the 1, 3 or 6 edges, in the order 12, 13, (14,) 23, (24, 34).
  std::array<std::uint8_t, 6> bins{};
  std::uint8_t mu_bin = 0;  ///< 0 for tetrahedra
};

/// The result of `count`.
struct Counts {
  std::vector<Cell> cells;  ///< in the order of their bins, with mu fastest
  std::vector<Sums> sums;   ///< of each cell
  /// At cell * regions + k: the sums of the catalogues without region k + 1.
  std::vector<Sums> jackknife;
  /// For each radial bin: Sums::all, with each pair times P2(mu) and P4(mu).
  std::vector<std::array<double, 2>> multipoles;
  /// At bin * regions + k: the same without region k + 1.
  std::vector<std::array<double, 2>> jackknife_multipoles;
};

namespace detail {

Counts count(const Kokkos::DefaultExecutionSpace& exec, const PascalTDMA::detail::Ranks& ranks,
             Mode mode, const Catalogue& galaxies, const Catalogue& randoms,
             const Settings& settings);

template <class T, class View>
std::vector<T> to_vector(const View& view) {
  static_assert(View::rank() == 1, "npcf::catalogue: weights and regions must have rank 1");
  const Kokkos::View<typename View::non_const_value_type*, typename View::memory_space> packed(
      "PascalTDMA::npcf::column", view.extent(0));
  Kokkos::deep_copy(packed, view);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), packed);
  return {host.data(), host.data() + host.size()};
}

}  // namespace detail

/// Copies Views of any layout and memory space: `positions(point, axis)`, `weights(point)` and
/// `regions(point)`.
template <class Positions, class Weights = Kokkos::View<double*, Kokkos::HostSpace>,
          class Regions = Kokkos::View<int*, Kokkos::HostSpace>>
Catalogue catalogue(const Positions& positions, const Weights& weights = {},
                    const Regions& regions = {}) {
  static_assert(Positions::rank() == 2, "npcf::catalogue: positions must have rank 2");
  if (positions.extent(1) != 3) {
    throw Error("npcf::catalogue: positions.extent(1) is " + std::to_string(positions.extent(1)) +
                " but must be 3");
  }
  Catalogue copy{std::vector<std::array<double, 3>>(positions.extent(0)),
                 detail::to_vector<double>(weights), detail::to_vector<int>(regions)};
  for (int axis = 0; axis < 3; ++axis) {
    const auto column = detail::to_vector<double>(Kokkos::subview(positions, Kokkos::ALL, axis));
    for (std::size_t point = 0; point < column.size(); ++point)
      copy.positions[point][axis] = column[point];
  }
  return copy;
}

/// Counts on `exec`, and waits. `randoms` may be empty. A wrong argument throws Error.
inline Counts count(const Kokkos::DefaultExecutionSpace& exec, Mode mode, const Catalogue& galaxies,
                    const Catalogue& randoms, const Settings& settings) {
  return detail::count(exec, std::nullopt, mode, galaxies, randoms, settings);
}

#ifdef PASCALTDMA_HAS_MPI
/// The same with the work shared out. All ranks pass the same arguments, and get the same Counts or
/// the same Error.
inline Counts count(const Kokkos::DefaultExecutionSpace& exec, MPI_Comm comm, Mode mode,
                    const Catalogue& galaxies, const Catalogue& randoms, const Settings& settings) {
  return detail::count(exec, comm, mode, galaxies, randoms, settings);
}
#endif

}  // namespace PascalTDMA::npcf
