#pragma once

#include <Kokkos_Core.hpp>
#include <PascalTDMA/detail/channel/NeighbourExchange.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/input/Distribution.hpp>
#include <PascalTDMA/detail/schedule/Rounds.hpp>

namespace PascalTDMA::detail {

template <class T, class ForBefore, class ForAfter>
struct CopyEndRows {
  KOKKOS_FUNCTION void operator()(Index line) const {
    edges[line_number(line)] = for_before.at(line, 0);
    edges[side + line_number(line)] = for_after.at(line, last_row);
  }

  ForBefore for_before;
  ForAfter for_after;
  LineMap line_number;
  Index side, last_row;
  T* edges;
};

/// The cells just before and just after this rank's rows: the number 0 at the ends of an open line.
template <class T>
struct OutsideRows {
  Stored<T> before, after;
};

/// Fetches a row from each neighbour: for a transpose, and for `residual`.
template <class Space>
class RowSwap {
 public:
  RowSwap(Workspace<Space>& workspace, const Distribution& distribution, const Communicator& comm,
          std::size_t cell_bytes)
      : exec_(workspace.exec()),
        lines_(distribution.shape.lines()),
        rows_(distribution.shape.rows()),
        cell_bytes_(cell_bytes),
        channel_(workspace, comm, distribution.options.transport, 2 * lines_ * cell_bytes),
        edges_(workspace,
               neighbours_of(comm.rank(), distribution.rows_by_rank, distribution.options.cyclic),
               lines_, 2 * lines_ * cell_bytes, 2 * lines_ * cell_bytes) {}

  /// Collective among the ranks with cells. The rank before gets the first row of `for_before`, and
  /// the rank after the last row of `for_after`.
  template <class T, class ForBefore, class ForAfter>
  OutsideRows<T> swap(const ForBefore& for_before, const ForAfter& for_after,
                      const LineMap& line_number) const {
    const auto outside = offer<T>(for_before, for_after, line_number, sizeof(T));
    if (lines_ > 0 && rows_ > 0) edges_.swap_edges(channel_, sizeof(T));
    return outside;
  }

  /// The same, but the caller queues `round`, whose size does not depend on T.
  template <class T, class ForBefore, class ForAfter>
  OutsideRows<T> offer(const ForBefore& for_before, const ForAfter& for_after,
                       const LineMap& line_number, std::size_t record_bytes) const {
    if (lines_ == 0 || rows_ == 0) return {};
    const auto side = static_cast<Index>(lines_ * record_bytes / sizeof(T));
    for_each_index(
        "PascalTDMA::copy end rows", exec_, lines_,
        CopyEndRows<T, ForBefore, ForAfter>{for_before, for_after, line_number, side, rows_ - 1,
                                            reinterpret_cast<T*>(edges_.own())});
    const auto* const facing = reinterpret_cast<const T*>(edges_.facing());
    const auto& [before, after] = edges_.neighbours();
    return {{{before ? facing : nullptr, line_number}},
            {{after ? facing + side : nullptr, line_number}}};
  }

  QueuedRound round() const { return edges_.round(cell_bytes_); }

 private:
  Space exec_;
  Index lines_, rows_;
  std::size_t cell_bytes_;
  Channel<Space> channel_;
  NeighbourExchange<Space> edges_;
};

}  // namespace PascalTDMA::detail
