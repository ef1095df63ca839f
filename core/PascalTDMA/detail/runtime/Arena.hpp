#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

/// Hands out consecutive arrays from storage that a plan or its factors own.
class Arena {
 public:
  static constexpr Index alignment = 64;

  template <class T>
  static constexpr Index bytes_for(Index count) {
    return round_up(count * static_cast<Index>(sizeof(T)), alignment);
  }

  Arena(std::byte* storage, Index bytes) : next_(storage), left_(bytes) {}

  template <class Memory>
  explicit Arena(const Bytes<Memory>& storage)
      : Arena(storage.data(), static_cast<Index>(storage.size())) {}

  template <class T>
  T* take(Index count) {
    return reinterpret_cast<T*>(take_bytes(bytes_for<T>(count)));
  }

 private:
  /// Throws a std::logic_error past the end: the library has then sized its storage wrongly.
  std::byte* take_bytes(Index bytes);

  std::byte* next_;
  Index left_;
};

}  // namespace PascalTDMA::detail
