#pragma once

#include <PascalTDMA/detail/kernels/Pass.hpp>
#include <PascalTDMA/detail/kernels/cpu/HostKernels.hpp>
#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamKernel.hpp>
#include <PascalTDMA/detail/tuning/KernelChoice.hpp>

#include <algorithm>
#include <stdexcept>

namespace PascalTDMA::detail {

/// Chooses and launches the kernels of an execution space.
template <class Exec>
struct Kernels {
  using Space = typename Exec::execution_space;
  using Memory = typename Space::memory_space;

  Space exec;
  DeviceTraits device;
  Tuning tuning;
  Bytes<Memory> workspace;
  Bytes<Memory> link_states;

  template <class System>
  KernelChoice choose(const System& system, bool one_pass) const {
    // NOLINTNEXTLINE(misc-const-correctness): amended for a RowSystem
    KernelProblem problem{
        .lines = system.lines,
        .rows = system.length,
        .bytes =
            ScalarBytes::of<typename System::Coef, typename System::Value, typename System::Cell>(),
        .kind = MatrixKind::reduced,
        .rows_are_fastest = system.rows_are_fastest,
        .one_pass = one_pass,
        .evaluates = has_callable<System>};
    if constexpr (!is_reduced<System>) {
      problem.kind = system.kind;
      if constexpr (!Teams<Exec>::exist) describe_arrays(system, problem);
    }
    return choose_kernel(problem, device, tuning);
  }

  template <class System>
  void run(const System& system, const PassOver<System>& pass, const KernelChoice& choice) const {
    if (choice.workspace_bytes > static_cast<Index>(workspace.size())) {
      throw std::logic_error("PascalTDMA: the plan has too little workspace for a kernel");
    }
    if constexpr (Teams<Exec>::exist) {
      run_teams(system, pass, choice);
    } else if constexpr (is_reduced<System>) {
      for_each_index(kernel_label(pass.step, choice), exec, system.lines * choice.chunks,
                     SerialKernel<typename System::Coef, typename System::Value>{system, pass});
    } else {
      for_each_index(kernel_label(pass.step, choice), exec, choice.workers,
                     TileKernel<System>{system, pass, choice, workspace.data()});
    }
  }

  TeamLinks links(Index lines) const {
    return {reinterpret_cast<LinkState*>(link_states.data()), workspace.data(), lines,
            tuning.link_polls};
  }

 private:
  template <class System>
  static void describe_arrays(const System& system, KernelProblem& problem) {
    const auto& matrix = system.matrix;
    const auto span = [](const auto& array) { return array.cells.line_offset.inner_lines.value; };
    problem.even_lines = std::min({system.lines, span(matrix.lower), span(matrix.diagonal),
                                   span(matrix.upper), span(system.rhs), span(system.output)});
    problem.evaluates = matrix.is_transposed || matrix.lower.evaluator ||
                        matrix.diagonal.evaluator || matrix.upper.evaluator || system.rhs.evaluator;
  }

  template <class System>
  void run_teams(const System& system, const PassOver<System>& pass,
                 const KernelChoice& choice) const {
    const TeamLinks links = this->links(system.lines);
    if constexpr (is_reduced<System>) {
      run_on_teams<Exec, Operation::merge>(exec, system, pass, choice, links);
    } else {
      if constexpr (has_tables<Exec, System>) {
        if (choice.operation == Operation::substitute) {
          return run_on_teams<Exec, Operation::substitute>(exec, system, pass, choice, links);
        }
        if (choice.operation == Operation::eliminate_shifted) {
          return run_on_teams<Exec, Operation::eliminate_shifted>(exec, system, pass, choice,
                                                                  links);
        }
      }
      run_on_teams<Exec, Operation::eliminate>(exec, system, pass, choice, links);
    }
  }
};

}  // namespace PascalTDMA::detail
