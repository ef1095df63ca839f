// Solves inside a kernel of the test's own.

#include "support/Batch.hpp"
#include "support/Fields.hpp"
#include "support/Placement.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace test::team_solve_tests {
namespace {

using Policy = Kokkos::TeamPolicy<Exec>;
using Member = Policy::member_type;

enum class Caller { thread, team, vector_team };
constexpr std::array all_callers{Caller::thread, Caller::team, Caller::vector_team};

/// A team as large as the back end allows, up to 64 lanes.
Policy teams(Index count, Caller caller, std::size_t bytes, int level) {
  const bool on_host = tdma::detail::runs_on_host<Exec>;
  const int lanes = caller == Caller::vector_team ? 8 : 1;
  const int threads = on_host ? std::min(Exec().concurrency(), 2) : 64 / lanes;
  return Policy(static_cast<int>(count), threads, lanes)
      .set_scratch_size(level, Kokkos::PerTeam(bytes));
}

template <class T>
Kokkos::View<T**, Kokkos::LayoutLeft> upload(const Batch& batch, const Values& values) {
  return field_of<Kokkos::View<T**, Kokkos::LayoutLeft>>(
      batch.lines, batch.rows,
      [&](Index line, Index row) { return narrowed<T>(values[batch.at(line, row)]); });
}

struct Solution {
  Values x;
  int bad_lines = 0;
};

template <class Coef, class Scalar>
Solution solve_in_kernel(const Batch& batch, Caller caller) {
  const auto a = upload<Coef>(batch, batch.a);
  const auto b = upload<Coef>(batch, batch.b);
  const auto c = upload<Coef>(batch, batch.c);
  const auto x = upload<Scalar>(batch, batch.d);
  const tdma::LineOptions options{.cyclic = batch.cyclic,
                                  .scratch_level = batch.rows > 500 ? 1 : 0};
  Solution solution{Values(batch.d.size())};
  if (caller == Caller::thread) {
    const Kokkos::View<Scalar**, Kokkos::LayoutLeft> work("work", batch.lines,
                                                          tdma::thread_solve_work_size(batch.rows));
    Kokkos::parallel_reduce(
        "threads", batch.lines,
        KOKKOS_LAMBDA(Index line, int& bad) {
          const auto of = [&](const auto& view) {
            return Kokkos::subview(view, line, Kokkos::ALL);
          };
          if (!tdma::thread_solve(tdma::Tridiagonal{of(a), of(b), of(c)}, of(x), of(work), options))
            ++bad;
        },
        solution.bad_lines);
  } else {
    Kokkos::parallel_reduce(
        "teams",
        teams(batch.lines, caller, tdma::team_solve_scratch_bytes<Scalar>(batch.rows),
              options.scratch_level),
        KOKKOS_LAMBDA(const Member& member, int& bad) {
          const auto of = [&](const auto& view) {
            return Kokkos::subview(view, member.league_rank(), Kokkos::ALL);
          };
          const bool ok =
              tdma::team_solve(member, tdma::Tridiagonal{of(a), of(b), of(c)}, of(x), options);
          // The last thread reports, to show that the verdict reaches all.
          if (!ok && member.team_rank() == member.team_size() - 1) ++bad;
        },
        solution.bad_lines);
  }
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  for (Index cell = 0; cell < std::ssize(solution.x); ++cell) {
    const Scalar value = host(cell / batch.rows, cell % batch.rows);
    solution.x[cell] = Wide(Kokkos::real(value), Kokkos::imag(value));
  }
  return solution;
}

template <class Coef, class Scalar>
void check_lengths(const Scalars& scalars) {
  for (const Index rows : {0, 1, 2, 3, 5, 6, 11, 32, 33, 72, 321, 700}) {
    for (const bool cyclic : {false, true}) {
      const Batch batch = random_batch(7, rows, scalars, cyclic);
      for (const Caller caller : all_callers) {
        CAPTURE(rows, cyclic, caller, scalars.single, scalars.complex_matrix);
        const Solution solution = solve_in_kernel<Coef, Scalar>(batch, caller);
        CHECK(solution.bad_lines == 0);
        CHECK(relative_error(batch, solution.x, reference_solution(batch)) <
              30 * scalars.epsilon());
      }
    }
  }
}

TEST_CASE("team_solve and thread_solve agree with LAPACK", "[serial]") {
  check_lengths<double, double>({});
  check_lengths<float, Kokkos::complex<float>>({.single = true, .complex_field = true});
  check_lengths<Kokkos::complex<double>, Kokkos::complex<double>>(
      {.complex_field = true, .complex_matrix = true});
}

TEST_CASE("team_solve and thread_solve report bad lines, and solve hard ones", "[serial]") {
  Batch batch = random_batch(6, 2048);
  batch.set_matrix(1, -2, 1);
  batch.a[batch.at(0, 0)] = batch.c[batch.at(0, 2047)] = std::nan("");
  Batch spoiled = batch;
  std::fill_n(&spoiled.b[batch.at(1, 0)], batch.rows, 1e-8);
  spoiled.d[batch.at(3, 1000)] = std::nan("");
  spoiled.b[batch.at(4, 0)] = 0;
  for (const Caller caller : all_callers) {
    const Solution solution = solve_in_kernel<double, double>(batch, caller);
    CHECK(solution.bad_lines == 0);
    CHECK(residual(batch, solution.x) < 30);
    CHECK(solve_in_kernel<double, double>(spoiled, caller).bad_lines == 3);
  }
}

/// Adds twice the solution of a cyclic line to x, three times. Line k is shifted by k, and line 0
/// is singular and pinned. The right-hand side lives in the kernel's own scratch.
void accumulate_in_kernel(const Field& x) {
  using Scratch = Kokkos::View<double*, Exec::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  const int rows = x.extent_int(1);
  const std::size_t bytes =
      Scratch::shmem_size(rows) + tdma::team_solve_scratch_bytes<double>(rows);
  Kokkos::parallel_for(
      "forms", teams(x.extent_int(0), Caller::team, bytes, 0), KOKKOS_LAMBDA(const Member& member) {
        const int line = member.league_rank();
        const Scratch rhs(member.team_scratch(0), rows);
        Kokkos::parallel_for(Kokkos::TeamVectorRange(member, rows),
                             [&](int row) { rhs(row) = line * line; });
        const auto lower = [](int row) { return -1.0 - row; };
        const auto diagonal = [](int row) { return 3 + row; };
        const auto matrix =
            tdma::pinned(tdma::Tridiagonal{lower, tdma::shifted(diagonal, line), -2}, line == 0);
        for (int repeat = 0; repeat < 3; ++repeat) {
          tdma::team_solve(member, matrix, rhs,
                           tdma::into(Kokkos::subview(x, line, Kokkos::ALL), 2, 1),
                           {.cyclic = true});
        }
      });
}

TEST_CASE("team_solve takes every form, and gives its scratch back", "[serial]") {
  const Field x = filled(4, 13, 1);
  accumulate_in_kernel(x);
  CHECK(distance(x, [](Index line, Index) { return static_cast<double>(1 + 6 * line); }) < 1e-13);
}

using Tracers = Kokkos::View<double***>;

/// The line of a Batch with one of its adaptors.
template <bool Diffuses>
struct AdaptedLines {
  KOKKOS_FUNCTION auto operator()(int line) const {
    const auto of = [&](const auto& view) { return Kokkos::subview(view, line, Kokkos::ALL); };
    const auto adapt = [&](const auto& A) {
      return tdma::ragged(tdma::pinned(A, line % 2 == 1, tdma::Pin::last_row),
                          static_cast<int>(bounds(line, 0)), static_cast<int>(bounds(line, 1)));
    };
    if constexpr (Diffuses) {
      return adapt(tdma::Diffusion{of(b), of(a), of(c)});
    } else {
      return adapt(tdma::transposed(tdma::Tridiagonal{of(a), of(b), of(c)}));
    }
  }

