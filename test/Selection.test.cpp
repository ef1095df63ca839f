// The rules that size teams and tiles, at shapes and thread counts that CI cannot run.

#include "support/World.hpp"

#include <PascalTDMA/detail/kernels/cpu/TileShape.hpp>
#include <PascalTDMA/detail/kernels/gpu/TeamShape.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <vector>

namespace test::selection_tests {
namespace {

namespace detail = PascalTDMA::detail;

void for_each_shape(const auto& check) {
  for (Index lines = 1; lines < Index{1} << 23; lines += 1 + lines * 2 / 3) {
    for (Index rows = 1; rows < Index{1} << 25 && lines * rows < Index{1} << 34;
         rows += 1 + rows / 2) {
      CAPTURE(lines, rows);
      check(lines, rows);
    }
  }
}

TEST_CASE("Teams cover a system exactly, within their limits", "[serial]") {
  const std::vector<detail::TeamLimits> kernels{{512, 8, 8, false, false, true},
                                                {512, 16, 4, false, true},
                                                {512, 8, 8, true, false, true},
                                                {256, 8, 16, false, false, true},
                                                {256, 4, 16, false}};
  for_each_shape([&](Index lines, Index rows) {
    for (const detail::TeamLimits& limits : kernels) {
      for (const bool one_pass : {false, true}) {
        const auto shape = detail::choose_team_shape(lines, rows, one_pass, limits, 270336, {});
        const Index slots = shape.lanes * (shape.runs + (shape.linked ? shape.chunks : 0));
        const bool fits = shape.lanes >= 1 && slots <= limits.threads;
        // Linked teams need a thread for each other's Segments, and a multiprocessor each.
        CHECK((!shape.linked || (one_pass && shape.chunks <= std::min(shape.runs, 132))));
        const bool covers =
            shape.groups == detail::divide_up(lines, shape.lanes) &&
            shape.chunks == detail::divide_up(rows, Index{shape.runs} * limits.run_length);
        CHECK((fits && covers));
      }
    }
  });
}

TEST_CASE("Tile scratch serves one thread at least, and never outgrows the field", "[serial]") {
  for_each_shape([](Index lines, Index rows) {
    const detail::Chunking chunking = detail::choose_chunking(lines, rows, true, {});
    for (const Index threads : {1, 2, 256}) {
      const Index bytes =
          detail::total_tile_scratch_bytes(lines, rows, sizeof(double), threads, {});
      CHECK(bytes >= detail::tile_scratch_bytes(detail::gathered_lanes<double>, chunking.rows, 24));
      for (const Index cell_bytes : {16, 24}) {
        const int width =
            detail::choose_tile_width(lines, lines, chunking, cell_bytes, threads, bytes);
        CHECK(bytes >= detail::tile_scratch_bytes(width, chunking.rows, cell_bytes));
      }
      CHECK(bytes <= lines * rows * 8 / 4 + (Index{32} << 20));
    }
  });
}

}  // namespace
}  // namespace test::selection_tests
