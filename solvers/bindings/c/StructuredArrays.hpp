#pragma once

// The pentadiagonal and block matrices of the C interface, as a StructuredReader takes them.

#include "ArrayArguments.hpp"

#include <PascalTDMA/detail/structured/StructuredReader.hpp>

namespace PascalTDMA::detail {

template <class Cell>
using CReader = StructuredReader<DefaultSpace, Cell>;

/// Calls take<From>() with the type of the array's entries.
template <class Cell, class Take>
void with_entry_type(std::string_view what, const pascal_tdma_array& array, const Take& take) {
  require_entries(what, array.type, type_of<Cell>());
  if (is_complex_type(array.type)) return take.template operator()<Cell>();
  take.template operator()<RealOf<Cell>>();
}

template <class Cell>
void read_pins(CReader<Cell>& reader, const pascal_tdma_pentadiagonal& matrix,
               const pascal_tdma_form& form) {
  if (form.diffusion != 0 || form.transposed != 0 || form.begin.type != PASCAL_TDMA_NONE ||
      form.end.type != PASCAL_TDMA_NONE)
    fail("only a tridiagonal matrix can be a diffusion, ragged or transposed");
  require_possible_pins(form, matrix.shift, matrix.singular);
  Stored<Mark> marks;
  if (matrix.singular.type != PASCAL_TDMA_NONE)
    marks = reader.arguments().marks(input_of<bool>("singular", matrix.singular));
  reader.pins(marks, form.pin_zero_shift != 0,
              form.pin_last_row != 0 ? Pin::last_row : Pin::first_row);
}

template <class Cell>
void read_pentadiagonal(CReader<Cell>& reader, const pascal_tdma_pentadiagonal& matrix,
                        const pascal_tdma_form* form) {
  const std::array parts{&matrix.lower2, &matrix.lower,  &matrix.diagonal,
                         &matrix.upper,  &matrix.upper2, &matrix.shift};
  for (int which = 0; which <= Operands::shift; ++which) {
    const pascal_tdma_array& array = *parts.at(which);
    const bool is_shift = which == Operands::shift;
    if (is_shift && array.type == PASCAL_TDMA_NONE) continue;
    const std::string_view what = is_shift ? "shift" : reader.name_of(which);
    with_entry_type<Cell>(what, array, [&]<class From>() {
      if (is_number(array)) return reader.number(which, number_of<Cell>(array).number);
      if (is_shift) return reader.shift(what, input_of<From>(what, array));
      reader.diagonal(which, input_of<From>(what, array));
    });
  }
  read_pins(reader, matrix, form != nullptr ? *form : pascal_tdma_form{});
}

template <class Cell>
void read_matrix(CReader<Cell>& reader, const GivenMatrix& given) {
  if (given.structure == Structure::pentadiagonal)
    return read_pentadiagonal(reader, require_given("matrix", given.five), given.form);
  const pascal_tdma_block_tridiagonal& matrix = require_given("matrix", given.blocks);
  int which = Operands::lower;
  for (const pascal_tdma_blocks* blocks : {&matrix.lower, &matrix.diagonal, &matrix.upper}) {
    const std::string_view what = reader.name_of(which);
    with_entry_type<Cell>(what, blocks->column, [&]<class From>() {
      reader.template blocks<From>(which++, {input_of<From>(what, blocks->column), blocks->unknowns,
                                             blocks->unknown_stride});
    });
  }
}

template <class Cell>
CReader<Cell> read_structured_fields(const PlanState<DefaultSpace>& plan, Structure structure,
                                     const GivenFields& given) {
  const auto x = input_of<Cell>("x", require_given("x", given.x));
  CReader<Cell> reader(plan, {plan.distribution, x.layout, structure});
  require_distinct_cells(x.layout);
  reader.output({const_cast<Cell*>(x.data), x.layout}, read_into<Cell>(given.into));
  reader.rhs(rhs_of(given, x));
  return reader;
}

}  // namespace PascalTDMA::detail