  Kokkos::View<double**, Kokkos::LayoutLeft> a, b, c;
  Field bounds;
};

struct CyclicTransposes {
  KOKKOS_FUNCTION auto operator()(int line) const {
    const auto of = [&](const auto& view) { return Kokkos::subview(view, line, Kokkos::ALL); };
    return tdma::transposed(tdma::Tridiagonal{of(a), of(b), of(c)});
  }

  Kokkos::View<double**, Kokkos::LayoutLeft> a, b, c;
};

/// Tracer t has the right-hand side 2^t d, which is computed. Returns the number of bad lines.
template <class Lines>
int solve_tracers(const Batch& batch, const Lines& lines, const Tracers& x, Caller caller) {
  const auto d = upload<double>(batch, batch.d);
  const Field work("work", batch.lines, tdma::thread_solve_work_size(batch.rows, x.extent(2)));
  const std::size_t bytes = tdma::team_solve_scratch_bytes<double>(batch.rows, x.extent(2));
  const Kokkos::View<int> bad("bad");
  Kokkos::parallel_for(
      "tracers", teams(batch.lines, caller, bytes, 1), KOKKOS_LAMBDA(const Member& member) {
        const int line = member.league_rank();
        const auto rhs = [&](int row, int tracer) { return d(line, row) * (1 << tracer); };
        const auto own = Kokkos::subview(x, line, Kokkos::ALL, Kokkos::ALL);
        const tdma::LineOptions options{.cyclic = true, .scratch_level = 1};
        const bool ok =
            caller == Caller::thread || tdma::team_solve(member, lines(line), rhs, own, options);
        Kokkos::single(Kokkos::PerTeam(member), [&] {
          if (!ok || (caller == Caller::thread &&
                      !tdma::thread_solve(lines(line), rhs, own,
                                          Kokkos::subview(work, line, Kokkos::ALL), options)))
            Kokkos::atomic_inc(&bad());
        });
      });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), bad)();
}

