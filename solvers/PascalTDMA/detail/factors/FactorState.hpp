#pragma once

#include <PascalTDMA/detail/factors/FactorLayout.hpp>
#include <PascalTDMA/detail/factors/FactoredSystem.hpp>
#include <PascalTDMA/detail/input/Fields.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

/// Everything that a Factors owns.
template <class Exec>
struct FactorState {
  Distribution distribution;  ///< of the plan that it was made with
  bool complex = false;
  FactorLayout layout;
  BandLayout band_layout;  ///< takes its place with pivoting
  Index pins = 0;          ///< with pivoting: the marks of pinned lines that precede the Bands
  Bytes<typename Exec::memory_space> storage;

  /// Keeps the storage if it has the right size.
  void make_room(const Exec& exec, std::size_t bytes) {
    if (storage.size() == bytes) return;
    Workspace<Exec> workspace(exec);
    storage = workspace.take("factors", bytes);
    workspace.require_all_taken();
  }

  template <class Coef>
  Coef* words() const {
    return reinterpret_cast<Coef*>(storage.data());
  }

  /// A table of this rank's rows, for lines in the order of `traversal`.
  template <class Coef>
  FactorTable<Coef> table(const TablePlace& place, const Traversal& traversal) const {
    return {words<Coef>() + place.first_word, place.layout, traversal.map(layout.matrix_strides)};
  }

  template <class Entry, class Value, class Cell>
  FactoredRows<Entry, Value> system(const Traversal& traversal, const Fields<Cell>& fields) const {
    using Coef = InPrecisionOf<Value, Entry>;
    return {fields, table<Coef>(layout.rows, traversal), words<Coef>(), &layout};
  }
};

}  // namespace PascalTDMA::detail
