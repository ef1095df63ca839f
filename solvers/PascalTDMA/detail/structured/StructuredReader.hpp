#pragma once

#include <PascalTDMA/detail/input/FieldArguments.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/structured/StructuredSystem.hpp>

#include <string_view>
#include <type_traits>

namespace PascalTDMA::detail {

/// A block in each cell: `column` is that of unknown 0, with x's indices.
template <class T>
struct BlocksArgument {
  ArrayArgument<const T> column;
  Index unknowns, unknown_stride;
};

/// Checks the arguments of a structured call from C++ or C, and gathers them in `call`.
template <class Exec, class Cell>
class StructuredReader {
 public:
  StructuredReader(const PlanState<Exec>& plan, const ArgumentReader& arguments)
      : call{{}, arguments.traversal()}, plan_(plan), arguments_(arguments) {
    const Shape& shape = plan.distribution.shape;
    call.system.ends = arguments.line_ends();
    call.system.components = plan.distribution.components();
    call.system.line_number = call.traversal.map(shape.line_number_strides());
    call.system.lines = shape.lines();
    call.system.length = shape.rows();
    call.system.rows_are_fastest = call.traversal.rows_are_fastest();
  }

  /// For `residual`, whose exchange needs the lines in the order of their numbers.
  static StructuredReader by_number(const PlanState<Exec>& plan, Structure matrix) {
    return {plan, {plan.distribution, matrix, plan.distribution.shape.line_number_strides()}};
  }

  const ArgumentReader& arguments() const { return arguments_; }

  /// Comes first, so that the other arrays are checked against it.
  void output(const ArrayArgument<Cell>& x, const Blend<Cell>& blend) {
    call.system.output = arguments_.output(x, blend);
    call.system.component_stride = component_stride(x.layout);
  }

  Operand<Cell> field(std::string_view what, const ArrayArgument<const Cell>& array) const {
    return {arguments_.field(what, array), component_stride(array.layout)};
  }

  void rhs(const ArrayArgument<const Cell>& array) {
    call.system.operands[Operands::rhs] = {arguments_.rhs(array), component_stride(array.layout)};
  }

  void number(int which, const Cell& value) { call.system.operands[which].number = value; }

  template <class From>
  void diagonal(int which, const ArrayArgument<const From>& array) {
    take<From>(which, {arguments_.diagonal(name_of(which), array)});
  }

  template <class From>
  void shift(std::string_view what, const ArrayArgument<const From>& array) {
    take<From>(Operands::shift, {arguments_.per_line(what, array)});
  }

  template <class From>
  void blocks(int which, const BlocksArgument<From>& given) {
    const auto& [data, layout] = given.column;
    arguments_.require_blocks(name_of(which), layout, given.unknowns);
    Stored<From> first;
    for (Index q = given.unknowns - 1; q >= 0; --q) {
      const From* const column = data == nullptr ? data : data + q * given.unknown_stride;
      first = arguments_.diagonal<From>(name_of(which), {column, layout});
    }
    take<From>(which, {first, component_stride(layout), given.unknown_stride});
  }

  /// A callable of `Rank` indices, of which those past the grid's count components.
  template <int Rank, class Allowed, class Function>
  void callable(int which, const Function& function) {
    Allowed allowed{call.system.ends, Bounds(), Part::centre};
    if constexpr (std::is_same_v<Allowed, SameRows>) {
      if (which != Operands::rhs)
        allowed.rows = call.system.ends.rows_reaching(which - Operands::diagonal);
    }
    const auto array = computed<Cell, Rank>(arguments_, function, allowed);
    call.fillers[which].fill =
        fill_with<Cell>(plan_.exec(), for_kernels<Exec, Cell>(array, call.evaluators));
  }

  void pins(const Stored<Mark>& marks, bool zero_shift, Pin pin) {
    arguments_.require_possible(false, false, pin);
    call.system.pinned = marks;
    call.system.pins_zero_shift = zero_shift;
    call.system.ends.pins_last = pin == Pin::last_row;
  }

  static std::string_view name_of(int which) {
    return std::array{"lower2", "lower", "diagonal", "upper", "upper2"}.at(which);
  }

  StructuredCall<Cell> call;

 private:
  Index component_stride(const ArrayLayout& layout) const {
    return plan_.distribution.has_blocks() ? layout.strides[layout.rank - 1] : 0;
  }

  template <class From>
  void take(int which, const Operand<From>& operand) {
    if constexpr (std::is_same_v<From, Cell>) {
      call.system.operands[which] = operand;
    } else {
      const OperandEntries<From> entries{operand, std::max<Index>(call.system.lines, 1),
                                         call.system.components};
      call.fillers[which] = {fill_with<Cell>(plan_.exec(), entries),
                             operand.cells.line_offset.is_constant()};
    }
  }

  const PlanState<Exec>& plan_;
  ArgumentReader arguments_;
};

}  // namespace PascalTDMA::detail
