#pragma once

// Refuses an output that would overwrite an input before a solve has read it.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/array/MemoryRegion.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <string_view>

namespace PascalTDMA::detail {

inline void require_apart(const MemoryRegion& x, const MemoryRegion& input, std::string_view what) {
  if (overlap(x, input)) fail("x overlaps ", what, " but must share no cell with it");
}

inline void require_same_or_apart(const MemoryRegion& x, const MemoryRegion& rhs) {
  if (coincide(x, rhs) || !overlap(x, rhs)) return;
  fail("x overlaps rhs in part but must be the same cells, or share none with it");
}

/// Numbers and factors cannot overlap x, and what a callable reads is unknown.
template <class Form>
void require_apart(const MemoryRegion& x, const Form& form, std::string_view what = "") {
  if constexpr (is_a<Form, Pinned>) {
    require_apart(x, form.matrix);
    require_apart(x, form.singular, "singular");
  } else if constexpr (is_a<Form, Tridiagonal>) {
    require_apart(x, form.lower, "lower");
    require_apart(x, form.diagonal, "diagonal");
    require_apart(x, form.upper, "upper");
  } else if constexpr (is_a<Form, Shifted>) {
    require_apart(x, form.diagonal, what);
    require_apart(x, form.shift, "lambda");
  } else if constexpr (View<Form>) {
    require_apart(x, region_of(form), what);
  }
}

template <class Matrix, class Rhs, class Field>
void require_no_aliasing(const Matrix& A, const Rhs& rhs, const Field& x) {
  const MemoryRegion output = region_of(x);
  require_same_or_apart(output, region_of(rhs));
  require_apart(output, A);
}

}  // namespace PascalTDMA::detail