template <class Lines>
void check_tracers(const Batch& batch, const Lines& lines, int bad_lines) {
  const Values expected = reference_solution(batch);
  for (const int tracers : {1, 2, 11}) {
    for (const Caller caller : all_callers) {
      CAPTURE(batch.rows, batch.diffusion, batch.begin.empty(), tracers, caller);
      const Tracers x("x", batch.lines, batch.rows, tracers);
      CHECK(solve_tracers(batch, lines, x, caller) == bad_lines);
      const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
      for (int tracer = 0; tracer < tracers; ++tracer) {
        Values own(expected.size());
        for (Index cell = 0; cell < std::ssize(own); ++cell)
          own[cell] = host(cell / batch.rows, cell % batch.rows, tracer) / (1 << tracer);
        CHECK(relative_error(batch, own, expected) < 30 * batch.scalars.epsilon());
      }
    }
  }
}

template <bool Diffuses>
void check_adapted(Batch batch) {
  batch.diffusion = Diffuses;
  batch.transposed = !Diffuses;
  batch.pins_last = true;
  make_ragged(batch);
  for (Index line = 0; line < batch.lines; ++line) batch.pinned.push_back(line % 2 == 1);
  for (Values* values : {&batch.a, &batch.b, &batch.c}) {
    for (Index cell = 0; cell < std::ssize(*values); ++cell) {
      (*values)[cell] = batch.is_solved(cell / batch.rows, cell % batch.rows)
                            ? std::abs((*values)[cell])
                            : std::nan("");
    }
  }
  // The first line's bounds are wrong, so it is left alone.
  batch.end[0] = batch.begin[0];
  const Field bounds = field_of(batch.lines, 2, [&](Index line, Index side) {
    const int end = line == 0 ? static_cast<int>(batch.rows) + 1 : batch.end[line];
    return side == 0 ? batch.begin[line] : end;
  });
  check_tracers(
      batch,
      AdaptedLines<Diffuses>{upload<double>(batch, batch.a), upload<double>(batch, batch.b),
                             upload<double>(batch, batch.c), bounds},
      1);
}

TEST_CASE("team_solve and thread_solve take adaptors, and tracers that share a matrix",
          "[serial]") {
  for (const Index rows : {1, 2, 6, 33, 75}) {
    Batch batch = random_batch(12, rows, {}, true);
    check_adapted<false>(batch);
    check_adapted<true>(batch);
    batch.transposed = true;
    check_tracers(batch,
                  CyclicTransposes{upload<double>(batch, batch.a), upload<double>(batch, batch.b),
                                   upload<double>(batch, batch.c)},
                  0);
  }
}

TEST_CASE("Tracers in a kernel keep layers that have all but vanished", "[serial]") {
  Batch batch = random_batch(2, 75);
  batch.set_matrix(1, 1e-18, 1);
  std::ranges::fill(batch.d, 1e-18);
  const AdaptedLines<true> lines{
      upload<double>(batch, batch.a), upload<double>(batch, batch.b),
      upload<double>(batch, batch.c),
      field_of(2, 2, [](Index, Index side) { return 75 * static_cast<int>(side); })};
  for (const int tracers : {1, 3}) {
    for (const Caller caller : all_callers) {
      const Tracers x("x", 2, 75, tracers);
      CHECK(solve_tracers(batch, lines, x, caller) == 0);
      const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), x);
      for (int row = 0; row < 75; ++row)
        CHECK(std::abs(host(0, row, tracers - 1) / (1 << (tracers - 1)) - 1) < 1e-14);
    }
  }
}

}  // namespace
}  // namespace test::team_solve_tests
