#pragma once

// What Kokkos Tools sees of some work.

#include <PascalTDMA/detail/runtime/Spaces.hpp>

#include <Kokkos_Core.hpp>
#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace test {

struct Events {
  std::vector<std::string> kernels, fences, regions, allocations;
  std::set<std::uint32_t> instances;  ///< that ran a kernel or were fenced
  std::uint64_t bytes = 0;            ///< in the library's allocations
  std::uint64_t freed_bytes = 0;
};

/// Takes off the launch that ends each solve on a device, whose host cannot know if a line failed.
inline std::vector<std::string> before_spoiling(std::vector<std::string> kernels) {
  if (PascalTDMA::detail::runs_on_host<Kokkos::DefaultExecutionSpace>) return kernels;
  REQUIRE(std::erase(kernels, "PascalTDMA::spoil failed lines") +
              std::erase(kernels, "PascalTDMA::pivot flagged lines") >
          0);
  return kernels;
}

inline Events& events() {
  static Events recorded;
  return recorded;
}

inline bool is_ours(const std::string& label) { return label.starts_with("PascalTDMA::"); }

/// Kernels tell a tool the number of their device, but fences do not.
inline std::uint32_t without_device(std::uint32_t instance) {
  namespace tools = Kokkos::Tools::Experimental;
  return instance & ~(((1U << tools::num_device_bits) - 1) << tools::num_instance_bits);
}

Events events_of(const auto& work) {
  namespace tools = Kokkos::Tools::Experimental;
  events() = {};
  tools::set_begin_parallel_for_callback(
      [](const char* label, std::uint32_t instance, std::uint64_t*) {
        events().kernels.emplace_back(label);
        events().instances.insert(without_device(instance));
      });
  tools::set_begin_fence_callback([](const char* label, std::uint32_t instance, std::uint64_t*) {
    // Kokkos fences everything for its tools, and on a host the instance around each copy.
    const std::string name = label;
    if (name.starts_with("Kokkos::Tools::")) return;
    events().instances.insert(without_device(instance));
    if (!name.starts_with("Kokkos::")) events().fences.push_back(name);
  });
  tools::set_push_region_callback([](const char* label) { events().regions.emplace_back(label); });
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        events().allocations.emplace_back(label);
        if (is_ours(label)) events().bytes += bytes;
      });
  tools::set_deallocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (is_ours(label)) events().freed_bytes += bytes;
      });
  work();
  tools::set_callbacks({});
  return events();
}

}  // namespace test
