#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <stdexcept>
#include <utility>

namespace PascalTDMA::detail {

std::byte* Arena::take_bytes(Index bytes) {
  if (bytes > left_) {
    throw std::logic_error(join("PascalTDMA: an array needs ", bytes,
                                " bytes but its workspace has ", left_, " left"));
  }
  left_ -= bytes;
  return std::exchange(next_, next_ + bytes);
}

}  // namespace PascalTDMA::detail
