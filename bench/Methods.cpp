#include "Methods.hpp"

namespace bench {
namespace {

using RealProblem = Problem<double, double>;

enum class Band { lower, diagonal, upper };

struct ComputedBand {
  Formulas<double, double> formulas;
  Index inner, first_row;
  Band band;

  /// A GPU's kernels call it in hundreds of places, which would take nvcc ten minutes to inline.
  KOKKOS_FUNCTION PASCALTDMA_NOINLINE double operator()(Index i, Index row, Index k) const {
    const Index line = i + k * inner;
    if (band == Band::diagonal) return formulas.diagonal(line, first_row + row);
    return band == Band::lower ? formulas.lower(line, first_row + row)
                               : formulas.upper(line, first_row + row);
  }
};

KOKKOS_INLINE_FUNCTION auto line_of(const Field<double>& field, Index line) {
  const auto inner = static_cast<Index>(field.extent(0));
  const bool shared = inner * field.extent(2) == 1;
  return Kokkos::View<double*, Kokkos::LayoutStride, Kokkos::MemoryUnmanaged>(
      shared ? field.data() : &field(line % inner, 0, line / inner),
      Kokkos::LayoutStride(field.extent(1), field.stride(1)));
}

KOKKOS_INLINE_FUNCTION auto matrix_of(const RealProblem& problem, Index line) {
  return tdma::Tridiagonal{line_of(problem.a, line),
                           tdma::shifted(line_of(problem.b, line), problem.formulas.shift(line)),
                           line_of(problem.c, line)};
}

void solve_by_teams(const RealProblem& problem, int keep) {
  using Policy = Kokkos::TeamPolicy<Exec>;
  const std::size_t bytes = tdma::team_solve_scratch_bytes<double>(problem.rows);
  const tdma::LineOptions options{.cyclic = problem.formulas.cyclic,
                                  .scratch_level = bytes <= 32768 ? 0 : 1};
  const int threads = tdma::detail::runs_on_host<Exec> ? 1 : 32;
  Kokkos::parallel_for(
      "bench::team_solve",
      Policy(static_cast<int>(problem.lines), threads)
          .set_scratch_size(options.scratch_level, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const Policy::member_type& member) {
        const Index line = member.league_rank();
        tdma::team_solve(member, matrix_of(problem, line), line_of(problem.rhs, line),
                         tdma::into(line_of(problem.x, line), 1, keep), options);
      });
}

void solve_by_threads(const RealProblem& problem, int keep, const Kokkos::View<double**>& work) {
  Kokkos::parallel_for(
      "bench::thread_solve", Range(0, problem.lines), KOKKOS_LAMBDA(Index line) {
        tdma::thread_solve(matrix_of(problem, line), line_of(problem.rhs, line),
                           tdma::into(line_of(problem.x, line), 1, keep),
                           Kokkos::subview(work, line, Kokkos::ALL),
                           {.cyclic = problem.formulas.cyclic});
      });
}

}  // namespace

Calls callable_calls(const Case& spec, const RealProblem& problem,
                     const tdma::Plan<double, Exec>& plan) {
  const auto band = [&](Band which) {
    return ComputedBand{problem.formulas, problem.inner, problem.first_row, which};
  };
  return calls_with(spec, problem, plan,
                    tdma::Tridiagonal{band(Band::lower), band(Band::diagonal), band(Band::upper)},
                    problem.rhs);
}

Calls in_kernel_calls(const Case& spec, const RealProblem& problem) {
  if (rank_count() > 1)
    throw tdma::Error(std::string("--method ") + word(spec.method) + " runs on one rank only");
  const int keep = spec.output == Output::accumulate ? 1 : 0;
  if (spec.method == Method::team) return {[&problem, keep] { solve_by_teams(problem, keep); }};
  const Kokkos::View<double**> work("work", problem.lines,
                                    tdma::thread_solve_work_size(problem.rows));
  return {.timed = [&problem, keep, work] { solve_by_threads(problem, keep, work); },
          .extra_bytes = work.size() * sizeof(double)};
}

}  // namespace bench
