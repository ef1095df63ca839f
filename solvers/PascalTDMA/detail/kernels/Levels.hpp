#pragma once

// A line too long for one launch is reduced to a shorter system of Segments, and so on.

#include <PascalTDMA/detail/kernels/Kernels.hpp>
#include <PascalTDMA/detail/kernels/Pass.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <optional>

namespace PascalTDMA::detail {

/// Sweeps the levels of systems whose lines are whole, or go on in other ranks.
template <class Exec, class Coef, class Value>
struct Levels {
  using Reduced = ReducedSystem<Coef, Value>;

  const Kernels<Exec>& kernels;
  bool cyclic;
  FaultFlags faults;
  /// Where each line's one Segment goes and its Ends come from; none if the lines are whole.
  std::optional<Reduced> outside;
  std::optional<Share> part{};  ///< the lines that teams sweep, if not all

  /// For lines that are whole, or whose Ends are known.
  template <class System>
  void solve(const System& system, const Arena& arena) const {
    descend(system, arena, true, outside ? Step::reconstruct : Step::whole, true, true);
  }

  /// Flags the whole lines that `solve` would.
  template <class System>
  void inspect(const System& system, const Arena& arena) const {
    descend(system, arena, true, Step::inspect, true, false);
  }

  /// Reduces each line to its Segment.
  template <class System>
  void reduce(const System& system, const Arena& arena) const {
    descend(system, arena, false, Step::reduce, true, false);
  }

  /// Finishes the levels that `reduce` left in the Arena.
  template <class System>
  void reconstruct(const System& system, const Arena& arena) const {
    descend(system, arena, false, Step::reconstruct, false, true);
  }

 private:
  /// The shortest level takes `last_step`. The others reduce before it, or reconstruct after it.
  template <class System>
  void descend(const System& system, Arena arena, bool one_pass, Step last_step, bool reduces,
               bool reconstructs) const {
    const KernelChoice choice = kernels.choose(system, one_pass);
    if (choice.is_one_launch()) return run(system, last_step, outside.value_or(Reduced{}), choice);
    const Reduced chunks = Reduced::in(arena, system.lines, choice.chunks);
    if (reduces) run(system, Step::reduce, chunks, choice);
    descend(chunks, arena, one_pass, last_step, reduces, reconstructs);
    if (reconstructs) run(system, Step::reconstruct, chunks, choice);
  }

  template <class System>
  void run(const System& system, Step step, const Reduced& reduced,
           const KernelChoice& choice) const {
    Pass<Coef, Value> pass{step, cyclic, faults, reduced, part.value_or(Share{0, system.lines})};
    pass.faults.knows_rows = !is_reduced<System>;
    // The first pass has seen this rank's own faults. What is new in the second came from outside.
    if (step == Step::reconstruct) pass.faults.own_rows = false;
    kernels.run(system, pass, choice);
  }
};

template <class Exec, class System>
using LevelsFor = Levels<Exec, typename System::Coef, typename System::Value>;

}  // namespace PascalTDMA::detail
