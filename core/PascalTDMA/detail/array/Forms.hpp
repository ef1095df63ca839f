#pragma once

// Tells apart the forms that a matrix, a diagonal and an output can take.

#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>
#include <utility>

namespace PascalTDMA::detail {

template <class T>
concept View = Kokkos::is_view_v<T>;

template <class T, int Rank>
concept ViewOfRank = View<T> && static_cast<int>(T::rank()) == Rank;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
inline constexpr bool is_a<Template<Parts...>, Template> = true;

template <class T>
concept Unfactored = is_a<T, Tridiagonal> || is_a<T, Pinned>;

template <class Function, int... Dimension>
auto call_with_indices(const Function& function,
                       std::integer_sequence<int, Dimension...> /*unused*/)
    -> std::decay_t<decltype(function(Index{Dimension}...))>;

template <class Function, int Rank>
using CallResult = decltype(call_with_indices(std::declval<const Function&>(),
                                              std::make_integer_sequence<int, Rank>()));

/// A View is itself invocable, but is not meant here.
template <class T, int Rank>
concept CallableOfRank = !View<T> && Number<CallResult<T, Rank>>;

/// Whether a matrix, or a diagonal, can belong to a field of this rank.
template <class Form, int Rank>
constexpr bool suits_rank() {
  if constexpr (is_a<Form, Pinned>) {
    return ViewOfRank<decltype(Form::singular), Rank - 1> &&
           suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (is_a<Form, Tridiagonal>) {
    return suits_rank<decltype(Form::lower), Rank>() &&
           suits_rank<decltype(Form::diagonal), Rank>() &&
           suits_rank<decltype(Form::upper), Rank>();
  } else if constexpr (is_a<Form, Shifted>) {
    using Shift = decltype(Form::shift);
    return (Number<Shift> || ViewOfRank<Shift, Rank - 1>) &&
           suits_rank<decltype(Form::diagonal), Rank>();
  } else {
    return Number<Form> || ViewOfRank<Form, 1> || ViewOfRank<Form, Rank> ||
           CallableOfRank<Form, Rank>;
  }
}

template <class Target>
KOKKOS_FUNCTION const auto& field_of(const Target& target) {
  if constexpr (is_a<Target, Into>) {
    return target.field;
  } else {
    return target;
  }
}

}  // namespace PascalTDMA::detail
