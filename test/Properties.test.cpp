// Seeded random draws of everything that a solve depends on.

#include "support/Trial.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

namespace test::properties_tests {
namespace {

class Draw {
 public:
  Draw(std::uint64_t seed, Pattern pattern) : random_(seed), pattern_(pattern) {}

  int below(Index count) { return static_cast<int>(random_() % count); }
  bool one_in(int count) { return below(count) == 0; }

  std::vector<int> order(int rank) {
    std::vector<int> dimensions(rank);
    std::iota(dimensions.begin(), dimensions.end(), 0);
    std::ranges::shuffle(dimensions, random_);
    return dimensions;
  }

  Trial trial() {
    const int rank = 1 + below(pattern_.block > 0 ? 3 : 4);
    const int indices = rank + (pattern_.block > 0 ? 2 : 0);
    const int shrink = 1 + pattern_.block * pattern_.block / 8;
    Trial result{
        .line_extents = std::vector<Index>(rank - 1), .axis = below(rank), .order = order(indices)};
    for (Index& extent : result.line_extents) extent = 1 + below(4);
    if (rank > 1) result.line_extents[below(rank - 1)] = 1 + below(1 + 44 / shrink);
    if (one_in(3)) result.matrix_order = order(indices);
    result.halo = one_in(3) && shrink < 8 ? 1 : 0;
    result.gap = one_in(6) ? 1 : 0;
    for (unsigned& bits : result.broadcast) bits = one_in(2) ? below(8) : 0;
    if (one_in(5)) result.broadcast = {7, 7, 7};
    if (one_in(4) && is_tridiagonal()) {
      result.forms = Forms::mixed;
      result.broadcast[2] = 7;
    } else if (is_tridiagonal() ? rank == 4 && one_in(2) : one_in(4)) {
      result.forms = Forms::callable;
      result.broadcast = {};
    }
    result.exchange = static_cast<PascalTDMA::Exchange>(below(4));
    const int most_rows = one_in(3) ? 3 : 4 + (6 + (one_in(4) ? 600 : 150) / rank_count()) / shrink;
    // Enough for the coupling to decay.
    const int least_rows =
        result.exchange == PascalTDMA::Exchange::neighbour ? below(3) * 45 / shrink : 0;
    result.rows_by_rank.resize(rank_count());
    for (Index& rows : result.rows_by_rank) rows = one_in(12) ? 0 : least_rows + below(most_rows);
    choose_options(result);
    return result;
  }

  void choose_options(Trial& result) {
    result.target = static_cast<Target>(below(4));
    result.factored = one_in(2);
    result.components_first = pattern_.block > 0 && one_in(2);
    result.measures = one_in(6);
    if (one_in(2)) result.transport = PascalTDMA::Transport::host;
    const std::vector<Tuning> families = kernel_families();
    result.tuning = families[below(std::ssize(families))];
    if (has_queue(result.tuning) && one_in(2)) result.transport = PascalTDMA::Transport::nccl;
    if (one_in(2)) result.tuning = with_small_limits(result.tuning);

    result.tuning.fewest_ranks = one_in(3) ? 1 : 2;
    result.tuning.vector_bytes = 16 << below(3);
    if (one_in(5)) result.pivoting = PascalTDMA::Pivoting::none;
    if (one_in(3)) result.precision = PascalTDMA::Precision::extended;
  }

  Batch batch(const Trial& trial) {
    const int kind = below(4);
    const Scalars scalars =
        trial.forms == Forms::callable ? Scalars{} : Scalars{one_in(2), kind >= 2, kind == 3};
    const bool cyclic = one_in(2);
    const auto& extents = trial.line_extents;
    Batch result = random_batch(
        pattern_, std::reduce(extents.begin(), extents.end(), Index{1}, std::multiplies()),
        std::reduce(trial.rows_by_rank.begin(), trial.rows_by_rank.end()), scalars, cyclic,
        random_());
    apply_broadcast(trial, result);
    if (one_in(3)) {
      for (Index line = 0; line < result.lines; ++line) {
        result.shifts.emplace_back(below(64) / 256.0, scalars.complex_matrix ? 0.125 : 0);
        result.pinned.push_back(one_in(3));
      }
    }
    if (one_in(2)) adapt(result);
    return result;
  }

  /// Swaps the sizes of the diagonal and of its neighbours in some pairs of rows, so that these
  /// need pivoting.
  void make_unsafe(const Trial& trial, Batch& batch) {
    for (Index pairs = batch.rows > 1 ? batch.lines : 0; pairs > 0; --pairs) {
      const Index line = below(batch.lines);
      const Index row = below(batch.rows / 2) * Index{2};
      for (int p = 0; p < batch.components(); ++p) {
        for (int q = 0; q < batch.components(); ++q) {
          batch.entry(line, row, 0, p, q) *= 0x1p-12;
          batch.entry(line, row + 1, 0, p, q) *= 0x1p-12;
        }
        batch.entry(line, row, 1, p, p) = batch.entry(line, row + 1, -1, p, p) =
            8 * batch.components();
      }
    }
    apply_broadcast(trial, batch);
  }

 private:
  bool is_tridiagonal() const { return pattern_.reach == 1 && pattern_.block == 0; }

  void adapt(Batch& batch) {
    batch.pins_last = one_in(2);
    if (one_in(2)) make_ragged(batch, random_());
    batch.diffusion = one_in(2) && is_tridiagonal() && !batch.scalars.complex_matrix;
    batch.transposed = !batch.diffusion && one_in(2);
    if (!batch.diffusion) return;
    for (Values* values : {&batch.a, &batch.b, &batch.c}) {
      for (Wide& value : *values) value = std::abs(value);
    }
  }

  std::mt19937_64 random_;
  Pattern pattern_;
};

/// The patterns take turns.
void check_draws(const std::vector<Pattern>& patterns, int on_one_rank) {
  const int draws =
      trial_count(rank_count() == 1 ? on_one_rank : on_one_rank * 2 / 5 / rank_count());
  for (int number = 0; number < draws; ++number) {
    const int seed = 10000 * rank_count() + number;
    CAPTURE(seed);
    Draw draw(seed, patterns[number % patterns.size()]);
    const Trial trial = draw.trial();
    Batch batch = draw.batch(trial);
    if (batch.diffusion || trial.pivoting == PascalTDMA::Pivoting::none || !draw.one_in(3)) {
      check_against_lapack(trial, batch);
    } else {
      draw.make_unsafe(trial, batch);
      check_solves(trial, batch);
    }
  }
}

TEST_CASE("Random tridiagonal problems agree with LAPACK", "[ranks]") {
  check_draws({three_diagonals}, 1500);
}

#ifdef TEST_HAS_STRUCTURES
TEST_CASE("Random bands agree with LAPACK", "[ranks][structures]") {
  check_draws({five_diagonals, seven_diagonals, five_diagonals, nine_diagonals}, 1000);
}

TEST_CASE("Random blocks agree with LAPACK", "[ranks][structures]") {
  std::vector<Pattern> patterns;
  for (const int size : {1, 2, 3, 4, 5, 9, 5, 6, 7, 13, 16, 32})
    patterns.push_back(blocks_of(size));
  check_draws(patterns, 480);
}
#endif

}  // namespace
}  // namespace test::properties_tests
