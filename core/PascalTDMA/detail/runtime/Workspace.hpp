#pragma once

#include <PascalTDMA/detail/runtime/Spaces.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <exception>
#include <string>

namespace PascalTDMA::detail {

/// Allocates buffers and counts their bytes. After a failure it only counts, so that the Error can
/// say how much is needed in all.
template <class Exec>
class Workspace {
 public:
  explicit Workspace(const Exec& exec) : exec_(exec) {}

  const Exec& exec() const { return exec_; }
  std::size_t bytes() const { return bytes_; }

  /// Leaves the pages untouched, so that each lands near the thread that first uses it.
  template <class Memory = typename Exec::memory_space>
  Bytes<Memory> take(const std::string& purpose, std::size_t count) {
    bytes_ += count;
    if (count == 0 || !failure_.empty()) return {};
    const std::string label = "PascalTDMA::" + purpose;
    try {
      if constexpr (Kokkos::SpaceAccessibility<Exec, Memory>::accessible) {
        return Bytes<Memory>(Kokkos::view_alloc(exec_, Kokkos::WithoutInitializing, label), count);
      } else {
        return Bytes<Memory>(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
      }
    } catch (const std::exception& /*out_of_memory*/) {
      failure_ = join(count, " bytes of ", Memory::name(), " memory for its ", purpose);
      return {};
    }
  }

  Bytes<typename Exec::memory_space> take_zeros(const std::string& purpose, std::size_t count) {
    const auto buffer = take(purpose, count);
    if (buffer.size() > 0) Kokkos::deep_copy(exec_, buffer, std::byte{0});
    return buffer;
  }

  void require_all_taken() const {
    if (!failure_.empty()) fail("it needs ", bytes_, " bytes in all, and could not get ", failure_);
  }

 private:
  Exec exec_;
  std::size_t bytes_ = 0;
  std::string failure_;
};

}  // namespace PascalTDMA::detail
