#pragma once

// The Views, numbers and callables of the C++ interface, as a StructuredReader takes them.

#include <PascalTDMA/detail/structured/StructuredReader.hpp>

#include <concepts>

namespace PascalTDMA::detail {

template <class Matrix>
inline constexpr Structure structure_of =
    count_of<BlockTridiagonal, Matrix> > 0 ? Structure::block : Structure::pentadiagonal;

template <class Cell, class Entry>
constexpr void require_coefficient_type() {
  static_assert(RealOrComplex<Entry, RealOf<Cell>>,
                "PascalTDMA: a coefficient View must have the precision of x");
  static_assert(Complex<Cell> || !Complex<Entry>, "PascalTDMA: a complex matrix needs a complex x");
}

template <int Rank, class Allowed, class Exec, class Cell, class Function>
void read_callable(StructuredReader<Exec, Cell>& reader, int which, const Function& function) {
  static_assert(Complex<Cell> || !Complex<CallResult<Function, Rank>>,
                "PascalTDMA: a complex matrix or rhs needs a complex x");
  reader.template callable<Rank, Allowed>(which, function);
}

template <int Rank, class Exec, class Cell, class Form>
void read_diagonal(StructuredReader<Exec, Cell>& reader, int which, const Form& form) {
  if constexpr (View<Form>) {
    require_coefficient_type<Cell, typename Form::non_const_value_type>();
    static_assert(suits_rank<Form, Rank>(),
                  "PascalTDMA: a coefficient View must have rank 1 or the rank of x");
    reader.diagonal(which, input_of<Exec>(form));
  } else if constexpr (Number<Form>) {
    require_coefficient_type<Cell, InPrecisionOf<Cell, Form>>();
    reader.number(which, Cell(read_number<Cell>(form)));
  } else {
    static_assert(!is_a<Form, Shifted>,
                  "PascalTDMA: only the main diagonal can be shifted, and only once");
    static_assert(CallableOfRank<Form, Rank>,
                  "PascalTDMA: a diagonal must be a number, a View, or a callable of x's indices "
                  "that returns a number");
    read_callable<Rank, SameRows>(reader, which, form);
  }
}

template <int Rank, class Exec, class Cell, class Form>
void read_main_diagonal(StructuredReader<Exec, Cell>& reader, const Form& form) {
  if constexpr (is_a<Form, Shifted>) {
    using Shift = decltype(form.shift);
    static_assert(PerLine<Shift, Rank>,
                  "PascalTDMA::shifted: lambda must be a number, or a View of x's rank minus one");
    read_diagonal<Rank>(reader, Operands::diagonal, form.diagonal);
    if constexpr (Number<Shift>) {
      read_diagonal<Rank>(reader, Operands::shift, form.shift);
    } else {
      require_coefficient_type<Cell, typename Shift::non_const_value_type>();
      reader.shift("lambda", input_of<Exec>(form.shift));
    }
  } else {
    read_diagonal<Rank>(reader, Operands::diagonal, form);
  }
}

template <int Rank, class Exec, class Cell, class Form>
void read_blocks(StructuredReader<Exec, Cell>& reader, int which, const Form& form) {
  static_assert(BlocksOfRank<Form, Rank>,
                "PascalTDMA::BlockTridiagonal: a diagonal must be a View with x's indices and one "
                "more, or a callable of those that returns a number");
  if constexpr (View<Form>) {
    using Entry = typename Form::non_const_value_type;
    require_coefficient_type<Cell, Entry>();
    reader.template blocks<Entry>(
        which, {input_of<Exec, Rank>(form), static_cast<Index>(form.extent(Rank)),
                static_cast<Index>(form.stride(Rank))});
  } else {
    read_callable<Rank + 1, SameRows>(reader, which, form);
  }
}

/// For a field of `Rank` dimensions.
template <int Rank, class Exec, class Cell, class Matrix>
void read_structured(StructuredReader<Exec, Cell>& reader, const Matrix& A) {
  static_assert(count_of<Ragged, Matrix> + count_of<Transposed, Matrix> == 0,
                "PascalTDMA: only a tridiagonal matrix can be ragged or transposed");
  if constexpr (is_a<Matrix, Pentadiagonal>) {
    read_diagonal<Rank>(reader, Operands::lower2, A.lower2);
    read_diagonal<Rank>(reader, Operands::lower, A.lower);
    read_main_diagonal<Rank>(reader, A.diagonal);
    read_diagonal<Rank>(reader, Operands::upper, A.upper);
    read_diagonal<Rank>(reader, Operands::upper2, A.upper2);
  } else if constexpr (is_a<Matrix, BlockTridiagonal>) {
    read_blocks<Rank>(reader, Operands::lower, A.lower);
    read_blocks<Rank>(reader, Operands::diagonal, A.diagonal);
    read_blocks<Rank>(reader, Operands::upper, A.upper);
  } else if constexpr (is_a<Matrix, Pinned>) {
    using Marks = decltype(A.singular);
    static_assert(is_a<decltype(A.matrix), Pentadiagonal>,
                  "PascalTDMA::pinned: the matrix has blocks, or is pinned already");
    read_structured<Rank>(reader, A.matrix);
    if constexpr (std::same_as<Marks, ZeroShift>) {
      static_assert(is_a<decltype(A.matrix.diagonal), Shifted>,
                    "PascalTDMA::pinned: ZeroShift needs a shifted diagonal");
      reader.pins({}, true, A.pin);
    } else {
      reader.pins(read_marks<Exec, Rank>(reader.arguments(), A.singular), false, A.pin);
    }
  }
}

template <int Rank, class Allowed, class Exec, class Cell, class Rhs>
void read_structured_rhs(StructuredReader<Exec, Cell>& reader, const Rhs& rhs) {
  require_rhs_types<Cell, Rank, Rhs>();
  if constexpr (View<Rhs>) {
    reader.rhs(input_of<Exec>(rhs));
  } else if constexpr (CallableOfRank<Rhs, Rank>) {
    read_callable<Rank, Allowed>(reader, Operands::rhs, rhs);
  }
}

/// The fields of a solve.
template <class Cell, class Allowed, class Exec, class Rhs, class Target>
StructuredReader<Exec, Cell> read_structured_fields(const PlanState<Exec>& plan,
                                                    Structure structure, const Rhs& rhs,
                                                    const Target& x) {
  using Field = std::remove_cvref_t<decltype(field_of(x))>;
  const ArrayLayout layout = layout_of(field_of(x));
  StructuredReader<Exec, Cell> reader(plan, {plan.distribution, layout, structure});
  reader.output({field_of(x).data(), layout}, read_blend<Cell>(x));
  read_structured_rhs<Field::rank(), Allowed>(reader, rhs);
  return reader;
}

/// For a call without a field, where the plan's rank is a run-time value.
template <class Cell, int Rank = 1, class Exec, class Matrix>
StructuredCall<Cell> read_structured_matrix(const PlanState<Exec>& plan, const Matrix& A) {
  const int rank = plan.distribution.field.rank();
  if constexpr (suits_rank<Matrix, Rank>()) {
    if (rank == Rank) {
      StructuredReader<Exec, Cell> reader(plan,
                                          ArgumentReader(plan.distribution, structure_of<Matrix>));
      read_structured<Rank>(reader, A);
      return reader.call;
    }
  }
  if constexpr (Rank < max_rank) {
    return read_structured_matrix<Cell, Rank + 1>(plan, A);
  } else {
    require_structure(plan.distribution, structure_of<Matrix>);
    fail("the plan is for a field of rank ", rank,
         " but the matrix has a View or a callable of another rank");
  }
}

}  // namespace PascalTDMA::detail
