// The agreement that travels in the first Alltoallv.

#include "support/Fields.hpp"
#include "support/WatchedMpi.hpp"

#include <bit>

namespace test::forecast_tests {
namespace {

constexpr tdma::Options staged{.cyclic = true, .transport = tdma::Transport::host};

/// `solve` must turn cells of 6 into 1.
Index collectives_of(const Field& x, const auto& solve) {
  Kokkos::deep_copy(x, 6);
  sent() = {};
  solve();
  const Index collectives = sent().alltoallv_calls + sent().allreduce_calls;
  CHECK(distance(x, 1) < 1e-14);
  return collectives;
}

}  // namespace

TEST_CASE("A solve like the last has two collectives", "[ranks]") {
  if (rank_count() == 1) SKIP("needs two ranks");
  const Field x = filled(64, 9, 0);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, staged);
  const tdma::Tridiagonal matrix{1, 4, 1};
  const auto plain = [&] { tdma::solve(plan, matrix, x); };
  CHECK(collectives_of(x, plain) == 2);
  auto factors = tdma::factor(plan, matrix);
  const auto factored = [&] { tdma::solve(plan, factors, x); };
  for (const Index expected : {3, 2}) CHECK(collectives_of(x, factored) == expected);
  tdma::refactor(plan, matrix, factors);
  CHECK(collectives_of(x, factored) == 2);
  for (const Index expected : {4, 3, 2, 2}) CHECK(collectives_of(x, plain) == expected);

  // Kinds that keep changing soon waste no more exchanges.
  Index most = 0;
  for (int step = 0; step < 6; ++step) {
    most = collectives_of(x, factored);
    for (int part = 0; part < 3; ++part) most = std::max(most, collectives_of(x, plain));
  }
  CHECK(most == 3);
}

TEST_CASE("No NaN in x passes for an objection", "[ranks]") {
  const auto nan = std::bit_cast<double>(std::uint64_t{0x7ffa5a5a7ffa5a5a});
  const Field x = field_of(64, 1, [&](Index line, Index) { return line == 0 ? nan : 6; });
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x, staged);
  const auto factors = tdma::factor(plan, tdma::Tridiagonal{1, 4, 1});
  // With factors, the first word of a message comes from x.
  for (int solves = 0; solves < 2; ++solves) tdma::solve(plan, factors, x);
  CHECK_THAT(tdma::check(plan).message(), ContainsSubstring("1 of 64 lines is bad"));
}

TEST_CASE("Plans of one communicator share a place, and a user's duplicate has its own",
          "[ranks]") {
  using tdma::detail::Communicator;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  std::weak_ptr<void> held;
  {
    const Communicator first(copy);
    held = first.shared() = std::make_shared<int>();
  }
  {
    const Communicator second(copy);
    CHECK(second.shared() == held.lock());
    CHECK(Communicator(second.handle()).shared() == held.lock());
    CHECK(Communicator(MPI_COMM_WORLD).shared() != held.lock());
  }
  CHECK(!held.expired());
  MPI_Comm_free(&copy);
  CHECK(held.expired());
}

}  // namespace test::forecast_tests
