// A program of its own, in which the last rank ends Kokkos too early.

#include "support/Fields.hpp"

#include <catch2/catch_session.hpp>

namespace test {
namespace {

TEST_CASE("Plans after Kokkos::finalize") {
  using Unmanaged = Kokkos::View<double**, Kokkos::MemoryUnmanaged>;
  Kokkos::initialize();
  // Never destroyed: Kokkos aborts if that happens after its end.
  const auto* const exec = new Exec();
  const Unmanaged x = *new Field("x", 3, 9);
  const auto* const plan = new tdma::Plan(*exec, MPI_COMM_WORLD, x);
  if (is_last_rank()) Kokkos::finalize();

  const std::string cause = "Kokkos is not initialised, or already finalised " + last_rank_text();
  CHECK(error_of([&] { return tdma::Plan(*exec, MPI_COMM_WORLD, x); }) == "Plan: " + cause);
  CHECK(error_of([&] { tdma::solve(*plan, tdma::Tridiagonal{1, 4, 1}, x); }) == "solve: " + cause);
  CHECK(error_of([&] { return tdma::check(*plan); }) == "check: " + cause);
  if (!is_last_rank()) Kokkos::finalize();
}

}  // namespace
}  // namespace test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int agreement = Catch::Session().run(argc, argv);
  MPI_Finalize();
  return agreement;
}
