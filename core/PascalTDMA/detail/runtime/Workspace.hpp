#pragma once

#include <PascalTDMA/detail/runtime/Instance.hpp>

#include <cstddef>
#include <memory>
#include <string>

namespace PascalTDMA::detail {

/// Untyped storage: what it holds depends on the matrix of each solve. Copies share it.
struct Buffer {
  std::shared_ptr<const void> owner;
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

enum class Memory { device, host, pinned, shared };

/// Allocates buffers and counts their bytes. After a failure it only counts, so that the Error can
/// say how much is needed in all.
class Workspace {
 public:
  explicit Workspace(const Instance& exec) : exec_(exec) {}

  const Instance& exec() const { return exec_; }
  std::size_t bytes() const { return bytes_; }

  /// Leaves the pages untouched, so that each lands near the thread that first uses it.
  Buffer take(const std::string& purpose, std::size_t bytes, Memory memory = Memory::device);
  Buffer take_zeros(const std::string& purpose, std::size_t bytes);

  void require_all_taken() const;

 private:
  const Instance& exec_;
  std::size_t bytes_ = 0;
  std::string failure_;
};

}  // namespace PascalTDMA::detail
