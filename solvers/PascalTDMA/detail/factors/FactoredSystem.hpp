#pragma once

// The twins of RowSystem and ReducedSystem for a factored matrix.

#include <PascalTDMA/detail/algebra/Substitution.hpp>
#include <PascalTDMA/detail/factors/FactorLayout.hpp>
#include <PascalTDMA/detail/factors/FactorTable.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/kernels/Pass.hpp>

#include <Kokkos_Core.hpp>

namespace PascalTDMA::detail {

template <class Value>
using RhsRecords = Records<SegmentRhs<Value>, Value>;

template <class Value>
using SubstitutePass = Pass<SegmentRhs<Value>, Value>;

template <class CoefType, class Value>
struct FactoredInterface : RhsRecords<Value> {
  using Coef = CoefType;
  using Reduced = FactoredInterface;

  FactorTable<Coef> table;

  FactoredInterface chunk_level(const RhsRecords<Value>& records, Index chunk_rows) const {
    return {records, table.every(chunk_rows)};
  }
};

/// Kernels count rows from the start of the first run, which is padded at its front.
template <class Entry, class ValueType>
struct FactoredRows : Fields<InPrecisionOf<Entry, ValueType>> {
  using Cell = InPrecisionOf<Entry, ValueType>;
  using Coef = InPrecisionOf<ValueType, Entry>;
  using Value = ValueType;
  using Reduced = FactoredInterface<Coef, Value>;
  static constexpr int run_length = factored_run<Value>;

  FactorTable<Coef> table;
  Coef* words;
  const FactorLayout* layout;  ///< for the host

  Reduced chunk_level(const RhsRecords<Value>& records, Index chunk_rows) const {
    return {records, table.every(chunk_rows / run_length)};
  }
  Reduced rank_level(const RhsRecords<Value>& records, int round) const {
    return {records, layout->rounds[round].in(words)};
  }

  FactoredRows window(const TablePlace& place, Index first_row) const {
    FactoredRows part = *this;
    part.table.words = words + place.first_word;
    part.table.layout = place.layout;
    part.keep_rows(first_row, layout->window);
    return part;
  }

  KOKKOS_FORCEINLINE_FUNCTION int padding() const {
    return static_cast<int>(-this->length & (run_length - 1));
  }

  /// A pinned row ignores its right-hand side, even a NaN, which its inverse of 0 would not do.
  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned(const RunWords<Coef>& first_run) const {
    return first_run.row(padding()).inverse == Coef(0);
  }
};

template <class System>
inline constexpr bool is_factored =
    std::is_same_v<typename System::Reduced::Summary, SegmentRhs<typename System::Value>>;

/// Flags a line whose factorisation failed.
template <class Coef>
KOKKOS_FORCEINLINE_FUNCTION void report(const FaultFlags& alarm, Index line,
                                        const RootFactors<Coef>& closing) {
  alarm.report(line, Growth<RealOf<Coef>>{magnitude(closing.growth)});
}

/// The Ends of a reduced chunk. `is_root` says that it is all of the line on this level, and then
/// `first_run` holds the RootFactors.
template <class Coef, class Value>
KOKKOS_FORCEINLINE_FUNCTION Ends<Value> conclude_chunk(const SubstitutePass<Value>& pass,
                                                       Index line, Index chunk,
                                                       SegmentRhs<Value> reduced, bool is_root,
                                                       const RunWords<Coef>& first_run) {
  if (is_root) {
    const RootFactors<Coef> closing = first_run.closing();
    reduced.last = (reduced.last - closing.last_c * reduced.first) * closing.inverse;
    report(pass.alarm, line, closing);
  }
  if (pass.step == Step::reconstruct) return pass.given_ends(line, chunk);
  if (pass.step == Step::reduce) {
    *pass.interface.segments.at(line, chunk) = reduced;
    pass.alarm.require_finite(line, reduced.last);
  }
  return {pass.cyclic ? reduced.last : Value(0), reduced.last};
}

}  // namespace PascalTDMA::detail
