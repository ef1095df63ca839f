#pragma once

// Checks the arrays of the C interface, whose types and ranks are known only at run time.

#include <pascal_tdma.h>
#include <PascalTDMA/detail/array/MemoryRegion.hpp>
#include <PascalTDMA/detail/array/Shape.hpp>
#include <PascalTDMA/detail/numbers/ScalarType.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <string_view>

namespace PascalTDMA::detail {

template <class T>
T& require_given(std::string_view what, T* pointer) {
  if (pointer == nullptr) fail(what, " is null");
  return *pointer;
}

constexpr bool is_scalar_type(int type) {
  return type >= PASCAL_TDMA_FLOAT && type <= PASCAL_TDMA_COMPLEX_DOUBLE;
}

constexpr bool is_complex_type(int type) {
  return type == PASCAL_TDMA_COMPLEX_FLOAT || type == PASCAL_TDMA_COMPLEX_DOUBLE;
}

constexpr int type_code(ScalarType type) {
  return (type.is_single ? PASCAL_TDMA_FLOAT : PASCAL_TDMA_DOUBLE) + (type.is_complex ? 2 : 0);
}

std::string_view type_name(int type);

constexpr bool is_number(const pascal_tdma_array& array) {
  return array.rank == 0 && array.data == nullptr;
}

/// Of the array that a plan is made from, which needs no data.
ArrayLayout model_layout(const pascal_tdma_array& x);

/// Throws unless kernels can read the array as cells of `type`.
MemoryRegion cells_of(std::string_view what, const pascal_tdma_array& array, int type);

/// Throws if two of x's cells may lie in one place.
void require_distinct_cells(const ArrayLayout& x);

/// Throws unless entries of `type` suit a field of `field_type`, apart from their precision.
void require_entries(std::string_view what, int type, int field_type);

}  // namespace PascalTDMA::detail
