#pragma once

// The reduced systems of a structured solve: the Segments of a line's chunks, and of its ranks.
// They are merged in place in a binary tree, with one launch for each of its levels.

#include "kernels/blocks/BlockTeams.hpp"
#include "kernels/blocks/SegmentInMemory.hpp"

#include <PascalTDMA/detail/distributed/Agreement.hpp>

#include <Kokkos_Core.hpp>

#include <bit>
#include <functional>

namespace PascalTDMA::detail {

/// The right Segment of a pair keeps the pivot row of its merge in place of its first row.
template <class T>
struct SegmentStep {
  enum Kind { merge, close, split };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team& team, Index item, T* work, T* /*own*/) const {
    const int m = records.m;
    const Index line = item % records.lines;
    const Index left = item / records.lines * 2 * gap;
    T* const right = records.segment(line, left + gap);
    T* const ends = records.ends_of(line, left);
    const SegmentInMemory<T, Team> run(team, m, true, records.segment(line, left), work, faults,
                                       line);
    if (kind == close) return run.close(cyclic, ends, {});
    if (kind == merge) {
      run.eliminate_after(right);
      return run.merge(right + m * (2 * m + 1), right, {});
    }
    T* const later = records.ends_of(line, left + gap);
    team.step([&](const auto& columns) {
      columns.each(0, m, [&](int p) {
        later[p] = run.back_substitute(right, p, ends, ends + m);
        later[m + p] = ends[m + p];
      });
    });
    team.step(
        [&](const auto& columns) { columns.each(0, m, [&](int p) { ends[m + p] = later[p]; }); });
  }

  SegmentRecords<T> records;
  FaultFlags faults;
  Kind kind;
  Index gap;
  bool cyclic;
};

template <class T>
struct CopyRecords {
  KOKKOS_FUNCTION void operator()(Index item) const {
    const Index line = words.into(item);
    const Index word = item - line * words.value;
    to[to_line(line) * words.value + word] = from[from_line(line) * words.value + word];
  }

  const T* from;
  LineMap from_line;
  T* to;
  LineMap to_line;
  Divisor words;
};

template <class Exec, class T>
class SegmentLevels {
 public:
  SegmentLevels(const PlanState<Exec>& plan, int m) : plan_(plan), m_(m) {}

  /// Gives every Segment of whole lines its Ends.
  void solve(const SegmentRecords<T>& records, const FaultFlags& faults) const {
    merge(records, faults);
    run(records, faults, Step::close, 0);
    split(records);
  }

  /// The same where the lines go on in other ranks: collective, from `round` on. `numbers` maps a
  /// line to its place among those that this rank holds. `agree` is called once its requests are
  /// ready, and decides the result.
  bool solve_across_ranks(const SegmentRecords<T>& records, const FaultFlags& faults,
                          const LineMap& numbers, const std::function<Agreement()>& agree,
                          int round = 0) const {
    const auto& exchange = *plan_.exchange;
    if (round == std::ssize(exchange.rounds())) return agree() != Agreement::stop;
    const Round& step = exchange.rounds()[round];
    T* const held = reinterpret_cast<T*>(exchange.held(round));
    const std::size_t request = records.segment_words() * sizeof(T);
    {
      const auto phase = plan_.enter(round == 0 ? Phase::reduce : Phase::reduced_solve);
      merge(records, faults);
      copy(records, {records.segments, in_order, held, numbers, records.segment_words()});
      plan_.faults.spoil(plan_.exec(), {exchange.held(round), request, step.held});
    }
    const Agreement agreement = round == 0 ? agree() : Agreement::go_on;
    if (agreement == Agreement::stop) return false;
    {
      const auto phase = plan_.enter(Phase::exchange);
      exchange.send_requests(round, step, request);
    }
    const SegmentRecords<T> owned{reinterpret_cast<T*>(exchange.owned_requests(round)),
                                  reinterpret_cast<T*>(exchange.owned_replies(round)),
                                  step.owned.count, step.holders(), m_};
    const FaultFlags inherited = plan_.faults.owner_flags(step.owned.first);
    if (round + 1 < std::ssize(exchange.rounds())) {
      solve_across_ranks(owned, inherited, in_order, agree, round + 1);
    } else {
      const auto phase = plan_.enter(Phase::reduced_solve);
      solve(owned, inherited);
    }
    {
      const auto phase = plan_.enter(Phase::exchange_back);
      plan_.faults.spoil(plan_.exec(), {exchange.owned_replies(round), exchange.reply_bytes(),
                                        step.owned, step.holders()});
      exchange.send_replies(round, step);
    }
    const auto phase = plan_.enter(round == 0 ? Phase::reconstruct : Phase::reduced_solve);
    copy(records, {held, numbers, records.ends, in_order, 2 * m_});
    split(records);
    return true;
  }

 private:
  using Step = SegmentStep<T>;
  static constexpr LineMap in_order{.inner_stride = 1};

  void merge(const SegmentRecords<T>& records, const FaultFlags& faults) const {
    for (Index gap = 1; gap < records.chunks; gap *= 2) run(records, faults, Step::merge, gap);
  }

  void split(const SegmentRecords<T>& records) const {
    if (records.chunks < 2) return;
    for (auto gap = static_cast<Index>(std::bit_floor<std::uint64_t>(records.chunks - 1)); gap > 0;
         gap /= 2)
      run(records, {}, Step::split, gap);
  }

  void copy(const SegmentRecords<T>& records, const CopyRecords<T>& roots) const {
    if (records.lines * records.chunks == 0) return;
    for_each_index("PascalTDMA::copy segments", plan_.exec(), records.lines * roots.words.value,
                   roots);
  }

  void run(const SegmentRecords<T>& records, const FaultFlags& faults, typename Step::Kind kind,
           Index gap) const {
    if (records.lines * records.chunks == 0) return;
    const Index items = records.lines * (gap == 0 ? 1 : divide_up(records.chunks - gap, 2 * gap));
    const Index product = Arena::bytes_for<T>(BlockWords{m_}.product());
    const bool has_scratch = fits_scratch(plan_.kernels.device, product);
    const Index room =
        has_scratch ? Index{1} << 20
                    : std::min<Index>(static_cast<Index>(plan_.kernels.workspace.size()) / product,
                                      plan_.kernels.device.concurrency);
    const std::array labels{"PascalTDMA::merge segments", "PascalTDMA::close lines",
                            "PascalTDMA::split segments"};
    run_block_teams<T>(
        labels.at(kind), plan_.kernels,
        {items, std::min(items, room), has_scratch ? 0 : product, product, 3 * m_ + 1},
        Step{records, faults, kind, gap, plan_.distribution.options.cyclic});
  }

  const PlanState<Exec>& plan_;
  int m_;
};

}  // namespace PascalTDMA::detail
