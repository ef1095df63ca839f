#pragma once

// The Views, numbers and callables of the C++ interface, as an ArgumentReader takes them.

#include <PascalTDMA/detail/array/Forms.hpp>
#include <PascalTDMA/detail/input/ArgumentReader.hpp>
#include <PascalTDMA/detail/input/ArrayCopy.hpp>
#include <PascalTDMA/detail/input/JointEvaluator.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <tuple>

namespace PascalTDMA::detail {

template <class Field, class Scalar>
concept FieldOf = View<Field> && Field::rank() >= 1 && Field::rank() <= max_rank &&
                  std::same_as<typename Field::non_const_value_type, Scalar>;

template <class Scalar, class Exec, class Field>
constexpr void require_field_types() {
  static_assert(View<Field>, "PascalTDMA::solve: x must be a View");
  static_assert(Field::rank() >= 1 && Field::rank() <= max_rank,
                "PascalTDMA::solve: x must have rank 1 to 4");
  static_assert(!std::is_const_v<typename Field::value_type>,
                "PascalTDMA::solve: x must not be const");
  static_assert(std::same_as<typename Field::non_const_value_type, Scalar>,
                "PascalTDMA::solve: x must hold the plan's scalar type");
  static_assert(AccessibleFrom<Field, Exec>,
                "PascalTDMA::solve: x must be in a memory space that the plan's execution space "
                "can access");
}

/// Without the index `left_out`, if it has that.
template <class Exec, class Array>
GivenArray given_array(const Array& array, int left_out = max_rank + 1) {
  static_assert(AccessibleFrom<Array, Exec>,
                "PascalTDMA: every View must be in a memory space that the plan's execution space "
                "can access");
  GivenArray given{array.data(), sizeof(typename Array::value_type), layout_of(array, left_out)};
  if constexpr (Array::rank() > 0) {
    if (left_out >= static_cast<int>(Array::rank())) return given;
    given.unknowns = static_cast<Index>(array.extent(left_out));
    given.unknown_stride = static_cast<Index>(array.stride(left_out));
  }
  return given;
}

/// Unlike `convert`, this is for the host, and so takes a std::complex under any compiler.
template <Number T>
Kokkos::complex<double> given_number(const T& number) {
  if constexpr (Complex<T>) {
    return {static_cast<double>(number.real()), static_cast<double>(number.imag())};
  } else {
    return static_cast<double>(number);
  }
}

template <class Scalar, class Exec, class Target>
void read_output(ArgumentReader& reader, const Target& x) {
  if constexpr (is_a<Target, Into>) {
    static_assert(Complex<Scalar> || !(Complex<decltype(x.scale)> || Complex<decltype(x.keep)>),
                  "PascalTDMA::into: complex factors need a complex u");
    reader.output(given_array<Exec>(x.field), given_number(x.scale), given_number(x.keep));
  } else {
    reader.output(given_array<Exec>(x), 1, 0);
  }
}

/// Reads a Matrix, or only the right-hand side beside Factors, for a field of `Rank` dimensions.
/// It returns the typed arrays that a GPU's kernel would need: each is Described, Computed, or a
/// real Stored array of a complex matrix.
template <class Scalar, class Exec, int Rank, class Matrix>
class FormReader {
  static constexpr bool has_blocks = structure_of<Matrix> == Structure::block;
  static constexpr int entry_rank = Rank + (has_blocks ? 1 : 0);
  static constexpr int line_rank = Rank - (has_blocks ? 2 : 1);
  static constexpr bool is_complex = has_complex_entries<Matrix, entry_rank>();

  /// The rows at which its callables may be called.
  using Allowed =
      std::conditional_t<Unfactored<Matrix> && count_of<Ragged, Matrix> == 0, SameRows, RaggedRows>;

 public:
  using Entry = std::conditional_t<is_complex || structure_of<Matrix> != Structure::tridiagonal,
                                   Scalar, RealOf<Scalar>>;

  explicit FormReader(ArgumentReader& reader) : reader_(reader) {}

