#pragma once

#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/runtime/Phase.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>

#include <cstddef>
#include <vector>

namespace PascalTDMA::detail {

/// Swaps one record per line with the rank before and the rank after, both at once.
template <class Space>
class NeighbourExchange {
 public:
  NeighbourExchange(Workspace<Space>& workspace, const Neighbours& neighbours, Index lines,
                    std::size_t own_bytes, std::size_t facing_bytes)
      : neighbours_(neighbours),
        own_(workspace.take("own edges", own_bytes)),
        facing_(workspace.take("facing edges", facing_bytes)) {
    // In opposite orders, so that the messages match when both neighbours are the same rank.
    if (neighbours.before) out_.push_back({*neighbours.before, {0, lines}});
    if (neighbours.after) out_.push_back({*neighbours.after, {lines, lines}});
    in_.assign(out_.rbegin(), out_.rend());
  }

  const Neighbours& neighbours() const { return neighbours_; }

  /// [side][line], where side 0 faces the rank before.
  std::byte* own() const { return own_.data(); }
  std::byte* facing() const { return facing_.data(); }

  QueuedRound round(std::size_t record_bytes) const {
    return {{own(), out_}, {facing(), in_}, record_bytes};
  }

  void swap_edges(const Channel<Space>& channel, std::size_t record_bytes) const {
    const Kokkos::Profiling::ScopedRegion region(label_of(Phase::exchange));
    channel.move(Pattern::pairwise, {own(), out_}, {facing(), in_}, record_bytes);
  }

 private:
  using Memory = typename Space::memory_space;

  Neighbours neighbours_;
  Bytes<Memory> own_;
  Bytes<Memory> facing_;
  std::vector<Message> out_;
  std::vector<Message> in_;
};

}  // namespace PascalTDMA::detail
