#pragma once

#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/diagnostics/CheckBounds.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/distributed/SolveKind.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <array>
#include <limits>

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace PascalTDMA::detail {

/// Collective. Names the first line that any rank has flagged, counts the flagged lines, and
/// advises. It takes what FaultFlags point to, and overwrites `lines`.
std::string describe_faults(std::uint64_t first, std::span<std::uint32_t> lines,
                            const Distribution& distribution, const Communicator& comm);

struct LogHead : FaultHead {
  std::uint64_t checksum;  ///< of the ragged lines' bounds
  KindWords least;         ///< of the latest queued solve
  KindWords first_stop;    ///< the same of the first one that was stopped
  bool has_stop;
};

struct StartSolve {
  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    head->is_stopped = false;
    head->least = own;
  }

  LogHead* head;
  KindWords own;
};

struct StopUnlessAgreed {
  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    if (head->least.is_agreed()) return;
    if (!head->has_stop) head->first_stop = head->least;
    head->is_stopped = head->has_stop = true;
  }

  LogHead* head;
};

/// Everything that went wrong in a plan's solves since the last check.
template <class Space>
class FaultLog {
 public:
  FaultLog() = default;
  FaultLog(Workspace<Space>& workspace, const Distribution& distribution)
      : words_(divide_up(distribution.shape.lines(), lines_per_word)),
        first_row_(distribution.first_row),
        all_rows_(distribution.all_rows),
        storage_(workspace.take_zeros("fault flags", sizeof(Head) + line_bytes())) {}

  /// For this rank's rows.
  FaultFlags flags(const LineMap& line_number) const {
    return {.head = head(),
            .lines = reinterpret_cast<std::uint32_t*>(head() + 1),
            .all_rows = all_rows_,
            .line_number = line_number,
            .first_row = first_row_};
  }

  /// For what the other ranks have sent of the lines from `first_number` on.
  FaultFlags owner_flags(Index first_number) const {
    FaultFlags result = flags({.inner_stride = 1});
    result.first_number = first_number;
    result.first_row = 0;
    result.own_rows = false;
    return result;
  }

  /// Queues the check of a matrix's bounds, if it has any.
  template <class Matrix>
  void check_bounds(const Space& exec, const Matrix& matrix, const Distribution& distribution,
                    const LineMap& line_number) const {
    const Index lines = distribution.shape.lines();
    if (!matrix.bounds.exist || lines == 0 || distribution.shape.rows() == 0) return;
    for_each_index(
        "PascalTDMA::check bounds", exec, divide_up(lines, CheckBounds::lines_per_thread),
        CheckBounds{matrix.bounds, matrix.ends, lines, !runs_on_host<Space>, flags(line_number),
                    distribution.exchanges ? &head()->checksum : nullptr});
  }

  void record_refusal(const std::string& message) {
    if (refusal_.empty()) refusal_ = message;
  }

  /// Every rank throws, since all have the same minima.
  [[noreturn]] void refuse_difference(const KindWords& least) {
    const std::string message = "solve: " + least.difference();
    record_refusal(message);
    throw Error(message);
  }

  /// Queues the end of an earlier stop, and this rank's words. Returns their place on the device.
  std::span<Index> start_solve(const Space& exec, const KindWords& own) const {
    for_each_index("PascalTDMA::start solve", exec, 1, StartSolve{head(), own});
    return head()->least.words;
  }

  /// These two follow the round that takes the minima of those words.
  void stop_unless_agreed(const Space& exec) const {
    for_each_index("PascalTDMA::stop unless agreed", exec, 1, StopUnlessAgreed{head()});
  }

  KindWords least_words(const Space& exec) const {
    Head own{};
    read(exec, 0, sizeof(own), &own);
    return own.least;
  }

  /// Collective. Reports the log and empties it.
  Status take(const Space& exec, const Distribution& distribution, const Communicator& comm) {
    if (comm.has_queue()) comm.together([&] { comm.queue().wait(); });
    Head own{};
    read(exec, 0, sizeof(own), &own);

    const auto checksum = static_cast<Index>(own.checksum >> 2U);
    const bool has_rows = distribution.shape.rows() > 0;
    std::array<Index, 3> least{own.first != 0 || own.has_stop || !refusal_.empty() ? 0 : 1,
                               has_rows ? checksum : no_opinion, has_rows ? -checksum : no_opinion};
    comm.minimum(least);
    const bool bounds_differ = least[1] != no_opinion && least[1] != -least[2];
    if (least[0] == 1 && !bounds_differ) return {};
    std::vector<std::uint32_t> lines;
    comm.together([&] { lines.resize(words_); });
    read(exec, sizeof(own), line_bytes(), lines.data());
    Kokkos::deep_copy(exec, storage_, std::byte{0});
    std::string refusal = comm.first_message(std::exchange(refusal_, ""));
    if (own.has_stop && !own.first_stop.is_refused()) {
      refusal = "solve: " + own.first_stop.difference();
    } else if (own.has_stop && refusal.empty()) {
      refusal = "a rank had a wrong argument when its graph was captured";
    }
    const std::string faults = describe_faults(own.first, lines, distribution, comm);
    const std::string also = faults.empty() ? "" : "; also, " + faults;
    if (refusal.empty() && bounds_differ) {
      return Status(
          "ragged: the bounds differed between ranks; they count the rows of whole lines, so every "
          "rank must pass the same" +
          also);
    }
    if (refusal.empty()) return Status(faults);
    return Status(join("a solve was refused and left x unchanged on every rank: ", refusal, also));
  }

 private:
  using Memory = typename Space::memory_space;
  using Head = LogHead;

  Head* head() const { return reinterpret_cast<Head*>(storage_.data()); }
  std::size_t line_bytes() const { return words_ * sizeof(std::uint32_t); }

  void read(const Space& exec, std::size_t offset, std::size_t bytes, void* copy) const {
    Kokkos::deep_copy(exec, Bytes<Kokkos::HostSpace>(static_cast<std::byte*>(copy), bytes),
                      Bytes<Memory>(storage_.data() + offset, bytes));
    exec.fence("PascalTDMA::fault flags read");
  }

  Index words_ = 0;
  Index first_row_ = 0;
  Index all_rows_ = 0;
  Bytes<Memory> storage_;
  std::string refusal_;
};

}  // namespace PascalTDMA::detail
