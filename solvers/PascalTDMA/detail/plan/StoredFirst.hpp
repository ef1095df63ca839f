#pragma once

#include <PascalTDMA/detail/factors/FactorState.hpp>
#include <PascalTDMA/detail/factors/Snapshot.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <tuple>

namespace PascalTDMA::detail {

/// Copies of what a tridiagonal solve computes from x, taken before it overwrites x.
template <class Exec>
class StoredFirst {
 public:
  StoredFirst(PlanState<Exec>& plan, const ArrayLayout& x) : plan_(plan), as_x_(plan.distribution) {
    as_x_.strides = as_x_.field.field_strides("x", x);
  }

  /// Factors need no copy.
  template <class Rhs>
  auto store(const FactorsOf<Exec>* factors, const Traversal& traversal,
             const Fields<Rhs>& fields) const {
    return std::tuple(factors, traversal, store_rhs(0, traversal, fields));
  }

  template <class Plain, class Rhs>
  auto store(const AdaptedMatrix<Plain>& matrix, const Traversal& traversal,
             const Fields<Rhs>& fields) const {
    const Snapshot snapshot(matrix, as_x_);
    const auto stored = store_rhs(snapshot.bytes(), traversal, fields);
    snapshot.fill(plan_.exec(), matrix, plan_.computed.data());
    using Matrix = UniformMatrix<Exec, typename Plain::Entry>;
    return std::tuple(snapshot.matrix<Matrix>(plan_.computed.data(), traversal), traversal, stored);
  }

 private:
  /// After the first `bytes` of the storage.
  template <class Rhs>
  auto store_rhs(Index bytes, const Traversal& traversal, const Fields<Rhs>& fields) const {
    using Cell = typename Rhs::Entry;
    const ArrayCopy copy(form_of_array(fields.rhs, traversal), true, as_x_, sizeof(Cell), bytes);
    plan_.reserve_computed(bytes);
    auto* const cells = reinterpret_cast<Cell*>(plan_.computed.data() + copy.offset);
    if (copy.lines * copy.rows > 0) copy_array(plan_.exec(), fields.rhs, copy, cells);
    const UniformArray<Exec, Cell> rhs =
        Stored<Cell>{traversal.lines<const Cell>(cells, copy.strides)};
    return fields_of(traversal, rhs, fields.output);
  }

  PlanState<Exec>& plan_;
  Distribution as_x_;
};

}  // namespace PascalTDMA::detail
