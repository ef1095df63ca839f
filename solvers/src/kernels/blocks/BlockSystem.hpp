#pragma once

#include <PascalTDMA/detail/input/Output.hpp>

namespace PascalTDMA::detail {

/// The typed form of a LineSystem of stored blocks without adaptors.
template <class Cell>
struct BlockSystem {
  enum Which : int { lower, diagonal, upper, rhs };

  explicit BlockSystem(const LineSystem& given)
      : operands{given.matrix.diagonal(-1), given.matrix.diagonal(0), given.matrix.diagonal(1),
                 given.rhs},
        ends(given.matrix.ends),
        output(Output<Cell>::of(given.x)),
        component_stride(given.x.cells.equation_stride) {}

  /// The first entry of a row's block or right-hand side; null for zeros.
  KOKKOS_FORCEINLINE_FUNCTION const Cell* cells(int which, Index line, Index row) const {
    const Operand& operand = operands[which];
    if (operand.data == nullptr || (which != rhs && ends.ignores(row, which - diagonal)))
      return nullptr;
    return static_cast<const Cell*>(operand.data) + operand.offset(line, row);
  }

  KOKKOS_FORCEINLINE_FUNCTION Cell* component(Index line, Index row, int p) const {
    return output.cells.at(line, row) + p * component_stride;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, Index row, int p, const Cell& solution) const {
    output.blend.store(solution, *component(line, row, p));
  }

  Kokkos::Array<Operand, 4> operands;
  LineEnds ends;
  Output<Cell> output;
  Index component_stride;
};

}  // namespace PascalTDMA::detail
