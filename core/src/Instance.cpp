#include <PascalTDMA/detail/runtime/Instance.hpp>

#include <cfenv>

namespace PascalTDMA::detail {
namespace {

template <class To, class From, class Space>
void copy_between(const Space& space, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(
      space, Kokkos::View<std::byte*, To>(static_cast<std::byte*>(to), bytes),
      Kokkos::View<const std::byte*, From>(static_cast<const std::byte*>(from), bytes));
}

}  // namespace

int Instance::concurrency() const {
  return visit([](const auto& space) { return space.concurrency(); });
}

void Instance::fence(const std::string& reason) const {
  visit([&](const auto& space) { space.fence(reason); });
}

void Instance::copy(void* to, const void* from, std::size_t bytes) const {
  visit([&]<class Space>(const Space& space) {
    copy_between<typename Space::memory_space, typename Space::memory_space>(space, to, from,
                                                                             bytes);
  });
}

void Instance::copy_to_host(void* to, const void* from, std::size_t bytes) const {
  visit([&]<class Space>(const Space& space) {
    copy_between<Kokkos::HostSpace, typename Space::memory_space>(space, to, from, bytes);
  });
}

void Instance::copy_from_host(void* to, const void* from, std::size_t bytes) const {
  visit([&]<class Space>(const Space& space) {
    copy_between<typename Space::memory_space, Kokkos::HostSpace>(space, to, from, bytes);
  });
}

void Instance::clear(void* first, std::size_t bytes) const {
  if (bytes == 0) return;
  visit([&]<class Space>(const Space& space) {
    using Bytes = Kokkos::View<std::byte*, typename Space::memory_space>;
    Kokkos::deep_copy(space, Bytes(static_cast<std::byte*>(first), bytes), std::byte{0});
  });
}

void Instance::run(const std::string& label, const HostLoop& loop) const {
  const auto quietly = [](const void* given, const Share& indices) {
    std::fenv_t callers;
    std::feholdexcept(&callers);
    const auto& inner = *static_cast<const HostLoop*>(given);
    inner.run(inner.functor, indices);
    std::fesetenv(&callers);
  };
  visit([&]<class Space>(const Space& space) {
    if constexpr (runs_on_host<Space>) launch_loop(label, space, {&loop, quietly, loop.count, 0});
  });
}

}  // namespace PascalTDMA::detail
