#include <PascalTDMA/detail/kernels/Levels.hpp>

#include "kernels/Tracers.hpp"

#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/SolvedLine.hpp>

#include <stdexcept>
#include <utility>

namespace PascalTDMA::detail {

namespace {

/// Carries the solution of a completed Slab to x.
template <class Value>
struct WriteSolution {
  static constexpr int run_length = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    if (faults.head->is_stopped || faults.is_flagged(line)) return;
    const SolvedLine<> own(system, line);
    for (Index row = run.first; row < run.first + run.count; ++row) {
      for (int p = 0; p < system.matrix.block; ++p) {
        if (!own.store(row, p, solution.cell<Value>(line, row, p)))
          faults.report_unwritten(line, true);
      }
    }
  }

  LineSystem system;
  Operand solution;
  FaultFlags faults;
};

}  // namespace

KernelProblem reduced_problem(SystemType type, Index lines, Index length) {
  type.cell = type.value;
  return {lines, length, type, MatrixKind::reduced, false, false};
}

/// The shortest level takes the Sweep's own Step. The others reduce before it, or reconstruct after
/// it.
void for_each_level(const KernelResources& resources, KernelProblem problem, const Sweep& sweep,
                    const Records* swept, Arena& arena, EachLaunch launch) {
  problem.one_pass = sweep.step != Step::reduce && !sweep.follows_reduce;
  const KernelChoice choice = choose_kernel(problem, resources.device, resources.tuning);
  if (choice.is_one_launch())
    return launch(sweep.step, choice, swept, sweep.outside != nullptr ? *sweep.outside : Records());
  const Records chunks = Records::carve(arena, problem.type, problem.lines, choice.chunks);
  if (!sweep.follows_reduce) launch(Step::reduce, choice, swept, chunks);
  for_each_level(resources, reduced_problem(problem.type, problem.lines, choice.chunks), sweep,
                 &chunks, arena, launch);
  if (sweep.step == Step::whole || sweep.step == Step::reconstruct)
    launch(Step::reconstruct, choice, swept, chunks);
}

Reading reading_of(const Call& call, ScalarType arithmetic, const DeviceTraits& device) {
  if (call.matrix.reach > 2 && call.matrix.type != arithmetic) return Reading::nothing;
  if (call.matrix.block > 1) return Reading::plain;
  if (!device.has_teams() || call.own_kernel != nullptr) return Reading::callables;
  return call.matrix.reach > 1 ? Reading::terms : Reading::adaptors;
}

Levels::Levels(const SolveContext& context, const Kernels& kernels, const Call& call)
    : context_(context),
      kernels_(kernels),
      call_(call),
      reading_(reading_of(call, context.distribution.arithmetic(), kernels.device)),
      is_completed_(Slabs::completes(call.matrix, reading_)),
      type_([&] {
        const ScalarType value = context.distribution.arithmetic();
        return SystemType{is_completed_ ? value : context.distribution.scalar,
                          {value.is_single, call.matrix.type.is_complex},
                          value,
                          call.matrix.is_diffusion,
                          call.matrix.reach,
                          call.matrix.block};
      }()),
      solver_(kernels.find_solver(type_)) {}

TableLayout Levels::table_layout() const {
  return TableLayout::of(context_.distribution, type_, kernels_.device, kernels_.tuning,
                         call_.rows_are_fastest);
}

void Levels::prepare_table(const Table& kept) {
  const MatrixDescription& matrix = call_.matrix;
  const MatrixKind kind = kind_of(matrix, type_, kernels_.device.has_teams());
  if (kind == MatrixKind::per_line || !call_.has_cells()) return;
  // A user's file compiles the kernels for a Table only beside a matrix of one type.
  const auto is_plain = [&](const Operand& operand) { return operand.is_stored_as(matrix.type); };
  if (call_.own_kernel != nullptr && !matrix.all_operands(is_plain)) return;
  if (kept.kind != MatrixKind::per_line && kept.layout == table_layout()) {
    table_ = kept;
  } else if (kernels_.table.bytes > 0) {
    Arena arena(kernels_.table);
    table_ = Table::carve(arena, kind, table_layout(), type_);
    table_.fill(context_.exec(), call_, type_);
  }
}

KernelProblem Levels::problem_of(Index lines, Index rows, MatrixKind kind) const {
  const MatrixDescription& matrix = call_.matrix;
  const bool on_teams = kernels_.device.has_teams();
  KernelProblem problem{lines, rows, type_, kind, call_.rows_are_fastest, false};
  problem.writes_apart = call_.writes_apart && !call_.x.accumulates();
  const auto note = [&](const Operand& operand, ScalarType read_as) {
    problem.even_lines = std::min(problem.even_lines, operand.line_offset.inner_lines.value);
    const bool is_evaluated = on_teams ? operand.computation != nullptr
                                       : matrix.is_transposed || !operand.is_stored_as(read_as);
    problem.evaluates = problem.evaluates || (is_evaluated && reading_ == Reading::callables);
  };
  for (int k = -matrix.reach; k <= matrix.reach; ++k) note(matrix.diagonal(k), matrix.type);
  note(call_.rhs, call_.rhs.type);
  note(call_.x.cells, call_.rhs.type);
  // Lanes that do not lie side by side are gathered, best in narrow tiles.
  const Operand& x = call_.x.cells;
  if (matrix.block > 1 && !is_completed_ && x.data != nullptr && x.line_offset.inner_stride != 1)
    problem.rows_are_fastest = true;
  return problem;
}

