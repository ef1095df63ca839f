#pragma once

// Checks the arrays of the C interface, whose types and ranks are known only at run time.

#include <pascal_tdma.h>
#include <PascalTDMA/Options.hpp>
#include <PascalTDMA/detail/array/MemoryRegion.hpp>
#include <PascalTDMA/detail/array/Shape.hpp>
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

std::string_view type_name(int type);

constexpr bool is_number(const pascal_tdma_array& array) {
  return array.rank == 0 && array.data == nullptr;
}

/// What a C caller gave as a matrix. Any pointer may be null.
struct GivenMatrix {
  const pascal_tdma_matrix* arrays = nullptr;
  const pascal_tdma_form* form = nullptr;
  Structure structure = Structure::tridiagonal;
  const pascal_tdma_pentadiagonal* five = nullptr;
  const pascal_tdma_block_tridiagonal* blocks = nullptr;
};

/// The same for the fields of a solve.
struct GivenFields {
  const pascal_tdma_array* rhs;
  const pascal_tdma_array* x;
  const pascal_tdma_into* into = nullptr;
};

/// Of the array that a plan is made from, which needs no data.
ArrayLayout model_layout(const pascal_tdma_array& x);

/// Throws unless kernels can read the array as cells of `type`.
MemoryRegion cells_of(std::string_view what, const pascal_tdma_array& array, int type);

/// Throws if two of x's cells may lie in one place.
void require_distinct_cells(const ArrayLayout& x);

/// Throws unless entries of `type` suit a field of `field_type`, apart from their precision.
void require_entries(std::string_view what, int type, int field_type);

/// Throws if the form's pins do not go with the matrix's arrays.
void require_possible_pins(const pascal_tdma_form& form, const pascal_tdma_array& shift,
                           const pascal_tdma_array& singular);

/// Whether the matrix has a complex array or number. Throws if it does not suit a field of `type`.
bool is_complex_matrix(const pascal_tdma_matrix& matrix, int type);

}  // namespace PascalTDMA::detail
