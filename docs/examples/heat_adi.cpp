// Heat conduction in the unit cube, periodic in x and y, with cold walls at z = 0 and z = 1.
// Douglas' ADI scheme, with r = dt / 2h^2 and second differences Dx, Dy and Dz:
//
//   (1 - r Dx) (1 - r Dy) (1 - r Dz) change = 2r (Dx + Dy + Dz) u,   u += change
//
// Usage: heat_adi [slice.ppm]

#include "process_grid.hpp"

#include <PascalTDMA.hpp>

#include <cmath>
#include <cstdio>
#include <fstream>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Field = Kokkos::View<double***>;
using HostField = Kokkos::View<double***, Kokkos::HostSpace>;

constexpr double pi = Kokkos::numbers::pi;
constexpr double end_time = 0.005;

/// At point (i, j, k) of a grid of spacing 1/n, whose first point in z is next to the wall.
KOKKOS_INLINE_FUNCTION double exact(int n, int i, int j, int k, double time) {
  const auto mode = [&](int kx, int ky, int kz) {
    return Kokkos::exp(-pi * pi * (4 * kx * kx + 4 * ky * ky + kz * kz) * time) *
           Kokkos::cos(2 * pi * (kx * i + ky * j) / n) * Kokkos::sin(pi * kz * (k + 1) / n);
  };
  return mode(1, 1, 1) + mode(2, -1, 3);
}

/// Returns the whole field at the end time, on every rank.
HostField simulate(MPI_Comm world, int n, bool prints) {
  const ProcessGrid grid(world, {n, n, n - 1});
  const auto first = grid.first;
  const auto count = grid.count;
  const Kokkos::MDRangePolicy cells({1, 1, 1}, {count[0] + 1, count[1] + 1, count[2] + 1});
  const Field u("u", count[0] + 2, count[1] + 2, count[2] + 2);

  Kokkos::parallel_for(
      "initial field", cells, KOKKOS_LAMBDA(int i, int j, int k) {
        u(i, j, k) = exact(n, first[0] + i - 1, first[1] + j - 1, first[2] + k - 1, 0);
      });

  const Field change("change", count[0], count[1], count[2]);
  const tdma::Plan along_x(Exec(), grid.along[0], change, {.axis = 0, .cyclic = true});
  const tdma::Plan along_y(Exec(), grid.along[1], change, {.axis = 1, .cyclic = true});
  const tdma::Plan along_z(Exec(), grid.along[2], change, {.axis = 2});
  const int steps = n / 4;
  const double r = end_time / steps * n * n / 2;
  const tdma::Tridiagonal implicit{-r, 1 + 2 * r, -r};

  // It takes the indices of `change`, which has no halo.
  const auto explicit_part = KOKKOS_LAMBDA(int x, int y, int z) {
    const int i = x + 1;
    const int j = y + 1;
    const int k = z + 1;
    return 2 * r *
           (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
            u(i, j, k + 1) - 6 * u(i, j, k));
  };

  for (int step = 1; step <= steps; ++step) {
    grid.exchange_halo(u);
    tdma::solve(along_x, implicit, explicit_part, change);
    tdma::solve(along_y, implicit, change);
    tdma::solve(along_z, implicit, change, tdma::into(grid.interior(u), 1, 1));
    if (prints && step % 4 == 0) std::printf("n = %d: step %d of %d\n", n, step, steps);
  }

  for (const auto* plan : {&along_x, &along_y, &along_z}) {
    if (const tdma::Status status = tdma::check(*plan); !status.ok())
      Kokkos::abort(status.message().c_str());
  }

  const HostField whole("whole", n, n, n - 1);
  const auto block = [&](int axis) { return std::pair(first[axis], first[axis] + count[axis]); };
  Kokkos::deep_copy(Kokkos::subview(whole, block(0), block(1), block(2)),
                    Kokkos::subview(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u),
                                    std::pair(1, count[0] + 1), std::pair(1, count[1] + 1),
                                    std::pair(1, count[2] + 1)));
  MPI_Allreduce(MPI_IN_PLACE, whole.data(), static_cast<int>(whole.size()), MPI_DOUBLE, MPI_SUM,
                world);
  return whole;
}

/// The root mean square of u - expected(i, j, k).
template <class Expected>
double distance(const HostField& u, const Expected& expected) {
  double sum = 0;
  for (int i = 0; i < u.extent_int(0); ++i) {
    for (int j = 0; j < u.extent_int(1); ++j) {
      for (int k = 0; k < u.extent_int(2); ++k) sum += std::pow(u(i, j, k) - expected(i, j, k), 2);
    }
  }
  return std::sqrt(sum / std::pow(u.extent(0), 3));
}

/// The plane z = 1/2, from blue (-1) through white to red (1).
bool write_slice(const HostField& u, const char* path) {
  const int n = u.extent_int(0);
  std::ofstream image(path);
  image << "P3 " << n << ' ' << n << " 255\n";
  const auto shade = [](double value) {
    return std::lround(255 * Kokkos::clamp(1 - value, 0.0, 1.0));
  };
  for (int pixel = 0; pixel < n * n; ++pixel) {
    const double value = u(pixel % n, n - 1 - pixel / n, n / 2 - 1);
    image << shade(-value) << ' ' << shade(std::abs(value)) << ' ' << shade(value) << '\n';
  }
  if (!image.flush()) std::fprintf(stderr, "cannot write %s\n", path);
  return image.good();
}

bool study(bool prints, const char* slice_path) {
  bool ok = true;
  double coarser = 0;
  for (const int n : {16, 32, 64}) {
    const HostField u = simulate(MPI_COMM_WORLD, n, prints);
    const double error =
        distance(u, [n](int i, int j, int k) { return exact(n, i, j, k, end_time); });
    if (n == 16) {
      const double difference = distance(u, simulate(MPI_COMM_SELF, n, false));
      if (prints)
        std::printf("n = %d: error %.2e, %.1e from the answer on one rank\n", n, error, difference);
      ok = ok && difference < 1e-15;
    } else {
      const double order = std::log2(coarser / error);
      if (prints) std::printf("n = %d: error %.2e, order %.2f\n", n, error, order);
      ok = ok && std::abs(order - 2) < 0.05;
    }
    if (n == 64 && prints && slice_path != nullptr) ok = write_slice(u, slice_path) && ok;
    coarser = error;
  }
  return ok;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const bool ok = study(rank == 0, argc > 1 ? argv[1] : nullptr);
  MPI_Finalize();
  return ok ? 0 : 1;
}
