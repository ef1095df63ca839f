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
  using Storage = Bytes<typename Exec::memory_space>;

  Distribution distribution;  ///< of the plan that it was made with
  bool complex = false;
  FactorLayout layout;
  Storage row_words;
  Storage rank_words;

  template <class Coef>
  FactorTable<Coef> row_table(const LineMap& line_to_matrix) const {
    return {reinterpret_cast<Coef*>(row_words.data()), layout.rows, line_to_matrix};
  }

  template <class Coef>
  FactorTable<Coef> rank_table() const {
    return {reinterpret_cast<Coef*>(rank_words.data()), layout.ranks, layout.owned_to_matrix,
            layout.first_owned};
  }

  template <class Coef, class Value>
  FactoredRows<Coef, Value> system(const Traversal& traversal, const Fields<Value>& fields) const {
    return {fields, row_table<Coef>(traversal.map(layout.matrix_strides)), rank_table<Coef>()};
  }
};

}  // namespace PascalTDMA::detail
