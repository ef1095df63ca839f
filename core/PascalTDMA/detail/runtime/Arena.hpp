#pragma once

#include <PascalTDMA/detail/numbers/Index.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <cstddef>
#include <limits>

namespace PascalTDMA::detail {

/// Hands out consecutive arrays from storage that a plan or its factors own. One without storage
/// only counts, so that the function which carves a workspace also gives its size.
class Arena {
 public:
  static constexpr Index alignment = 64;

  Arena() = default;
  Arena(std::byte* storage, Index bytes) : storage_(storage), bytes_(bytes) {}
  explicit Arena(const Buffer& storage) : Arena(storage.data, static_cast<Index>(storage.bytes)) {}

  /// The bytes that carve(arena) takes.
  template <class Carve>
  static Index count(const Carve& carve) {
    Arena arena;
    carve(arena);
    return arena.used();
  }

  Index used() const { return used_; }

  /// Throws a std::logic_error past the end: the library has then sized its storage wrongly.
  std::byte* take(Index bytes);

 private:
  std::byte* storage_ = nullptr;
  Index bytes_ = std::numeric_limits<Index>::max();
  Index used_ = 0;
};

}  // namespace PascalTDMA::detail
