#include <PascalTDMA/detail/runtime/Arena.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

#include <stdexcept>

namespace PascalTDMA::detail {

std::byte* Arena::take(Index bytes) {
  const Index first = used_;
  if (round_up(bytes, alignment) > bytes_ - first) {
    throw std::logic_error(join("PascalTDMA: an array needs ", bytes,
                                " bytes but its workspace has ", bytes_ - first, " left"));
  }
  used_ += round_up(bytes, alignment);
  return storage_ == nullptr ? nullptr : storage_ + first;
}

}  // namespace PascalTDMA::detail
