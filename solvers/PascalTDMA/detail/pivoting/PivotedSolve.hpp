#pragma once

#include <PascalTDMA/detail/kernels/gpu/RowSystem.hpp>
#include <PascalTDMA/detail/pivoting/BandCopies.hpp>
#include <PascalTDMA/detail/pivoting/BandLU.hpp>
#include <PascalTDMA/detail/pivoting/BandLayout.hpp>
#include <PascalTDMA/detail/pivoting/SwappingSweep.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>

#include <Kokkos_Core.hpp>

#include <type_traits>

namespace PascalTDMA::detail {

template <class Coef>
struct FlagBandUser {
  KOKKOS_FUNCTION void operator()(Index line) const {
    bands.statuses[lines.matrix_of(line)].admits(line, lines.faults);
  }

  BandUsers lines;
  Bands<Coef> bands;
};

/// The steps of a solve with row swaps. These can reach along a whole line, so across ranks each
/// gathers a share of the lines. Every step is collective.
template <class Exec, class Coef, class Value>
class PivotedSolve {
  using Space = typename Exec::execution_space;

 public:
  PivotedSolve(const PlanState<Exec>& plan, const BandWorkspace<Space>& workspace,
               const BandLayout& layout, const Traversal& traversal, Arena storage)
      : plan_(plan),
        workspace_(workspace),
        gather_(workspace.gather ? &*workspace.gather : nullptr),
        layout_(layout),
        traversal_(traversal),
        bands_(workspace.shape, layout.kept, storage) {}

  template <class Matrix>
  void factor(const Matrix& matrix) const {
    if (is_empty()) return;
    const bool along_rows = traversal_.rows_are_fastest();
    if (gather_ == nullptr) {
      factor_whole(matrix, layout_.read_to_line, along_rows);
      return;
    }
    {
      const auto phase = plan_.enter(Phase::reduce);
      copy_matrix(matrix, layout_.read, shape().rows(), along_rows, layout_.read_to_line,
                  matrix_to_send());
    }
    if (layout_.replicated) {
      gather_->broadcast(layout_.read, sizeof(Coefficients<Coef>));
    } else {
      gather_->gather(sizeof(Coefficients<Coef>));
    }
    const auto phase = plan_.enter(Phase::reduced_solve);
    factor_whole(gathered_matrix(), {.inner_stride = 1}, false);
  }

  /// Whether `sweep` can stand for `factor` and `solve`, and no line would gain from sharing.
  bool can_sweep() const {
    return gather_ == nullptr && !bands_.cyclic && !is_empty() && layout_.kept == shape().lines();
  }

  template <class System>
  void sweep(const System& system) const {
    sweep_with_swaps(plan_.exec(), system, bands_, Arena(workspace_.matrices),
                     Arena(workspace_.rhs), users().faults);
  }

  /// Flags the lines whose matrices `factor` found wanting.
  void flag_failures() const {
    if (is_empty()) return;
    const BandUsers lines = users();
    for_each_index("PascalTDMA::flag factors", plan_.exec(), lines.count,
                   FlagBandUser<Coef>{lines, bands_});
  }

  /// Of the system's matrix it reads only which rows are solved.
  template <class System>
  void solve(const System& system) const {
    if (is_empty()) return;
    if (gather_ == nullptr) {
      solve_whole(system);
      return;
    }
    const auto send_order = gather_->template send_order<Value>(system.line_number, system.lines);
    const FaultFlags faults = plan_.faults.flags(system.line_number);
    {
      const auto phase = plan_.enter(Phase::reduce);
      copy_rhs(plan_.exec(), system, faults, send_order);
    }
    gather_->gather(sizeof(Value));
    {
      const auto phase = plan_.enter(Phase::reduced_solve);
      solve_whole(RowSystem<Gathered, Value, Stored<Value>>{gathered_fields(), gathered_matrix()});
      plan_.faults.spoil(plan_.exec(),
                         {gather_->whole(), sizeof(Value), gather_->owned(), bands_.rows});
    }
    gather_->scatter(sizeof(Value));
    const auto phase = plan_.enter(Phase::reconstruct);
    write_solution(plan_.exec(), send_order, faults, system);
  }

 private:
  using Gathered = RowMatrix<Coef, Stored<Coef>>;

  static constexpr int parts = Complex<Value> && !Complex<Coef> ? 2 : 1;

