// A program of its own, which is compiled with -O3 -ffast-math. It makes and tests NaN by its bits.

#include "support/Fields.hpp"

#include <catch2/catch_session.hpp>

#include <bit>
#include <cstdint>
#include <cstring>

namespace test {
namespace {

constexpr Index rows = 70;

/// Line 1 has these bits in row 33.
Field spoiled(std::uint64_t bits, double value) {
  const Field field = filled(3, rows, value);
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), field);
  std::memcpy(&host(1, 33), &bits, sizeof(bits));
  Kokkos::deep_copy(field, host);
  return field;
}

struct Reader {
  Field cells;

  KOKKOS_FUNCTION double operator()(int line, int row) const { return cells(line, row); }
};

/// Counts the lines that thread_solve and team_solve object to.
struct InKernel {
  using value_type = int;

  Field b, x, work;

  KOKKOS_FUNCTION static auto line_of(const Field& field, int line) {
    return Kokkos::subview(field, line, Kokkos::ALL);
  }

  KOKKOS_FUNCTION void operator()(int line, int& bad) const {
    bad += tdma::thread_solve(tdma::Tridiagonal{1, line_of(b, line), 1}, line_of(x, line),
                              line_of(work, line))
               ? 0
               : 1;
  }

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member, int& bad) const {
    const int line = member.league_rank();
    const bool ok =
        tdma::team_solve(member, tdma::Tridiagonal{1, line_of(b, line), 1}, line_of(x, line));
    if (member.team_rank() == 0 && !ok) ++bad;
  }
};

void check_detected(const auto& diagonal, const auto& rhs) {
  std::vector<tdma::Options> choices{{}, {.cyclic = true}};
  choices.push_back({.pivoting = tdma::Pivoting::partial});
  for (const tdma::Options& options : choices) {
    const Field x = filled(3, rows, 0);
    const tdma::Plan plan(Exec(), x, options);
    const tdma::Tridiagonal matrix{1, Reader{diagonal()}, 1};
    tdma::solve(plan, matrix, rhs(), x);
    CHECK_THAT(tdma::check(plan).message(),
               ContainsSubstring("line 1, x(1, :), broke down") && ContainsSubstring("1 of 3"));
    CHECK(std::bit_cast<std::uint64_t>(tdma::residual(plan, matrix, rhs(), filled(3, rows, 1))) >>
              52U ==
          0x7ff);
  }
  const auto bad_lines = [&](const auto& policy) {
    int bad = 0;
    Kokkos::parallel_reduce(
        "in kernel", policy,
        InKernel{diagonal(), rhs(), Field("work", 3, tdma::thread_solve_work_size(rows))}, bad);
    return bad;
  };
  CHECK(bad_lines(Kokkos::RangePolicy<>(0, 3)) == 1);
  CHECK(bad_lines(Kokkos::TeamPolicy<>(3, 1).set_scratch_size(
            0, Kokkos::PerTeam(tdma::team_solve_scratch_bytes<double>(rows)))) == 1);
}

TEST_CASE("NaN and infinity are reported under -ffast-math") {
  for (const std::uint64_t bits : {0x7ff8000000000000U, 0x7ff0000000000000U, 0xfff8000000000000U}) {
    CAPTURE(bits);
    check_detected([] { return filled(3, rows, 4); }, [=] { return spoiled(bits, 6); });
    check_detected([=] { return spoiled(bits, 4); }, [] { return filled(3, rows, 6); });
  }
}

}  // namespace
}  // namespace test

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return Catch::Session().run(argc, argv);
}
