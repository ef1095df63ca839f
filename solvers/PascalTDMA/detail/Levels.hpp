#pragma once

// A line too long for one chunk is reduced to a shorter system of the same kind, and so on.
// `Kernels` is TeamKernels or TileKernels, or ReplayKernels over either.

#include <PascalTDMA/detail/Arena.hpp>
#include <PascalTDMA/detail/Pass.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// Sweeps the levels of systems whose lines are whole, or go on in other ranks.
template <class Kernels, class Summary, class Value>
struct Levels {
  using Reduced = Records<Summary, Value>;

  const Kernels& kernels;
  bool cyclic;
  Alarm alarm;
  /// Where each line's one Summary goes and its Ends come from; none if the lines are whole.
  std::optional<Reduced> ranks;

  /// Reduces every level, and solves the last if the lines are whole.
  template <class System>
  void reduce(const System& system, Arena arena) const {
    const auto shape = shape_of(system);
    if (shape.chunks == 1) {
      kernels.run(system, pass(ranks ? Step::reduce : Step::whole, ranks.value_or(Reduced{})),
                  shape);
      return;
    }
    const Reduced chunks = Reduced::in(arena, system.lines, shape.chunks);
    kernels.run(system, pass(Step::reduce, chunks), shape);
    reduce(system.chunk_level(chunks, shape.rows), arena);
  }

  /// Finishes what `reduce` left unsolved, last level first.
  template <class System>
  void reconstruct(const System& system, Arena arena) const {
    const auto shape = shape_of(system);
    if (shape.chunks == 1) {
      if (ranks) kernels.run(system, pass(Step::reconstruct, *ranks), shape);
      return;
    }
    const Reduced chunks = Reduced::in(arena, system.lines, shape.chunks);
    reconstruct(system.chunk_level(chunks, shape.rows), arena);
    kernels.run(system, pass(Step::reconstruct, chunks), shape);
  }

  template <class System>
  void solve(const System& system, Arena arena) const {
    reduce(system, arena);
    reconstruct(system, arena);
  }

 private:
  template <class System>
  auto shape_of(const System& system) const {
    return kernels.template shape<System>(system.lines, system.length, system.rows_are_fastest,
                                          !ranks);
  }

  Pass<Summary, Value> pass(Step step, const Reduced& interface) const {
    Pass<Summary, Value> result{step, cyclic, alarm, interface};
    // The first pass has seen this rank's own faults. What is new in the second came from outside.
    if (step == Step::reconstruct) result.alarm.own_rows = false;
    return result;
  }
};

/// The Arena bytes that Levels takes for a System of this size.
template <class System, class Kernels>
Index level_bytes(const Kernels& kernels, Index lines, Index length, bool rows_are_fastest,
                  bool one_pass) {
  using Reduced = typename System::Reduced;
  if (lines == 0 || length == 0) return 0;
  const Index chunks =
      kernels.template shape<System>(lines, length, rows_are_fastest, one_pass).chunks;
  if (chunks == 1) return 0;
  return Reduced::arena_bytes(lines, chunks) +
         level_bytes<Reduced>(kernels, lines, chunks, false, one_pass);
}

}  // namespace PascalTDMA::detail
