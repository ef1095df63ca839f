#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <PascalTDMA/detail/runtime/Text.hpp>

namespace PascalTDMA::detail {
namespace {

template <class MemorySpace, class Space>
Buffer allocate_in(const Space& space, const std::string& label, std::size_t bytes) {
  const auto properties = [&] {
    if constexpr (Kokkos::SpaceAccessibility<Space, MemorySpace>::accessible) {
      return Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label);
    } else {
      return Kokkos::view_alloc(Kokkos::WithoutInitializing, label);
    }
  };
  const auto view = std::make_shared<Kokkos::View<std::byte*, MemorySpace>>(properties(), bytes);
  return {view, view->data(), bytes};
}

}  // namespace

Buffer Workspace::take(const std::string& purpose, std::size_t bytes, Memory memory) {
  bytes_ += bytes;
  if (bytes == 0 || !failure_.empty()) return {};
  return exec_.visit([&]<class Space>(const Space& space) -> Buffer {
    const auto take_in = [&]<class MemorySpace>() -> Buffer {
      try {
        return allocate_in<MemorySpace>(space, "PascalTDMA::" + purpose, bytes);
      } catch (const std::exception& /*out_of_memory*/) {
        failure_ = join(bytes, " bytes of ", MemorySpace::name(), " memory for its ", purpose);
        return {};
      }
    };
    if (memory == Memory::host) return take_in.template operator()<Kokkos::HostSpace>();
    if (memory == Memory::pinned)
      return take_in.template operator()<Kokkos::SharedHostPinnedSpace>();
    if (memory == Memory::shared) return take_in.template operator()<Kokkos::SharedSpace>();
    return take_in.template operator()<typename Space::memory_space>();
  });
}

Buffer Workspace::take_zeros(const std::string& purpose, std::size_t bytes) {
  Buffer buffer = take(purpose, bytes);
  exec_.clear(buffer.data, buffer.bytes);
  return buffer;
}

void Workspace::require_all_taken() const {
  if (!failure_.empty()) fail("it needs ", bytes_, " bytes in all, and could not get ", failure_);
}

}  // namespace PascalTDMA::detail
