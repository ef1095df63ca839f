#pragma once

#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>

#include <algorithm>
#include <concepts>
#include <string_view>
#include <type_traits>

namespace PascalTDMA::detail {

/// A number takes the type of the whole matrix, so that the precompiled kernels serve it.
template <class T>
struct Constant {
  using Entry = T;
  T number;
};

/// Turns a C++ matrix for a field of `Rank` dimensions into the RowMatrix that kernels read.
template <class Scalar, class Exec, int Rank>
class MatrixReader {
  using Real = RealOf<Scalar>;

 public:
  explicit MatrixReader(const ArgumentReader& reader)
      : reader_(reader), ends_(reader.line_ends()) {}

  template <class Matrix>
  auto read(const Matrix& matrix) const {
    if constexpr (is_a<Matrix, Pinned>) {
      auto result = read(matrix.matrix);
      result.pinned = marks(matrix.singular);
      return result;
    } else {
      const Index last = reader_.shape().rows() - 1;
      const auto a = diagonal("lower", matrix.lower, ends_.without_lower + 1, last);
      const auto b = diagonal("diagonal", unshifted(matrix.diagonal), 0, last);
      const auto c =
          diagonal("upper", matrix.upper, 0, ends_.without_upper == last ? last - 1 : last);
      return assemble(a, b, c, shift(matrix.diagonal));
    }
  }

 private:
  template <class Lower, class Diagonal, class Upper, class Shift>
  auto assemble(const Lower& a, const Diagonal& b, const Upper& c, const Shift& lambda) const {
    constexpr bool complex = Complex<typename Lower::Entry> || Complex<typename Diagonal::Entry> ||
                             Complex<typename Upper::Entry> || Complex<typename Shift::Entry>;
    static_assert(Complex<Scalar> || !complex, "PascalTDMA: a complex matrix needs a complex x");
    using Entry = std::conditional_t<complex, Scalar, Real>;
    return RowMatrix<Entry, decltype(as<Entry>(a)), decltype(as<Entry>(b)), decltype(as<Entry>(c)),
                     decltype(as<Entry>(lambda))>{as<Entry>(a),      as<Entry>(b), as<Entry>(c),
                                                  as<Entry>(lambda), {},           ends_};
  }

  template <class Entry, class Array>
  static auto as(const Array& array) {
    if constexpr (is_a<Array, Constant>) {
      return as<Entry>(Stored<Entry>{{}, Entry(array.number)});
    } else if constexpr (Teams<Exec>::exist) {
      return array;
    } else {
      return HostArray<Entry>(array);
    }
  }

  template <class Array>
  static auto coefficients(const Array& array) {
    static_assert(RealOrComplex<typename Array::non_const_value_type, Real>,
                  "PascalTDMA: a coefficient View must have the precision of x");
    return input_of<Exec>(array);
  }

  template <Number T>
  static auto constant(const T& number) {
    return Constant<InPrecisionOf<Scalar, T>>{read_number<Scalar>(number)};
  }

  /// A callable is called only from `first_row` to `last_row`.
  template <class Form>
  auto diagonal(std::string_view what, const Form& form, Index first_row, Index last_row) const {
    if constexpr (View<Form>) {
      static_assert(suits_rank<Form, Rank>(),
                    "PascalTDMA: a coefficient View must have rank 1 or the rank of x");
      return reader_.diagonal(what, coefficients(form));
    } else if constexpr (Number<Form>) {
      return constant(form);
    } else if constexpr (CallableOfRank<Form, Rank>) {
      const Shape& shape = reader_.shape();
      Computed<InPrecisionOf<Scalar, CallResult<Form, Rank>>, Form, Rank> result{
          form, {}, {}, shape.axis(), first_row, last_row};
      const PerDimension place_strides = reader_.traversal().place_strides();
      for (int dimension = 0; dimension < Rank; ++dimension) {
        result.place_strides[dimension] = place_strides[dimension];
        result.extents[dimension] = std::max<Index>(shape.extent(dimension), 1);
      }
      return result;
    } else {
      static_assert(!is_a<Form, Shifted>,
                    "PascalTDMA: only the main diagonal can be shifted, and only once");
      static_assert(is_a<Form, Shifted>,
                    "PascalTDMA: a diagonal must be a number, a View, or a callable of x's "
                    "indices that returns a number");
      return constant(0);
    }
  }

  template <class Form>
  static const auto& unshifted(const Form& form) {
    if constexpr (is_a<Form, Shifted>) {
      return form.diagonal;
    } else {
      return form;
    }
  }

  template <class Form>
  auto shift(const Form& form) const {
    if constexpr (!is_a<Form, Shifted>) {
      return constant(0);
    } else if constexpr (Number<decltype(form.shift)>) {
      return constant(form.shift);
    } else {
      static_assert(
          ViewOfRank<decltype(form.shift), Rank - 1>,
          "PascalTDMA::shifted: lambda must be a number, or a View of x's rank minus one");
      return reader_.per_line("lambda", coefficients(form.shift));
    }
  }

  template <class Marks>
  Stored<bool> marks(const Marks& singular) const {
    static_assert(ViewOfRank<Marks, Rank - 1>,
                  "PascalTDMA::pinned: singular must be a View of x's rank minus one");
    static_assert(std::same_as<typename Marks::non_const_value_type, bool>,
                  "PascalTDMA::pinned: singular must hold bool");
    return reader_.per_line("singular", input_of<Exec>(singular));
  }

  const ArgumentReader& reader_;
  LineEnds ends_;
};

/// Collective. For a call without a field: the plan's rank is a run-time value, so this tries each
/// Rank that A can have. Runs `check` and reads A on all ranks, and then calls use(matrix).
template <class Scalar, class Exec, int Rank = 1, class Matrix, class Check, class Use>
void with_matrix(const Distribution& distribution, const Communicator& comm, const Matrix& A,
                 const Check& check, const Use& use) {
  if constexpr (suits_rank<Matrix, Rank>()) {
    if (distribution.shape.rank() == Rank) {
      const ArgumentReader reader(distribution);
      use(comm.together_value([&] {
        check();
        return MatrixReader<Scalar, Exec, Rank>(reader).read(A);
      }));
      return;
    }
  }
  if constexpr (Rank < max_rank) {
    with_matrix<Scalar, Exec, Rank + 1>(distribution, comm, A, check, use);
  } else {
    comm.together([&] {
      check();
      fail("the plan is for a field of rank ", distribution.shape.rank(),
           " but the matrix has a View or a callable of another rank");
    });
  }
}

template <class Matrix>
inline constexpr bool suits_some_rank = suits_rank<Matrix, 1>() || suits_rank<Matrix, 2>() ||
                                        suits_rank<Matrix, 3>() || suits_rank<Matrix, 4>();

}  // namespace PascalTDMA::detail