Index Levels::usable_tracers() const {
  const Index tracers = count_tracers(call_, kernels_);
  if (tracers == 1 || table_.kind != MatrixKind::per_line ||
      Slabs(call_, reading_, type_.value).bytes() > 0 ||
      (call_.matrix.is_transposed && context_.distribution.exchanges))
    return 1;
  if (kernels_.device.has_teams() && (call_.own_kernel != nullptr || call_.is_kept_across_ranks))
    return 1;
  return takes_tracers_in_turn(type_, kernels_.device) ? tracers : 1;
}

bool Levels::sweeps_whole_lines() const {
  KernelProblem problem = problem_of(call_.lines, call_.rows(), MatrixKind::shared);
  problem.one_pass = !context_.distribution.exchanges;
  problem.is_open = problem.one_pass && call_.matrix.ends.is_open;
  return choose_kernel(problem, kernels_.device, kernels_.tuning).chunks == 1;
}

void Levels::sweep(const Sweep& sweep, const Share& lines) const {
  if (!call_.has_cells()) return;
  KernelProblem problem = problem_of(call_.lines, call_.rows(), table_.kind);
  problem.is_open = sweep.outside == nullptr && call_.matrix.ends.is_open;
  if (lines.count == call_.lines) problem.tracers = usable_tracers();
  run(problem, sweep, nullptr,
      {{}, {}, context_.faults.flags(call_.line_number), {}, lines, {0, call_.rows()}});
  if (table_.kind == MatrixKind::rotated && sweep.step == Step::whole)
    context_.faults.note_all_pivoted();
}

void Levels::reduce_window(Index lines, const Share& rows, const Records& segments) const {
  run(problem_of(lines, rows.count, MatrixKind::per_line), {Step::reduce, &segments}, nullptr,
      {{}, {}, context_.faults.flags(call_.line_number), {}, {0, lines}, rows});
}

void Levels::merge(const Sweep& sweep, const Records& records, const FaultFlags& faults) const {
  run(reduced_problem(type_, records.lines, records.length), sweep, &records,
      {{}, {}, faults, {}, {0, records.lines}, {}});
}

void Levels::run(const KernelProblem& problem, const Sweep& sweep, const Records* records,
                 Pass pass) const {
  pass.cyclic = !call_.matrix.ends.is_open || problem.kind == MatrixKind::rotated;
  Arena arena(records == nullptr ? kernels_.row_levels : kernels_.rank_levels);
  for_each_level(
      kernels_, problem, sweep, records, arena,
      [&](Step step, const KernelChoice& choice, const Records* swept, const Records& reduced) {
        if (std::cmp_greater(choice.workspace_bytes, kernels_.workspace.bytes))
          throw std::logic_error("PascalTDMA: the plan has too little workspace for a kernel");
        Pass own = pass;
        own.step = step;
        own.reduced = reduced;
        if (choice.quick.lanes > 0)
          own.deferrals =
              reinterpret_cast<std::uint8_t*>(kernels_.workspace.data + choice.quick.deferrals);
        // The first pass has seen this rank's own faults. What is new in the second came from
        // outside.
        if (step == Step::reconstruct) own.faults.own_rows = false;
        // A second pass writes, so it must not flag a line that the first has passed.
        if (step == Step::reconstruct && (sweep.follows_reduce || !choice.is_one_launch()))
          own.faults.growth_limit = std::numeric_limits<int>::max();
        if (swept == nullptr) return launch_rows(choice, own);
        own.faults.knows_rows = false;
        own.rows = {0, swept->length};
        solver_.merge({kernels_, choice, own}, *swept);
      });
}

void Levels::launch_rows(const KernelChoice& choice, Pass pass) const {
  const RowKernel& kernel = call_.own_kernel != nullptr ? *call_.own_kernel : solver_;
  Slabs(call_, reading_, type_.value)
      .for_each(context_.exec(), call_.slabs, Share(pass.lines), [&](const Slab& slab) {
        pass.lines = slab.lines;
        kernel.sweep({kernels_, choice, pass}, slab.system, table_);
        if (!is_completed_ || !pass.writes_solution()) return;
        with_arithmetic(type_, [&]<class Coef, class Value>() {
          for_each_run("PascalTDMA::write solution", context_.exec(), slab.lines, call_,
                       WriteSolution<Value>{slab.given, slab.system.x.cells,
                                            context_.faults.flags(call_.line_number)});
        });
      });
}

}  // namespace PascalTDMA::detail
