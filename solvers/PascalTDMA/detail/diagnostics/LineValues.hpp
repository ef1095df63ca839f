#pragma once

// What `residual` and `condition` need to know of the other ranks.

#include <PascalTDMA/detail/channel/Channel.hpp>
#include <PascalTDMA/detail/channel/NeighbourExchange.hpp>
#include <PascalTDMA/detail/input/Arrays.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <PascalTDMA/detail/runtime/Workspace.hpp>

#include <Kokkos_Core.hpp>

#include <span>

namespace PascalTDMA::detail {

template <class T>
struct CopyEndRows {
  KOKKOS_FUNCTION void operator()(Index line) const {
    edges[line_number(line)] = for_before.at(line, 0);
    edges[lines + line_number(line)] = for_after.at(line, last_row);
  }

  Stored<T> for_before, for_after;
  LineMap line_number;
  Index lines, last_row;
  T* edges;
};

/// The cells just before and just after this rank's rows.
template <class T>
struct OutsideRows {
  const T* before;  ///< [line number]; null at the end of an open line
  const T* after;
  LineMap line_number;

  /// Row -1 and row `rows` are outside.
  KOKKOS_FORCEINLINE_FUNCTION T at(const Stored<T>& inside, Index line, Index row,
                                   Index rows) const {
    if (row >= 0 && row < rows) return inside.at(line, row);
    const T* const outside = row < 0 ? before : after;
    return outside == nullptr ? T(0) : outside[line_number(line)];
  }
};

template <class Exec, class T>
class RowSwap {
  using Space = typename Exec::execution_space;

 public:
  RowSwap(const PlanState<Exec>& plan, Workspace<Space>& workspace)
      : plan_(plan),
        lines_(plan.distribution.shape.lines()),
        channel_(workspace, plan.comm, plan.distribution.options.transport, 2 * lines_ * sizeof(T)),
        edges_(workspace,
               neighbours_of(plan.comm.rank(), plan.distribution.rows_by_rank,
                             plan.distribution.options.cyclic),
               lines_, 2 * lines_ * sizeof(T), 2 * lines_ * sizeof(T)) {}

  /// Collective among the ranks with cells. The rank before gets the first row of `for_before`, and
  /// the rank after the last row of `for_after`.
  OutsideRows<T> swap(const Stored<T>& for_before, const Stored<T>& for_after,
                      const LineMap& line_number) const {
    for_each_index(
        "PascalTDMA::copy end rows", plan_.exec(), lines_,
        CopyEndRows<T>{for_before, for_after, line_number, lines_,
                       plan_.distribution.shape.rows() - 1, reinterpret_cast<T*>(edges_.own())});
    edges_.swap(channel_, sizeof(T));
    const auto* const facing = reinterpret_cast<const T*>(edges_.facing());
    return {edges_.neighbours().before ? facing : nullptr,
            edges_.neighbours().after ? facing + lines_ : nullptr, line_number};
  }

 private:
  const PlanState<Exec>& plan_;
  Index lines_;
  Channel<Space> channel_;
  NeighbourExchange<Space> edges_;
};

/// For each line number, a struct of doubles that kernels raise with atomic_max.
template <class Exec, class Maxima>
class LineMaxima {
  using Space = typename Exec::execution_space;

 public:
  LineMaxima(const PlanState<Exec>& plan, Workspace<Space>& workspace)
      : plan_(plan),
        own_(workspace.take_zeros("line maxima", plan.distribution.shape.lines() * sizeof(Maxima))),
        copy_(workspace.template take<Kokkos::HostSpace>("copy of line maxima", own_.size())) {}

  Maxima* on_device() const { return reinterpret_cast<Maxima*>(own_.data()); }

  /// Collective. Waits for the kernels, and gives those of all ranks.
  std::span<const Maxima> combine() const {
    Kokkos::deep_copy(plan_.exec(), copy_, own_);
    plan_.exec().fence("PascalTDMA::line maxima measured");
    plan_.comm.maximum({reinterpret_cast<double*>(copy_.data()), copy_.size() / sizeof(double)});
    return {reinterpret_cast<const Maxima*>(copy_.data()), copy_.size() / sizeof(Maxima)};
  }

  /// After `combine`: lets kernels read its result.
  void publish() const { Kokkos::deep_copy(plan_.exec(), own_, copy_); }

  void clear() const { Kokkos::deep_copy(plan_.exec(), own_, std::byte{0}); }

 private:
  const PlanState<Exec>& plan_;
  Bytes<typename Space::memory_space> own_;
  Bytes<Kokkos::HostSpace> copy_;
};

}  // namespace PascalTDMA::detail
