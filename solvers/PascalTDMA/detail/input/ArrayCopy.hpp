#pragma once

// Stores an array, or what a callable gives, without gaps.

#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/HostArray.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// Where the copy of one array lies.
struct ArrayCopy {
  ArrayCopy() = default;

  /// Without gaps, in the order of `traversal`. `end` is the storage's bytes so far, and grows.
  ArrayCopy(const MatrixForm& form, bool varies_by_row, const Distribution& distribution,
            Index cell_bytes, Index& end);

  bool is_number = true;
  Kokkos::complex<double> number;
  Index offset = 0;
  PerDimension strides{};
  Index lines = 0, rows = 0;  ///< that are stored
  Index first_line = 0;
  LineMap to_line;  ///< from a stored line to one in the plan's Traversal that has it
  bool rows_are_fastest = false;
};

/// On a GPU a thread copies a few cells that lie far apart, so that a warp's lie together.
template <class Array, class T>
struct CopyCells {
  static constexpr int per_thread = 4;

  KOKKOS_FUNCTION void operator()(Index item) const {
    T entries[per_thread] = {};
    PASCALTDMA_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const Index cell = Kokkos::min(item + k * threads, cells - 1);
      const Index slow = fastest.into(cell);
      const Index fast = cell - slow * fastest.value;
      entries[k] = from.at(first_line + to_line(rows_are_fastest ? slow : fast),
                           rows_are_fastest ? fast : slow);
    }
    PASCALTDMA_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (item + k * threads < cells) to[item + k * threads] = entries[k];
    }
  }

  Array from;
  T* to;
  Index first_line;
  LineMap to_line;
  Index cells, threads;
  Divisor fastest;
  bool rows_are_fastest;
};

/// On a CPU a thread copies pieces that are contiguous in the copy, with vector loops.
template <class T>
struct CopyPieces {
  static constexpr Index piece = 1024;

  void operator()(Index item) const {
    const Index fastest = copy.rows_are_fastest ? copy.rows : copy.lines;
    const Index slow = item / divide_up(fastest, piece);
    const Index first = item % divide_up(fastest, piece) * piece;
    const auto count = static_cast<int>(std::min(piece, fastest - first));
    const StoredEvaluator<T, T> stored(from);
    const Evaluator<T>& source = from.evaluator ? *from.evaluator : stored;
    T* const entries = to + slow * fastest + first;
    if (copy.rows_are_fastest) {
      return source.along_rows(copy.first_line + copy.to_line(slow), first, count, entries);
    }
    for (int done = 0, even = 1; done < count; done += even) {
      if (copy.to_line.inner_stride == 1)
        even = copy.to_line.even_lines(first + done, count - done);
      source.across_lines({copy.first_line + copy.to_line(first + done), slow, even, 1, 0},
                          entries + done);
    }
  }

  HostArray<T> from;
  T* to;
  ArrayCopy copy;
};

template <class Space, class Array, class T>
void copy_array(const Space& exec, const Array& array, const ArrayCopy& copy, T* to) {
  const Index fastest = copy.rows_are_fastest ? copy.rows : copy.lines;
  const Index cells = copy.lines * copy.rows;
  if constexpr (std::is_same_v<Array, HostArray<T>>) {
    for_each_index("PascalTDMA::copy matrix", exec,
                   cells / fastest * divide_up(fastest, CopyPieces<T>::piece),
                   CopyPieces<T>{array, to, copy});
  } else {
    const Index threads = divide_up(cells, CopyCells<Array, T>::per_thread);
    for_each_index("PascalTDMA::copy matrix", exec, threads,
                   CopyCells<Array, T>{array, to, copy.first_line, copy.to_line, cells, threads,
                                       fastest, copy.rows_are_fastest});
  }
}

}  // namespace PascalTDMA::detail