  /// A tuple of the diagonals, the lowest first, and then the shift.
  auto matrix(const Matrix& A) const {
    constexpr bool diffuses = count_of<Diffusion, Matrix> > 0;
    static_assert(Complex<Scalar> || !is_complex, "PascalTDMA: a complex matrix needs a complex x");
    static_assert(!diffuses || !is_complex,
                  "PascalTDMA::Diffusion: mass, below and above must be real");
    require_sensible_adaptors(A);
    require_structure(reader_.distribution(), structure_of<Matrix>, 2 * reach_of<Matrix> + 1);
    reader_.matrix(is_complex, diffuses, count_of<Transposed, Matrix> % 2 == 1);
    read_adaptors(A);
    return diagonals(diagonals_of(A), std::make_integer_sequence<int, 2 * reach_of<Matrix> + 1>());
  }

  template <class Rhs>
  auto rhs(const Rhs& form) const {
    if constexpr (View<Rhs>) {
      static_assert(ViewOfRank<Rhs, Rank>, "PascalTDMA: rhs must have the rank of x");
      static_assert(std::same_as<typename Rhs::non_const_value_type, Scalar>,
                    "PascalTDMA: rhs must hold the plan's scalar type");
      reader_.array(rhs_place, given_array<Exec>(form));
      return Described();
    } else if constexpr (CallableOfRank<Rhs, Rank>) {
      static_assert(Complex<Scalar> || !Complex<CallResult<Rhs, Rank>>,
                    "PascalTDMA: a complex rhs needs a complex x");
      return callable<Scalar, Rank>(rhs_place, form);
    } else {
      static_assert(
          View<Rhs>,
          "PascalTDMA: rhs must be a View, or a callable of x's indices that returns a number");
      return Described();
    }
  }

 private:
  template <class Form>
  void read_adaptors(const Form& A) const {
    if constexpr (is_a<Form, Pinned>) {
      using Marks = decltype(A.singular);
      reader_.pin(A.pin);
      if constexpr (std::same_as<Marks, ZeroShift>) {
        reader_.call.matrix.pins_zero_shift = true;
      } else {
        static_assert(ViewOfRank<Marks, line_rank>,
                      "PascalTDMA::pinned: singular must be ZeroShift(), or a View with an entry "
                      "for each line");
        static_assert(std::same_as<typename Marks::non_const_value_type, bool>,
                      "PascalTDMA::pinned: singular must hold bool");
        reader_.marks(given_array<Exec>(A.singular));
      }
    } else if constexpr (is_a<Form, Ragged>) {
      reader_.bounds(bound("begin", A.begin), bound("end", A.end));
    }
    if constexpr (Adaptor<Form>) read_adaptors(A.matrix);
  }

  template <class Form>
  Bound bound(std::string_view what, const Form& form) const {
    if constexpr (Integer<Form>) {
      return {.number = static_cast<Index>(form)};
    } else {
      static_assert(
          ViewOfRank<Form, line_rank>,
          "PascalTDMA::ragged: a bound must be an integer, or a View with an entry for each line");
      using T = typename Form::non_const_value_type;
      static_assert(Integer<T>, "PascalTDMA::ragged: a View of bounds must hold integers");
      return reader_.bound(what, given_array<Exec>(form), std::is_signed_v<T>);
    }
  }

  template <class Forms, int... K>
  auto diagonals(const Forms& forms, std::integer_sequence<int, K...> /*unused*/) const {
    constexpr int reach = reach_of<Matrix>;
    std::tuple arrays{diagonal<K - reach>(forms.template get<K>())...,
                      shift(forms.template get<reach>())};
    if constexpr (!has_teams<Exec> && std::same_as<Allowed, SameRows> && reach == 1 && !has_blocks)
      join_callables(std::get<0>(arrays), std::get<1>(arrays), std::get<2>(arrays));
    return arrays;
  }

