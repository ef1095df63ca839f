#pragma once

#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/diagnostics/CheckBounds.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/diagnostics/Spoil.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/input/SolveKind.hpp>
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

/// For the first of `lines` that has failed.
std::string describe_unchecked(std::span<const std::uint32_t> lines, const Shape& shape);

/// Prints one line on stderr, unless `failure` is empty.
void warn_unchecked(const std::string& failure);

struct LogHead : FaultHead {
  std::uint64_t checksum;  ///< of the ragged lines' bounds
  KindWords least;         ///< of the latest queued solve
  KindWords first_stop;    ///< the same of the first one that was stopped
  bool has_stop;

  /// Small enough to negate.
  KOKKOS_FUNCTION Index bounds_word() const { return static_cast<Index>(checksum >> 2U); }
};

struct StartSolve {
  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    head->is_stopped = false;
    head->least = own;
    head->least.replace_checksum(head->bounds_word());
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
      : words_(divide_up(distribution.shape.lines(), LineBits::lines_per_word)),
        first_row_(distribution.first_row),
        all_rows_(distribution.all_rows),
        storage_(workspace.take_zeros("fault flags", sizeof(Head) + line_bytes())) {}

  /// For this rank's rows.
  FaultFlags flags(const LineMap& line_number) const {
    return {.head = head(),
            .lines = {reinterpret_cast<std::uint32_t*>(head() + 1)},
            .all_rows = all_rows_,
            .line_number = line_number,
            .first_row = first_row_};
  }

  /// For what the other ranks have sent of the lines from `first_number` on.
  FaultFlags owner_flags(Index first_number) const {
    FaultFlags result = flags({.inner_stride = 1}).inherited();
    result.first_number = first_number;
    result.first_row = 0;

    return result;
  }

  /// Queues the check of a matrix's bounds, if it has any.
  template <class Matrix>
  void check_bounds(const Space& exec, const Matrix& matrix, Index lines,
                    const LineMap& line_number) const {
    if (matrix.bounds.exist && matrix.ends.rows > 0)
      visit_bounds(exec, matrix, lines, line_number, nullptr);
  }

  /// Queues their checksum, which `start_solve` sends and `checksum` waits for.
  template <class Matrix>
  void sum_bounds(const Space& exec, const Matrix& matrix, Index lines,
                  const LineMap& line_number) const {
    Kokkos::deep_copy(
        exec, Bytes<Memory>(reinterpret_cast<std::byte*>(&head()->checksum), sizeof(std::uint64_t)),
        std::byte{0});
    visit_bounds(exec, matrix, lines, line_number, &head()->checksum);
  }

  Index checksum(const Space& exec) const { return read_head(exec).bounds_word(); }

  /// Comes before the records are sent.
  void spoil(const Space& exec, const SentRecords& records) const {
    if (may_have_bits() && records.lines.count * records.holders > 0)
      for_each_index("PascalTDMA::spoil failed records", exec, records.lines.count,
                     SpoilRecords{flags({}), records});
  }

  /// Every solve ends with one of these two.
  template <class Cell>
  void end_solve(const Space& exec, const SolvedCells<Cell>& solved, bool is_shared = false) const {
    if (!may_have_bits()) return;
    for_each_index("PascalTDMA::spoil failed lines", exec,
                   std::min(solved.lines, +SpoilLines<Cell>::most_threads),
                   SpoilLines<Cell>{flags({}), solved, is_shared});
  }

  void forget_solve(const Space& exec) const {
    if (may_have_bits())
      for_each_index("PascalTDMA::forget solve", exec, words_, ForgetSolve{flags({}).lines});
  }

  /// Collective, and waits. For a solve whose messages cannot spread NaN along whole lines.
  void share_failures(const Space& exec, const Communicator& comm) const {
    Head own = read_head(exec);
    if (comm.minimum(own.has_bits == 0 ? 1 : 0) == 1) return;
    std::vector<std::uint32_t> lines = read_lines(exec);
    comm.bitwise_or(lines);
    own.has_bits = 1;
    write(exec, 0, sizeof(own), &own);
    write(exec, sizeof(own), line_bytes(), lines.data());
  }

