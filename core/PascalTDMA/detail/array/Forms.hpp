#pragma once

// Tells apart the forms that a matrix, a diagonal and an output can take.

#include <PascalTDMA/Banded.hpp>
#include <PascalTDMA/BlockTridiagonal.hpp>
#include <PascalTDMA/Diffusion.hpp>
#include <PascalTDMA/Into.hpp>
#include <PascalTDMA/Options.hpp>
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
                     is_a<T, Banded> || is_a<T, BlockTridiagonal> || Adaptor<T>;

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// How many of a matrix and those inside its adaptors are a Template.
template <template <class...> class Template, class Matrix>
inline constexpr int count_of = is_a<Matrix, Template> ? 1 : 0;

template <template <class...> class Template, Adaptor Matrix>
inline constexpr int count_of<Template, Matrix> =
    (is_a<Matrix, Template> ? 1 : 0) + count_of<Template, decltype(Matrix::matrix)>;

/// Those inside a matrix's adaptors; of a Diffusion, its below, mass and above.
template <class Matrix>
KOKKOS_FUNCTION auto diagonals_of(const Matrix& A) {
  static_assert(Unfactored<Matrix>,
                "PascalTDMA: pinned, ragged and transposed take a matrix, not Factors");
  if constexpr (Adaptor<Matrix>) {
    return diagonals_of(A.matrix);
  } else if constexpr (is_a<Matrix, Diffusion>) {
    return list_diagonals(A.below, A.mass, A.above);
  } else if constexpr (is_a<Matrix, Banded>) {
    return A.diagonals;
  } else if constexpr (is_a<Matrix, Pentadiagonal>) {
    return list_diagonals(A.lower2, A.lower, A.diagonal, A.upper, A.upper2);
  } else {
    return list_diagonals(A.lower, A.diagonal, A.upper);
  }
}

template <class Matrix>
using DiagonalsOf = decltype(diagonals_of(std::declval<const Matrix&>()));

template <class Matrix>
inline constexpr int reach_of = DiagonalsOf<Matrix>::reach;

/// Three or five diagonals are the same, however they are given.
template <class Matrix>
inline constexpr Structure structure_of = [] {
  if constexpr (Unfactored<Matrix>) {
    if (reach_of<Matrix> > 1)
      return reach_of<Matrix> == 2 ? Structure::pentadiagonal : Structure::banded;
  }
  return count_of<BlockTridiagonal, Matrix> > 0 ? Structure::block : Structure::tridiagonal;
}();

template <class Matrix>
KOKKOS_FUNCTION constexpr void require_sensible_adaptors(const Matrix& A) {
  static_assert(count_of<Pinned, Matrix> <= 1, "PascalTDMA::pinned: the matrix is pinned already");
  static_assert(count_of<Ragged, Matrix> <= 1, "PascalTDMA::ragged: the matrix is ragged already");
  if constexpr (is_a<Matrix, Pinned>) {
    using Diagonal =
        std::remove_cvref_t<decltype(diagonals_of(A).template get<reach_of<Matrix>>())>;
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

/// One value for all lines, or one for each. `Rank` counts the indices of a line.
template <class T, int Rank>
concept PerLine = Number<T> || ViewOfRank<T, Rank>;

/// Whether a matrix, or a part of one, has complex entries. Its callables take `Rank` indices.
template <class Form, int Rank>
constexpr bool has_complex_entries() {
  if constexpr (Unfactored<Form>) {
    return []<class... Part>(std::type_identity<Diagonals<Part...>> /*unused*/) {
      return (has_complex_entries<std::remove_cvref_t<Part>, Rank>() || ...);
    }(std::type_identity<DiagonalsOf<Form>>());
  } else if constexpr (is_a<Form, Shifted>) {
    return has_complex_entries<decltype(Form::diagonal), Rank>() ||
           has_complex_entries<decltype(Form::shift), Rank>();
  } else if constexpr (View<Form>) {
    return Complex<typename Form::non_const_value_type>;
  } else if constexpr (CallableOfRank<Form, Rank>) {
    return Complex<CallResult<Form, Rank>>;
  } else {
    return Complex<Form>;
  }
}

/// Whether a matrix, or a diagonal, can belong to a field of this rank.
template <class Form, int Rank, bool HasBlocks = structure_of<Form> == Structure::block>
constexpr bool suits_rank() {
  constexpr int line_rank = Rank - (HasBlocks ? 2 : 1);
  if constexpr (is_a<Form, Pinned>) {
    using Marks = decltype(Form::singular);
    return (std::same_as<Marks, ZeroShift> || ViewOfRank<Marks, line_rank>) &&
           suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (is_a<Form, Ragged>) {
    return PerLine<decltype(Form::begin), line_rank> && PerLine<decltype(Form::end), line_rank> &&
           suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (is_a<Form, Transposed>) {
    return suits_rank<decltype(Form::matrix), Rank>();
  } else if constexpr (Unfactored<Form>) {
    return []<class... Part>(std::type_identity<Diagonals<Part...>> /*unused*/) {
      return (suits_rank<std::remove_cvref_t<Part>, Rank, HasBlocks>() && ...);
    }(std::type_identity<DiagonalsOf<Form>>());
  } else if constexpr (is_a<Form, Shifted>) {
    return PerLine<decltype(Form::shift), line_rank> &&
           suits_rank<decltype(Form::diagonal), Rank, HasBlocks>();
  } else if constexpr (HasBlocks) {
    return ViewOfRank<Form, Rank + 1> || CallableOfRank<Form, Rank + 1>;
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
