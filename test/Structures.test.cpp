// Pentadiagonal and block-tridiagonal lines against LAPACK.

#include "support/BandTrial.hpp"
#include "support/Fields.hpp"

#include <PascalTDMA/detail/pivoting/BandLU.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <random>

namespace test::structures {
namespace {

class RandomCase {
 public:
  RandomCase(int seed, int block) : random_(seed) {
    trial.line_extents = {pick<Index>({1, 2, 5, 19, block > 3 ? 9 : 37}), pick<Index>({1, 1, 3})};
    for (int rank = 0; rank < rank_count(); ++rank) trial.rows_by_rank.push_back(own_rows(block));
    if (block > 8) trial.line_extents = {pick<Index>({1, 3}), 1};
    const bool complex = one_in(4);
    batch = random_band_batch(trial.line_extents[0] * trial.line_extents[1],
                              std::reduce(trial.rows_by_rank.begin(), trial.rows_by_rank.end()),
                              block, {one_in(3), complex, complex && one_in(2)}, one_in(2), seed);
    choose_memory();
    choose_options();
    if (block == 0) choose_shifts_and_pins();
  }

  Trial trial;
  BandBatch batch{};

 private:
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }
  bool one_in(unsigned count) { return random_() % count == 0; }

  Index own_rows(int block) {
    if (block > 8) return pick<Index>({0, 1, 2, 5});
    if (rank_count() > 1) return pick<Index>({0, one_in(3) ? 1 : 2, 3, 4, 7, 17, 33, 66});
    return pick<Index>({1, 2, 3, 4, 5, 17, 32, 33, 49, 65, 97, 130, 257});
  }

  void choose_memory() {
    trial.axis = pick<int>({0, 1, 2});
    trial.order = {0, 1, 2, 3, 4};
    std::ranges::shuffle(trial.order, random_);
    if (one_in(3)) std::ranges::shuffle(trial.matrix_order = trial.order, random_);
    trial.halo = one_in(4) ? 1 : 0;
    trial.gap = one_in(8) ? 1 : 0;
    if (one_in(4)) {
      trial.broadcast[0] = 3;
      batch.share_matrix();
    } else if (one_in(3)) {
      trial.forms = Forms::callable;
    }
  }

  void choose_options() {
    using enum tdma::Exchange;
    trial.target =
        pick<Target>({Target::in_place, Target::out_of_place, Target::scaled, Target::accumulated});
    trial.factored = one_in(3);
    trial.exchange = pick<tdma::Exchange>({alltoallv, tree, tree, neighbour, automatic});
    trial.transport = one_in(3) ? tdma::Transport::host : tdma::Transport::automatic;
    if (batch.scalars.single && one_in(3)) trial.precision = tdma::Precision::extended;
    if (tdma::detail::has_band_lu && batch.block == 0 && one_in(5))
      trial.pivoting = tdma::Pivoting::partial;
    trial.tuning = pick(kernel_families());
    if (has_queue(trial.tuning) && one_in(2)) trial.transport = tdma::Transport::nccl;
    if (one_in(2)) trial.tuning = with_small_limits(trial.tuning);
    trial.tuning.vector_bytes = pick<int>({16, 32, 64});
    trial.tuning.fewest_ranks = pick<int>({1, 2});
  }

  void choose_shifts_and_pins() {
    const bool shifts = one_in(3);
    const bool pins = one_in(3);
    batch.pins_last = one_in(2);
    for (Index line = 0; line < batch.lines; ++line) {
      if (shifts) batch.shifts.emplace_back(pick<double>({0, 0.5, 2}));
      if (pins) batch.pinned.push_back(one_in(2));
    }
  }

  std::mt19937_64 random_;
};

/// On every kernel, with the matrix stored per cell and then once for all lines.
void check_five(const std::vector<double>& entries, Index rows, bool cyclic, bool single) {
  for (const bool is_rough : {false, true}) {
    BandBatch batch = random_band_batch(3, rows, 0, {single}, cyclic);
    batch.set_rows(entries);
    if (is_rough) batch.set_rough_solution();
    CAPTURE(entries, is_rough);
    for (Trial trial : all_kernel_trials(batch)) {
      trial.broadcast[0] = trial.order[0] == 0 ? 3 : 0;
      trial.tuning.shared_lines = trial.tuning.shared_cells = 1;
      check_solves(trial, batch);
    }
  }
}

}  // namespace

TEST_CASE("Random pentadiagonal cases agree with LAPACK", "[ranks][structures]") {
  for (int seed = 0; seed < trial_count(rank_count() == 1 ? 500 : 240 / rank_count()); ++seed) {
    CAPTURE(seed);
    const RandomCase given(seed, 0);
    check_against_lapack(given.trial, given.batch);
  }
}

