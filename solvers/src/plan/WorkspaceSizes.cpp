#include <PascalTDMA/detail/plan/WorkspaceSizes.hpp>

#include <PascalTDMA/detail/distributed/Decay.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamLinks.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <algorithm>

namespace PascalTDMA::detail {
namespace {

class Sizer {
 public:
  Sizer(WorkspaceSizes& sizes, const ScalarBytes& bytes, const DeviceTraits& device,
        const Tuning& tuning)
      : sizes_(sizes), bytes_(bytes), device_(device), tuning_(tuning) {}

  void fit_rows(Index lines, Index rows, bool one_pass) const {
    using enum MatrixKind;
    for (const MatrixKind kind : {per_line, shifted, shared}) {
      if (bytes_.sum > 0 && kind != per_line) return;
      for (const bool rows_are_fastest : {false, true}) {
        for (const bool evaluates : {false, true})
          fit({lines, rows, bytes_, kind, rows_are_fastest, one_pass, evaluates},
              sizes_.row_levels);
      }
    }
  }

  void fit_round(const Round& round) const {
    fit(reduced(round.owned.count, round.holders(), true), sizes_.rank_levels);
  }

 private:
  KernelProblem reduced(Index lines, Index rows, bool one_pass) const {
    ScalarBytes bytes = bytes_;
    bytes.entry = bytes.coef;
    bytes.cell = bytes.value + bytes.sum;
    return {lines, rows, bytes, MatrixKind::reduced, false, one_pass};
  }

  /// Follows Levels.
  void fit(KernelProblem problem, Index& most_levels) const {
    for (Index levels = 0; problem.lines > 0 && problem.rows > 0;) {
      const KernelChoice choice = choose_kernel(problem, device_, tuning_);

      sizes_.kernels = std::max(sizes_.kernels, choice.workspace_bytes);

      if (choice.linked) {
        sizes_.link_states = std::max(
            sizes_.link_states, divide_up(problem.lines, choice.lanes) * Index{sizeof(LinkState)});
      }
      if (choice.is_one_launch()) return;
      const Index segments = problem.lines * choice.chunks;
      levels += round_up(segments * bytes_.record(), Arena::alignment) +
                round_up(segments * 2 * bytes_.value, Arena::alignment);
      most_levels = std::max(most_levels, levels);
      problem = reduced(problem.lines, choice.chunks, problem.one_pass);
    }
  }

  WorkspaceSizes& sizes_;
  ScalarBytes bytes_;
  const DeviceTraits& device_;
  const Tuning& tuning_;
};

}  // namespace

WorkspaceSizes::WorkspaceSizes(const Distribution& distribution, std::span<const Round> rounds,
                               std::initializer_list<ScalarBytes> algebras,
                               const DeviceTraits& device, const Tuning& tuning) {
  const Index lines = distribution.shape.lines();
  const Index rows = distribution.shape.rows();
  const bool tries_neighbours = distribution.tries_neighbours();
  for (const ScalarBytes& bytes : algebras) {
    const Sizer sizer(*this, bytes, device, tuning);
    if (!distribution.exchanges || tries_neighbours) sizer.fit_rows(lines, rows, true);
    if (distribution.exchanges) sizer.fit_rows(lines, rows, false);
    for (Index window = window_step; tries_neighbours && window <= longest_window;
         window += window_step) {
      for (const Index probed : {Index{1}, lines})
        sizer.fit_rows(probed, fitted_window(window, rows), false);
    }
    for (const Round& round : rounds) sizer.fit_round(round);
  }
  const Index least_cells =
      device.largest_team > 0 ? tuning.shared_cells : tuning.shared_cells_on_host;
  has_table = lines >= tuning.shared_lines && lines * rows >= least_cells;
}

TableLayout table_layout(Index rows, const ScalarBytes& bytes, const DeviceTraits& device,
                         bool rows_are_fastest) {
  const bool on_teams = device.largest_team > 0;
  const int length =
      on_teams ? TeamBudget(Operation::substitute, bytes, rows_are_fastest, false).run_length
               : serial_run;
  return {divide_up(rows, length), length, on_teams && rows_are_fastest ? table_block : 1};
}

}  // namespace PascalTDMA::detail