  void record_refusal(const std::string& message) {
    if (refusal_.empty()) refusal_ = message;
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

  /// Collective. Waits for the queued solves, and throws on every rank if one was stopped.
  void require_no_stop(const Space& exec, const Communicator& comm) {
    if (!comm.has_queue()) return;
    comm.wait_for_queue();
    Head own = read_head(exec);
    if (!own.has_stop) return;
    refusal_ = refusal_in(own, comm);
    own.has_stop = false;
    write(exec, 0, sizeof(own), &own);
    fail(refused, refusal_);
  }

  /// Collective. Reports the log and empties it.
  Status take(const Space& exec, const Distribution& distribution, const Communicator& comm) {
    if (comm.has_queue()) comm.wait_for_queue();
    const Head own = read_head(exec);
    if (comm.minimum(own.has_bits != 0 || own.has_stop || !refusal_.empty() ? 0 : 1) == 1)
      return {};

    std::vector<std::uint32_t> lines;
    comm.together([&] { lines = read_lines(exec); });
    Kokkos::deep_copy(exec, storage_, std::byte{0});
    const std::string refusal = refusal_in(own, comm);
    refusal_.clear();
    const std::string faults = describe_faults(own.first, lines, distribution, comm);
    if (refusal.empty()) return Status(faults);
    return Status(join(refused, refusal, faults.empty() ? "" : "; also, ", faults));
  }

  /// Empties the log without the other ranks. Gives what the user has not heard of, if this is the
  /// rank to tell: the first with rows, or one that has failed alone.
  std::string take_unchecked(const Space& exec, const Distribution& distribution) const {
    const Head own = read_head(exec);
    if (own.has_bits == 0 && !own.has_stop) return "";
    const std::vector<std::uint32_t> lines = read_lines(exec);
    Kokkos::deep_copy(exec, storage_, std::byte{0});
    if (own.has_stop)
      return distribution.rank == 0 ? "a solve was refused and left x unchanged" : "";
    const bool tells = own.is_alone != 0 || (first_row_ == 0 && distribution.shape.rows() > 0);
    return tells ? describe_unchecked(lines, distribution.shape) : "";
  }

 private:
  static constexpr std::string_view refused =
      "a solve was refused and left x unchanged on every rank: ";

  using Memory = typename Space::memory_space;
  using Head = LogHead;

  Head* head() const { return reinterpret_cast<Head*>(storage_.data()); }
  std::size_t line_bytes() const { return words_ * sizeof(std::uint32_t); }

  /// On a CPU the kernels have ended, so a healthy solve saves a launch.
  bool may_have_bits() const { return !runs_on_host<Space> || head()->has_bits != 0; }

  template <class Matrix>
  void visit_bounds(const Space& exec, const Matrix& matrix, Index lines,
                    const LineMap& line_number,
                    // NOLINTNEXTLINE(readability-non-const-parameter): the kernel adds to it
                    std::uint64_t* checksum) const {
    for_each_index("PascalTDMA::check bounds", exec,
                   divide_up(lines, CheckBounds::lines_per_thread),
                   CheckBounds{matrix.bounds, matrix.ends, lines, !runs_on_host<Space>,
                               flags(line_number), checksum});
  }

  /// Collective. Why the first refused solve was; empty if none.
  std::string refusal_in(const Head& own, const Communicator& comm) const {
    const std::string first = comm.first_message(refusal_);
    if (own.has_stop && !own.first_stop.is_refused())
      return "solve: " + own.first_stop.difference();
    return own.has_stop && first.empty() ? "a rank had a wrong argument when its graph was captured"
                                         : first;
  }

  Head read_head(const Space& exec) const {
    Head own{};
    read(exec, 0, sizeof(own), &own);
    return own;
  }

  std::vector<std::uint32_t> read_lines(const Space& exec) const {
    std::vector<std::uint32_t> lines(words_);
    read(exec, sizeof(Head), line_bytes(), lines.data());
    return lines;
  }

  void read(const Space& exec, std::size_t offset, std::size_t bytes, void* copy) const {
    Kokkos::deep_copy(exec, Bytes<Kokkos::HostSpace>(static_cast<std::byte*>(copy), bytes),
                      Bytes<Memory>(storage_.data() + offset, bytes));
    exec.fence("PascalTDMA::fault flags read");
  }

  void write(const Space& exec, std::size_t offset, std::size_t bytes, void* copy) const {
    Kokkos::deep_copy(exec, Bytes<Memory>(storage_.data() + offset, bytes),
                      Bytes<Kokkos::HostSpace>(static_cast<std::byte*>(copy), bytes));
    exec.fence("PascalTDMA::fault flags written");
  }

  Index words_ = 0;
  Index first_row_ = 0;
  Index all_rows_ = 0;
  Bytes<Memory> storage_;
  std::string refusal_;
};

}  // namespace PascalTDMA::detail
