#include <PascalTDMA/detail/input/Slabs.hpp>

#include <PascalTDMA/detail/input/ArrayCopy.hpp>
#include <PascalTDMA/detail/input/EachRun.hpp>
#include <PascalTDMA/detail/input/SolvedLine.hpp>

namespace PascalTDMA::detail {
namespace {

/// Calls visit(operand, its rows, the type in which kernels read it).
template <class System, class Visit>
void for_each_operand(System& system, const Visit& visit) {
  auto& matrix = system.matrix;
  for (int k = -matrix.reach; k <= matrix.reach; ++k)
    visit(matrix.diagonal(k), system.rows(), matrix.type);
  visit(matrix.shift, 1, matrix.type);
  visit(system.rhs, system.rows(), system.rhs.type);
}

/// Makes room for some lines of an Operand, in which they keep their indices. With `exec` it copies
/// them.
Operand slab_of(const Instance* exec, const LineSystem& system, const Operand& operand, Index rows,
                ScalarType type, const Share& slab, Arena& arena) {
  const bool is_shared = operand.line_offset.is_constant();
  const ArrayCopy copy{
      is_shared ? Share{0, 1} : slab, {0, rows}, system.lines, operand.equations, operand.unknowns,
      system.rows_are_fastest};
  std::byte* const cells = arena.take(copy.cells() * type.bytes());
  if (exec != nullptr) copy_operand(*exec, operand, copy, type, cells);
  Operand result = copy.operand(cells, type);
  if (cells != nullptr) result.data = cells - result.line_offset(copy.lines.first) * type.bytes();
  return result;
}

template <class T>
struct CompleteRows {
  static constexpr int run_length = 4;

  KOKKOS_FUNCTION void operator()(Index line, const Run& run) const {
    const SolvedLine<> own(given, line);
    const int reach = given.matrix.reach;
    for (Index row = run.first; row < run.first + run.count; ++row) {
      for (int p = 0; p < given.matrix.block; ++p) {
        rhs.cell<T>(line, row, p) = own.rhs<T>(row, p);
        for (int k = 0; k <= 2 * reach; ++k) {
          for (int q = 0; q < given.matrix.block; ++q)
            diagonals[k].template cell<T>(line, row, p, q) = own.entry<T>(row, k - reach, p, q);
        }
      }
    }
  }

  LineSystem given;
  decltype(MatrixDescription::diagonals) diagonals;
  Operand rhs;
};

}  // namespace

void store_callables(const Instance* exec, LineSystem& system, Arena& arena) {
  for_each_operand(system, [&](Operand& operand, Index rows, ScalarType type) {
    if (operand.computation != nullptr)
      operand = slab_of(exec, system, operand, rows, type, {0, system.lines}, arena);
  });
}

Slabs::Slabs(const LineSystem& system, Reading reading, ScalarType arithmetic)
    : system_(system),
      reading_(reading),
      arithmetic_(arithmetic),
      completes_(completes(system.matrix, reading)),
      most_lines_(system.lines) {
  bool varies = completes_;
  for_each_operand(system, [&](const Operand& operand, Index /*rows*/, ScalarType type) {
    if (!needs_copy(operand, type)) return;
    copies_ = true;
    varies = varies || !operand.line_offset.is_constant();
  });
  // A fifth of the lines, in whole tiles if there are many.
  if (varies) most_lines_ = round_up(divide_up(system.lines, 5), system.lines >= 1024 ? 32 : 1);
}

bool Slabs::needs_copy(const Operand& operand, ScalarType wanted) const {
  if (completes_ || reading_ == Reading::any_type) return operand.computation != nullptr;
  return reading_ < Reading::callables && !operand.is_stored_as(wanted);
}

LineSystem Slabs::stored(const Instance* exec, const Share& slab, Arena& arena) const {
  LineSystem result = system_;
  for_each_operand(result, [&](Operand& operand, Index rows, ScalarType type) {
    if (needs_copy(operand, type))
      operand = slab_of(exec, system_, operand, rows, type, slab, arena);
  });
  return result;
}

LineSystem Slabs::completed(const Instance* exec, const LineSystem& given, const Share& slab,
                            Arena& arena) const {
  const MatrixDescription& matrix = given.matrix;
  const auto room = [&](int unknowns) {
    const Operand model{
        .line_offset = {.inner_stride = 1}, .equations = matrix.block, .unknowns = unknowns};
    return slab_of(nullptr, given, model, given.rows(), arithmetic_, slab, arena);
  };
  LineSystem result = given;
  result.matrix = {
      .reach = matrix.reach, .block = matrix.block, .type = arithmetic_, .ends = matrix.ends};
  for (int k = -matrix.reach; k <= matrix.reach; ++k)
    result.matrix.diagonal(k) = room(matrix.block);
  result.rhs = room(1);
  result.x = {result.rhs};
  if (exec == nullptr) return result;
  with_scalar(arithmetic_, [&]<class T>() {
    for_each_run("PascalTDMA::complete rows", *exec, slab, given,
                 CompleteRows<T>{given, result.matrix.diagonals, result.rhs});
  });
  return result;
}

Index Slabs::bytes() const {
  if (!system_.has_cells() || !(copies_ || completes_)) return 0;
  return Arena::count([&](Arena& arena) {
    const LineSystem given = stored(nullptr, {0, most_lines_}, arena);
    if (completes_) completed(nullptr, given, {0, most_lines_}, arena);
  });
}

void Slabs::for_each(const Instance& exec, const Arena& storage, const Share& lines,
                     FunctionRef<void(const Slab&)> work) const {
  if (!system_.has_cells()) return;
  if (!copies_ && !completes_) return work({system_, system_, lines});
  for (Index done = 0; done < lines.count; done += most_lines_) {
    const Share slab{lines.first + done, std::min(most_lines_, lines.count - done)};
    Arena arena = storage;
    const LineSystem given = stored(&exec, slab, arena);
    work({completes_ ? completed(&exec, given, slab, arena) : given, given, slab});
  }
}

}  // namespace PascalTDMA::detail
