#pragma once

#include <Kokkos_Core.hpp>
#include <PascalTDMA/detail/plan/PlanState.hpp>
#include <span>

namespace PascalTDMA::detail {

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
