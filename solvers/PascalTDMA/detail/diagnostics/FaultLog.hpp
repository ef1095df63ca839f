#pragma once

#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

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

/// Everything that went wrong in a plan's solves since the last check.
template <class Space>
class FaultLog {
 public:
  FaultLog() = default;
  FaultLog(Workspace<Space>& workspace, const Distribution& distribution)
      : words_(divide_up(distribution.shape.lines(), lines_per_word)),
        first_row_(distribution.first_row()),
        all_rows_(distribution.all_rows()),
        storage_(workspace.take_zeros("fault flags", sizeof(std::uint64_t) + line_bytes())) {}

  /// For this rank's rows.
  FaultFlags flags(const LineMap& line_number) const {
    auto* const first = reinterpret_cast<std::uint64_t*>(storage_.data());
    return {.first = first,
            .lines = reinterpret_cast<std::uint32_t*>(first + 1),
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

  void record_refusal(const std::string& message) {
    if (refusal_.empty()) refusal_ = message;
  }

  /// Collective. Reports the log and empties it.
  Status take(const Space& exec, const Distribution& distribution, const Communicator& comm) {
    std::uint64_t first = 0;
    read(exec, 0, sizeof(first), &first);
    if (comm.minimum(first != 0 || !refusal_.empty() ? 0 : 1) == 1) return {};
    std::vector<std::uint32_t> lines;
    comm.together([&] { lines.resize(words_); });
    read(exec, sizeof(first), line_bytes(), lines.data());
    Kokkos::deep_copy(exec, storage_, std::byte{0});
    const std::string refusal = comm.first_message(std::exchange(refusal_, ""));
    const std::string faults = describe_faults(first, lines, distribution, comm);
    if (refusal.empty()) return Status(faults);
    return Status(join("a solve was refused and left x unchanged on every rank: ", refusal,
                       faults.empty() ? "" : "; also, ", faults));
  }

 private:
  using Memory = typename Space::memory_space;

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
