#include "Structures.hpp"

#include "Runs.hpp"
#include "WideProblem.hpp"
#include "peers/Peer.hpp"

namespace bench {
namespace {

template <class T>
struct CellError {
  KOKKOS_FUNCTION void operator()(Index cell, double& largest) const {
    const Index line = cell % problem.lines;
    const Index row = cell / problem.lines;
    for (int p = 0; p < problem.m; ++p) {
      const double error = Kokkos::abs(problem.at(problem.x, line, row, p) -
                                       problem.solution(line, problem.first_row + row, p));
      largest = Kokkos::isfinite(error) ? Kokkos::fmax(largest, error) : HUGE_VAL;
    }
  }

  WideProblem<T> problem;
};

template <class T>
double error_of(const WideProblem<T>& problem) {
  double largest = 0;
  Kokkos::parallel_reduce("bench::error", Range(0, problem.lines * problem.rows),
                          CellError<T>{problem}, Kokkos::Max<double>(largest));
  return largest_over_ranks(std::max(largest, 0.0));
}

/// What `plan_for` and `calls_with` need of a problem, with the indices that its structure has.
template <class T, class View>
struct Fields {
  using Value = T;

  void restore() const { problem.restore(); }

  const WideProblem<T>& problem;
  View x, rhs;
};

/// Calls work(plan, calls).
template <class T, class Work>
void with_calls(const Flags& flags, const Case& spec, const WideProblem<T>& problem,
                const Work& work) {
  using Kokkos::ALL;
  const auto with = [&](const auto& matrix, const auto& field) {
    const Fields<T, decltype(field(problem.x))> fields{problem, field(problem.x),
                                                       field(problem.rhs)};
    const auto plan = plan_for(flags, spec, fields);
    work(plan, calls_with(spec, fields, plan, matrix, fields.rhs));
  };
  const auto& of = problem.diagonals;
  if (spec.has_blocks()) {
    return with(tdma::BlockTridiagonal{of[0], of[1], of[2]},
                [](const auto& cells) { return Kokkos::subview(cells, ALL, ALL, ALL, ALL, 0); });
  }
  const auto plain = [](const auto& cells) { return Kokkos::subview(cells, ALL, ALL, ALL, 0, 0); };
  const auto with_band = [&](auto... k) { with(tdma::Banded{plain(of[k])...}, plain); };
  if (problem.reach == 2) return with_band(0, 1, 2, 3, 4);
  if (problem.reach == 3) return with_band(0, 1, 2, 3, 4, 5, 6);
  with_band(0, 1, 2, 3, 4, 5, 6, 7, 8);
}

/// Returns work(problem).
template <class Work>
void with_problem(const Flags& flags, const Case& spec, const Work& work) {
  if (spec.type == Type::real_float) return work(WideProblem<float>(spec, flags.cyclic));
  if (spec.type == Type::real_double) return work(WideProblem<double>(spec, flags.cyclic));
  work(WideProblem<Kokkos::complex<double>>(spec, flags.cyclic));
}

}  // namespace

void measure_wide(const Flags& flags, const Case& spec, const BandwidthProbe& probe,
                  std::vector<Result>& results) {
  with_problem(flags, spec, [&]<class T>(const WideProblem<T>& problem) {
    const auto floor_bytes = [&](bool exchanges) {
      const double matrix = problem.per_line ? (2.0 * problem.reach + 1) * problem.m /
                                                   static_cast<double>(spec.tracers)
                                             : 0;
      const double solve =
          (exchanges ? 2 : 1) * (matrix + 1) + (spec.output == Output::accumulate ? 2 : 1);
      return static_cast<double>(problem.x.size() * sizeof(T)) *
             (spec.method == Method::refactor ? 2 * matrix : solve);
    };
    const Runs runs{flags, spec, probe, floor_bytes,
                    [&] { return error_of(problem) / std::numeric_limits<RealOf<T>>::epsilon(); }};
    with_calls(flags, spec, problem, [&](const auto& plan, const Calls& calls) {
      results.push_back(runs.run_library(plan, [&] { problem.restore(); }, calls));
    });
    if constexpr (std::is_same_v<T, double>) {
      if (flags.cyclic || rank_count() > 1 || !spec.is_dense() || !problem.per_line) return;
      const auto restore = [&](const Peer& /*peer*/) { problem.restore(); };
      runs.run_peers(PeerFamily::cusparse, cusparse_band_peers, problem, restore, results);
      runs.run_peers(PeerFamily::kokkos_kernels, kokkos_kernels_block_peers, problem, restore,
                     results);
      runs.run_peers(PeerFamily::lapack, lapack_band_peers, problem, restore, results);
    }
  });
}

KnownError solve_wide_once(const Flags& flags, const Case& spec) {
  KnownError found{};
  with_problem(flags, spec, [&](const auto& problem) {
    with_calls(flags, spec, problem, [&](const auto& plan, const Calls& calls) {
      problem.restore();
      calls.timed();
      calls.finish();
      found = {error_of(problem), tdma::check(plan).message()};
    });
  });
  return found;
}

}  // namespace bench
