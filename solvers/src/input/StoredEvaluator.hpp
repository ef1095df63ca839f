#pragma once

#include <PascalTDMA/detail/input/Evaluators.hpp>
#include <PascalTDMA/detail/input/LineSystem.hpp>

#include <algorithm>

namespace PascalTDMA::detail {

/// Reads an Operand that is no callable as entries of its own type, or of a complex one.
template <class T>
class StoredEvaluator final : public Evaluator<T> {
 public:
  StoredEvaluator() = default;
  StoredEvaluator(const Operand& operand, Index all_lines)
      : operand_(&operand), all_lines_(all_lines) {}

  /// This, unless the Operand has an Evaluator of its own.
  const Evaluator<T>& or_own() const {
    return operand_->computation == nullptr
               ? *this
               : static_cast<const Evaluator<T>&>(*operand_->computation);
  }

  void along_rows(Index line, Index row, int count, T* entries) const override {
    copy(line, row, operand_->row_stride, count, entries);
  }

  void across_lines(const Patch& patch, T* entries) const override {
    const LineMap& lines = operand_->line_offset;
    for (int done = 0, even = 0; done < patch.lines; done += even) {
      even = lines.even_lines((patch.line + done) % all_lines_, patch.lines - done);
      for (int k = 0; k < patch.rows; ++k)
        copy(patch.line + done, patch.row + k, lines.inner_stride, even,
             entries + k * patch.pitch + done);
    }
  }

 private:
  void copy(Index place, Index row, Index stride, int count, T* to) const {
    const Operand& from = *operand_;
    const auto entry = static_cast<int>(place < all_lines_ ? 0 : place / all_lines_);
    const Index first = entry == 0 ? from.offset(place, row)
                                   : from.offset(place - entry * all_lines_, row,
                                                 entry % from.equations, entry / from.equations);
    if (from.is_number()) {
      std::fill_n(to, count, number_as<T>(from.number));
    } else if (from.type == ScalarType::of<T>()) {
      copy_strided(static_cast<const T*>(from.data) + first, stride, count, to);
    } else {
      copy_strided(static_cast<const RealOf<T>*>(from.data) + first, stride, count, to);
    }
  }

  template <class From>
  static void copy_strided(const From* from, Index stride, int count, T* to) {
    if (stride == 1) {
      std::copy_n(from, count, to);
    } else {
      for (int k = 0; k < count; ++k) to[k] = from[k * stride];
    }
  }

  const Operand* operand_ = nullptr;
  Index all_lines_ = 1;
};

/// A diagonal of a transposed band: the opposite one, `offset` rows further on.
template <class T>
class TransposeEvaluator final : public Evaluator<T> {
 public:
  TransposeEvaluator() = default;

  /// `system` must outlive this.
  TransposeEvaluator(const LineSystem& system, int offset)
      : matrix_(&system.matrix), offset_(offset), lines_(system.lines) {}

  void along_rows(Index line, Index row, int count, T* entries) const override {
    in_pieces(row, count,
              [&](const Evaluator<T>& source, Index place, Index from, int skipped, int taken) {
                source.along_rows(place + line, from, taken, entries + skipped);
              });
  }

  void across_lines(const Patch& patch, T* entries) const override {
    in_pieces(patch.row, patch.rows,
              [&](const Evaluator<T>& source, Index place, Index from, int skipped, int rows) {
                source.across_lines({place + patch.line, from, patch.lines, rows, patch.pitch},
                                    entries + skipped * patch.pitch);
              });
  }

 private:
  /// Rows that no other rank has wrap around.
  template <class Fill>
  void in_pieces(Index row, int count, const Fill& fill) const {
    const Index rows = matrix_->ends.rows;
    const Operand& outside = matrix_->outside[offset_ < 0 ? 0 : 1];
    const StoredEvaluator<T> inside(matrix_->diagonal(-offset_), lines_);
    for (int done = 0, piece = 1; done < count; done += piece) {
      const Index other = row + done + offset_;
      const bool is_inside = other >= 0 && other < rows;
      piece = is_inside ? static_cast<int>(std::min<Index>(count - done, rows - other)) : 1;
      if (is_inside || outside.is_number()) {
        fill(inside.or_own(), 0, is_inside ? other : (other + matrix_->reach * rows) % rows, done,
             piece);
      } else {
        fill(StoredEvaluator<T>(outside, lines_), (std::abs(offset_) - 1) * lines_,
             other < 0 ? other + matrix_->reach : other - rows, done, 1);
      }
    }
  }

  const MatrixDescription* matrix_ = nullptr;
  int offset_ = 0;
  Index lines_ = 0;
};

}  // namespace PascalTDMA::detail
