// One implicit step of five species that diffuse in periodic channels and react in a ring, where
// species p turns into species p + 1 at its own rate:
//
//   (u - u_old) / dt = D(p) u'' - rate(p) u(p) + rate(p - 1) u(p - 1)
//
// The reactions are far faster than the step, so the species are solved together, in 5 x 5 blocks.

#include <PascalTDMA.hpp>

#include <cmath>
#include <cstdio>

namespace tdma = PascalTDMA;

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Species = Kokkos::View<double***>;  // (channel, cell, species)
using Cells = Kokkos::MDRangePolicy<Exec, Kokkos::Rank<3>>;

constexpr int channels = 50;
constexpr int cells = 200;
constexpr int species = 5;

/// The amount of all species on all ranks, and the least value.
std::pair<double, double> total_and_least(const Species& u, const Cells& all) {
  double total = 0;
  double least = 0;
  Kokkos::parallel_reduce(
      "total", all, KOKKOS_LAMBDA(int i, int j, int p, double& sum) { sum += u(i, j, p); }, total);
  Kokkos::parallel_reduce(
      "least", all,
      KOKKOS_LAMBDA(int i, int j, int p, double& own) { own = Kokkos::min(own, u(i, j, p)); },
      Kokkos::Min<double>(least));
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  return {total, least};
}

bool step_is_right(int rank, int ranks) {
  const int first = cells * rank / ranks;
  const int rows = cells * (rank + 1) / ranks - first;
  const Cells all({0, 0, 0}, {channels, rows, species});
  const Species old("old", channels, rows, species);
  const Species u("u", channels, rows, species);
  Kokkos::parallel_for(
      "release", all, KOKKOS_LAMBDA(int i, int j, int p) {
        old(i, j, p) = p == 0 && first + j < cells / 4 ? 1 : 0;
      });

  // Entry (p, q) multiplies species q in the equation of species p. All is times dt.
  const auto beside = KOKKOS_LAMBDA(int /*i*/, int /*j*/, int p, int q) {
    return p == q ? -40.0 * (p + 1) : 0;
  };
  const auto centre = KOKKOS_LAMBDA(int i, int j, int p, int q) {
    const double rate = (10.0 + i) * (q + 1);
    if (p == q) return 1 + rate - 2 * beside(i, j, p, q);
    return p == (q + 1) % species ? -rate : 0;
  };
  const tdma::BlockTridiagonal matrix{beside, centre, beside};
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, u,
                        {.cyclic = true, .structure = tdma::Structure::block});
  tdma::solve(plan, matrix, old, u);

  const double residual = tdma::residual(plan, matrix, old, u);
  const auto [total, least] = total_and_least(u, all);
  const double change = total / total_and_least(old, all).first - 1;
  if (rank == 0)
    std::printf("residual %.2f, change of the total %.1e, least value %.1e\n", residual, change,
                least);
  return tdma::check(plan).ok() && residual < 30 && std::abs(change) < 1e-12 && least > 0;
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool ok = step_is_right(rank, ranks);
  MPI_Finalize();
  return ok ? 0 : 1;
}
