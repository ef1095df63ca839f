#pragma once

// A copy of a matrix that keeps its form: each array is stored only along the dimensions in which
// it varies. A solve with it reads no more than a solve with the matrix.

#include <PascalTDMA/detail/input/ArrayCopy.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/MatrixForm.hpp>
#include <PascalTDMA/detail/input/RowMatrix.hpp>
#include <PascalTDMA/detail/runtime/Arena.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>

#include <array>

namespace PascalTDMA::detail {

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
        copy_array(exec, array, copy, reinterpret_cast<T*>(storage + copy.offset));
    });
  }

  /// For lines in the order of `traversal`.
  template <class Matrix>
  Matrix matrix(const std::byte* storage, const Traversal& traversal) const {
    const auto entries = [&](Which which) {
      return stored<typename Matrix::Entry>(which, storage, traversal);
    };
    return {{entries(lower), entries(diagonal), entries(upper), entries(shift), ends_,
             stored<Mark>(pinned, storage, traversal), pins_zero_shift_},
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
    visit.template operator()<Mark>(pinned, matrix.pinned);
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

  std::array<ArrayCopy, end + 1> arrays_;
  LineEnds ends_;
  Adaptors adaptors_;
  bool pins_zero_shift_ = false;
  Index bytes_ = 0;
};

}  // namespace PascalTDMA::detail
