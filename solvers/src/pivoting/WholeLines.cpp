#include <PascalTDMA/detail/pivoting/WholeLines.hpp>

#include "kernels/WriteSolution.hpp"
#include "pivoting/BandSolver.hpp"

#include <PascalTDMA/detail/input/Slabs.hpp>

// NOLINTBEGIN(bugprone-unchecked-optional-access): the steps that gather run only across ranks

namespace PascalTDMA::detail {
namespace {

/// Writes a row as [diagonal][unknown][equation], and its right-hand side.
template <class Coef, class Value>
struct PackRows {
  static constexpr int run_length = 4;

  KOKKOS_FUNCTION void operator()(Index item, const Run& run) const {
    const SolvedLine line(system, to_line(item));
    const int block = system.matrix.block;
    for (Index row = run.first; row < run.first + run.count; ++row) {
      std::byte* const record = order.at(item, row);
      auto* entry = reinterpret_cast<Coef*>(record);
      for (int offset = -system.matrix.reach; offset <= system.matrix.reach && has_matrix;
           ++offset) {
        for (int k = 0; k < block * block; ++k)
          put(item, row, *entry++,
              line.entry<Coef>(row, offset, k % block, k / block, pinned_diagonal<RealOf<Coef>>));
      }
      for (int p = 0; p < block && has_rhs; ++p)
        put(item, row, reinterpret_cast<Value*>(record + rhs_offset)[p], line.rhs<Value>(row, p));
    }
  }

  /// So that `check` names this rank, and not the line's owner.
  template <class T>
  KOKKOS_FUNCTION void put(Index item, Index row, T& place, const T& value) const {
    place = value;
    faults.require_finite(item, value, {row, FaultPlace::in_run});
  }

