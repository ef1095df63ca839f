#pragma once

#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace PascalTDMA::detail {

/// Fetches the `width` rows before and after this rank's from whichever ranks have them. A row is
/// one record per line.
class Halo {
 public:
  Halo(Workspace& workspace, const HaloMessages& messages, std::size_t own_bytes,
       std::size_t facing_bytes)
      : messages_(messages),
        own_(workspace.take("own edges", own_bytes)),
        facing_(workspace.take("facing edges", facing_bytes)) {}

  /// [row][line]: this rank's first `width` rows, and then its last. With fewer rows, the places in
  /// the middle stay unused.
  std::byte* own() const { return own_.data; }
  /// [row][line]: the rows before this rank's, and then those after.
  std::byte* facing() const { return facing_.data; }

  QueuedRound round(std::size_t record_bytes) const {
    return {{own(), messages_.out}, {facing(), messages_.in}, record_bytes};
  }

  void fetch(const Channel& channel, std::size_t record_bytes) const {
    const Kokkos::Profiling::ScopedRegion region(label_of(Phase::exchange));
    channel.move(Pattern::pairwise, {own(), messages_.out}, {facing(), messages_.in}, record_bytes);
  }

 private:
  HaloMessages messages_;
  Buffer own_, facing_;
};

}  // namespace PascalTDMA::detail
