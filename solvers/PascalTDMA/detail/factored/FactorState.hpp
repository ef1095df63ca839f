#pragma once

#include <PascalTDMA/detail/Distribution.hpp>
#include <PascalTDMA/detail/Fields.hpp>
#include <PascalTDMA/detail/Spaces.hpp>
#include <PascalTDMA/detail/factored/FactorLayout.hpp>
#include <PascalTDMA/detail/factored/FactoredSystem.hpp>

namespace PascalTDMA::detail {

/// Everything that a Factors owns.
template <class Exec>
struct FactorState {
  Distribution distribution;  ///< of the plan that it was made with
  bool complex = false;
  FactorLayout layout;
  Bytes<typename Exec::memory_space> storage;

  template <class Coef>
  Coef* words() const {
    return reinterpret_cast<Coef*>(storage.data());
  }

  /// A table of this rank's rows, for lines in the order of `traversal`.
  template <class Coef>
  FactorTable<Coef> table(const TablePlace& place, const Traversal& traversal) const {
    return {words<Coef>() + place.first_word, place.layout, traversal.map(layout.matrix_strides)};
  }

  template <class Coef, class Value>
  FactoredRows<Coef, Value> system(const Traversal& traversal, const Fields<Value>& fields) const {
    return {fields, table<Coef>(layout.rows, traversal), words<Coef>(), &layout};
  }
};

}  // namespace PascalTDMA::detail
