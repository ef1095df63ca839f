// Callables that read the x which the solve overwrites.

#include "support/Fields.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <cmath>
#include <cstring>

namespace test::aliasing {
namespace {

/// From the cells of the lines on either side, so that it reads what other threads write.
template <class View>
struct FromNeighbours {
  KOKKOS_FUNCTION double operator()(int line, int row) const {
    return offset + whole(line, row + 1) - whole(line + 2, row + 2) / 2;
  }

  View whole;
  double offset;
};

/// solve(plan, form, u) must give the same whether form(offset) reads u or a copy of it.
template <class View>
void check_as_if_stored(tdma::Structure structure, const auto& solve) {
  constexpr Index lines = 300;
  const Index rows = own_share(41).count;
  const auto initial = [](Index line, Index row) {
    return std::sin(static_cast<double>(3 * line + row));
  };
  const auto interior = [&](const View& whole) {
    return Kokkos::subview(whole, std::pair<Index, Index>(1, lines + 1),
                           std::pair<Index, Index>(1, rows + 1));
  };
  const Field u = field_of(lines + 2, rows + 2, initial);
  const Field old = field_of(lines + 2, rows + 2, initial);
  const Field expected = field_of(lines + 2, rows + 2, initial);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, interior(u), {.structure = structure});
  for (const auto& [read, written] : {std::pair(u, u), std::pair(old, expected)}) {
    const View whole = read;
    solve(
        plan, [&](double offset) { return FromNeighbours<View>{whole, offset}; },
        interior(written));
  }
  CHECK(tdma::check(plan).message().empty());
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), expected);
  CHECK(distance(u, [&](Index line, Index row) { return host(line, row); }) < 1e-14);
}

void check_both_kinds_of_view(tdma::Structure structure, const auto& solve) {
  check_as_if_stored<Field>(structure, solve);
  check_as_if_stored<Kokkos::View<double**, Kokkos::MemoryUnmanaged>>(structure, solve);
}

}  // namespace

TEST_CASE("A right-hand side may read the field that it updates", "[ranks]") {
  const bool factored = GENERATE(false, true);
  check_both_kinds_of_view(
      tdma::Structure::tridiagonal, [&](const auto& plan, const auto& form, const auto& u) {
        const tdma::Tridiagonal matrix{-1, 4, -1};
        if (!factored) return tdma::solve(plan, matrix, form(0), tdma::into(u, 0.5, 1));
        tdma::solve(plan, tdma::factor(plan, matrix), form(0), tdma::into(u, 0.5, 1));
      });
}

TEST_CASE("A diagonal may read the field that is solved in place", "[ranks]") {
  check_both_kinds_of_view(tdma::Structure::tridiagonal,
                           [](const auto& plan, const auto& form, const auto& u) {
                             tdma::solve(plan, tdma::Tridiagonal{-1, form(6), -1}, u);
                           });
}

#ifdef TEST_HAS_STRUCTURES
TEST_CASE("Five diagonals and their right-hand side may read the field", "[ranks]") {
  check_both_kinds_of_view(tdma::Structure::pentadiagonal,
                           [](const auto& plan, const auto& form, const auto& u) {
                             tdma::solve(plan, tdma::Pentadiagonal{0.5, -1, form(8), -1, 0.5},
                                         form(0), tdma::into(u, 0.5, 1));
                           });
}
#endif

#ifdef TEST_EMULATES_GPU
TEST_CASE("On a CPU a callable may capture the field by reference", "[ranks]") {
  check_as_if_stored<Field>(tdma::Structure::tridiagonal, [](const auto& plan, const auto& form,
                                                             const auto& u) {
    const auto rhs = form(0);
    tdma::solve(
        plan, tdma::Tridiagonal{-1, 4, -1}, [&](int line, int row) { return rhs(line, row); }, u);
  });
}
#endif

TEST_CASE("A callable that reads another field is not stored", "[ranks]") {
  using Unmanaged = Kokkos::View<double**, Kokkos::MemoryUnmanaged>;
  const Field both = filled(104, 22, 1);
  const Unmanaged before(both.data(), 52, 22);
  const Unmanaged x(before.data() + before.size(), 50, 20);
  const tdma::Plan plan(Exec(), MPI_COMM_WORLD, x);
  const std::size_t bytes = plan.workspace_bytes();
  tdma::solve(plan, tdma::Tridiagonal{-1, 4, -1}, FromNeighbours<Unmanaged>{before, 0}, x);
  CHECK(plan.workspace_bytes() == bytes);
}

TEST_CASE("What lies in a callable's padding does not count as reading x", "[serial]") {
  struct Padded {
    Field other;
    alignas(64) double offset;
  };
  const Field x = filled(5, 4, 1);
  Padded form{filled(5, 4, 1), 0};
  const auto stale = reinterpret_cast<std::uintptr_t>(x.data());
  std::memcpy(reinterpret_cast<std::byte*>(&form + 1) - sizeof(stale), &stale, sizeof(stale));
  CHECK(!tdma::detail::may_read(form, x));
  form.other = x;
  CHECK(tdma::detail::may_read(form, x));
}

}  // namespace test::aliasing
