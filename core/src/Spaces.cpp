#include <PascalTDMA/detail/runtime/Spaces.hpp>

namespace PascalTDMA::detail {

std::mutex& launch_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace PascalTDMA::detail
