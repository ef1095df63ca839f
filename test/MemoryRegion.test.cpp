#include "support/World.hpp"

#include <PascalTDMA/detail/array/MemoryRegion.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <random>
#include <set>

namespace test::region_tests {
namespace {

using PascalTDMA::detail::MemoryRegion;

std::set<Index> bytes_of(const MemoryRegion& view) {
  std::set<Index> bytes;
  for (Index byte = 0; byte < view.cell_bytes; ++byte) bytes.insert(view.address + byte);
  for (int dimension = 0; dimension < view.layout.rank; ++dimension) {
    std::set<Index> spread;
    for (Index index = 0; index < view.layout.extents[dimension]; ++index) {
      const Index offset = index * view.layout.strides[dimension] * view.cell_bytes;
      for (const Index byte : bytes) spread.insert(byte + offset);
    }
    bytes = spread;
  }
  return bytes;
}

TEST_CASE("overlap agrees with a list of all bytes", "[serial]") {
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto draw = [&] {
    MemoryRegion view{Index{4} * below(40), Index{1} << below(5), {.rank = below(5)}};
    for (int dimension = 0; dimension < view.layout.rank; ++dimension) {
      view.layout.extents[dimension] = below(20) == 0 ? 0 : 1 + below(3);
      view.layout.strides[dimension] = below(30);
    }
    return view;
  };
  int overlaps = 0;
  for (int pair = 0; pair < 5000; ++pair) {
    const MemoryRegion a = draw();
    const MemoryRegion b = draw();
    const std::set<Index> taken = bytes_of(a);
    const bool expected =
        std::ranges::any_of(bytes_of(b), [&](Index byte) { return taken.contains(byte); });
    CAPTURE(pair);
    CHECK(overlap(a, b) == expected);
    overlaps += expected ? 1 : 0;
  }
  CHECK(overlaps > 500);
}

TEST_CASE("overlap is exact on large interleaved fields", "[serial]") {
  // Components of q(2000, 3000, 1000, 5), with the last index fastest.
  const auto component = [](Index first) {
    return MemoryRegion{8 * first, 8, {3, {2000, 3000, 1000, 1}, {15000000, 5000, 5, 0}}};
  };
  CHECK(!overlap(component(0), component(1)));
  CHECK(!overlap(component(0), component(5004)));
  CHECK(overlap(component(0), component(5005)));
}

}  // namespace
}  // namespace test::region_tests