  template <int Offset, class Form>
  auto diagonal(const Form& form) const {
    if constexpr (is_a<Form, Shifted>) {
      static_assert(Offset == 0 && !is_a<decltype(form.diagonal), Shifted>,
                    "PascalTDMA: only the main diagonal can be shifted, and only once");
      return diagonal<Offset>(form.diagonal);
    } else if constexpr (CallableOfRank<Form, entry_rank>) {
      return callable<Entry, entry_rank>(Offset, form);
    } else if constexpr (has_blocks) {
      static_assert(
          ViewOfRank<Form, entry_rank>,
          "PascalTDMA::BlockTridiagonal: a diagonal must be a View with x's indices and one "
          "more, or a callable of those that returns a number");
      return entries(Offset, form, reader_.distribution().component_index() + 1);
    } else if constexpr (View<Form> || Number<Form>) {
      static_assert(suits_rank<Form, Rank>(),
                    "PascalTDMA: a coefficient View must have rank 1 or the rank of x");
      return entries(Offset, form);
    } else {
      static_assert(View<Form>,
                    "PascalTDMA: a diagonal must be a number, a View, or a callable of x's "
                    "indices that returns a number");
      return Described();
    }
  }

  template <class Form>
  auto shift(const Form& form) const {
    if constexpr (is_a<Form, Shifted>) {
      static_assert(
          PerLine<decltype(form.shift), line_rank>,
          "PascalTDMA::shifted: lambda must be a number, or a View with an entry for each line");
      return entries(shift_place, form.shift);
    } else {
      return Described();
    }
  }

  template <class Form>
  auto entries(int place, const Form& form,
               [[maybe_unused]] int unknown_index = max_rank + 1) const {
    if constexpr (Number<Form>) {
      reader_.number(place, given_number(form));
      return Described();
    } else {
      using T = typename Form::non_const_value_type;
      static_assert(RealOrComplex<T, RealOf<Scalar>>,
                    "PascalTDMA: a coefficient View must have the precision of x");
      reader_.array(place, given_array<Exec>(form, unknown_index));
      return std::conditional_t<std::same_as<T, Entry>, Described, Stored<T>>();
    }
  }

  template <class T, int Indices, class Function>
  auto callable(int place, const Function& function) const {
    Call& call = reader_.call;
    const IndexOrder given = reader_.index_order(Indices);
    using Array = Computed<T, Function, Indices, Allowed>;
    Array array{function,
                {},
                {},
                given.axis,
                Allowed{call.matrix.ends, call.matrix.bounds, place == rhs_place ? 0 : place,
                        call.matrix.block > 1 ? call.lines : 0}};
    std::copy_n(given.order.begin(), Indices, array.order.data());
    std::copy_n(given.extents.begin(), Indices, array.extents.data());
    using Made = std::conditional_t<has_teams<Exec>,
                                    DeviceComputation<typename Exec::execution_space, Array>,
                                    ComputedEvaluator<T, Array>>;
    reader_.callable(place, call.make<Made>(array));
    return array;
  }

  template <class Lower, class Diagonal, class Upper>
  void join_callables(const Lower& a, const Diagonal& b, const Upper& c) const {
    if constexpr (is_computed<Lower> && is_computed<Diagonal> && is_computed<Upper>)
      reader_.callable(0,
                       reader_.call.make<JointEvaluator<Entry, Lower, Diagonal, Upper>>(a, b, c));
  }

  ArgumentReader& reader_;
};

/// For a call without a field. The plan's rank is a run-time value, so this tries each that A can
/// have.
template <class Scalar, class Exec, int Rank = 1, class Matrix>
void read_matrix(ArgumentReader& reader, const Matrix& A) {
  const int rank = reader.distribution().field.rank();
  if constexpr (suits_rank<Matrix, Rank>()) {
    if (rank == Rank)
      return static_cast<void>(FormReader<Scalar, Exec, Rank, Matrix>(reader).matrix(A));
  }
  if constexpr (Rank < max_rank) {
    read_matrix<Scalar, Exec, Rank + 1>(reader, A);
  } else {
    require_structure(reader.distribution(), structure_of<Matrix>, 2 * reach_of<Matrix> + 1);
    fail("the plan is for a field of rank ", rank,
         " but the matrix has a View or a callable of another rank");
  }
}

template <class Matrix>
inline constexpr bool suits_some_rank = suits_rank<Matrix, 1>() || suits_rank<Matrix, 2>() ||
                                        suits_rank<Matrix, 3>() || suits_rank<Matrix, 4>();

}  // namespace PascalTDMA::detail