  const Shape& shape() const { return traversal_.shape(); }
  bool is_empty() const { return shape().lines() == 0 || bands_.rows == 0; }

  /// The lines that this rank solves.
  BandUsers users() const {
    if (gather_ == nullptr) {
      return {shape().lines(), traversal_.map(layout_.kept_strides), 0,
              plan_.faults.flags(traversal_.map(shape().line_number_strides()))};
    }
    const Share owned = gather_->owned();
    return {owned.count, by_number(shape()).map(layout_.kept_strides),
            owned.first - layout_.first_kept, plan_.faults.owner_flags(owned.first)};
  }

  template <class Matrix, class Sink>
  void copy_matrix(const Matrix& matrix, Index count, Index rows, bool along_rows,
                   const LineMap& to_line, const Sink& sink) const {
    for_each_run("PascalTDMA::copy matrix", plan_.exec(), count, rows, along_rows,
                 CopyMatrix<Coef, Matrix, Sink>{matrix, to_line, sink});
  }

  template <class Matrix>
  void factor_whole(const Matrix& matrix, const LineMap& to_line, bool along_rows) const {
    copy_matrix(matrix, bands_.matrices, bands_.rows, along_rows, to_line, bands_);
    BandLU<Space, Coef>::factor(plan_.exec(), bands_);
  }

  template <class System>
  void solve_whole(const System& system) const {
    const BandUsers lines = users();
    if constexpr (!is_extended<System> && !is_computed<typename System::Rhs>) {
      if (suits_as_it_is(system)) return substitute(lines, system.output.cells);
    }
    Arena arena(workspace_.rhs);
    const BandRhs<Value> rhs{
        bands_, Interleaved(lines.count, bands_.rows, bands_.lanes).take<Value>(arena)};
    copy_rhs(plan_.exec(), system, lines.faults, rhs);
    substitute(lines, rhs.cells);
    write_solution(plan_.exec(), rhs, lines.faults, system);
  }

  /// Whether a thread per line can work in x itself, and at speed.
  template <class System>
  bool suits_as_it_is(const System& system) const {
    const Lines<Value>& x = system.output.cells;
    return !system.matrix.has_pins() && !system.matrix.is_adapted() && !bands_.cyclic &&
           !system.output.blend.scales && system.rhs.cells.data == x.data &&
           system.rows_are_fastest == runs_on_host<Exec> && x.row_stride >= 0 &&
           is_addressable(bands_.rows, parts * x.row_stride);
  }

  void substitute(const BandUsers& lines, const Lines<Value>& cells) const {
    BandLU<Space, Coef>::solve(plan_.exec(), bands_, lines,
                               {reinterpret_cast<Coef*>(cells.data), cells.line_offset.times(parts),
                                parts * cells.row_stride},
                               parts);
  }

  MatrixToSend<Coef> matrix_to_send() const {
    return {gather_->template send_order<Coefficients<Coef>>(layout_.read_to_number, layout_.read,
                                                             layout_.replicated),
            plan_.faults.flags(layout_.read_to_line_number)};
  }

  Gathered gathered_matrix() const {
    const auto diagonal = [&](int which) {
      const auto* const words = reinterpret_cast<const Coef*>(gather_->whole());
      return Stored<Coef>{.cells = {words == nullptr ? nullptr : words + which,
                                    {.inner_stride = 3},
                                    3 * layout_.kept}};
    };
    return {
        diagonal(0), diagonal(1), diagonal(2), {}, LineEnds::of_whole(bands_.rows, bands_.cyclic)};
  }

  Fields<Stored<Value>> gathered_fields() const {
    auto* const cells = reinterpret_cast<Value*>(gather_->whole());
    const Index lines = gather_->owned().count;
    const LineMap adjacent{.inner_stride = 1};
    return {.rhs = {.cells = {cells, adjacent, lines}},
            .output = {.cells = {cells, adjacent, lines}},
            .line_number = adjacent,
            .lines = lines,
            .length = bands_.rows,
            .rows_are_fastest = false};
  }

  const PlanState<Exec>& plan_;
  const BandWorkspace<Space>& workspace_;
  const LineGather<Space>* gather_;
  const BandLayout& layout_;
  const Traversal& traversal_;
  Bands<Coef> bands_;
};

}  // namespace PascalTDMA::detail
