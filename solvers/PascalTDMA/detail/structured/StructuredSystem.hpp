#pragma once

// A *structured* system is pentadiagonal or block-tridiagonal. Its kernels read stored arrays only,
// so the library holds them all compiled.

#include <PascalTDMA/detail/input/ArrayCopy.hpp>
#include <PascalTDMA/detail/input/Output.hpp>
#include <PascalTDMA/detail/numbers/FloatBits.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <functional>

namespace PascalTDMA::detail {

/// An array with a block, a column or a number in each cell.
template <class T>
struct Operand : Stored<T> {
  Index equation_stride = 0, unknown_stride = 0;

  /// One entry of every cell.
  KOKKOS_FORCEINLINE_FUNCTION Stored<T> entry(int p, int q) const {
    Stored<T> part = *this;
    if (!this->is_number()) part.cells.data += p * equation_stride + q * unknown_stride;
    return part;
  }
};

/// The places of a system's Operands. Blocks have no `lower2`, `upper2` and `shift`.
struct Operands {
  enum : int { lower2, lower, diagonal, upper, upper2, shift, rhs, count };
};

/// This rank's rows.
template <class Cell>
struct StructuredSystem {
  Kokkos::Array<Operand<Cell>, Operands::count> operands{};
  Stored<Mark> pinned{};
  bool pins_zero_shift = false;
  LineEnds ends;

  Output<Cell> output{};  ///< without cells if only faults are looked for
  Index component_stride = 0;
  int components = 1;

  LineMap line_number;
  Index lines = 0, length = 0;
  bool rows_are_fastest = false;

  KOKKOS_FORCEINLINE_FUNCTION bool has_output() const { return output.cells.data != nullptr; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_pinned(Index line) const {
    return pins_zero_shift ? size_is_zero(operands[Operands::shift].at(line, 0))
                           : pinned.at(line, 0) != 0;
  }

  /// Whether an open line ends before the unknown that is `offset` rows from `row`.
  KOKKOS_FORCEINLINE_FUNCTION bool ignores(Index row, int offset) const {
    return ends.is_open && !ends.line.has(row + offset);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Index line, Index row, int component,
                                         const Cell& solution) const {
    Cell& cell = output.cells.at(line, row)[component * component_stride];
    const Blend<Cell>& blend = output.blend;
    cell = blend.scales ? blend(solution, blend.accumulates ? cell : Cell(0)) : solution;
  }
};

/// Stores an Operand that kernels cannot read as it is: a callable, or a real array for a complex
/// x. Entry (p, q) of a line counts as the line `line + (p + q * components) * lines`.
template <class Cell>
struct Filler {
  std::function<void(const ArrayCopy&, Cell*)> fill;
  bool is_shared = false;  ///< by all lines
};

/// The arguments of one call.
template <class Cell>
struct StructuredCall {
  StructuredSystem<Cell> system;
  Traversal traversal;
  std::array<Filler<Cell>, Operands::count> fillers{};
  Evaluators evaluators{};

  /// Of a cell of that Operand.
  Index entries(int which) const {
    const Index components = system.components;
    return which == Operands::rhs ? components : components * components;
  }
};

/// An Operand as a Filler reads it.
template <class From>
struct OperandEntries {
  KOKKOS_FUNCTION From at(Index place, Index row) const {
    const auto entry = static_cast<int>(lines.into(place));
    return operand.entry(entry % components, entry / components)
        .at(place - entry * lines.value, row);
  }

  Operand<From> operand;
  Divisor lines;
  int components;
};

template <class Cell, class Space, class Array>
auto fill_with(const Space& exec, const Array& array) {
  return [&exec, array](const ArrayCopy& copy, Cell* to) { copy_array(exec, array, copy, to); };
}

}  // namespace PascalTDMA::detail
