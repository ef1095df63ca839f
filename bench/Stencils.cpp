// Callables that read one field, as a flow code writes them: the diagonals of implicit diffusion,
// and the right-hand side of a compact derivative.

#include "Methods.hpp"

namespace bench {
namespace {

using RealProblem = Problem<double, double>;

/// A conductivity with a halo, whose indices are in the order of memory.
template <Layout Order>
struct Conductivity {
  Kokkos::View<double***, Kokkos::LayoutLeft> cells;
  int halo;

  KOKKOS_FUNCTION static Kokkos::Array<int, 3> in_order(int i, int row, int k) {
    if (Order == Layout::middle) return {i, row, k};
    if (Order == Layout::line) return {i, k, row};
    return {row, i, k};
  }

  KOKKOS_FUNCTION double& operator()(int i, int row, int k) const {
    const auto at = in_order(i + halo, row + halo, k + halo);
    return cells(at[0], at[1], at[2]);
  }
};

template <Layout Order, int Side>
struct Coupling {
  Conductivity<Order> field;

  KOKKOS_FUNCTION double operator()(int i, int row, int k) const {
    return -(field(i, row, k) + field(i, row + Side, k)) / 2;
  }
};

template <Layout Order>
struct Centre {
  Conductivity<Order> field;

  KOKKOS_FUNCTION double operator()(int i, int row, int k) const {
    return 1 + (field(i, row - 1, k) + 2 * field(i, row, k) + field(i, row + 1, k)) / 2;
  }
};

template <Layout Order>
struct CompactRhs {
  Conductivity<Order> field;

  KOKKOS_FUNCTION double operator()(int i, int row, int k) const {
    return compact_difference([&](int step) { return field(i, row + step, k); });
  }
};

template <Layout Order>
struct FillConductivity {
  KOKKOS_FUNCTION void operator()(Index cell) const {
    const Index line = cell % problem.lines;
    const auto row = static_cast<int>(cell / problem.lines) - reach;
    field(static_cast<int>(line % problem.inner), row, static_cast<int>(line / problem.inner)) =
        problem.formulas.conductivity(line, problem.first_row + row);
  }

  RealProblem problem;
  Conductivity<Order> field;
  int reach;
};

template <Layout Order>
Calls calls_in(const Case& spec, const RealProblem& problem, const tdma::Plan<double, Exec>& plan) {
  const int reach = spec.form == Form::compact ? 2 : 1;
  const int halo = std::max(static_cast<int>(spec.halo), reach);
  const auto with_halo = [&](int dimension) { return problem.x.extent_int(dimension) + 2 * halo; };
  const auto extents = Conductivity<Order>::in_order(with_halo(0), with_halo(1), with_halo(2));
  const Conductivity<Order> field{Kokkos::View<double***, Kokkos::LayoutLeft>(
                                      "conductivity", extents[0], extents[1], extents[2]),
                                  halo};
  Kokkos::parallel_for("bench::conductivity",
                       Range(0, problem.lines * (problem.rows + Index{2} * reach)),
                       FillConductivity<Order>{problem, field, reach});
  if (spec.form == Form::compact) {
    return calls_with(spec, problem, plan, tdma::Tridiagonal{1.0 / 3, 1, 1.0 / 3},
                      CompactRhs<Order>{field});
  }
  return calls_with(spec, problem, plan,
                    tdma::Tridiagonal{Coupling<Order, -1>{field}, Centre<Order>{field},
                                      Coupling<Order, 1>{field}},
                    problem.rhs);
}

}  // namespace

Calls stencil_calls(const Case& spec, const RealProblem& problem,
                    const tdma::Plan<double, Exec>& plan) {
  if (spec.layout == Layout::line) return calls_in<Layout::line>(spec, problem, plan);
  if (spec.layout == Layout::middle) return calls_in<Layout::middle>(spec, problem, plan);
  return calls_in<Layout::row>(spec, problem, plan);
}

}  // namespace bench
