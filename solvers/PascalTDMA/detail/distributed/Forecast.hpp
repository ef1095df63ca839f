#pragma once

#include <PascalTDMA/detail/distributed/SolveKind.hpp>

#include <algorithm>
#include <cstddef>

namespace PascalTDMA::detail {

/// The kind of solve that all ranks expect next: that of the last. They
/// then send their requests without asking each other first, and a rank with another kind objects.
///
/// That wastes an exchange, so each time twice as many solves must be alike before the next
/// forecast. All ranks see the same minima, and so forecast at the same times.
class Forecast {
 public:
  Forecast() = default;  ///< never made
  /// It starts with a plain, real matrix.
  explicit Forecast(std::size_t request_bytes)
      : is_possible_(true), own_(KindWords::of({})), least_(own_), request_bytes_(request_bytes) {}

  bool is_made() const { return is_possible_ && request_bytes_ > 0 && alike_ >= needed_; }
  bool holds_for(const KindWords& own) const { return own == own_; }
  std::size_t request_bytes() const { return request_bytes_; }

  /// New factors stand for those of the last solve. After a solve with a matrix, either may follow.
  void note_factors(const SolveKind& kind, std::size_t request_bytes) {
    request_bytes_ = least_.has_factors() ? request_bytes : 0;
    if (least_.has_factors()) own_ = least_ = KindWords::of(kind);
  }

  void note_objection() {
    needed_ = std::min(2 * needed_ + 1, 1 << 20);
    alike_ = 0;
  }

  /// After an agreement. With 0 bytes, solves of this kind are not forecast.
  void note(const KindWords& own, const KindWords& least, std::size_t request_bytes) {
    alike_ = least == least_ ? std::min(alike_ + 1, needed_) : 0;
    own_ = own;
    least_ = least;
    request_bytes_ = request_bytes;
  }

 private:
  bool is_possible_ = false;
  KindWords own_{}, least_{};
  std::size_t request_bytes_ = 0;
  int alike_ = 0, needed_ = 0;
};

}  // namespace PascalTDMA::detail
