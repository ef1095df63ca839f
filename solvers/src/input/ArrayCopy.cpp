#include <PascalTDMA/detail/input/ArrayCopy.hpp>

#include "input/StoredEvaluator.hpp"

namespace PascalTDMA::detail {
namespace {

/// A CPU's thread copies pieces that are contiguous in the copy, with vector loops.
template <class T>
struct CopyPieces {
  static constexpr Index piece = 1024;

  Index fastest() const { return copy.rows_are_fastest ? copy.rows.count : copy.lines.count; }

  void operator()(Index item) const {
    const Index slow = item / divide_up(fastest(), piece);
    const Index first = item % divide_up(fastest(), piece) * piece;
    const auto count = static_cast<int>(std::min(piece, fastest() - first));
    T* const entries = to + slow * fastest() + first;
    const auto line_of = [&](Index entry, Index line) {
      return entry * copy.all_lines + copy.lines.first + copy.to_line(line);
    };
    if (copy.rows_are_fastest) {
      return from.along_rows(line_of(slow / copy.lines.count, slow % copy.lines.count),
                             copy.rows.first + first, count, entries);
    }
    const int per_cell = copy.equations * copy.unknowns;
    for (int done = 0, even = 1; done < count; done += even) {
      if (copy.to_line.inner_stride == 1)
        even = copy.to_line.even_lines(first + done, count - done);
      from.across_lines(
          {line_of(slow % per_cell, first + done), copy.rows.first + slow / per_cell, even, 1, 0},
          entries + done);
    }
  }

  const Evaluator<T>& from;
  const ArrayCopy& copy;
  T* to;
};

/// An Operand as CopyCells reads it.
template <class T>
struct OperandCells {
  KOKKOS_FUNCTION T at(Index place, Index row) const {
    const auto entry = static_cast<int>(all_lines.into(place));
    const auto q = static_cast<int>(equations.into(entry));
    return operand.at<T>(place - entry * all_lines.value, row, entry - q * operand.equations, q);
  }

  Operand operand;
  Divisor all_lines, equations;
};

}  // namespace

Operand ArrayCopy::operand(const void* data, ScalarType type) const {
  const Index line_stride = rows_are_fastest ? rows.count : 1;
  const Index entry_stride = lines.count * line_stride;
  const Index row_stride = rows_are_fastest ? 1 : entry_stride * equations * unknowns;
  return {data,
          {.inner_stride = lines.count > 1 ? line_stride : 0},
          rows.count > 1 ? row_stride : 0,
          entry_stride,
          entry_stride * equations,
          equations,
          unknowns,
          type};
}

template <class T>
void Evaluator<T>::store(const Instance& exec, const ArrayCopy& copy, void* to) const {
  if (copy.cells() == 0) return;
  const CopyPieces<T> pieces{*this, copy, static_cast<T*>(to)};
  const Index count = copy.cells() / pieces.fastest() * divide_up(pieces.fastest(), pieces.piece);
  exec.run("PascalTDMA::copy matrix", HostLoop::over(count, pieces));
}

template <class T>
Kokkos::complex<double> Evaluator<T>::at(Index line, Index row) const {
  T entry;
  along_rows(line, row, 1, &entry);
  return convert<Kokkos::complex<double>>(entry);
}

template class Evaluator<float>;
template class Evaluator<double>;
template class Evaluator<Kokkos::complex<float>>;
template class Evaluator<Kokkos::complex<double>>;

void copy_operand(const Instance& exec, const Operand& from, const ArrayCopy& copy, ScalarType type,
                  void* to) {
  if (from.computation != nullptr) return from.computation->store(exec, copy, to);
  with_scalar(type, [&]<class T>() {
    using Default = Kokkos::DefaultExecutionSpace;
    if (exec.is_host()) return StoredEvaluator<T>(from, copy.all_lines).store(exec, copy, to);
    if constexpr (!runs_on_host<Default>)
      copy_cells(exec.as<Default>(), OperandCells<T>{from, copy.all_lines, from.equations}, copy,
                 static_cast<T*>(to));
  });
}

}  // namespace PascalTDMA::detail
