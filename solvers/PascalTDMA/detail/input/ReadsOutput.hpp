#pragma once

// Whether a solve's callables might read the x that it overwrites. A wrong "yes" only costs time.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/array/MemoryRegion.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace PascalTDMA::detail {

/// Of a matrix, a diagonal or a right-hand side.
template <class Form, class Field>
bool may_read([[maybe_unused]] const Form& form, [[maybe_unused]] const Field& x) {
  if constexpr (Unfactored<Form>) {
    return may_read(diagonals_of(form), x);
  } else if constexpr (std::same_as<Form, Diagonals<>> || View<Form> || Number<Form> ||
                       !std::is_copy_constructible_v<Form>) {
    return false;  // the last are Factors
  } else if constexpr (is_a<Form, Diagonals>) {
    return may_read(form.first, x) || may_read(form.rest, x);
  } else if constexpr (is_a<Form, Shifted>) {
    return may_read(form.diagonal, x);
  } else {
    // A copy of any View of x's allocation raises its count. It is made over zeros, since the
    // padding of the original may hold any address that was once on the stack.
    alignas(Form) std::byte room[sizeof(Form)];
    for (volatile std::byte& byte : room) byte = {};
    const int owners = x.use_count();
    const Form* const copy = new (room) Form(form);
    const bool reads = x.use_count() != owners || may_lead_to(region_of(x), room);
    std::destroy_at(copy);
    return reads;
  }
}

}  // namespace PascalTDMA::detail
