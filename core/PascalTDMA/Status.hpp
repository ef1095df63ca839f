#pragma once

#include <string>
#include <utility>

namespace PascalTDMA {

/// The verdict of `check`.
class [[nodiscard]] Status {
 public:
  Status() = default;
  explicit Status(std::string failure) : message_(std::move(failure)) {}

  bool ok() const { return message_.empty(); }

  /// What went wrong and where; empty when `ok()`.
  const std::string& message() const { return message_; }

 private:
  std::string message_;
};

}  // namespace PascalTDMA
