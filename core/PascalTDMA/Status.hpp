#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace PascalTDMA {

/// The lines that a Status speaks of. A line counts once, however many solves it was in.
struct LineCounts {
  std::int64_t bad = 0;  ///< those that are singular, or have become NaN
  std::int64_t first_bad =
      -1;                    ///< counting from 0 with the first index fastest; -1 if there is none
  std::int64_t pivoted = 0;  ///< those that the stable method has solved
};

/// The verdict of `check`.
class [[nodiscard]] Status {
 public:
  Status() = default;
  /// Of a failure, unless the text is empty.
  explicit Status(std::string failure, const LineCounts& lines = {})
      : message_(std::move(failure)), lines_(lines) {}

  /// Whether every line of every solve was solved.
  bool ok() const { return message_.empty(); }

  /// What went wrong and where; empty when `ok()`.
  const std::string& message() const { return message_; }

  /// How many lines were bad, and how many needed pivoting.
  const LineCounts& lines() const { return lines_; }

 private:
  std::string message_;
  LineCounts lines_;
};

}  // namespace PascalTDMA
