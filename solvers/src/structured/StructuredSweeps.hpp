#pragma once

#include "kernels/blocks/AnyBlockSweep.hpp"
#include "kernels/blocks/BlockTeams.hpp"
#include "kernels/gpu/BandRuns.hpp"
#include "kernels/gpu/BlockThreads.hpp"
#include "tuning/BlockWords.hpp"

#include <PascalTDMA/detail/input/Slabs.hpp>

#include <algorithm>
#include <stdexcept>

namespace PascalTDMA::detail {

/// Sweeps one worker's tiles. The library holds it compiled for each instruction set.
template <int VectorBytes, class Cell, class T>
void sweep_structured_tiles(const TabledSystem<Cell, T, 1>& system, const SegmentPass<T>& pass,
                            const KernelChoice& choice, int worker, const Arena& arena);

template <class Cell, class T>
struct StructuredTiles {
  void operator()(Index worker) const {
    const Arena arena(workspace + worker * worker_bytes, worker_bytes);
    with_vector_bytes(choice.vector_bytes, [&]<int Bytes>() {
      sweep_structured_tiles<Bytes>(system, pass, choice, static_cast<int>(worker), arena);
    });
  }

  const TabledSystem<Cell, T, 1>& system;
  const SegmentPass<T>& pass;
  const KernelChoice& choice;
  std::byte* workspace;
  Index worker_bytes;
};

/// Chooses the kernel for a call's rows, and launches its passes.
template <class Exec, class Cell, class T>
class StructuredSweeps {
 public:
  /// The call must have cells. `one_pass` tells whether its lines are whole.
  StructuredSweeps(const PlanState<Exec>& plan, const StructuredCall<Cell>& call, bool one_pass)
      : plan_(plan),
        call_(call),
        problem_(problem_of(plan, call, one_pass)),
        choice_(choose(problem_)) {}

  bool is_one_launch() const { return problem_.one_pass && choice_.is_one_launch(); }

  SegmentRecords<T> records() const {
    SegmentRecords<T> all{nullptr, nullptr, problem_.lines, choice_.chunks, problem_.block_size()};
    if (is_one_launch()) return all;
    all.segments = reinterpret_cast<T*>(plan_.structured->segments.data());
    all.ends = all.segment(0, all.chunks);
    return all;
  }

  void run(Step step, FaultFlags faults) const {
    // The first pass has seen this rank's own faults. What is new in the second came from outside.
    if (step == Step::reconstruct) faults.own_rows = false;
    for_each_slab(plan_, call_, [&](const StructuredSystem<Cell>& system, const Share& lines) {
      launch_on(system, {step, problem_.cyclic, faults, records(), lines});
    });
  }

 private:
  static constexpr bool has_tuned_blocks =
      is_structure_built(Structure::block) && std::is_same_v<Cell, RealOf<T>> && !Complex<T>;

  static StructuredProblem problem_of(const PlanState<Exec>& plan, const StructuredCall<Cell>& call,
                                      bool one_pass) {
    const StructuredSystem<Cell>& system = call.system;
    const Options& options = plan.distribution.options;
    StructuredProblem problem{options.structure, system.components,      NumberBytes::of<Cell, T>(),
                              system.lines,      system.length,          options.cyclic,
                              one_pass,          system.rows_are_fastest};
    problem.has_table = table_pays(problem, plan.kernels.device, plan.kernels.tuning) &&
                        system.pinned.cells.line_offset.is_constant();
    for (int which = 0; which < Operands::count; ++which) {
      const LineMap& lines = system.operands[which].cells.line_offset;
      const Filler<Cell>& filler = call.fillers[which];
      problem.even_lines = std::min(problem.even_lines, lines.inner_lines.value);
      if (which != Operands::rhs && !(filler.fill ? filler.is_shared : lines.is_constant()))
        problem.has_table = false;
    }
    // Lanes that do not lie side by side are gathered, best in narrow tiles.
    if (system.components > 1 && system.has_output() &&
        system.output.cells.line_offset.inner_stride != 1)
      problem.rows_are_fastest = true;
    return problem;
  }

