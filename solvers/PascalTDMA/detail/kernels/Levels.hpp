#pragma once

// A line too long for one launch is reduced to a shorter system of the same kind, and so on.
// `Kernels` is TeamKernels or TileKernels, or SubstituteKernels over either.

#include <PascalTDMA/detail/kernels/Pass.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// Sweeps the levels of systems whose lines are whole, or go on in other ranks.
template <class Kernels, class Summary, class Value>
struct Levels {
  using Reduced = Records<Summary, Value>;

  const Kernels& kernels;
  bool cyclic;
  FaultFlags alarm;
  /// Where each line's one Summary goes and its Ends come from; none if the lines are whole.
  std::optional<Reduced> outside;

  /// For lines that are whole, or whose Ends are known.
  template <class System>
  void solve(const System& system, Arena arena) const {
    const auto shape = shape_of(system, true);
    if (shape.is_one_launch()) {
      run_last(system, outside ? Step::reconstruct : Step::whole, shape);
      return;
    }
    const Reduced chunks = Reduced::in(arena, system.lines, shape.chunks);
    kernels.run(system, pass(Step::reduce, chunks), shape);
    solve(system.chunk_level(chunks, shape.rows), arena);
    kernels.run(system, pass(Step::reconstruct, chunks), shape);
  }

  /// Reduces each line to its Summary.
  template <class System>
  void reduce(const System& system, Arena arena) const {
    const auto shape = shape_of(system, false);
    if (shape.is_one_launch()) {
      run_last(system, Step::reduce, shape);
      return;
    }
    const Reduced chunks = Reduced::in(arena, system.lines, shape.chunks);
    kernels.run(system, pass(Step::reduce, chunks), shape);
    reduce(system.chunk_level(chunks, shape.rows), arena);
  }

  /// Finishes the levels that `reduce` left in the Arena, last first.
  template <class System>
  void reconstruct(const System& system, Arena arena) const {
    const auto shape = shape_of(system, false);
    if (shape.is_one_launch()) {
      run_last(system, Step::reconstruct, shape);
      return;
    }
    const Reduced chunks = Reduced::in(arena, system.lines, shape.chunks);
    reconstruct(system.chunk_level(chunks, shape.rows), arena);
    kernels.run(system, pass(Step::reconstruct, chunks), shape);
  }

 private:
  template <class System>
  auto shape_of(const System& system, bool one_pass) const {
    return kernels.template shape<System>(system.lines, system.length, system.rows_are_fastest,
                                          one_pass);
  }

  template <class System, class Shape>
  void run_last(const System& system, Step step, const Shape& shape) const {
    kernels.run(system, pass(step, outside.value_or(Reduced{})), shape);
  }

  Pass<Summary, Value> pass(Step step, const Reduced& interface) const {
    Pass<Summary, Value> result{step, cyclic, alarm, interface};
    // The first pass has seen this rank's own faults. What is new in the second came from outside.
    if (step == Step::reconstruct) result.alarm.own_rows = false;
    return result;
  }
};

template <class System, class Kernels>
using LevelsFor = Levels<Kernels, typename System::Reduced::Summary, typename System::Value>;

/// The Arena bytes that Levels takes for a System of this size.
template <class System, class Kernels>
Index level_bytes(const Kernels& kernels, Index lines, Index length, bool rows_are_fastest,
                  bool one_pass) {
  using Reduced = typename System::Reduced;
  if (lines == 0 || length == 0) return 0;
  const auto shape = kernels.template shape<System>(lines, length, rows_are_fastest, one_pass);
  if (shape.is_one_launch()) return 0;
  return Reduced::arena_bytes(lines, shape.chunks) +
         level_bytes<Reduced>(kernels, lines, shape.chunks, false, one_pass);
}

}  // namespace PascalTDMA::detail
