#pragma once

// Stores an array, or what a callable gives, without gaps.

#include <PascalTDMA/detail/input/Operand.hpp>
#include <PascalTDMA/detail/numbers/Partition.hpp>

namespace PascalTDMA::detail {

/// Which cells are stored, and how: as [row][entry][line], or as [entry][line][row].
///
/// To the array that is read, entry (p, q) of a line is the line
/// `line + (p + q * equations) * all_lines`.
struct ArrayCopy {
  Share lines{}, rows{};
  Index all_lines = 0;
  int equations = 1, unknowns = 1;
  bool rows_are_fastest = false;
  LineMap to_line{.inner_stride = 1};  ///< from a stored line to the array's, less `lines.first`

  Index cells() const { return lines.count * rows.count * equations * unknowns; }

  /// The copy at `data`, with its lines in the order in which they are stored.
  Operand operand(const void* data, ScalarType type) const;
};

/// Queues the copy of an Operand that is no number, as entries of `type`.
void copy_operand(const Instance& exec, const Operand& from, const ArrayCopy& copy, ScalarType type,
                  void* to);

/// A thread copies a few cells that lie far apart, so that a warp's lie together.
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
      const Index place = copy.rows_are_fastest ? slow : fast;
      const Index entry = lines.into(place);
      entries[k] = from.at(
          copy.lines.first + copy.to_line(place - entry * lines.value) + entry * copy.all_lines,
          copy.rows.first + (copy.rows_are_fastest ? fast : slow));
    }
    PASCALTDMA_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (item + k * threads < cells) to[item + k * threads] = entries[k];
    }
  }

  Array from;
  T* to;
  ArrayCopy copy;
  Index cells, threads;
  Divisor fastest, lines;
};

template <class Space, class Array, class T>
void copy_cells(const Space& exec, const Array& array, const ArrayCopy& copy, T* to) {
  const Index cells = copy.cells();
  if (cells == 0) return;
  const Index threads = divide_up(cells, CopyCells<Array, T>::per_thread);
  for_each_index(
      "PascalTDMA::copy matrix", exec, threads,
      CopyCells<Array, T>{array, to, copy, cells, threads,
                          copy.rows_are_fastest ? copy.rows.count : cells / copy.rows.count,
                          copy.lines.count});
}

/// A callable for a GPU.
template <class Space, class Array>
class DeviceComputation final : public Computation {
 public:
  explicit DeviceComputation(const Array& array) : array_(array) {}

  void store(const Instance& exec, const ArrayCopy& copy, void* to) const override {
    copy_cells(exec.as<Space>(), array_, copy, static_cast<typename Array::Entry*>(to));
  }

 private:
  Array array_;
};

}  // namespace PascalTDMA::detail
