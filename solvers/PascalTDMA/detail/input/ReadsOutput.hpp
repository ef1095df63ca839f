#pragma once

// Whether a solve's callables might read the x that it overwrites. A wrong "yes" only costs time.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/array/MemoryRegion.hpp>

#include <cstddef>
#include <span>
#include <tuple>

namespace PascalTDMA::detail {

/// References to the callables of a matrix, a diagonal or a right-hand side.
template <class Form>
auto callables_of([[maybe_unused]] const Form& form) {
  if constexpr (Adaptor<Form>) {
    return callables_of(form.matrix);
  } else if constexpr (is_a<Form, Shifted>) {
    return callables_of(form.diagonal);
  } else if constexpr (is_a<Form, Diffusion>) {
    return std::tuple_cat(callables_of(form.below), callables_of(form.mass),
                          callables_of(form.above));
  } else if constexpr (is_a<Form, Pentadiagonal>) {
    return std::tuple_cat(callables_of(form.lower2), callables_of(form.lower),
                          callables_of(form.diagonal), callables_of(form.upper),
                          callables_of(form.upper2));
  } else if constexpr (Unfactored<Form>) {
    return std::tuple_cat(callables_of(form.lower), callables_of(form.diagonal),
                          callables_of(form.upper));
  } else if constexpr (View<Form> || Number<Form> || !std::is_copy_constructible_v<Form>) {
    return std::tuple();  // the last are Factors
  } else {
    return std::tie(form);
  }
}

template <class Form>
inline constexpr bool has_callables =
    std::tuple_size_v<decltype(callables_of(std::declval<Form>()))> > 0;

template <class Function, class Field>
bool holds(const Function& function, const Field& x) {
  // A copy of any View of x's allocation raises its count.
  const int owners = x.use_count();
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  [[maybe_unused]] const Function copy = function;
  return x.use_count() != owners ||
         may_lead_to(region_of(x), std::as_bytes(std::span(&function, 1)));
}

template <class Form, class Field>
bool may_read(const Form& form, const Field& x) {
  return std::apply([&](const auto&... callable) { return (holds(callable, x) || ...); },
                    callables_of(form));
}

}  // namespace PascalTDMA::detail
