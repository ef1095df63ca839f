// Which kernel a solve takes, and the rules that size teams and tiles at shapes that CI cannot run.

#include "support/Cards.hpp"
#include "support/Events.hpp"
#include "support/Fields.hpp"
#include "support/Trial.hpp"

#include <tuning/BlockWords.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

namespace test::selection_tests {
namespace {

namespace detail = PascalTDMA::detail;
using detail::MatrixKind;

void for_each_problem(const auto& check) {
  using Complex = Kokkos::complex<double>;
  using detail::SystemType;
  constexpr std::array types{
      SystemType::of<double, double, double>(), SystemType::of<float, float, float>(),
      SystemType::of<float, double, double>(), SystemType::of<Complex, double, Complex>(),
      SystemType::of<Complex, Complex, Complex>()};
  int turn = 0;
  for (Index lines = 1; lines < Index{1} << 23; lines += 1 + lines * 2 / 3) {
    for (Index rows = 1; rows < Index{1} << 25 && lines * rows < Index{1} << 34;
         rows += 1 + rows / 2) {
      for (const MatrixKind kind :
           {MatrixKind::per_line, MatrixKind::shifted, MatrixKind::shared}) {
        for (const int mode : {0, 1, 2, 3}) {
          CAPTURE(lines, rows, kind, mode, turn);
          check(detail::KernelProblem{lines, rows, types.at(++turn % types.size()), kind,
                                      mode % 2 == 0, mode < 2, false, turn % 3 == 0});
        }
      }
    }
  }
}

TEST_CASE("Teams cover a system exactly, within what the device allows", "[serial]") {
  std::vector<Card> all(cards.begin(), cards.end());
  all.push_back({"a small one", {8, 1024, 32 << 10, 32 << 10}});
  for (const Card& card : all) {
    CAPTURE(card.name);
    const detail::DeviceTraits device{.concurrency = card.limits.processors * card.limits.threads,
                                      .largest_team = card.limits.processors > 8 ? 1024 : 256,
                                      .gpu = card.limits};
    for_each_problem([&](const detail::KernelProblem& problem) {
      const auto choice = detail::choose_kernel(problem, device, {});
      const detail::TeamBudget budget(choice.operation, problem.type,
                                      choice.schedule == detail::Schedule::teams_along_rows,
                                      problem.evaluates);
      const bool fits =
          choice.lanes >= 1 &&
          choice.lanes * choice.runs <= std::min(budget.resident_threads, device.largest_team) &&
          card.launches<detail::ResidentThreads<512>>(
              choice.lanes * choice.runs,
              budget.scratch_bytes(choice.lanes, choice.runs, choice.linked_chunks()) + 16);
      const Index run_rows = choice.chunk_rows / choice.runs;
      const bool covers =
          choice.chunks == detail::divide_up(problem.rows, choice.runs * run_rows) &&
          (budget.shortens_runs ? run_rows <= budget.run_length : run_rows == budget.run_length);
      // Linked teams need a thread for each other's Segments, and are fast only on half the device.
      const bool may_link =
          problem.one_pass &&
          choice.chunks <= std::min({choice.runs, 64, card.limits.processors / 2});
      CHECK((fits && covers && (!choice.linked || may_link)));
    });
  }
}

TEST_CASE("Teams for blocks of every size fit every card", "[serial]") {
  for (const Card& card : cards) {
    for (int size = 1; size <= detail::most_components; ++size) {
      for (const int word : {4, 8, 16}) {
        CAPTURE(card.name, size, word);
        const auto work = detail::BlockWords(size, true).all * word;
        const int scratch = detail::fits_scratch({.gpu = card.limits}, work) ? work : 0;
        CHECK(card.launches<detail::BlockTeamBounds>(detail::largest_block_team, scratch + 16));
      }
    }
  }
}

TEST_CASE("Tiles do not cut lines by the number of threads, nor outgrow the field", "[serial]") {
  for_each_problem([](const detail::KernelProblem& problem) {
    const auto alone = detail::choose_kernel(problem, {.concurrency = 1, .vector_bytes = 64}, {});
    const auto many = detail::choose_kernel(problem, {.concurrency = 256, .vector_bytes = 64}, {});
    const Index allowed =
        problem.lines * problem.rows * problem.type.value.bytes() / 4 + (Index{32} << 20);
    CHECK((alone.chunk_rows == many.chunk_rows && alone.operation == many.operation &&
           many.workers >= 1 && std::max(alone.workspace_bytes, many.workspace_bytes) <= allowed));
  });
}

/// The kernels of a solve, less their prefix.
std::vector<std::string> kernels_of(const Trial& trial, const Batch& batch) {
  std::vector<std::string> labels;
  for (const std::string& label :
       before_spoiling(events_of([&] { check_solves(trial, batch); }).kernels)) {
    if (is_ours(label) && label != "PascalTDMA::reserve team scratch")
      labels.push_back(label.substr(label.find("::") + 2));
  }
  return labels;
}

using Labels = std::vector<std::string>;

TEST_CASE("Each form and shape takes its kernel", "[serial]") {
  for (Tuning tuning : kernel_families()) {
    const bool on_teams = tuning.emulate_teams || !detail::runs_on_host<Exec>;
    tuning.shared_cells = tuning.shared_cells_on_host = 1000;
    for (const bool rows_fastest : {false, true}) {
      const std::string teams = rows_fastest ? "teams along rows" : "teams";
      const std::string lanes = rows_fastest ? "transposed lanes" : "interleaved lanes";
      const std::string on = " on " + (on_teams ? teams : lanes);
      const auto kernels = [&](Index lines, Index rows, bool shared, bool shifted = false) {
        Batch batch = random_batch(lines, rows);
        Trial trial = plain_trial(batch, rows_fastest, tuning);
        trial.broadcast.fill(shared ? 1 : 0);
        apply_broadcast(trial, batch);
        batch.shifts.assign(shifted ? lines : 0, 0.125);
        return kernels_of(trial, batch);
      };
      CHECK(kernels(70, 64, false) == Labels{"solve lines: eliminate" + on});
      CHECK(kernels(70, 64, true) ==
            Labels{"copy rows", "factor rows", "solve lines: substitute" + on});
      CHECK(kernels(63, 64, true) == Labels{"solve lines: eliminate" + on});
      CHECK(kernels(70, 64, true, true) ==
            (on_teams ? Labels{"copy rows", "solve lines: eliminate shifted" + on}
                      : Labels{"solve lines: eliminate" + on}));
      const Labels two_passes{"reduce chunks: eliminate" + on, "solve lines: merge on one thread",
                              "reconstruct chunks: eliminate" + on};
      CHECK(kernels(9, 5000, false) ==
            (on_teams ? Labels{"solve lines: eliminate on linked " + teams} : two_passes));
    }
  }
}

TEST_CASE("Linked teams finish without waiting for each other, to the same bits",
          "[serial][links]") {
  for (const bool rows_fastest : {false, true}) {
    for (const bool shared : {false, true}) {
      const Index rows = shared && !rows_fastest ? 2333 : 7777;
      Batch batch = random_batch(rows_fastest ? 5 : 43, rows, {}, rows_fastest == shared);
      Trial trial = plain_trial(batch, rows_fastest, kernel_families().back());
      trial.broadcast.fill(shared ? 1 : 0);
      trial.factored = shared;
      apply_broadcast(trial, batch);
      const Values waiting = check_against_lapack(trial, batch).x;
      trial.tuning.link_polls = 0;
      CHECK_THAT(kernels_of(trial, batch).back(), ContainsSubstring("linked teams"));
      const bool are_the_same = run(trial, batch).x == waiting;
      CHECK(are_the_same);
    }
  }
}

TEST_CASE("An Arena ends", "[serial]") {
  alignas(64) std::array<std::byte, 128> storage{};
  detail::Arena arena(storage.data(), std::ssize(storage));
  CHECK(arena.take(1) == storage.data());
  CHECK_THROWS_AS(arena.take(65), std::logic_error);
  CHECK(arena.take(64) == storage.data() + 64);
}

}  // namespace
}  // namespace test::selection_tests