TEST_CASE("Random block cases agree with LAPACK", "[ranks][structures]") {
  constexpr std::array sizes{1, 2, 3, 4, 5, 2, 5, 6, 7, 13, 3, 32};
  for (int seed = 0; seed < trial_count(rank_count() == 1 ? 180 : 144 / rank_count()); ++seed) {
    CAPTURE(seed);
    const RandomCase given(seed, sizes.at(seed % sizes.size()));
    check_against_lapack(given.trial, given.batch);
  }
}

TEST_CASE("Structured lines of 1 to 4 rows, where terms wrap and meet", "[ranks][structures]") {
  for (Index rows = 1; rows <= 4; ++rows) {
    for (const int block : {0, 3}) {
      for (const bool cyclic : {false, true}) {
        const BandBatch batch = random_band_batch(5, rows, block, {}, cyclic);
        for (const Trial& trial : all_kernel_trials(batch)) check_against_lapack(trial, batch);
      }
    }
  }
}

TEST_CASE("Long structured lines, and the largest blocks", "[structures][long]") {
  const auto [lines, rows, block] = GENERATE(table<Index, Index, int>({{1, 9217, 0},
                                                                       {20, 1025, 0},
                                                                       {40, 513, 0},
                                                                       {1100, 20, 0},
                                                                       {1, 5000, 2},
                                                                       {18, 700, 5},
                                                                       {2, 300, 6},
                                                                       {2, 3, 64}}));
  for (const bool cyclic : {false, true}) {
    const BandBatch batch = random_band_batch(lines, rows, block, {}, cyclic);
    for (Trial trial : all_kernel_trials(batch)) {
      trial.forms = cyclic ? Forms::callable : Forms::views;
      check_solves(trial, batch);
    }
  }
}

TEST_CASE("Compact schemes, filters and hyperdiffusion keep a small residual",
          "[ranks][long][structures]") {
  const bool cyclic = GENERATE(false, true);
  const Index rows = rank_count() == 1 ? 1537 : 301;
  for (const bool single : {false, true}) {
    check_five({1.0 / 20, 1.0 / 2, 1, 1.0 / 2, 1.0 / 20}, rows, cyclic, single);
    check_five({0.16688, 0.66624, 1, 0.66624, 0.16688}, rows, cyclic, single);
    check_five({1e3, -4e3, 1 + 6e3, -4e3, 1e3}, rows, cyclic, single);
  }
  check_five({1e8, -4e8, 1 + 6e8, -4e8, 1e8}, rows, cyclic, false);
  check_five({1.0 / 12, -4.0 / 3, 2.5 + 1e-9, -4.0 / 3, 1.0 / 12}, rows, cyclic, false);
  if (!cyclic) check_five({1, -4, 6, -4, 1}, rows, false, false);
}

TEST_CASE("Pivoting solves five diagonals whose main one is zero", "[ranks][structures]") {
  if (!tdma::detail::has_band_lu) SKIP("needs KokkosKernels");
  BandBatch batch = random_band_batch(4, 48, 0, {}, GENERATE(false, true));
  batch.set_rows({3, 0.5, 0, -0.25, 2});
  Trial trial = all_kernel_trials(batch).front();
  CHECK_THAT(run(trial, batch).status.message(), ContainsSubstring("Pivoting::partial"));
  trial.pivoting = tdma::Pivoting::partial;
  check_solves(trial, batch);
}

TEST_CASE("check names the structured line that is singular or not finite", "[ranks][structures]") {
  const int block = GENERATE(0, 2, 5, 9);
  const double entry = GENERATE(0.0, NAN);
  BandBatch batch = random_band_batch(21, 70, block);
  for (int offset = -batch.reach(); offset <= batch.reach(); ++offset) {
    for (int q = 0; q < batch.components(); ++q)
      batch.entries[batch.entry_at(17, 40, offset, 0, q)] = entry;
  }
  for (Trial trial : all_kernel_trials(batch)) {
    trial.factored = trial.order[0] == 0;
    CAPTURE(block, entry, trial);
    const Outcome outcome = run(trial, batch);
    CHECK_THAT(outcome.status.message(),
               ContainsSubstring("line 17") && ContainsSubstring("1 of 21 lines") &&
                   ContainsSubstring(block > 0 ? "singular" : "broke down"));
    CHECK(std::isfinite(outcome.x[batch.at(16, 40, 0)].real()));
  }
}

TEST_CASE("Components in very different units raise no alarm", "[ranks][structures]") {
  const int block = GENERATE(3, 6);
  BandBatch batch = random_band_batch(4, 90, block, {}, true);
  for (std::size_t k = 0; k < batch.entries.size(); k += block) batch.entries[k] *= 0x1p30;
  for (const Trial& trial : all_kernel_trials(batch)) check_against_lapack(trial, batch);
}

}  // namespace test::structures
