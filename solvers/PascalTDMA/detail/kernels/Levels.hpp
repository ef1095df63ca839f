#pragma once

// A line too long for one launch is reduced to a shorter system of Segments, and so on.

#include <PascalTDMA/detail/diagnostics/SolveContext.hpp>
#include <PascalTDMA/detail/input/Slabs.hpp>
#include <PascalTDMA/detail/kernels/LineSolver.hpp>

namespace PascalTDMA::detail {

/// What a plan's sweeps own.
struct Kernels : KernelResources {
  FindSolver find_solver = nullptr;
  Buffer row_levels{},
      rank_levels{};  ///< for this rank's rows, and for the reduced systems it owns
  Buffer table{};     ///< empty where a Table would not pay
};

/// What the levels of a system do together.
struct Sweep {
  Step step;
  /// Where each line's one Segment goes and its Ends come from; none if the lines are whole.
  const Records* outside = nullptr;
  /// Whether a `reconstruct` finishes the levels that a `reduce` has left.
  bool follows_reduce = false;
};

/// Calls launch(step, choice, the Records that are swept or null for rows, those of the next
/// level).
using EachLaunch = FunctionRef<void(Step, const KernelChoice&, const Records*, const Records&)>;

/// With an Arena that counts, this also sizes a plan. `swept` is null for rows.
void for_each_level(const KernelResources& resources, KernelProblem problem, const Sweep& sweep,
                    const Records* swept, Arena& arena, EachLaunch launch);

/// Of the Records of a system of that type.
KernelProblem reduced_problem(SystemType type, Index lines, Index length);

/// What the sweeps read themselves.
Reading reading_of(const Call& call, ScalarType arithmetic, const DeviceTraits& device);

/// The sweeps of one call.
class Levels {
 public:
  Levels(const SolveContext& context, const Kernels& kernels, const Call& call);

  const SystemType& type() const { return type_; }
  const Call& call() const { return call_; }
  const Kernels& kernels() const { return kernels_; }

  TableLayout table_layout() const;

  /// Puts the rows that many lines share in the plan's Table, unless `kept` has them in the layout
  /// that the kernel reads. That is this rank's own affair: it sends the same either way.
  void prepare_table(const Table& kept);

  /// Whether one team or tile holds all this rank's rows of a line, if lines share their matrix.
  bool sweeps_whole_lines() const;

  /// This rank's rows of some lines.
  void sweep(const Sweep& sweep, const Share& lines) const;

  /// Some rows of the first lines, each to one Segment.
  void reduce_window(Index lines, const Share& rows, const Records& segments) const;

  /// A reduced system that this rank owns.
  void merge(const Sweep& sweep, const Records& records, const FaultFlags& faults) const;

 private:
  KernelProblem problem_of(Index lines, Index rows, MatrixKind kind) const;
  Index usable_tracers() const;
  void run(const KernelProblem& problem, const Sweep& sweep, const Records* records,
           Pass pass) const;
  void launch_rows(const KernelChoice& choice, Pass pass) const;

  const SolveContext& context_;
  const Kernels& kernels_;
  const Call& call_;
  Reading reading_;
  bool is_completed_;
  SystemType type_;
  const LineSolver& solver_;
  Table table_{};
};

}  // namespace PascalTDMA::detail
