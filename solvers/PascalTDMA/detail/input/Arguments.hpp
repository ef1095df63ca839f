#pragma once

#include <PascalTDMA/detail/input/AdaptedMatrix.hpp>
#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/input/JointEvaluator.hpp>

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

/// Turns a C++ matrix for a field of `Rank` dimensions into the AdaptedMatrix that kernels read.
template <class Scalar, class Exec, int Rank>
class MatrixReader {
  using Real = RealOf<Scalar>;

 public:
  MatrixReader(const ArgumentReader& reader, Evaluators& evaluators)
      : reader_(reader), evaluators_(evaluators), ends_(reader.line_ends()) {}

  template <class Matrix>
  auto read(const Matrix& A) {
    require_sensible_adaptors(A);
    constexpr bool diffuses = count_of<Diffusion, Matrix> > 0;
    constexpr bool transposes = count_of<Transposed, Matrix> % 2 == 1;
    read_adaptors(A);
    reader_.require_possible(diffuses, transposes, pin_);
    ends_.pins_last = pin_ == Pin::last_row;

    using Allowed = AllowedRows<Matrix>;
    const auto given = diagonals_of(A);
    const auto a = diagonal<Allowed>(diffuses ? "below" : "lower", given.lower, Part::lower);
    const auto b =
        diagonal<Allowed>(diffuses ? "mass" : "diagonal", unshifted(given.diagonal), Part::centre);
    const auto c = diagonal<Allowed>(diffuses ? "above" : "upper", given.upper, Part::upper);
    auto matrix = assemble(a, b, c, shift(given.diagonal));
    static_assert(!diffuses || !Complex<typename decltype(matrix)::Entry>,
                  "PascalTDMA::Diffusion: mass, below and above must be real");
    if constexpr (!Teams<Exec>::exist && std::same_as<Allowed, SameRows>) join(a, b, c, matrix);
    matrix.is_diffusion = diffuses;
    matrix.is_transposed = transposes;
    return matrix;
  }

 private:
  template <class Matrix>
  void read_adaptors(const Matrix& A) {
    if constexpr (is_a<Matrix, Pinned>) {
      pin_ = A.pin;
      if constexpr (std::same_as<decltype(A.singular), ZeroShift>) {
        pins_zero_shift_ = true;
      } else {
        pinned_ = read_marks<Exec, Rank>(reader_, A.singular);
      }
    } else if constexpr (is_a<Matrix, Ragged>) {
      bounds_ = reader_.bounds(bound("begin", A.begin), bound("end", A.end));
    }
    if constexpr (Adaptor<Matrix>) read_adaptors(A.matrix);
  }

  template <class Lower, class Diagonal, class Upper, class Shift>
  auto assemble(const Lower& a, const Diagonal& b, const Upper& c, const Shift& lambda) const {
    constexpr bool complex = Complex<typename Lower::Entry> || Complex<typename Diagonal::Entry> ||
                             Complex<typename Upper::Entry> || Complex<typename Shift::Entry>;
    static_assert(Complex<Scalar> || !complex, "PascalTDMA: a complex matrix needs a complex x");
    using Entry = std::conditional_t<complex, Scalar, Real>;
    using Plain = RowMatrix<Entry, decltype(as<Entry>(a)), decltype(as<Entry>(b)),
                            decltype(as<Entry>(c)), decltype(as<Entry>(lambda))>;
    return AdaptedMatrix<Plain>{{as<Entry>(a), as<Entry>(b), as<Entry>(c), as<Entry>(lambda), ends_,
                                 pinned_, pins_zero_shift_},
                                bounds_};
  }

  template <class Lower, class Diagonal, class Upper, class Matrix>
  void join(const Lower& a, const Diagonal& b, const Upper& c, Matrix& matrix) const {
    if constexpr (is_computed<Lower> && is_computed<Diagonal> && is_computed<Upper>) {
      using Joint = JointEvaluator<typename Matrix::Entry, Lower, Diagonal, Upper>;
      matrix.diagonal.evaluator = evaluators_.make<Joint>(a, b, c);
    }
  }

  template <class Entry, class Array>
  auto as(const Array& array) const {
    if constexpr (is_a<Array, Constant>) {
      return as<Entry>(Stored<Entry>{{}, Entry(array.number)});
    } else {
      return for_kernels<Exec, Entry>(array, evaluators_);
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

  template <class Allowed, class Form>
  auto diagonal(std::string_view what, const Form& form, Part part) const {
    if constexpr (View<Form>) {
      static_assert(suits_rank<Form, Rank>(),
                    "PascalTDMA: a coefficient View must have rank 1 or the rank of x");
      return reader_.diagonal(what, coefficients(form));
    } else if constexpr (Number<Form>) {
      return constant(form);
    } else if constexpr (CallableOfRank<Form, Rank>) {
      return computed<InPrecisionOf<Scalar, CallResult<Form, Rank>>, Rank>(
          reader_, form, Allowed{ends_, bounds_, part});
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

  template <class Form>
  Bound bound(std::string_view what, const Form& form) const {
    if constexpr (Integer<Form>) {
      return {.number = static_cast<Index>(form)};
    } else {
      static_assert(
          ViewOfRank<Form, Rank - 1>,
          "PascalTDMA::ragged: a bound must be an integer, or a View of x's rank minus one");
      static_assert(Integer<typename Form::non_const_value_type>,
                    "PascalTDMA::ragged: a View of bounds must hold integers");
      return Bound::of(reader_.per_line(what, input_of<Exec>(form)).cells);
    }
  }

  const ArgumentReader& reader_;
  Evaluators& evaluators_;
  LineEnds ends_;
  Bounds bounds_;
  Stored<Mark> pinned_;
  bool pins_zero_shift_ = false;
  Pin pin_ = Pin::first_row;
};

/// Collective. For a call without a field: the plan's rank is a run-time value, so this tries each
/// Rank that A can have. Runs `check` and reads A on all ranks, and then calls use(matrix).
template <class Scalar, class Exec, int Rank = 1, class Matrix, class Check, class Use>
void with_matrix(const Distribution& distribution, const Communicator& comm, const Matrix& A,
                 const Check& check, const Use& use) {
  if constexpr (suits_rank<Matrix, Rank>()) {
    if (distribution.shape.rank() == Rank) {
      const ArgumentReader reader(distribution);
      Evaluators evaluators;
      use(comm.together_value([&] {
        check();
        return MatrixReader<Scalar, Exec, Rank>(reader, evaluators).read(A);
      }));
      return;
    }
  }
  if constexpr (Rank < max_rank) {
    with_matrix<Scalar, Exec, Rank + 1>(distribution, comm, A, check, use);
  } else {
    comm.together([&] {
      check();
      require_structure(distribution, Structure::tridiagonal);
      fail("the plan is for a field of rank ", distribution.shape.rank(),
           " but the matrix has a View or a callable of another rank");
    });
  }
}

template <class Matrix>
inline constexpr bool suits_some_rank = suits_rank<Matrix, 1>() || suits_rank<Matrix, 2>() ||
                                        suits_rank<Matrix, 3>() || suits_rank<Matrix, 4>();

}  // namespace PascalTDMA::detail
