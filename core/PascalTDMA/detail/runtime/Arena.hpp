#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>

#include <cstddef>

namespace PascalTDMA::detail {

/// Hands out consecutive arrays from storage that the plan owns.
class Arena {
 public:
  static constexpr Index alignment = 64;

  template <class T>
  static constexpr Index bytes_for(Index count) {
    return round_up(count * static_cast<Index>(sizeof(T)), alignment);
  }

  explicit Arena(std::byte* storage) : next_(storage) {}

  template <class T>
  T* take(Index count) {
    T* const array = reinterpret_cast<T*>(next_);
    next_ += bytes_for<T>(count);
    return array;
  }

 private:
  std::byte* next_;
};

}  // namespace PascalTDMA::detail