  LineSystem system;
  LineMap to_line;
  SendOrder order;
  bool has_matrix, has_rhs;
  Index rhs_offset;
  FaultFlags faults;
};

/// Calls work(a system without callables, the matrices of the layout that can be read from it).
/// With a callable in the matrix, each line has its own.
void for_each_matrix(const SolveContext& context, const Call& call, bool has_matrix, bool has_rhs,
                     Index matrices, FunctionRef<void(const LineSystem&, const Share&)> work) {
  LineSystem system = call;
  if (!has_rhs) system.rhs = {};
  if (!has_matrix) system.matrix.diagonals = {};
  Slabs(system, Reading::any_type, {})
      .for_each(context.exec(), call.slabs, {0, call.lines}, [&](const Slab& slab) {
        work(slab.system, slab.lines.count == call.lines ? Share{0, matrices} : slab.lines);
      });
}

}  // namespace

WholeLines::WholeLines(Workspace& workspace, const SolveContext& context)
    : context_(context), workers_{} {
  const Distribution& distribution = context.distribution;
  const ScalarType value = distribution.arithmetic();
  const bool on_host = context.exec().is_host();
  const BandShape shape{distribution.all_rows, distribution.options.cyclic, distribution.reach,
                        distribution.block, on_host ? 1 : 32};
  Index lines = distribution.shape.lines();
  if (distribution.exchanges) {
    gather_.emplace(workspace, context.comm, distribution.rows_by_rank, lines,
                    distribution.options.transport, largest_record().pitch);
    lines = gather_->owned().count;
    solution_ = workspace.take("gathered solution", lines * shape.size() * value.bytes());
  }
  const Index count = on_host ? std::min<Index>(context.exec().concurrency(), lines) : lines;
  workers_ = {shape, count, workspace.take("band matrices", Arena::count([&](Arena& arena) {
                                             Bands(shape, count, value, arena);
                                           })),
              workspace.take("band right-hand sides", Arena::count([&](Arena& arena) {
                               shape.carve(arena, count, shape.size(), value.bytes());
                             }))};
}

SystemType WholeLines::type_of(const Call& call) const {
  const ScalarType value = context_.distribution.arithmetic();
  return {value, {value.is_single, call.matrix.type.is_complex}, value};
}

WholeLines::RowRecord WholeLines::record_of(bool has_matrix, bool has_rhs, ScalarType coef) const {
  const Distribution& distribution = context_.distribution;
  const Index block = distribution.block;
  const Index value = distribution.arithmetic().bytes();
  const Index matrix = has_matrix ? (2 * distribution.reach + 1) * block * block * coef.bytes() : 0;
  return {has_matrix, has_rhs, round_up(matrix, value),
          has_rhs ? round_up(matrix, value) + block * value : matrix};
}

KeptBands WholeLines::carve(Arena& arena, const Call& call, const MatrixForm& form) const {
  const auto layout = BandLayout::of(context_.distribution, form, call.traversal);
  return {layout, Bands(workers_.shape, layout.kept, type_of(call).coef, arena)};
}

void WholeLines::factor_here(const Call& call, const KeptBands& kept) const {
  for_each_matrix(context_, call, true, false, kept.layout.read,
                  [&](const LineSystem& system, const Share& slots) {
                    factor_bands(context_.exec(), type_of(call), system, kept.bands, slots,
                                 kept.layout.read_to_line);
                  });
}

void WholeLines::factor(const Call& call, const KeptBands& kept) const {
  if (call.lines == 0 || workers_.shape.rows == 0) return;
  const BandLayout& layout = kept.layout;
  if (!gather_) {
    factor_here(call, kept);
    return flag_bands(context_.exec(), kept.bands,
                      {{0, call.lines},
                       context_.faults.flags(call.line_number),
                       call.traversal.map(layout.kept_strides)});
  }
  const RowRecord record = record_of(true, false, type_of(call).coef);
  pack(call, record, layout);
  layout.replicated ? gather_->broadcast(layout.read, record.pitch) : gather_->gather(record.pitch);
  factor_bands(context_.exec(), type_of(call), gathered(call, record, layout.kept), kept.bands,
               {0, layout.kept}, {.inner_stride = 1});
  const Share owned = gather_->owned();
  flag_bands(context_.exec(), kept.bands,
             {{0, owned.count},
              context_.faults.owner_flags(owned.first),
              by_number(context_.distribution.shape).map(layout.kept_strides),
              owned.first - layout.first_kept});
}

void WholeLines::solve(const Call& call, const KeptBands* kept, bool is_queued) const {
  if (call.lines == 0 || workers_.shape.rows == 0) return;
  if (gather_) {
    RowRecord record = record_of(kept == nullptr, true, type_of(call).coef);
    if (is_queued) record.pitch = largest_record().pitch;
    return solve_gathered(call, kept, record);
  }
  const auto phase = context_.enter(Phase::local_solve);
  if (kept != nullptr) return solve_here(call, kept);
  // Matrices that lines share are factored once, if the workers have room for them.
  const MatrixForm form = form_of(call);
  const Index distinct = form.distinct_lines(context_.distribution.shape).lines();
  if (distinct == call.lines || distinct > workers_.count) return solve_here(call, nullptr);
  Arena arena(workers_.matrices);
  const KeptBands shared = carve(arena, call, form);
  factor_here(call, shared);
  solve_here(call, &shared);
}

void WholeLines::solve_here(const Call& call, const KeptBands* kept) const {
  BandUsers users{{}, context_.faults.flags(call.line_number)};
  if (kept != nullptr) users.to_slot = call.traversal.map(kept->layout.kept_strides);
  Slabs(call, Reading::adaptors, {})
      .for_each(context_.exec(), call.slabs, {0, call.lines}, [&](const Slab& slab) {
        users.lines = slab.lines;
        solve_bands(context_.exec(), type_of(call), slab.system,
                    kept != nullptr ? &kept->bands : nullptr, users, workers_);
      });
}

void WholeLines::solve_gathered(const Call& call, const KeptBands* kept,
                                const RowRecord& record) const {
  const SystemType type = type_of(call);
  const Share owned = gather_->owned();
  const Index row_bytes = Index{call.matrix.block} * type.value.bytes();
  // Ranks need not agree on the form of a matrix that is not factored.
  pack(call, record, {call.lines, {.inner_stride = 1}, call.line_number, call.line_number});
  gather_->gather(record.pitch);
  if (owned.count > 0) {
    const auto phase = context_.enter(Phase::reduced_solve);
    BandUsers users{{0, owned.count}, context_.faults.owner_flags(owned.first)};
    if (kept != nullptr) {
      users.to_slot = by_number(context_.distribution.shape).map(kept->layout.kept_strides);
      users.first = owned.first - kept->layout.first_kept;
    }
    solve_bands(context_.exec(), type, gathered(call, record, owned.count),
                kept != nullptr ? &kept->bands : nullptr, users, workers_);
    context_.faults.spoil(
        {solution_.data, static_cast<std::size_t>(row_bytes), owned, workers_.shape.rows});
  }
  gather_->scatter(solution_.data, row_bytes);
  const auto phase = context_.enter(Phase::reconstruct);
  with_arithmetic(type, [&]<class Coef, class Value>() {
    write_solution<Value>(context_.exec(), call, {0, call.lines},
                          gather_->send_order(call.line_number, call.lines, row_bytes), 1,
                          context_.faults.flags(call.line_number));
  });
}

void WholeLines::send_idly() const {
  const Distribution& distribution = context_.distribution;
  if (distribution.shape.lines() == 0 || distribution.all_rows == 0) return;
  gather_->gather(largest_record().pitch);
  gather_->scatter(solution_.data, Index{distribution.block} * distribution.arithmetic().bytes());
}

void WholeLines::pack(const Call& call, const RowRecord& record, const BandLayout& layout) const {
  const auto phase = context_.enter(Phase::reduce);
  const SendOrder order =
      gather_->send_order(layout.read_to_number, layout.read, record.pitch, layout.replicated);
  for_each_matrix(
      context_, call, record.has_matrix, record.has_rhs, layout.read,
      [&](const LineSystem& system, const Share& items) {
        with_arithmetic(type_of(call), [&]<class Coef, class Value>() {
          for_each_run("PascalTDMA::pack rows", context_.exec(), items, system,
                       PackRows<Coef, Value>{system, layout.read_to_line, order, record.has_matrix,
                                             record.has_rhs, record.rhs_offset,
                                             context_.faults.flags(layout.read_to_line_number)});
        });
      });
}

/// What has arrived, as a system of whole lines.
LineSystem WholeLines::gathered(const Call& call, const RowRecord& record, Index lines) const {
  const SystemType type = type_of(call);
  const int block = call.matrix.block;
  const auto cells = [&](const std::byte* first, Index pitch, ScalarType of, int unknowns) {
    return Operand{first,
                   {.inner_stride = pitch / of.bytes()},
                   lines * pitch / of.bytes(),
                   1,
                   block,
                   block,
                   unknowns,
                   of};
  };
  LineSystem whole{{.reach = call.matrix.reach,
                    .block = block,
                    .type = type.coef,
                    .ends = LineEnds::of_whole(workers_.shape.rows, workers_.shape.cyclic)}};
  whole.lines = lines;
  if (lines == 0) return whole;
  for (Index k = 0; k <= Index{2} * call.matrix.reach && record.has_matrix; ++k)
    whole.matrix.diagonals[k] = cells(gather_->whole() + k * block * block * type.coef.bytes(),
                                      record.pitch, type.coef, block);
  whole.rhs = cells(gather_->whole() + record.rhs_offset, record.pitch, type.value, 1);
  whole.x.cells = cells(solution_.data, Index{block} * type.value.bytes(), type.value, 1);
  return whole;
}

}  // namespace PascalTDMA::detail

// NOLINTEND(bugprone-unchecked-optional-access)
