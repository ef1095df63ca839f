// The right-hand side of a compact derivative, by a callable.

#include "Conductivity.hpp"
#include "Methods.hpp"

namespace bench {
namespace {

struct CompactRhs {
  KOKKOS_FUNCTION double operator()(int i, int row, int k) const {
    const double* const cell = first + i * strides[0] + row * strides[1] + k * strides[2];
    return compact_difference([&](int step) { return cell[step * strides[1]]; });
  }

  HaloField cells;
  const double* first;
  Kokkos::Array<Index, 3> strides;
};

}  // namespace

Calls compact_calls(const Case& spec, const Problem<double, double>& problem,
                    const tdma::Plan<double, Exec>& plan) {
  const int halo = std::max(static_cast<int>(spec.halo), 2);
  const HaloField cells = conductivity_of(problem, spec.layout, halo);
  const auto indices = in_order(spec.layout, 0, 1, 2);
  CompactRhs rhs{cells, cells.data(), {}};
  for (int place = 0; place < 3; ++place) {
    rhs.strides[indices[place]] = static_cast<Index>(cells.stride(place));
    rhs.first += halo * cells.stride(place);
  }
  return calls_with(spec, problem, plan, tdma::Tridiagonal{1.0 / 3, 1, 1.0 / 3}, rhs);
}

}  // namespace bench
