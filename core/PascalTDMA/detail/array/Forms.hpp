#pragma once

// Tells apart the forms that a matrix, a diagonal and an output can take.

#include <PascalTDMA/BlockTridiagonal.hpp>
#include <PascalTDMA/Diffusion.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Pentadiagonal.hpp>
#include <PascalTDMA/Ragged.hpp>
#include <PascalTDMA/Transposed.hpp>
#include <PascalTDMA/Tridiagonal.hpp>
#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/numbers/Scalars.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>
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
concept Adaptor = is_a<T, Pinned> || is_a<T, Ragged> || is_a<T, Transposed>;

template <class T>
concept Unfactored = is_a<T, Tridiagonal> || is_a<T, Diffusion> || is_a<T, Pentadiagonal> ||
                     is_a<T, BlockTridiagonal> || Adaptor<T>;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// How many of a matrix and those inside its adaptors are a Template.
template <template <class...> class Template, class Matrix>
inline constexpr int count_of = is_a<Matrix, Template> ? 1 : 0;
template <template <class...> class Template, Adaptor Matrix>
inline constexpr int count_of<Template, Matrix> =
    (is_a<Matrix, Template> ? 1 : 0) + count_of<Template, decltype(Matrix::matrix)>;

/// Pentadiagonal or block-tridiagonal.
template <class T>
concept Structured = (count_of<Pentadiagonal, T> + count_of<BlockTridiagonal, T> > 0);

/// The three diagonals inside a matrix's adaptors; of a Diffusion, its below, mass and above.
template <class Matrix>
KOKKOS_FUNCTION auto diagonals_of(const Matrix& A) {
  if constexpr (Adaptor<Matrix>) {
    return diagonals_of(A.matrix);
  } else if constexpr (is_a<Matrix, Diffusion>) {
    return Tridiagonal<const decltype(A.below)&, const decltype(A.mass)&, const decltype(A.above)&>{
        A.below, A.mass, A.above};
  } else {
    static_assert(!Structured<Matrix>, "PascalTDMA: this call takes only tridiagonal matrices");
    static_assert(is_a<Matrix, Tridiagonal>,
                  "PascalTDMA: pinned, ragged and transposed take a matrix, not Factors");
    return Tridiagonal<const decltype(A.lower)&, const decltype(A.diagonal)&,
                       const decltype(A.upper)&>{A.lower, A.diagonal, A.upper};
  }
}

template <class Matrix>
KOKKOS_FUNCTION constexpr void require_sensible_adaptors(const Matrix& A) {
  static_assert(count_of<Pinned, Matrix> <= 1, "PascalTDMA::pinned: the matrix is pinned already");
  static_assert(count_of<Ragged, Matrix> <= 1, "PascalTDMA::ragged: the matrix is ragged already");
  if constexpr (is_a<Matrix, Pinned>) {
    using Diagonal = std::remove_cvref_t<decltype(diagonals_of(A).diagonal)>;
    static_assert(!std::same_as<decltype(A.singular), ZeroShift> || is_a<Diagonal, Shifted>,
                  "PascalTDMA::pinned: ZeroShift needs a shifted diagonal");
  }
  if constexpr (Adaptor<Matrix>) require_sensible_adaptors(A.matrix);
}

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

/// One value for all lines of a field of this rank, or one for each.
template <class T, int Rank>
concept PerLine = Number<T> || ViewOfRank<T, Rank - 1>;

/// A diagonal of blocks for a field of this rank.
template <class T, int Rank>
concept BlocksOfRank = ViewOfRank<T, Rank + 1> || CallableOfRank<T, Rank + 1>;

/// Whether a matrix, or a diagonal, can belong to a field of this rank.
template <class Form, int Rank>
constexpr bool suits_rank() {
  if constexpr (is_a<Form, Pinned>) {
    using Marks = decltype(Form::singular);
    return (std::same_as<Marks, ZeroShift> || ViewOfRank<Marks, Rank - 1>) &&
           suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (is_a<Form, Ragged>) {
    return PerLine<decltype(Form::begin), Rank> && PerLine<decltype(Form::end), Rank> &&
           suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (is_a<Form, Transposed>) {
    return suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (is_a<Form, Diffusion>) {
    return suits_rank<
        Tridiagonal<decltype(Form::below), decltype(Form::mass), decltype(Form::above)>, Rank>();
  } else if constexpr (is_a<Form, Tridiagonal>) {
    return suits_rank<decltype(Form::lower), Rank>() &&
           suits_rank<decltype(Form::diagonal), Rank>() &&
           suits_rank<decltype(Form::upper), Rank>();
  } else if constexpr (is_a<Form, Pentadiagonal>) {
    return suits_rank<decltype(Form::lower2), Rank>() &&
           suits_rank<decltype(Form::upper2), Rank>() &&
           suits_rank<
               Tridiagonal<decltype(Form::lower), decltype(Form::diagonal), decltype(Form::upper)>,
               Rank>();
  } else if constexpr (is_a<Form, BlockTridiagonal>) {
    return BlocksOfRank<decltype(Form::lower), Rank> &&
           BlocksOfRank<decltype(Form::diagonal), Rank> &&
           BlocksOfRank<decltype(Form::upper), Rank>;
  } else if constexpr (is_a<Form, Shifted>) {
    return PerLine<decltype(Form::shift), Rank> && suits_rank<decltype(Form::diagonal), Rank>();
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
