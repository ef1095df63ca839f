#pragma once

#include <string>
#include <utility>

namespace PascalTDMA {

/// The verdict of `check`.
class [[nodiscard]] Status {
 public:
  Status() = default;
  /// Of a failure, unless the text is empty.
  explicit Status(std::string failure) : message_(std::move(failure)) {}

  /// Whether every line of every solve was solved.
  bool ok() const { return message_.empty(); }

  /// What went wrong and where; empty when `ok()`.
  const std::string& message() const { return message_; }

 private:
  std::string message_;
};

}  // namespace PascalTDMA
