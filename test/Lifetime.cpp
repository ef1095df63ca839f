// A program of its own, since it needs the time before MPI_Init and after MPI_Finalize.

#include "support/Fields.hpp"

#include <catch2/catch_session.hpp>

namespace test {
namespace {

TEST_CASE("Plans before, during and after MPI") {
  const tdma::Tridiagonal matrix{1, 4, 1};
  const auto check_local_solve = [&] {
    const Field x = filled(3, 9, 6);
    const tdma::Plan plan(Exec(), x, {.cyclic = true});
    tdma::solve(plan, matrix, x);
    CHECK(tdma::check(plan).ok());
    CHECK(distance(x, 1) < 1e-15);
    CHECK(tdma::residual(plan, matrix, filled(3, 9, 6), x) < 3);
  };
  const Field x = filled(3, 9, 6);
  const auto make_plan = [&] { const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x); };

  check_local_solve();
  CHECK_THAT(error_of(make_plan), ContainsSubstring("MPI is not initialised"));

  MPI_Init(nullptr, nullptr);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const tdma::Plan survivor(Exec(), comm, x, {.cyclic = true});
  MPI_Comm_free(&comm);
  tdma::solve(survivor, matrix, x);
  CHECK(tdma::check(survivor).ok());
  CHECK(distance(x, 1) < 1e-15);
  const bool has_peers = rank_count() > 1;
  MPI_Finalize();

  check_local_solve();
  CHECK_THAT(error_of(make_plan), ContainsSubstring("MPI is already finalised"));
  CHECK_THAT(error_of([&] { tdma::solve(survivor, matrix, x); }),
             ContainsSubstring(has_peers ? "MPI is already finalised" : "no error"));
}

}  // namespace
}  // namespace test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return Catch::Session().run(argc, argv);
}
