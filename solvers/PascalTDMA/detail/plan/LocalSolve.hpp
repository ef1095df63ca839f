#pragma once

#include <PascalTDMA/detail/factors/FactorKernels.hpp>
#include <PascalTDMA/detail/factors/SubstituteKernels.hpp>
#include <PascalTDMA/detail/input/RowSystem.hpp>
#include <PascalTDMA/detail/kernels/Levels.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <type_traits>

namespace PascalTDMA::detail {

/// Puts the matrix of one Segment and the right-hand sides of each line together.
template <class Coef, class Value>
struct CompleteSegment {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index line = first_line + item;
    segments[line] = {{matrix->first.a, matrix->first.c, sides[line].first},
                      {matrix->last.a, matrix->last.c, sides[line].last}};
  }

  Index first_line;
  const PackedSegment<Coef, Coef>* matrix;
  const SegmentRhs<Value>* sides;
  PackedSegment<Coef, Value>* segments;
};

/// The sweeps of a solve over this rank's rows. A matrix that all of many lines share is factored
/// first, which halves their time. That is this rank's own affair: it sends the same either way.
template <class Exec, class Family, class System>
class LocalSolve {
  using Coef = typename System::Coef;
  using Entry = InPrecisionOf<typename System::Cell, Coef>;
  using Value = typename System::Value;
  static constexpr bool may_share = std::is_same_v<System, StoredSystem<Entry, Value>>;

 public:
  LocalSolve(const PlanState<Exec>& plan, const Family& family, const System& system)
      : plan_(plan), family_(family), system_(system) {}

  /// Whole lines without `records`; else lines whose Ends they hold.
  void solve(std::byte* records) const {
    factor_if_shared();
    sweep(records,
          [&](const auto& levels, const auto& rows) { levels.solve(rows, plan_.row_levels()); });
  }

  void reduce(std::byte* records) const {
    const Share lines = family_.part.value_or(Share{0, system_.lines});
    if (lines.first == 0) factor_if_shared();
    sweep(is_shared() ? plan_.shared->sides.data() : records,
          [&](const auto& levels, const auto& rows) { levels.reduce(rows, plan_.row_levels()); });
    if constexpr (may_share) {
      if (!is_shared()) return;
      Kokkos::parallel_for(
          "PascalTDMA::complete segments", light_range(plan_.exec, lines.count),
          CompleteSegment<Coef, Value>{
              lines.first, shared_root(),
              reinterpret_cast<const SegmentRhs<Value>*>(plan_.shared->sides.data()),
              reinterpret_cast<PackedSegment<Coef, Value>*>(records)});
    }
  }

  /// After `reduce`.
  void reconstruct(std::byte* records) const {
    sweep(records, [&](const auto& levels, const auto& rows) {
      levels.reconstruct(rows, plan_.row_levels());
    });
  }

 private:
  bool is_shared() const {
    if constexpr (may_share) return plan_.shared && system_.is_the_same_in_all_lines();
    return false;
  }

  FactorTable<Coef> shared_table() const {
    return {reinterpret_cast<Coef*>(plan_.shared->words.data()), plan_.shared->layout, {}};
  }

  PackedSegment<Coef, Coef>* shared_root() const {
    return reinterpret_cast<PackedSegment<Coef, Coef>*>(plan_.shared->root.data());
  }

  void factor_if_shared() const {
    if constexpr (may_share) {
      if (!is_shared()) return;
      const FactorTable<Coef> table = shared_table();
      factor_rows<factored_run<Value>, RowMatrix<Entry>>(plan_.exec, system_, system_.length, {},
                                                         table);
      if (plan_.exchange) pack_roots(plan_.exec, table, shared_root(), 1);
      close_factors(plan_.exec, table,
                    plan_.exchange ? Ending::packed : whole_ending(system_.cyclic));
    }
  }

  template <class Work>
  void sweep(std::byte* records, const Work& work) const {
    const auto on = [&]<class Rows>(const Rows& rows) {
      const auto kernels = kernels_for<Rows>(family_);
      work(plan_.row_sweep(kernels, rows, records), rows);
    };
    if constexpr (may_share) {
      if (is_shared()) {
        on(FactoredRows<Entry, Value>{system_, shared_table(), nullptr, nullptr});
        return;
      }
    }
    on(system_);
  }

  const PlanState<Exec>& plan_;
  const Family& family_;
  const System& system_;
};

}  // namespace PascalTDMA::detail
