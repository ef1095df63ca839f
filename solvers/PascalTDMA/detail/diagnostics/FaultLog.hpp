#pragma once

#include <PascalTDMA/Status.hpp>
#include <PascalTDMA/detail/diagnostics/FaultFlags.hpp>
#include <PascalTDMA/detail/group/Communicator.hpp>
#include <PascalTDMA/detail/plan/Distribution.hpp>
#include <PascalTDMA/detail/runtime/Text.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace PascalTDMA::detail {

/// Collective. Names the first line that any rank has flagged, counts the flagged lines, and
/// advises.
std::string describe_faults(std::span<const std::uint32_t> own_flags,
                            const Distribution& distribution, const Communicator& comm);

/// Everything that went wrong in a plan's solves since the last check.
template <class Exec>
class FaultLog {
 public:
  FaultLog() = default;
  FaultLog(Workspace<Exec>& workspace, Index lines)
      : storage_(workspace.take_zeros(
            "fault flags", (1 + divide_up(lines, lines_per_word)) * sizeof(std::uint32_t))),
        words_(reinterpret_cast<std::uint32_t*>(storage_.data()),
               storage_.size() / sizeof(std::uint32_t)) {}

  FaultFlags alarm(const LineMap& line_number) const {
    return {.any = words_.data(), .flags = words_.data() + 1, .line_number = line_number};
  }

  /// For the reduced systems of the lines from `first_number` on.
  FaultFlags owner_alarm(Index first_number) const {
    FaultFlags result = alarm({.inner_stride = 1});
    result.first_number = first_number;
    result.own_rows = false;
    return result;
  }

  void record_refusal(const std::string& message) {
    if (refusal_.empty()) refusal_ = message;
  }

  /// Collective. Reports the log and empties it.
  Status take(const Exec& exec, const Distribution& distribution, const Communicator& comm) {
    const bool flagged = read(exec, 1).front() != 0;
    if (comm.minimum(flagged || !refusal_.empty() ? 0 : 1) == 1) return {};
    const std::string refusal = comm.first_message(std::exchange(refusal_, ""));
    const std::vector<std::uint32_t> words = read(exec, words_.size());
    Kokkos::deep_copy(exec, words_, 0);
    const std::string faults = describe_faults(std::span(words).subspan(1), distribution, comm);
    if (refusal.empty()) return Status(faults);
    return Status(join("a solve was refused and left x unchanged on every rank: ", refusal,
                       faults.empty() ? "" : "; also, ", faults));
  }

 private:
  std::vector<std::uint32_t> read(const Exec& exec, std::size_t count) const {
    std::vector<std::uint32_t> words(count);
    const Kokkos::View<std::uint32_t*, Kokkos::HostSpace> copy(words.data(), count);
    Kokkos::deep_copy(exec, copy,
                      Kokkos::subview(words_, std::pair<std::size_t, std::size_t>(0, count)));
    exec.fence("PascalTDMA::fault flags read");
    return words;
  }

  Bytes<typename Exec::memory_space> storage_;
  Kokkos::View<std::uint32_t*, typename Exec::memory_space>
      words_;  // FaultFlags's `any`, then `flags`
  std::string refusal_;
};

}  // namespace PascalTDMA::detail
