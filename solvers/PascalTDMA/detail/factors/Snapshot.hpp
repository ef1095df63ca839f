#pragma once

// A copy of a matrix that keeps its form: each array is stored only along the dimensions in which
// it varies. A solve with it reads no more than a solve with the matrix.

#include <PascalTDMA/detail/input/HostArray.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <array>
#include <cstring>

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
  LineMap to_line;            ///< from a stored line to one in the plan's Traversal that has it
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
      entries[k] = from.at(to_line(rows_are_fastest ? slow : fast), rows_are_fastest ? fast : slow);
    }
    PASCALTDMA_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (item + k * threads < cells) to[item + k * threads] = entries[k];
    }
  }

  Array from;
  T* to;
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
      source.along_rows(copy.to_line(slow), first, count, entries);
    } else if (copy.to_line.is_identity()) {
      source.across_lines({first, slow, count, 1, 0}, entries);
    } else {
      for (int k = 0; k < count; ++k)
        source.along_rows(copy.to_line(first + k), slow, 1, entries + k);
    }
  }

  HostArray<T> from;
  T* to;
  ArrayCopy copy;
};

class Snapshot {
 public:
  Snapshot() = default;

  /// Only lays it out. `matrix` is in the plan's own Traversal. Without its diagonals a matrix
  /// still tells which rows are pinned, or outside their lines.
  template <class Matrix>
  Snapshot(const Matrix& matrix, const Distribution& distribution, bool keeps_diagonals = true)
      : ends_(matrix.ends),
        adaptors_(Adaptors::of(matrix)),
        pins_zero_shift_(matrix.pins_zero_shift) {
    const Traversal traversal(distribution.shape, distribution.strides);
    for_each_array(matrix, [&]<class T>(Which which, const auto& array) {
      if (!keeps_diagonals && which < shift) return;
      if (array.is_number()) {
        if constexpr (!is_computed<std::remove_cvref_t<decltype(array)>> &&
                      !std::is_same_v<T, Index>)
          arrays_[which].number = Kokkos::complex<double>(T(array.number));
      } else {
        arrays_[which] = {form_of_array(array, traversal), array.differs_by_row(), distribution,
                          sizeof(T), bytes_};
      }
    });
  }

  Index bytes() const { return bytes_; }

  template <class Space, class Matrix>
  void fill(const Space& exec, const Matrix& matrix, std::byte* storage) const {
    for_each_array(matrix, [&]<class T>(Which which, const auto& array) {
      const ArrayCopy& copy = arrays_[which];
      if (copy.lines * copy.rows > 0)
        fill(exec, array, copy, reinterpret_cast<T*>(storage + copy.offset));
    });
  }

  /// For lines in the order of `traversal`.
  template <class Matrix>
  Matrix matrix(const std::byte* storage, const Traversal& traversal) const {
    const auto entries = [&](Which which) {
      return stored<typename Matrix::Entry>(which, storage, traversal);
    };
    return {{entries(lower), entries(diagonal), entries(upper), entries(shift), ends_,
             stored<bool>(pinned, storage, traversal), pins_zero_shift_},
            bounds(storage, traversal),
            adaptors_.diffusion,
            adaptors_.transposed,
            entries(upper_before),
            entries(lower_after)};
  }

  Bounds bounds(const std::byte* storage, const Traversal& traversal) const {
    const auto bound = [&](Which which, const std::optional<Index>& number) {
      return number ? Bound{.number = *number}
                    : Bound::of(stored<Index>(which, storage, traversal).cells);
    };
    if (!adaptors_.ragged) return {};
    return {true, bound(begin, adaptors_.begin), bound(end, adaptors_.end)};
  }

 private:
  enum Which : std::size_t {
    lower,
    diagonal,
    upper,
    upper_before,
    lower_after,
    shift,
    pinned,
    begin,
    end
  };

  template <class Matrix, class Visit>
  static void for_each_array(const Matrix& matrix, const Visit& visit) {
    using Entry = typename Matrix::Entry;
    visit.template operator()<Entry>(lower, matrix.lower);
    visit.template operator()<Entry>(diagonal, matrix.diagonal);
    visit.template operator()<Entry>(upper, matrix.upper);
    visit.template operator()<Entry>(upper_before, matrix.upper_before);
    visit.template operator()<Entry>(lower_after, matrix.lower_after);
    visit.template operator()<Entry>(shift, matrix.shift);
    visit.template operator()<bool>(pinned, matrix.pinned);
    visit.template operator()<Index>(begin, matrix.bounds.begin);
    visit.template operator()<Index>(end, matrix.bounds.end);
  }

  template <class T>
  Stored<T> stored(Which which, const std::byte* storage, const Traversal& traversal) const {
    const ArrayCopy& copy = arrays_[which];
    if (!copy.is_number)
      return {traversal.lines(reinterpret_cast<const T*>(storage + copy.offset), copy.strides)};
    if constexpr (Complex<T>) {
      return {{}, convert<T>(copy.number)};
    } else {
      return {{}, static_cast<T>(copy.number.real())};
    }
  }

  template <class Space, class Array, class T>
  static void fill(const Space& exec, const Array& array, const ArrayCopy& copy, T* to) {
    const Index fastest = copy.rows_are_fastest ? copy.rows : copy.lines;
    const Index cells = copy.lines * copy.rows;
    if constexpr (std::is_same_v<Array, HostArray<T>>) {
      for_each_index("PascalTDMA::copy matrix", exec,
                     cells / fastest * divide_up(fastest, CopyPieces<T>::piece),
                     CopyPieces<T>{array, to, copy});
    } else {
      const Index threads = divide_up(cells, CopyCells<Array, T>::per_thread);
      for_each_index("PascalTDMA::copy matrix", exec, threads,
                     CopyCells<Array, T>{array, to, copy.to_line, cells, threads, fastest,
                                         copy.rows_are_fastest});
    }
  }

  std::array<ArrayCopy, end + 1> arrays_;
  LineEnds ends_;
  Adaptors adaptors_;
  bool pins_zero_shift_ = false;
  Index bytes_ = 0;
};

}  // namespace PascalTDMA::detail
