#pragma once

#include <pascal_tdma_config.h>

#include <PascalTDMA/detail/numbers/ScalarType.hpp>

#include <string_view>

namespace PascalTDMA::detail {

/// What a sweep is compiled for, and the sizes of what it holds.
struct SystemType {
  ScalarType cell;   ///< of x in memory
  ScalarType coef;   ///< of the matrix in the arithmetic
  ScalarType value;  ///< of x in the arithmetic
  bool has_sums = false;
  int reach = 1, block = 1;

  template <class Cell, class Coef, class Value>
  static constexpr SystemType of(int reach = 1) {
    return {ScalarType::of<Cell>(), ScalarType::of<Coef>(), ScalarType::of<Unknown<Value>>(),
            has_sum<Value>, reach};
  }

  /// The unknowns at each end of a Segment.
  constexpr int size() const { return reach * block; }

  /// In bytes: a Segment's coefficient, its unknown, and its right-hand side with any row sum.
  constexpr int coefficient() const { return size() * size() * coef.bytes(); }
  constexpr int unknown() const { return size() * value.bytes(); }
  constexpr int rhs() const { return (has_sums ? 2 : 1) * unknown(); }

  /// The two parts of a Segment in Records.
  constexpr int couplings() const { return (size() > 1 ? 5 : 4) * coefficient(); }
  constexpr int record() const { return couplings() + 2 * rhs(); }

  /// Of the pivot row of one row. Only a run with a border has an a.
  constexpr int pivot(bool is_bordered) const {
    return ((is_bordered ? 2 : 1) * coefficient() + unknown()) / reach;
  }
};

/// Whether a kernel can keep the multipliers of a matrix for further tracers.
constexpr bool has_tracer_kernels(const SystemType& type, bool on_teams) {
  return type.cell == type.value && !type.value.is_complex && type.block == 1 &&
         type.reach <= (on_teams ? 1 : 2);
}

/// The word in CMake's PascalTDMA_PRECISIONS.
constexpr std::string_view precision_name(ScalarType cell, ScalarType value) {
  if (value.is_single) return "float";
  return cell.is_single ? "extended" : "double";
}

constexpr bool is_precision_built(std::string_view name) {
  return std::string_view(PASCALTDMA_DETAIL_PRECISIONS).find(name) != std::string_view::npos;
}

/// Extended precision solves its copies of lines in double.
template <class Cell, class Value>
inline constexpr bool has_kernels =
    is_precision_built(precision_name(ScalarType::of<Cell>(), ScalarType::of<Value>())) ||
    (sizeof(RealOf<Cell>) == sizeof(double) && is_precision_built("extended"));

/// Calls work<Coef, Value>(), without any row sum.
template <class Work>
void with_arithmetic(const SystemType& type, const Work& work) {
  with_scalar(type.value, [&]<class Value>() {
    if constexpr (has_kernels<Value, Value>) {
      if (type.coef.is_complex) return work.template operator()<Value, Value>();
      work.template operator()<RealOf<Value>, Value>();
    }
  });
}

}  // namespace PascalTDMA::detail
