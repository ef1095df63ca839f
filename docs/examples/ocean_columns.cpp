// Vertical mixing of a dye in a section of an ocean, with a coast, an island and a rough floor. A
// step is
//
//   h(k) c(k) + g(k-1) (c(k) - c(k-1)) + g(k) (c(k) - c(k+1)) = h(k) c_old(k)
//
// for layers of thickness h, where g(k) = dt kappa / (distance from layer k to k + 1). Cells below
// the floor hold NaN. Some layers have vanished to 1e-10 m, which a Tridiagonal's diagonal would
// lose.
//
// Usage: ocean_columns [section.ppm]

#include <PascalTDMA.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Section = Kokkos::View<double**, Kokkos::HostSpace>;

constexpr int columns = 240;
constexpr int layers = 75;

/// The wet layers of a column; none on land.
KOKKOS_INLINE_FUNCTION int depth(int column) {
  const double island = 95 * Kokkos::exp(-Kokkos::pow((column - 165) / 16.0, 2));
  const double floor =
      70 * Kokkos::tanh((column - 12) / 45.0) + 4 * Kokkos::sin(column / 5.0) - island;
  return Kokkos::clamp(static_cast<int>(floor), 0, int{layers});
}

/// In metres, and only in wet cells.
KOKKOS_INLINE_FUNCTION double thickness(int column, int layer) {
  return (layer + column / 20) % 16 >= 13 ? 1e-10 : 10;
}

KOKKOS_INLINE_FUNCTION double first_dye(int column, int layer) {
  if (layer >= depth(column)) return Kokkos::Experimental::quiet_NaN_v<double>;
  return layer < 12 ? 1 : 0;
}

/// Returns the whole section after a month, on every rank. The ranks share the layers.
Section mix(int rank, int ranks) {
  const int first = layers * rank / ranks;
  const int count = layers * (rank + 1) / ranks - first;
  const Kokkos::View<double**> dye("dye", columns, count);
  const Kokkos::View<double**> old("old dye", columns, count);
  const Kokkos::View<int*> wet("wet layers", columns);
  Kokkos::parallel_for(
      "start", columns, KOKKOS_LAMBDA(int column) {
        wet(column) = depth(column);
        for (int k = 0; k < count; ++k) dye(column, k) = first_dye(column, first + k);
      });

  // With steps of a day, and a storm over column 90.
  const auto above = KOKKOS_LAMBDA(int column, int k) {
    const double kappa = 3e-4 + 0.03 * Kokkos::exp(-Kokkos::pow((column - 90) / 25.0, 2));
    return 86400 * kappa * 2 / (thickness(column, first + k) + thickness(column, first + k + 1));
  };
  const auto below = KOKKOS_LAMBDA(int column, int k) { return above(column, k - 1); };
  const auto mass = KOKKOS_LAMBDA(int column, int k) { return thickness(column, first + k); };
  const auto content = KOKKOS_LAMBDA(int column, int k) {
    return mass(column, k) * old(column, k);
  };

  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, dye);
  const auto mixing = tdma::ragged(tdma::Diffusion{mass, below, above}, 0, wet);
  for (int day = 0; day < 30; ++day) {
    Kokkos::deep_copy(old, dye);
    tdma::solve(plan, mixing, content, dye);
  }
  if (const tdma::Status status = tdma::check(plan); !status.ok())
    Kokkos::abort(status.message().c_str());

  const Section whole("section", columns, layers);
  Kokkos::deep_copy(Kokkos::subview(whole, Kokkos::ALL, std::pair(first, first + count)),
                    Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), dye));
  MPI_Allreduce(MPI_IN_PLACE, whole.data(), columns * layers, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return whole;
}

/// Each column keeps its dye, no cell leaves the range from 0 to 1, and dry cells are untouched.
bool is_right(const Section& dye, bool prints) {
  double loss = 0;
  int wrong_cells = 0;
  for (int column = 0; column < columns; ++column) {
    double before = 0;
    double after = 0;
    for (int layer = 0; layer < depth(column); ++layer) {
      before += thickness(column, layer) * first_dye(column, layer);
      after += thickness(column, layer) * dye(column, layer);
      wrong_cells += dye(column, layer) > 0 && dye(column, layer) < 1 + 1e-13 ? 0 : 1;
    }
    for (int layer = depth(column); layer < layers; ++layer)
      wrong_cells += std::isnan(dye(column, layer)) ? 0 : 1;
    if (before > 0) loss = std::max(loss, std::abs(after / before - 1));
  }
  if (prints)
    std::printf("%d wrong cells; a column's dye changed by %.1e at most\n", wrong_cells, loss);
  return wrong_cells == 0 && loss < 1e-13;
}

/// Dye from white (0) to blue (1), and land in brown.
bool write_section(const Section& dye, const char* path) {
  std::ofstream image(path);
  image << "P3 " << columns << ' ' << layers << " 255\n";
  for (int pixel = 0; pixel < columns * layers; ++pixel) {
    const double value = dye(pixel % columns, pixel / columns);
    if (std::isnan(value)) {
      image << "120 95 70\n";
    } else {
      for (const int range : {245, 175, 70})
        image << std::lround(255 - range * std::sqrt(value)) << ' ';
    }
  }
  if (!image.flush()) std::fprintf(stderr, "cannot write %s\n", path);
  return image.good();
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Section dye = mix(rank, ranks);
  bool ok = is_right(dye, rank == 0);
  if (rank == 0 && argc > 1) ok = write_section(dye, argv[1]) && ok;
  MPI_Finalize();
  return ok ? 0 : 1;
}