  KernelChoice choose(const StructuredProblem& problem) const {
    const KernelChoice choice =
        choose_structured(problem, plan_.kernels.device, plan_.kernels.tuning);
    if (choice.workspace_bytes > static_cast<Index>(plan_.kernels.workspace.size())) {
      throw std::logic_error("PascalTDMA: the plan has too little workspace for a kernel");
    }
    return choice;
  }

  bool is_bordered() const { return problem_.cyclic || !is_one_launch(); }

  void launch_on(const StructuredSystem<Cell>& system, const SegmentPass<T>& pass) const {
    if (choice_.schedule == Schedule::block_teams) return launch_teams(system, pass);
    if constexpr (!Teams<Exec>::exist) {
      launch_tiles(system, pass);
    } else if (choice_.schedule == Schedule::threads) {
      if constexpr (has_tuned_blocks) launch_threads<1>(system, pass);
    } else if constexpr (is_structure_built(Structure::pentadiagonal)) {
      run_five_on_teams(plan_.kernels,
                        FiveSystem<Cell, T>{with_table<five_table_runs>(system, pass)}, pass,
                        choice_);
    }
  }

  template <int SideBySide>
  TabledSystem<Cell, T, SideBySide> with_table(const StructuredSystem<Cell>& system,
                                               const SegmentPass<T>& pass) const {
    TabledSystem<Cell, T, SideBySide> tabled{system};
    if (choice_.operation == Operation::substitute) {
      attach_table(plan_.exec(), Arena(plan_.structured->table), table_run_length(choice_),
                   pass.step != Step::reconstruct && pass.lines.first == 0, tabled);
    }
    return tabled;
  }

  void launch_teams(const StructuredSystem<Cell>& system, const SegmentPass<T>& pass) const {
    const Index items = pass.lines.count * choice_.chunks;
    const int m = system.components;
    run_block_teams<T>(
        kernel_label(pass.step, choice_), plan_.kernels,
        {items, std::min<Index>(items, choice_.workers), choice_.workspace_bytes / choice_.workers,
         BlockWords{m}.work() * Index{sizeof(T)}, (is_bordered() ? 3 : 2) * m + 1},
        AnyBlockSweep<Cell, T>{system, pass, choice_.chunk_rows, is_bordered()});
  }

  template <int N>
  void launch_threads(const StructuredSystem<Cell>& system, const SegmentPass<T>& pass) const {
    if constexpr (N < largest_tuned_block) {
      if (system.components > N) return launch_threads<N + 1>(system, pass);
    }
    const Index workers = std::min<Index>(pass.lines.count * choice_.chunks, choice_.workers);
    const auto with = [&]<bool IsBordered>() {
      for_each_index(
          kernel_label(pass.step, choice_), plan_.exec(), workers,
          BlockThreads<T, N, IsBordered>{system, pass, choice_.chunk_rows, choice_.chunks, workers,
                                         reinterpret_cast<T*>(plan_.kernels.workspace.data())});
    };
    is_bordered() ? with.template operator()<true>() : with.template operator()<false>();
  }

  void launch_tiles(const StructuredSystem<Cell>& system, const SegmentPass<T>& pass) const {
    StructuredProblem slab = problem_;
    slab.lines = slab.even_lines = pass.lines.count;
    const KernelChoice choice = slab.lines == problem_.lines ? choice_ : choose(slab);
    const TabledSystem<Cell, T, 1> tabled = with_table<1>(system, pass);
    for_each_index(kernel_label(pass.step, choice), plan_.exec(), choice.workers,
                   StructuredTiles<Cell, T>{tabled, pass, choice, plan_.kernels.workspace.data(),
                                            choice.workspace_bytes / choice.workers});
  }

  const PlanState<Exec>& plan_;
  const StructuredCall<Cell>& call_;
  StructuredProblem problem_;
  KernelChoice choice_;
};

}  // namespace PascalTDMA::detail
